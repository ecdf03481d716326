"""What a report must pass before it is accepted, and when it is verified later."""
