"""Running a written brief, step by step."""
