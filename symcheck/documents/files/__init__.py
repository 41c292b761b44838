"""From bytes to formulas at their places.

`source` decodes a file, `latex` or `markdown` hides what is not typeset, and `scanner` finds the
formulas. `library` and `order` follow includes, so that each formula has the macros of its place.
"""
