"""Limits and orders of growth."""
