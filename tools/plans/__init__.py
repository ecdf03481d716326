"""Bigger jobs: a plan of steps, each one bounded run of the agent in a role."""
