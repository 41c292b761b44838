"""Documents to judged claims.

Text flows one way: `source` decodes it, `latex` or `markdown` hides what is not typeset, `scanner`
finds formulas, `tokens`, `macros` and `structure` make a token tree, `layout` and `chains` cut that
into relations, `parser` reads each member as terms, and `judge` gives the verdicts.
"""
