"""Features, learners, cross-validation and trained models.

What scoring imports (`scoring`, `model`, `archive`, `predictors` and below) needs only NumPy and Polars.
"""
