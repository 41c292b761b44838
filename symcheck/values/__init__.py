"""The value of a term at an instance: exact rationals where possible, else balls."""
