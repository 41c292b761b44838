"""Matrices of symbolic shape."""
