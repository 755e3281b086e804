"""Accuracy and speed of the built-in annotator, beside spaCy."""
