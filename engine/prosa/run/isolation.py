"""Finding the texts that kill a worker, so that the rest of their shard can be done."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from prosa.corpus import BATCH_BYTES, FILE, FLAGS, InputFile, Piece
from prosa.corpus.batches import rebatch
from prosa.errors import ProsaError
from prosa.flags import FAILED
from prosa.run.shards import Shard
from prosa.run.work import Tally, Work, locate, mark_failed

if TYPE_CHECKING:
    from prosa.run.ray.actors import ActorPool

_log = logging.getLogger("prosa")

#: A dead actor takes seconds to replace and a call a millisecond, so suspects are split many ways at once.
_WAYS = 64


def isolate(work: Work, pool: "ActorPool", shard: Shard) -> Shard:
    """The shard as frames in which the deadly texts are flagged `failed`."""
    shard = _open(pool, shard)
    if not shard.frames:
        return shard
    rows, submit = pl.concat(shard.frames), pool.bind(partial(_try_quietly, work))
    deadly = _find_deadly(pool, lambda span, tries: submit(rows[span.start : span.stop], tries), len(rows))
    for row in deadly:
        _log.warning(f"{locate(rows, row)} is flagged failed: it killed its worker.")
    frames = list(rebatch([mark_failed(rows, deadly)], BATCH_BYTES))
    return replace(shard, frames=frames, is_deadly=True)


def _try_quietly(work: Work, batch: pl.DataFrame) -> None:
    logging.disable(logging.WARNING)  # The shard's real run gives the same warnings.
    try:
        for _ in work.stream([batch], Tally()):
            pass
    finally:
        logging.disable(logging.NOTSET)


def _find_deadly(
    pool: "ActorPool", submit: Callable[[range, int], Future[Any]], count: int, first: int = 0
) -> list[int]:
    """The positions whose calls lose their worker. One is only blamed when it does so twice, alone."""
    step = -(-count // _WAYS)
    spans = [range(first, first + count)[start : start + step] for start in range(0, count, step)]
    calls = [submit(span, 2 if len(span) == 1 else 1) for span in spans]
    found: list[int] = []
    for span, call in zip(spans, calls, strict=True):
        if pool.is_lost(call):
            found += span if len(span) == 1 else _find_deadly(pool, submit, len(span), span.start)
    return found


def _open(pool: "ActorPool", shard: Shard) -> Shard:
    """A shard with its rows read by actors: it may be reading a document that kills."""
    if not shard.pieces:
        return shard
    submit = pool.bind(Shard.opened)
    if not pool.is_lost(whole := submit(shard, 1)):
        return whole.result()
    singles = [single for piece in shard.pieces for single in piece.split(1)]
    calls = [submit(replace(shard, pieces=[single], files=single.files), 2) for single in singles]
    frames: list[pl.DataFrame] = []
    bad: dict[InputFile, str] = {}
    for single, call in zip(singles, calls, strict=True):
        if pool.is_lost(call) and not single.holds_documents:
            cause = f"reading {single.table.name} kills its worker: check the file, and the nodes' memory"
            if shard.bad is None:
                raise ProsaError(cause)
            bad[single.files[0]] = cause
        else:
            read = Shard(frames=[_unread(single)]) if pool.is_lost(call) else call.result()
            frames += read.frames
            bad |= read.bad or {}
    dropped = [
        file.name for single in singles if not single.holds_documents for file in single.files if file in bad
    ]
    frames = [frame for frame in frames if not frame[FILE].is_in(dropped).any()]
    return replace(shard, pieces=(), frames=frames, bad=bad)


def _unread(piece: Piece) -> pl.DataFrame:
    name = piece.files[0].name
    _log.warning(f"{name} is flagged failed: reading it killed its worker.")
    schema = {"id": pl.String(), "text": pl.String(), **piece.dtypes, **piece.carried}
    return pl.DataFrame([{"id": name, FLAGS: FAILED, FILE: name}], schema)
