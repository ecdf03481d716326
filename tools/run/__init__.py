"""The state of a question: its request, its job, its runs and what they come to."""
