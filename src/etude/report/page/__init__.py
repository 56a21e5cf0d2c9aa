"""One HTML page that holds all that it shows. Users' text is escaped."""
