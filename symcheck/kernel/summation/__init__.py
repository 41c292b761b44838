"""Sums and products of symbolic length."""
