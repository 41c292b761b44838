"""From sketches to terms, by what the document has told of its names so far.

`unfolding` puts definitions in, and `sorting` decides what is a matrix, an integer or random.
"""
