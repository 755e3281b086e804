"""A label that is the sum of others, such as ENEM's total of five competences."""

from collections.abc import Sequence

import numpy as np

from prosa.features import Features
from prosa.labels.scale import Prediction, Scale
from prosa.model.predictors import Beside, Chain, Function, Predictor, Sum, linear
from prosa.model.trained import Head
from prosa_kernels.jit import Array


def add_up(parts: Sequence[Prediction]) -> Array:
    """A total's outputs: the sum of the raw estimates, and that of the scores."""
    return np.sum([np.column_stack([part.raw, part.predicted]) for part in parts], axis=0)


class Predicted:
    """The predictions of one batch, each made once, so that a total costs nothing beyond its parts."""

    def __init__(
        self,
        heads: Sequence[Head],
        features: Features,
        known: dict[tuple[str, str | None], Prediction] | None = None,
    ) -> None:
        self._heads, self._features = {head.key: head for head in heads}, features
        self._made = dict(known or {})

    def of(self, head: Head, rows: Array) -> Prediction:
        """`rows` are the same for all the heads of a --by value."""
        if head.key not in self._made:
            parts = [self.of(self._heads[name, head.by], rows) for name in head.parts]
            self._made[head.key] = (
                head.scale.predict(add_up(parts)) if parts else head.predict(self._features, rows)
            )
        return self._made[head.key]


def _on_scale(scale: Scale, outputs: int) -> Predictor:
    """`Scale.predict` as a predictor: from a head's outputs to its raw estimate and its score."""
    first, last = np.eye(outputs)[[0, -1], :, None]
    beyond_ends = Function("relu", linear(first.repeat(2, axis=1), -np.array([scale.low, scale.high])))
    raw = Chain(beyond_ends, linear(np.array([[1], [-1]]), scale.low))
    if not scale.step:
        return Beside([raw, raw])
    edges = scale.levels[1:] - scale.step / 2
    # Just under each edge, since halves round up.
    passed = Function("step", linear(last.repeat(len(edges), axis=1), -np.nextafter(edges, -np.inf)))
    return Beside([raw, Chain(passed, linear(np.full((len(edges), 1), scale.step), scale.low))])


def total_predictor(parts: Sequence[Head]) -> Predictor:
    """What `add_up` gives, in the usual forms, so that a total is explained like any other score.

    The parts must share one design.
    """
    width = parts[0].design.check()
    return Sum([Chain(part.predictor, _on_scale(part.scale, part.predictor.check(width))) for part in parts])
