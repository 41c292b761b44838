"""The meaning, on one instance, of the operators and binders that `values` leaves undecided."""
