"""Label columns and their scales."""
