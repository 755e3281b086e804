"""Prosa: linguistic indices and trained scorers for English and Portuguese texts.

Each public name is imported on first use, so that `import prosa` and `prosa --help` load no heavy library.
"""

import importlib
from typing import TYPE_CHECKING, Any

from prosa import forks as forks
from prosa.errors import BadFilesError as BadFilesError
from prosa.errors import DriftError as DriftError
from prosa.errors import FlaggedError as FlaggedError
from prosa.errors import InputError as InputError
from prosa.errors import LimitError as LimitError
from prosa.errors import ProsaError as ProsaError

if TYPE_CHECKING:
    from prosa.api.annotate import annotate as annotate
    from prosa.api.compare import compare as compare
    from prosa.api.describe import describe as describe
    from prosa.api.evaluate import evaluate as evaluate
    from prosa.api.explain import explain as explain
    from prosa.api.extract import extract as extract
    from prosa.api.indices import indices as indices
    from prosa.api.mark import mark as mark
    from prosa.api.model import Model as Model
    from prosa.api.model import load as load
    from prosa.api.model import models as models
    from prosa.api.ngrams import count_ngrams as count_ngrams
    from prosa.api.score import score as score
    from prosa.api.train import train as train

__version__ = "0.2.0"

#: Each public name, and its module in `prosa.api`.
_HOMES: dict[str, str] = {
    "annotate": "annotate",
    "extract": "extract",
    "mark": "mark",
    "indices": "indices",
    "score": "score",
    "train": "train",
    "evaluate": "evaluate",
    "explain": "explain",
    "compare": "compare",
    "describe": "describe",
    "count_ngrams": "ngrams",
    "Model": "model",
    "load": "model",
    "models": "model",
}

__all__ = ["BadFilesError", "DriftError", "FlaggedError", "InputError", "LimitError", "ProsaError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name == "sklearn":
        return importlib.import_module("prosa.sklearn")
    if name not in _HOMES:
        raise AttributeError(f"module 'prosa' has no attribute '{name}'")
    return globals().setdefault(name, getattr(importlib.import_module(f"prosa.api.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
