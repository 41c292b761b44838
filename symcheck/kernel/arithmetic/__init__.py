"""What follows from scalar hypotheses: solved equations, and signs."""
