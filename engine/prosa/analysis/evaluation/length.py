"""What the number of words alone would achieve. It is fitted to the evaluated rows, which flatters it."""

from dataclasses import replace

import numpy as np

from prosa.metrics import Paired
from prosa_kernels.jit import Array


def scored_by_length(paired: Paired, words: Array) -> Paired:
    """Put scores that are predicted from the logarithm of `words` in the place of the model's."""
    length, human = np.log(words), paired.human
    length = (length - length.mean()) / length.std() if words.min() < words.max() else np.zeros(len(words))
    if not paired.is_ordered:
        likeliest = _likeliest_class(length, human)
        return replace(paired, predicted=likeliest, raw=likeliest)
    slope = length @ human / len(human)
    raw = human.mean() + slope * length
    if not paired.step:
        return replace(paired, predicted=raw, raw=raw)
    # Least squares shrinks towards the mean. Scores that spread like people's reach a higher QWK.
    spread = np.clip(human.mean() + np.sign(slope) * human.std() * length, human.min(), human.max())
    steps = np.floor((spread - paired.origin) / paired.step + 0.5)
    return replace(paired, predicted=paired.origin + paired.step * steps, raw=raw)


def _likeliest_class(length: Array, human: Array) -> Array:
    """Linear discriminant analysis."""
    classes, members, sizes = np.unique(human, return_inverse=True, return_counts=True)
    means = np.bincount(members, length) / sizes
    variance = max(float(np.mean((length - means[members]) ** 2)), 1e-9)
    distinct, rows = np.unique(length, return_inverse=True)
    return classes[(np.log(sizes) - (distinct[:, None] - means) ** 2 / (2 * variance)).argmax(axis=1)][rows]
