"""The features of texts before any fitting: nothing here depends on a label or on another row."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from prosa.corpus import BATCH_BYTES
from prosa.features.blocks import BLOCKS
from prosa.features.blocks.protocol import Batch, Dense
from prosa.features.ngrams import Ngrams
from prosa_kernels.jit import Array

#: The blocks to compute, by name, each with its `Block.setting`.
BlockSettings = Mapping[str, Any]


class Features(NamedTuple):
    """A row for each text or unit."""

    names: list[str]  # Of the dense columns: the indices, and then each other block's.
    dense: Array  # float32 (rows, names), with NaN for null.
    ngrams: dict[str, Ngrams]  # By kind.


def prepare_blocks(blocks: BlockSettings, place: str | None = None) -> dict[str, Any]:
    """Each block with what `Block.prepare` makes of its setting."""
    return {name: BLOCKS[name].prepare(setting, place) for name, setting in blocks.items()}


def block_versions(blocks: BlockSettings) -> dict[str, str]:
    return {name: version for name, setting in blocks.items() if (version := BLOCKS[name].version(setting))}


def batch_bytes(blocks: Iterable[str]) -> int:
    """How much text to measure at a time with these blocks."""
    return min([BATCH_BYTES, *(BLOCKS[name].batch_bytes for name in blocks)])


def compute_features(blocks: Mapping[str, Any], batch: Batch) -> Features:
    """The dense features of a batch, for training and for scoring alike, by `prepare_blocks`' result.

    Every index that was extracted is among them. The caller adds the n-grams, since training counts all of
    them (`Kind.count_all`) and scoring only those that the model knows (`Kind.count_known`).
    """
    extraction = batch.extraction
    measured = (block.measure(batch, blocks[name]) for name, block in BLOCKS.items() if name in blocks)
    parts = [Dense([index.name for index in extraction.indices], extraction.values)]
    parts += [part for part in measured if part.names]
    dense = np.concatenate([part.values for part in parts], axis=1, dtype=np.float32)
    return Features([name for part in parts for name in part.names], dense, {})
