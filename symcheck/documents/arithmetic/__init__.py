"""Verdicts on relations between numbers, by their printed digits. `judge` is the way in."""
