"""Documents to judged claims.

`files` finds the formulas, `maths` reads them, and `arithmetic` or `algebra` judges each relation
in the light of the `words` around it. `checker` takes one file through all of this.
"""
