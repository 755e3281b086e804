"""`prosa.compare`."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from prosa.analysis.comparison import rank
from prosa.api.experiment import Experiment
from prosa.api.settings import Names
from prosa.training.assemble import Training
from prosa.training.estimates import prediction_frame


@dataclass(frozen=True)
class Comparison:
    #: What `prosa compare --json` prints: one entry for each label and cell of the grid, best first.
    results: list[dict[str, Any]]
    training: Training = field(repr=False)

    @property
    def table(self) -> pl.DataFrame:
        """`results` without their nested details."""
        flat = [
            {name: value for name, value in result.items() if not isinstance(value, dict | list)}
            for result in self.results
        ]
        return pl.DataFrame(flat, infer_schema_length=None)

    @property
    def predictions(self) -> pl.DataFrame:
        """Each row's out-of-fold scores, for every cell."""
        return prediction_frame(self.training.examples, self.training.outcomes, [])

    def __repr__(self) -> str:
        return repr(self.table)


def compare(inputs: Any, label: Names = None, **options: Any) -> Comparison:
    """Cross-validate every learner with every feature set and selection, on the same folds.

    The keywords are the command's options (see `Study` and `Experiment`); `learner`, `features`, `select` and
    `hierarchy` take lists.
    """
    experiment = Experiment(label=label, **options)
    training, corpus = experiment.run(inputs, grid=True)
    results = rank(training.outcomes)
    if experiment.report is not None:
        from prosa.report.page import write_page
        from prosa.report.training import comparison_page

        write_page(comparison_page(training, results, corpus.inputs), experiment.report)
    return Comparison(results, training)
