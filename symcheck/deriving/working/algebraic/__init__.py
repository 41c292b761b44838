"""Written proofs of inequalities between algebraic expressions in a few symbols."""
