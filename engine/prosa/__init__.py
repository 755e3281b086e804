"""Prosa: linguistic indices and trained scorers for English and Portuguese texts."""
