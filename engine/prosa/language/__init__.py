"""What Prosa knows about each language."""
