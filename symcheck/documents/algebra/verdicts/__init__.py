"""Verdicts on relations with names. `steps` is the way in.

One is judged by `calculation` if every name has a value, and else by `proving`, or by `evidence`
that its failure is an error. `deciding` puts the questions to the prover and the refuter.
"""
