"""Trained models: `Model`, `prosa.load` and `prosa.models`."""

import functools
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

import prosa_data
from prosa.corpus import filesystem, replacing
from prosa.errors import InputError
from prosa.model import file as model_file
from prosa.model.trained import TrainedModel
from prosa.options import Location

if TYPE_CHECKING:
    from prosa.analysis.evaluation.results import Evaluation
    from prosa.training import Training

#: The section in which a ready-made model says what it is.
ABOUT = "about"
_READY_MADE = Path(prosa_data.__file__).parent / "models"


@dataclass(eq=False)
class Model:
    """What `prosa.train` and `prosa.load` return."""

    trained: TrainedModel
    #: Where it was loaded from.
    path: str | None = None
    #: Its features and out-of-fold outcomes, if it was trained in this process.
    training: "Training | None" = None
    #: The files that `save` must not replace.
    inputs: Sequence[str] = ()
    evaluate_folds: "Callable[[], Evaluation] | None" = None

    @functools.cached_property
    def digest(self) -> str:
        """Equal for equal models, whichever release opens the file."""
        return model_file.digest(self.trained)

    @property
    def ready_made(self) -> str | None:
        """Its name, if it is one of the models that come with Prosa."""
        return next((name for name, path in _ready_made().items() if os.fspath(path) == self.path), None)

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
        if self.evaluate_folds is None:
            raise InputError("a model file holds no training rows: use prosa.evaluate with labelled texts")
        return self.evaluate_folds()

    def save(self, path: Location) -> None:
        """Write the model to one file, which `prosa.load` opens."""
        with replacing(path, self.inputs) as file:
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
    if isinstance(model, Model):
        return model
    name = os.fspath(model)
    path = name if os.path.isfile(name) else os.fspath(_ready_made().get(name, name))
    try:
        if "://" in path:
            files, location = filesystem(path)
            file = files.open_input_file(location)
        else:
            file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(
            f"cannot open the model {name} ({error.strerror or error}): give a file from `prosa train`, "
            f"or one of {', '.join(_ready_made())}"
        ) from None
    with file:
        loaded = Model(model_file.read_model(file, name), path)
        loaded.digest = model_file.stored_digest(file)
        return loaded


def _ready_made() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_READY_MADE.glob("*.prosa"))}


def models() -> pl.DataFrame:
    """The ready-made models, with their data and cross-validated accuracy."""
    rows = []
    for name, path in _ready_made().items():
        trained = load(path).trained
        rows.append({"name": name, "language": trained.spec.lang, **trained.sections[ABOUT].data})
    return pl.DataFrame(rows)
