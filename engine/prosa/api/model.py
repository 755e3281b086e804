"""Trained models: `Model`, `prosa.load` and `prosa.models`."""

import functools
import io
import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from prosa.corpus import replacing
from prosa.corpus.buckets import is_remote, open_bucket
from prosa.errors import InputError
from prosa.model import file as model_file
from prosa.model import shelf
from prosa.model.trained import Section, TrainedModel
from prosa.options import Location

if TYPE_CHECKING:
    from prosa.analysis.evaluation.results import Evaluation
    from prosa.training.cross_validation import Training

_log = logging.getLogger("prosa")

#: What a model's card may say, and the section that holds it.
CARD = ("predicts", "data", "accuracy", "limits", "licence")
ABOUT = "about"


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
    #: Its name, if it comes with Prosa or with an installed package.
    ready_made: str | None = None

    @functools.cached_property
    def digest(self) -> str:
        """Equal for equal models, whichever release opens the file."""
        return model_file.digest(self.trained)

    @property
    def card(self) -> dict[str, str]:
        """What its author says of it, which `prosa.models` shows."""
        said = self.trained.sections.get(ABOUT, Section()).data
        said = said if isinstance(said, dict) else {}
        return {key: said[key] for key in CARD if isinstance(said.get(key), str)}

    def with_card(self, **card: str) -> "Model":
        """A copy whose card says any of `predicts`, `data`, `accuracy`, `limits` and `licence`."""
        if wrong := [key for key, value in card.items() if key not in CARD or not isinstance(value, str)]:
            raise InputError(f"a card takes a string for any of {', '.join(CARD)}: correct '{wrong[0]}'")
        sections = self.trained.sections | {ABOUT: Section(self.card | card)}
        return replace(self, trained=replace(self.trained, sections=sections), path=None, ready_made=None)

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
    offer = None if is_remote(name) or os.path.isfile(name) else shelf.find_offer(name)
    path = os.fspath(offer.path) if offer and offer.path else name
    file: IO[bytes]
    try:
        if is_remote(path):
            bucket, location = open_bucket(path)
            file = io.BytesIO(bucket.read(location))
        else:
            file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        if not offer and name in shelf.NONCOMMERCIAL:
            raise InputError(f"the model {name} is not installed. It comes {shelf.HOW_TO_GET}") from None
        raise InputError(
            f"cannot open the model {name} ({error.strerror or error}): give a file from `prosa train`, "
            f"or one of {', '.join(_names())}"
        ) from None
    with file:
        described = f"{name}, of the package {offer.package}," if offer else name
        loaded = Model(model_file.read_model(file, described), path)
        loaded.digest = model_file.stored_digest(file)
    if offer or Path(path).parent == shelf.OWN_FOLDER:
        loaded.ready_made = Path(path).stem
    return loaded


def _names() -> list[str]:
    return sorted({*shelf.own_offers(), *(offer.name for offer in shelf.package_offers())})


def models() -> pl.DataFrame:
    """The ready-made models: Prosa's own, and those of installed packages.

    Returns
    -------
    polars.DataFrame
        A row for each, with its `name`, `language`, card and `package`. A model that cannot be used is left
        out, with a warning that says why.
    """
    own, rows = shelf.own_offers(), []
    for name, package, *_ in shelf.package_offers():
        if name in own:
            _log.warning(f"The package {package} declares {name}, which is Prosa's own: ignored.")
    for name in _names():
        try:
            offer = shelf.find_offer(name)
            assert offer and offer.path
            model = load(offer.path)
        except InputError as error:
            _log.warning(f"Left out {name}: {error}")
            continue
        card = dict.fromkeys(CARD) | {"predicts": ", ".join(model.trained.labels)}
        card |= {"licence": offer.licence or "not stated"} | model.card
        rows.append({"name": name, "language": model.trained.spec.lang, **card, "package": offer.package})
    return pl.DataFrame(rows, dict.fromkeys(["name", "language", *CARD, "package"], pl.String))
