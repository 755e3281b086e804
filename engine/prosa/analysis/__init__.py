"""Evaluating, comparing, describing and explaining."""
