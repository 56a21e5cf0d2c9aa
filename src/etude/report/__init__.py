"""What people see: progress, summaries and pictures."""
