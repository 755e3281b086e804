"""Rebuild a pack's word data. See docs/word-data.md."""
