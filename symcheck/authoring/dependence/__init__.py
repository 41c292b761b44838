"""Refuses a theorem that would read as false because a binder holds a dependent symbol fixed.

A derivative, limit, rate, sum, integral or infimum varies its variable and nothing else. So after
`y == x**2` the prover takes `diff(y, x)` for 0, and a reader for 2x. `constraints` splits
hypotheses into relations, `room` shows from their `forms` which leave a variable free, `links` says
through which others one symbol moves another, and `check` holds each binder against that.
`points`, `elements` and `spread` have the rules for optima, single elements and random data.
"""
