"""Stand-ins on loopback: a scripted model and a web."""
