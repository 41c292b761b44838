"""From Python and SymPy to terms: declarations, vocabulary and `@theorem`."""
