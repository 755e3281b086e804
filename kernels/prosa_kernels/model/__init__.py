"""The arrays that annotators fill and indices read."""
