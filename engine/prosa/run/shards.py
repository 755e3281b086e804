"""Dividing a corpus into shards of about equal bytes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from prosa.corpus import BATCH_BYTES, InputFile, Piece
from prosa.corpus.batches import SHARD_ROW_BYTES, groups, rebatch, row_sizes
from prosa.corpus.discovery import find_file
from prosa.corpus.quarantine import catching
from prosa.corpus.storage import is_remote
from prosa.errors import InputError
from prosa.run.pool import UnsharedInputError

#: A worker reads a file or row group of up to so many shards' bytes itself, if there are enough for all.
_MOST_SHARDS_AT_ONCE = 16


@dataclass(frozen=True)
class Shard:
    """Rows for one worker: `pieces` for it to read, or batches in `frames` that the driver has read."""

    pieces: Sequence[Piece] = ()
    frames: Sequence[pl.DataFrame] = ()
    #: The files that the rows come from: several whole ones, or a part of one.
    files: Sequence[InputFile] = ()
    #: Whether no later shard has rows of these files.
    is_last: bool = True
    #: Whether the worker may be on a machine that has other files than the driver's.
    travels: bool = False
    #: What a dataset calls each of `files`, by the file's own name.
    aliases: dict[str, str] | None = None
    #: Whether it has killed workers, and the texts that did so are flagged.
    is_deadly: bool = False
    #: Why some of `files` could not be read, or None if that is an error. A bad table has no rows here.
    bad: dict[InputFile, str] | None = None

    def read(self, batch_bytes: int = BATCH_BYTES) -> list[pl.DataFrame]:
        """The rows, in batches. Those larger than the usual are of even size, so that none is a remnant."""
        frames = self.opened().frames
        if batch_bytes <= BATCH_BYTES or len(frames) < 2:
            return list(frames)
        step = -(-len(frames) // max(1, round(len(frames) * BATCH_BYTES / batch_bytes)))
        return [
            pl.concat(frames[first : first + step], rechunk=True) for first in range(0, len(frames), step)
        ]

    def opened(self) -> "Shard":
        """The same shard, with its pieces read into frames."""
        if not self.pieces:
            return self
        if self.travels and not are_here(self.files):
            raise UnsharedInputError
        bad = None if self.bad is None else dict(self.bad)
        frames = (frame for piece in self.pieces for frame in _read(piece, bad))
        return replace(self, pieces=(), frames=list(rebatch(frames, BATCH_BYTES)), bad=bad)

    def loaded(self) -> "Shard":
        """The same rows, read by this process."""
        return replace(self, travels=False).opened()


def _read(piece: Piece, bad: dict[InputFile, str] | None) -> Iterator[pl.DataFrame]:
    if bad is None:
        yield from piece.frames(BATCH_BYTES)
    elif piece.holds_documents:
        yield from piece.frames(BATCH_BYTES)
        bad.update(piece.table.unread)
    else:
        with catching(bad, *piece.files):
            yield from list(piece.frames(BATCH_BYTES))  # It gives all of its rows or none.


def ids_of(batches: Sequence[pl.DataFrame]) -> pl.Series:
    ids = [batch["id"] for batch in batches] or [pl.Series("id", dtype=pl.String)]
    return ids[0] if len(ids) == 1 else pl.concat(ids, rechunk=True)


def are_here(files: Sequence[InputFile]) -> bool:
    """Whether this machine has the files that the driver listed, rather than none or an older copy."""
    remote = [file for file in files if is_remote(file.location)]
    try:
        if remote:
            find_file(remote[0].location)
        return all(
            find_file(file.location).modified == file.modified
            for file in files
            if not is_remote(file.location)
        )
    except InputError:
        return False


def plan_shards(
    pieces: Sequence[Piece], shard_bytes: int, workers: int, travels: bool, spares: bool = False
) -> Iterator[Shard]:
    """Shards in input order. A table that is too large for one worker is read here, as shards are drawn.

    With `spares`, a file that cannot be read is noted in its shard's `bad`.
    """
    no_bad: dict[InputFile, str] | None = {} if spares else None
    fair_share = sum(piece.size for piece in pieces) // (4 * workers)
    largest = min(max(fair_share, 2 * shard_bytes), _MOST_SHARDS_AT_ONCE * shard_bytes)

    def is_whole(run: list[Piece]) -> bool:
        return len(run) == 1 and (run[0].size <= largest or run[0].holds_documents)

    def divide(piece: Piece) -> Iterator[Shard]:
        if piece.size <= largest:
            yield Shard([piece], (), piece.files, False, travels, bad=no_bad)
            return
        bad: dict[InputFile, str] = {}
        with catching(bad if spares else None, *piece.files):
            for frames in _slices(piece, shard_bytes):
                yield Shard((), list(rebatch(frames, BATCH_BYTES)), piece.files, False)
        if bad:
            yield Shard(files=piece.files, bad=bad)

    runs = (list(run) for _, run in itertools.groupby(pieces, lambda piece: piece.files))
    for are_whole, alike in itertools.groupby(runs, is_whole):
        if are_whole:
            for group in groups(
                (run[0] for run in alike), lambda piece: piece.size + SHARD_ROW_BYTES, shard_bytes * 3 // 4
            ):
                yield Shard(
                    group, (), [file for piece in group for file in piece.files], True, travels, bad=no_bad
                )
        else:
            for run in alike:
                yield from _mark_last(shard for piece in run for shard in divide(piece))


def _mark_last(shards: Iterable[Shard]) -> Iterator[Shard]:
    for shard, following in itertools.pairwise(itertools.chain(shards, [None])):
        assert shard is not None
        yield replace(shard, is_last=following is None)


def _slices(piece: Piece, shard_bytes: int) -> Iterator[list[pl.DataFrame]]:
    """A table's rows in at least one slice, each within a quarter of `shard_bytes`, as far as texts allow.

    A slice ends at the roundest row count in that range. After an edit the cuts soon fall where they did
    before, so a dataset keeps the later parts.
    """
    held: list[pl.DataFrame] = []
    size = passed = 0
    for frame in piece.frames(min(shard_bytes, BATCH_BYTES)):
        held.append(frame)
        size += int(row_sizes(frame, SHARD_ROW_BYTES).sum())
        while size > shard_bytes * 5 // 4:
            rows = pl.concat(held)
            ends = row_sizes(rows, SHARD_ROW_BYTES).cum_sum()
            low, high = (max(1, ends.search_sorted(shard_bytes * n // 4, "right")) for n in (3, 5))
            count = _roundest(passed + low, passed + high) - passed
            yield [rows[:count]]
            held, size, passed = [rows[count:]], size - ends[count - 1], passed + count
    if size or not passed:
        yield held


def _roundest(low: int, high: int) -> int:
    """The number from `low` to `high` that has the most trailing zero bits."""
    spare = ((low - 1) ^ high).bit_length() - 1
    return high >> spare << spare
