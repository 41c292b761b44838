"""The trusted part: nothing outside this package can make a `Proof`. Start at `proof.py`."""
