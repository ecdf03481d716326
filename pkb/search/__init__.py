"""Search: terms, vectors and ranking."""
