"""The incremental schedule: one new skill at a time, with a selector and a gate."""
