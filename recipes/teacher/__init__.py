"""Slow, accurate taggers and parsers whose output the built-in annotator learns from."""
