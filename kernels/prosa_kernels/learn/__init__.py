"""Counting n-grams, selecting features and applying trained models."""
