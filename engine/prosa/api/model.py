"""Trained models: `Model`, `prosa.load` and `prosa.models`."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from prosa.corpus import replacing
from prosa.errors import InputError
from prosa.model import file as model_file
from prosa.model.loading import LoadedModel, load_model, ready_made_models
from prosa.model.trained import TrainedModel
from prosa.options import Location

if TYPE_CHECKING:
    from prosa.analysis.evaluation.results import Evaluation
    from prosa.training import Training

#: The section in which a ready-made model says what it is.
ABOUT = "about"


class Model(LoadedModel):
    """What `prosa.train` and `prosa.load` return."""

    def __init__(
        self,
        trained: TrainedModel,
        path: str | None = None,
        training: "Training | None" = None,
        inputs: Sequence[str] = (),
        evaluation: "Callable[[], Evaluation] | None" = None,
    ) -> None:
        super().__init__(trained, path)
        #: Its features and out-of-fold outcomes, if it was trained in this process.
        self.training = training
        self._inputs = inputs
        self._evaluation = evaluation

    @property
    def estimates(self) -> list[dict[str, Any]]:
        """For each label, the cross-validated figures that `prosa train --json` prints."""
        return self.trained.estimates

    @property
    def predictions(self) -> pl.DataFrame:
        """Each training row's out-of-fold score."""
        if self.training is None:
            raise InputError(
                "a model file holds no training rows: train again to get out-of-fold predictions"
            )
        from prosa.training.estimates import prediction_frame

        return prediction_frame(self.training.examples, self.training.outcomes, [])

    @functools.cached_property
    def evaluation(self) -> "Evaluation":
        """The figures of `prosa.evaluate`, from the out-of-fold scores."""
        if self._evaluation is None:
            raise InputError("a model file holds no training rows: use prosa.evaluate with labelled texts")
        return self._evaluation()

    def save(self, path: Location) -> None:
        """Write the model to one file, which `prosa.load` opens."""
        with replacing(path, self._inputs) as file:
            model_file.write(self.trained, file)

    def score(self, inputs: Any, **options: Any) -> Any:
        """As `prosa.score(self, inputs, ...)`."""
        from prosa.api.score import score

        return score(self, inputs, **options)

    def __repr__(self) -> str:
        return f"<Prosa model of {', '.join(self.trained.labels)} ({self.trained.spec.lang})>"


def load(model: Model | Location) -> Model:
    """Open a model. No code in a file is ever run.

    Parameters
    ----------
    model : path or name
        A file from `prosa.train`, or the name of a ready-made model, as `prosa.models` lists them.

    Returns
    -------
    Model

    Examples
    --------
    >>> load("difficulty-en")
    <Prosa model of level (en)>
    """
    return load_model(model, Model)


def models() -> pl.DataFrame:
    """The ready-made models, with their data and cross-validated accuracy."""
    rows = []
    for name, path in ready_made_models().items():
        trained = load(path).trained
        rows.append({"name": name, "language": trained.spec.lang, **trained.sections[ABOUT].data})
    return pl.DataFrame(rows)
