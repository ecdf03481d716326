"""What a research run can do."""
