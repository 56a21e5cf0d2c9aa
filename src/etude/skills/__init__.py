"""Skill sets, their file and their rollouts. NumPy only."""
