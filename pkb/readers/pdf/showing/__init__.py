"""A PDF's page as a picture, with a quotation's place on it."""
