"""Terms to NumPy: `lambdify` gives a function, and `module` the source of a file of them."""
