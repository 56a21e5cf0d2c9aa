"""The experiments on what etude adds to the two papers."""
