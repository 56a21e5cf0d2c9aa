"""The tabular engine, in Numba."""
