"""Finding a PDF's tables, and giving each row its headers."""
