"""Telling an edited table from another export that numbers its rows from 1 again.

A text's hash changes with the smallest edit, but its sketch seldom changes whole. The manifest keeps the
sketches of a table's first texts, if their ids are small numbers.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping

import polars as pl

#: For each id, the smallest hashes of its text's triples of words. They are too short to give words away.
Sketches = dict[str, list[int]]

#: Such as `1`, `007` or `essay_12`, but not `a.csv:1`, which is the id of a row that has none.
_SMALL_NUMBER = r"^[^0-9:]*0*[0-9]{1,2}$"
_ROWS, _LETTERS, _HASHES = 16, 600, 4
#: One rewritten text does not make another export.
_FEWEST_UNLIKE = 2


def sketch_first_texts(batches: Iterable[pl.DataFrame]) -> dict[str, Sketches]:
    """The sketches of each input, from batches with the columns `input`, `row`, `id` and `text`."""
    found: dict[str, Sketches] = defaultdict(dict)
    for batch in batches:
        first = batch.filter(pl.col("row") <= _ROWS, pl.col("id").str.contains(_SMALL_NUMBER))
        for alias, name, text in first.select("input", "id", "text").iter_rows():
            if words := (text or "")[:_LETTERS].casefold().split():
                triples = (" ".join(words[at : at + 3]) for at in range(max(1, len(words) - 2)))
                found[alias][name] = sorted({zlib.crc32(each.encode()) >> 16 for each in triples})[:_HASHES]
    return dict(found)


def is_another_export(old: Mapping[str, list[int]], new: Mapping[str, list[int]]) -> bool:
    """Whether most of the ids that both versions have now stand beside unrelated texts."""
    unlike = [set(old[name]).isdisjoint(new[name]) for name in old.keys() & new.keys()]
    return sum(unlike) >= _FEWEST_UNLIKE and 2 * sum(unlike) > len(unlike)
