"""`prosa.train`."""

import functools
from typing import Any

from prosa.analysis.evaluation import out_of_fold, pair_second_raters
from prosa.api.experiment import Experiment
from prosa.api.model import Model
from prosa.api.settings import Location, Names
from prosa.api.study import listed
from prosa.training.assemble import assemble


def train(
    inputs: Any,
    label: Names = None,
    *,
    output: Location | None = None,
    second_rater: Names = None,
    subgroup: Names = None,
    **options: Any,
) -> Model:
    """Learn to predict `label`, and estimate by cross-validation how well that works.

    The keywords are the command's options (see `Study` and `Experiment`). With `output` the model is saved
    too. `second_rater` and `subgroup` are for its `evaluation`.

    >>> model = train("data/samples/essays.csv", label="score", learner="ridge")
    >>> model.estimates[0]["rows"]
    60
    """
    experiment = Experiment(label=label, **options)
    questions = pair_second_raters(
        {each.name: each for each in experiment.label_options}, listed(second_rater)
    )
    training, corpus = experiment.run(
        inputs, grid=False, outputs=(output,), columns=second_rater, keys=subgroup
    )
    evaluation = functools.partial(out_of_fold, training, questions, listed(subgroup))
    model = Model(
        assemble(training),
        training=training,
        evaluation=evaluation,
        inputs=(*corpus.inputs, *experiment.other_inputs()),
    )
    if output is not None:
        model.save(output)
    if experiment.report is not None:
        from prosa.report.page import write_page
        from prosa.report.training import training_page

        write_page(training_page(training, model.trained, model.evaluation, corpus.inputs), experiment.report)
    return model
