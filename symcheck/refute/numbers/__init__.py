"""Scalars beyond rationals and balls: unknowns, surds, random variables and series."""
