"""Noticing ids that occur more than once."""

import logging

import polars as pl

from prosa.corpus.messages import counted, listing

log = logging.getLogger("prosa")

#: Later ids are not checked, so that memory stays bounded.
MAX_CHECKED_IDS = 2_000_000


class RepeatedIds:
    """Collects the ids of each batch, one per text, and warns once of those that repeat."""

    def __init__(self) -> None:
        self._ids: list[pl.Series] = []
        self._count = 0

    def add(self, ids: pl.Series) -> None:
        if self._count < MAX_CHECKED_IDS:
            self._ids.append(ids)
        self._count += len(ids)

    def report(self) -> None:
        if self._count < 2:
            return
        if self._count > (checked := sum(map(len, self._ids))):
            log.info(f"Only the first {checked:,} ids were checked for repeats.")
        # Comparing hashes first spares the memory of a table of strings.
        ids = pl.concat(self._ids).drop_nulls()
        hashes = ids.hash()
        ordered = hashes.sort()
        suspects = ids.filter(hashes.is_in(ordered.filter(ordered == ordered.shift()).implode()))
        repeated = suspects.filter(suspects.is_duplicated()).unique(maintain_order=True)
        if len(repeated):
            log.warning(f"{counted(len(repeated), 'id')} repeated; all rows are kept: {listing(repeated)}.")
