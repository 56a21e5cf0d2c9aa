"""One short file per method, and the table of their names."""
