"""Rows that belong together: those of one --by value, and those of one writer."""

import numpy as np
import polars as pl

from prosa.labels.cells import read_keys, read_names
from prosa_kernels.jit import Array


def title_of(label: str, by: str | None) -> str:
    return label if by is None else f"{label} [{by}]"


def numbered(keys: pl.Series) -> Array:
    """Equal keys get one number, and each null its own."""
    numbers = keys.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    return np.where(numbers > 0, numbers, -np.arange(len(keys)))


def split_by(frame: pl.DataFrame, by: str | None) -> dict[str | None, Array]:
    """The rows of each value in the column `by`."""
    if by is None:
        return {None: np.arange(len(frame))}
    cells = pl.DataFrame({"key": read_keys(frame[by]), "name": read_names(frame[by])}).with_row_index()
    found = cells.drop_nulls().group_by("key", maintain_order=True).agg(pl.first("name"), "index")
    return {name: np.array(rows) for _, name, rows in found.iter_rows()}


def link(*keys: Array) -> Array:
    """Number the groups that arise when rows with one value of any key belong together."""
    from scipy.sparse import coo_array, csgraph

    rows = len(keys[0])
    leaders = [first[inverse] for _, first, inverse, _ in map(np.unique_all, keys)]
    edges = (np.tile(np.arange(rows), len(keys)), np.concatenate(leaders))
    return csgraph.connected_components(coo_array((np.ones(len(edges[0])), edges), (rows, rows)), False)[1]
