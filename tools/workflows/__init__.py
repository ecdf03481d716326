"""The jobs that Quoth does, each made of runs of the model or of none."""
