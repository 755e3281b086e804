"""The networks' hidden layer, in NumPy."""

import functools

import numpy as np


def hidden_layer(word_rows, feature_rows):
    """The rows to add lie along the first axis. Feature rows are first added in threes, within int8."""
    parts = -(-len(feature_rows) // 3)
    narrow_sums = [
        functools.reduce(
            lambda total, row: np.clip(total + row, -128, 127), feature_rows[part::parts].astype(int)
        )
        for part in range(parts)
    ]
    return np.clip(word_rows.sum(axis=0, dtype=int) + sum(narrow_sums), 0, 255) ** 2 // 16
