"""Relations with names in them.

`reader` makes a sketch of each member. `names` and `declarations` say what the document has told of
its names so far. `unfolding` puts definitions in, `sorting` decides what is a matrix, an integer or
random, and `deciding` hands the result to the prover. `steps` gives the verdict: by `calculation`
if every name has a value, and else by `proving`, or by `evidence` that a failure is an error.
"""
