"""A corpus's counts, which are most of training's memory, in three bytes each where they fit.

Columns are numbered as they first occur, so the common ones have small numbers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, kernel, span
from prosa_kernels.learn.sparse import Sparse, allocate, positions, sealed

_COLUMNS, _COUNTS = 1 << 16, 1 << 8
_ROWS_AT_ONCE = 256


class Packed(NamedTuple):
    """The sum of two matrices that share no cell."""

    small: Sparse  # With uint16 columns and uint8 values.
    rest: Sparse


Counts = Sparse | Packed


def parts_of(counts: Counts) -> tuple[Sparse, ...]:
    return tuple(counts) if isinstance(counts, Packed) else (counts,)


@kernel
def _pack(counts: Sparse, new_columns: Array, out: Packed) -> None:
    small = rest = 0
    for row in range(len(counts.starts) - 1):
        for entry in span(counts.starts, row):
            column, count = new_columns[counts.columns[entry]], counts.values[entry]
            out.small.columns[small], out.small.values[small] = column, min(count, _COUNTS - 1)
            out.rest.columns[rest], out.rest.values[rest] = column, count
            fits = (column < _COLUMNS) & (count < _COUNTS)
            small += fits
            rest += not fits
        out.small.starts[row + 1], out.rest.starts[row + 1] = small, rest


def pack(counts: Sparse, new_columns: Array) -> Packed:
    """`counts` with column c moved to `new_columns[c]`."""
    rest = allocate(len(counts.starts) - 1, entries := len(counts.values))
    small = Sparse(rest.starts.copy(), np.empty(entries, np.uint16), np.empty(entries, np.uint8))
    _pack(sealed(counts), positions(new_columns), Packed(small, rest))
    return Packed(sealed(small), sealed(rest))


@kernel
def _unpack(counts: Packed, rows: Array, out: Sparse) -> None:
    end = 0
    for position in range(len(rows)):
        for entry in span(counts.small.starts, rows[position]):
            out.columns[end], out.values[end] = counts.small.columns[entry], counts.small.values[entry]
            end += 1
        for entry in span(counts.rest.starts, rows[position]):
            out.columns[end], out.values[end] = counts.rest.columns[entry], counts.rest.values[entry]
            end += 1
        out.starts[position + 1] = end


def in_portions(counts: Counts, rows: Array) -> Iterator[tuple[slice, Sparse, Array]]:
    """Runs of `rows`, each with a plain matrix and the rows of that matrix that they are."""
    rows = positions(rows)
    if not isinstance(counts, Packed):
        yield slice(None), sealed(counts), rows
        return
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        own = rows[(run := slice(first, first + _ROWS_AT_ONCE))]
        out = allocate(len(own), sum(int((part.starts[own + 1] - part.starts[own]).sum()) for part in counts))
        _unpack(counts, own, out)
        yield run, sealed(out), positions(np.arange(len(own)))
