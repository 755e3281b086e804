"""What sentences and paragraphs have in common with their neighbours."""
