"""What a PDF says of itself as a paper."""
