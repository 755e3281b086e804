"""Source passages: each distinct one is annotated and indexed once."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np
import polars as pl

from prosa.annotation.annotator import MAX_TEXT_BYTES
from prosa.corpus.text.repair import repair_texts
from prosa_kernels.indices.source_index import Source
from prosa_kernels.jit import Array, frozen

#: Indexed sources take about 300 bytes a word.
_CACHED_WORDS = 300_000
_FIXED_COST_IN_WORDS = 20

_log = logging.getLogger("prosa")


class SourceCache:
    """Keeps the sources that were used last, and always those of the latest batch."""

    def __init__(self, index: Callable[[pl.Series], list[Source]]) -> None:
        self._index = index
        self._sources: OrderedDict[str, Source] = OrderedDict()
        #: Those that some thread is indexing, with the promise of all that it took on.
        self._pending: dict[str, Future[dict[str, Source]]] = {}
        self._words = 0
        self._lock = threading.Lock()

    def assign(self, sources: pl.Series, rows: Array) -> list[tuple[Source, Array]]:
        """Each distinct source with its units. `sources` has one per text, and `rows` is each unit's text.

        A source without words, or too long to annotate, is left out.
        """
        passages = sources.cast(pl.String).fill_null("")
        if (too_long := passages.str.len_bytes() > MAX_TEXT_BYTES).any():
            _log.warning("a source is over %d MB: its rows get no source indices", MAX_TEXT_BYTES // 10**6)
            passages = passages.set(too_long, "")
        distinct = passages.unique(maintain_order=True)
        numbers = passages.replace_strict(distinct, range(len(distinct)), return_dtype=pl.Int64).to_numpy()[
            rows
        ]
        order = frozen(np.argsort(numbers, kind="stable"))
        groups = np.split(order, np.searchsorted(numbers[order], range(1, len(distinct))))
        found = self.get(distinct.to_list())
        return [(source, units) for source, units in zip(found, groups, strict=False) if source.words]

    def get(self, passages: list[str]) -> list[Source]:
        """The index of each of these distinct passages."""
        own = Future[dict[str, Source]]()
        with self._lock:
            found = {passage: self._sources[passage] for passage in passages if passage in self._sources}
            for passage in found:
                self._sources.move_to_end(passage)
            # Threads that meet a new source together do not all annotate it.
            awaited = {each: self._pending.setdefault(each, own) for each in passages if each not in found}
        if new := [passage for passage, promise in awaited.items() if promise is own]:
            self._add(new, own, len(passages))
        return [found.get(passage) or awaited[passage].result()[passage] for passage in passages]

    def _add(self, new: list[str], promise: Future[dict[str, Source]], fewest_kept: int) -> None:
        indexed: dict[str, Source] = {}
        try:
            indexed = dict(zip(new, self._index(repair_texts(pl.Series(new))), strict=True))
            promise.set_result(indexed)
        except BaseException as error:  # `get` raises it, in each thread that waits.
            promise.set_exception(error)
        with self._lock:
            for passage in new:
                del self._pending[passage]
            self._sources |= indexed
            self._words += sum(source.words + _FIXED_COST_IN_WORDS for source in indexed.values())
            while self._words > _CACHED_WORDS and len(self._sources) > fewest_kept:
                self._words -= self._sources.popitem(last=False)[1].words + _FIXED_COST_IN_WORDS
