"""What fresh episodes say about a skill set."""
