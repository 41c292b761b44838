"""Slips that one formula shows by its form, or beside an earlier one: a module for each kind."""
