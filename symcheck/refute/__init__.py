"""Small models of hypotheses, and counterexamples. Shares no reasoning with the kernel."""
