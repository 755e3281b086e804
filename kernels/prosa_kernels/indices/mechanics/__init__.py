"""Errors of spelling, punctuation and grammar. Each check prefers missing an error to a false alarm."""
