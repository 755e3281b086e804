"""Annotators: from texts to `Tokens`."""
