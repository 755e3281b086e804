"""What drives a model, and each of its scores."""
