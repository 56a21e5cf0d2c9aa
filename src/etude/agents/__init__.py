"""Agents: a controller over frozen skills. NumPy only."""
