"""What generated code calls.

These files import only NumPy, SciPy, the standard library and one another, and no two define the
same name, because an exported module carries a copy of each definition that it needs.
"""
