"""Finding and opening a model: a file here or in a store, or one of the ready-made models."""

import functools
import os
from pathlib import Path
from typing import TypeVar

import prosa_data
from prosa.corpus import filesystem
from prosa.errors import InputError
from prosa.model import file as model_file
from prosa.model.trained import TrainedModel
from prosa.options import Location

_READY_MADE = Path(prosa_data.__file__).parent / "models"


class LoadedModel:
    """A trained model and where it came from, which is all that scoring needs of a `prosa.Model`."""

    def __init__(self, trained: TrainedModel, path: str | None = None) -> None:
        self.trained = trained
        #: Where it was loaded from.
        self.path = path

    @functools.cached_property
    def digest(self) -> str:
        """Equal for equal models, whichever release opens the file."""
        return model_file.digest(self.trained)

    @property
    def ready_made(self) -> str | None:
        """Its name, if it is one of the models that come with Prosa."""
        return next(
            (name for name, path in ready_made_models().items() if os.fspath(path) == self.path), None
        )


Loaded = TypeVar("Loaded", bound=LoadedModel)


def ready_made_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_READY_MADE.glob("*.prosa"))}


def load_model(model: Loaded | Location, kind: type[Loaded]) -> Loaded:
    """A `kind` from a model's file or a ready-made model's name. One that is loaded already is passed on."""
    if isinstance(model, LoadedModel):
        return model
    name = os.fspath(model)
    path = name if os.path.isfile(name) else os.fspath(ready_made_models().get(name, name))
    try:
        if "://" in path:
            files, location = filesystem(path)
            file = files.open_input_file(location)
        else:
            file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(
            f"cannot open the model {name} ({error.strerror or error}): give a file from `prosa train`, "
            f"or one of {', '.join(ready_made_models())}"
        ) from None
    with file:
        loaded = kind(model_file.read_model(file, name), path)
        loaded.digest = model_file.stored_digest(file)
        return loaded
