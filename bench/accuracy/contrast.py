"""Two scorers' predictions for the same rows, as rows of a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from bench.accuracy.corpora import Task
from prosa import metrics
from prosa.labels.scale import Prediction
from prosa.training import estimates
from prosa.training.cross_validation import Outcome


def figures_of(
    key: str, outcomes: list[Outcome], predictions: list[Prediction], counts: np.ndarray
) -> metrics.Figures:
    """The mean over labels, in each sample. `counts` is (samples, the rows of the corpus)."""
    figures = []
    for outcome, prediction in zip(outcomes, predictions, strict=True):
        target, tested = outcome.target, outcome.target.tested
        own = counts[:, target.rows[tested]]
        figures.append(estimates.measure(target.scale, target.values[tested], prediction, own)[key])
    return {key: np.mean(figures, axis=0)}


def contrast(
    name: str, task: Task, frame: pl.DataFrame, outcomes: list[Outcome], theirs: list[Prediction]
) -> Iterator[list[str]]:
    """The corpus, its rows, the figure, `theirs`, that of `outcomes`, and the interval of the difference."""
    ours = [outcome.predictions[0] for outcome in outcomes]
    reported = ~task.is_development(frame)
    parts = {name: reported}
    if "split" in task.options:
        parts = {
            f"{name}, {part}": frame["split"] == part for part in sorted(set(frame["split"]) - {"train"})
        }
    groups = frame["article" if "article" in frame.columns else "id"].to_numpy()
    # The second figure shows that a gain in QWK is not only from stretching the scores.
    for figure in (task.figure, *{"qwk": ["rmse"], "accuracy": ["f1_macro"]}.get(task.figure, [])):
        for title, rows in parts.items():

            def of_both(counts: np.ndarray, key: str = figure, rows: Any = rows) -> list[metrics.Figures]:
                return [figures_of(key, outcomes, each, counts * rows.to_numpy()) for each in (ours, theirs)]

            own, other = (each[figure] for each in metrics.bootstrap(of_both, groups, 0, 200))
            low, high = metrics.interval(own - other)
            yield [
                title,
                str(rows.sum()),
                figure,
                f"{other[0]:.3f}",
                f"{own[0]:.3f}",
                f"{low:+.3f} to {high:+.3f}",
            ]
