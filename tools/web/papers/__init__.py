"""The scholarly services: one file each, and `Services` to ask them together."""
