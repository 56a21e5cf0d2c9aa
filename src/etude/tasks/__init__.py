"""Skills at work on a task that has a reward."""
