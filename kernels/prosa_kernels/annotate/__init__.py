"""From UTF-8 bytes to tagged and parsed tokens."""
