"""From a formula to terms.

`tokens`, `macros` and `structure` make a token tree, `layout` and `chains` cut that into
relations, and `parser` gives each member's `readings`.
"""
