"""Skills in the formats of other tools. Each needs its own extra."""
