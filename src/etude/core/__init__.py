"""Variables, actions, settings and the formulas that every layer shares."""
