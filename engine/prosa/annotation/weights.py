"""The built-in annotator's trained arrays, as files in a pack."""

from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from prosa.language.pack import map_array
from prosa_kernels.annotate.lemmas import Edits, Kinds
from prosa_kernels.annotate.network import Network
from prosa_kernels.annotate.type_rows import Embeddings
from prosa_kernels.hashing import HashTable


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
