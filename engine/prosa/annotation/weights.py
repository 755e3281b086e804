"""The built-in annotator's trained arrays, as files in a pack."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from prosa.language.pack import map_array
from prosa_kernels.annotate.lemmas import Edits, Kinds
from prosa_kernels.annotate.network import Network
from prosa_kernels.annotate.type_rows import Embeddings
from prosa_kernels.hashing import HashTable
from prosa_kernels.jit import Array


class Weights(NamedTuple):
    embeddings: Embeddings
    network: Network
    kinds: Kinds
    edits: Edits
    habits: HashTable


def load_weights(folder: Path) -> Weights:
    def load(kind: Any, name: str) -> Any:
        if not hasattr(kind, "_fields"):
            return map_array(folder / f"{name}.npy")
        return kind(
            *(load(part, f"{name}.{field}".lstrip(".")) for field, part in get_type_hints(kind).items())
        )

    return load(Weights, "")


def save_weights(weights: Weights, folder: Path) -> None:
    def arrays(value: Any, name: str) -> Iterator[tuple[str, Array]]:
        if isinstance(value, np.ndarray):
            yield name, value
        else:
            for field, part in value._asdict().items():
                yield from arrays(part, f"{name}.{field}".lstrip("."))

    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays(weights, ""):
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array))
