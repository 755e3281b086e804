"""`prosa.compare`."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from prosa.analysis.comparison import rank
from prosa.api.outputs import check_outputs, write_predictions
from prosa.options import listed, takes
from prosa.options.groups import LearningOptions
from prosa.run.cores import count_workers
from prosa.run.executors import open_mapper
from prosa.run.threads import ThreadPool
from prosa.training.candidates import candidate_grid
from prosa.training.cross_validation import Training, cross_validate
from prosa.training.estimates import prediction_frame
from prosa.training.reading import open_labelled, read_examples
from prosa.training.validation import assign_folds

_USUAL_FOLDS = 10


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


@takes(LearningOptions)
def compare(inputs: Any, options: LearningOptions) -> Comparison:
    """Cross-validate every learner with every feature set and selection, on the same folds.

    `learner`, `features`, `select` and `hierarchy` take lists, whose combinations form the grid.

    Returns
    -------
    Comparison
        The cells of the grid, best first, each tested against the best. A baseline is always among them.

    Examples
    --------
    >>> compare("data/samples/essays.csv", label="score", learner="ridge", folds=3).table["learner"].to_list()
    ['ridge', 'majority']
    """
    candidates = candidate_grid(options)
    corpus = open_labelled(inputs, options, listed(options.split))
    check_outputs(corpus, options)
    with open_mapper(options) as mapper:
        threads = ThreadPool(count_workers(options.workers)).map
        examples, targets = read_examples(corpus, options, candidates, mapper, threads)
        targets = assign_folds(examples, targets, options, _USUAL_FOLDS)
        training = cross_validate(examples, targets, candidates, mapper)
    write_predictions(training, corpus, options)
    results = rank(training)
    if options.report is not None:
        from prosa.report.page import write_page
        from prosa.report.training import comparison_page

        write_page(comparison_page(training, results, corpus.inputs), options.report)
    return Comparison(results, training)
