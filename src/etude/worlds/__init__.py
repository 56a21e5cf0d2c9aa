"""The Gymnasium boundary: find an environment, check it, and step copies of it."""
