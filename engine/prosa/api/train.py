"""`prosa.train`."""

from typing import Any

from prosa.api.experiment import Experiment
from prosa.api.model import Model
from prosa.api.settings import Location, Names
from prosa.learn.training import assemble


def train(inputs: Any, label: Names = None, *, output: Location | None = None, **options: Any) -> Model:
    """Learn to predict `label`, and estimate by cross-validation how well that works.

    The keywords are the command's options (see `Study` and `Experiment`). With `output` the model is saved too.

    >>> model = train("data/samples/essays.csv", label="score", learner="ridge")
    >>> model.estimates[0]["rows"]
    60
    """
    experiment = Experiment(label=label, **options)
    training, corpus = experiment.run(inputs, grid=False, outputs=(output,))
    model = Model(assemble(training), training=training, inputs=(*corpus.inputs, *experiment.other_inputs()))
    if output is not None:
        model.save(output)
    return model
