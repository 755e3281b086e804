"""Agreement between a model's scores and people's: the figures of `prosa evaluate`."""
