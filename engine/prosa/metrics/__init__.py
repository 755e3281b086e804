"""Figures of agreement: each is declared once, in `figures`, for all commands and reports.

A `Paired` holds people's labels beside a model's scores. `measure` computes the figures that suit it,
`bootstrap` repeats that on resampled rows, and `judge` sets the result beside its usual limit.
"""

from prosa.metrics.figures import FIGURES, Figure, Figures, Limit, Use, measure, measure_only
from prosa.metrics.paired import Paired, confusion
from prosa.metrics.resampling import RESAMPLES, bootstrap, bootstrap_parts, interval, resampled_together
from prosa.metrics.results import defined, judge, limit_notes, ranking_figure
from prosa.metrics.significance import LEVEL, bootstrap_t_test, corrected_t_test, holm

__all__ = [
    "FIGURES",
    "LEVEL",
    "RESAMPLES",
    "Figure",
    "Figures",
    "Limit",
    "Paired",
    "Use",
    "bootstrap",
    "bootstrap_parts",
    "bootstrap_t_test",
    "confusion",
    "corrected_t_test",
    "defined",
    "holm",
    "interval",
    "judge",
    "limit_notes",
    "measure",
    "measure_only",
    "ranking_figure",
    "resampled_together",
]
