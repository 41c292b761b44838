"""The data of normal forms, and the arithmetic on them that needs no hypotheses."""
