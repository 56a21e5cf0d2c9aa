"""The neural engine, in JAX."""
