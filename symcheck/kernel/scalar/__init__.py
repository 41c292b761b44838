"""Powers, logarithms, the named functions, and numbers in balls."""
