"""What is done to each batch of texts, on whichever executor."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import polars as pl
from numpy.typing import NDArray

from prosa.corpus import FILE, FLAGS, ROW, Corpus, place
from prosa.corpus.batches import text_bytes
from prosa.errors import ProsaError
from prosa.flags import FAILED, split_flags
from prosa.heap import release_memory

_log = logging.getLogger("prosa")

#: Arrays of whole numbers, which are added up key by key over a run.
Sums = Mapping[int, NDArray[Any]]
#: The batch row of each output row, a frame with `flags`, and for `score` the sums that show drift.
Measured = tuple[NDArray[Any], pl.DataFrame] | tuple[NDArray[Any], pl.DataFrame, Sums]
#: Some of a batch's output, to be computed in its turn: the batch's rows that it is of, and what gives it.
#: If those rows are several, no other portion has any of them.
Portion = tuple[slice, Callable[[], Measured]]
Measure = Callable[[pl.DataFrame], Measured | Sequence[Portion]]

T = TypeVar("T")

_USUAL_PORTIONS = 8
_NOT_VALUES = ("unit", "start", "end", "unit_text", "flags")


@dataclass
class Tally:
    """How much was read and written, and how many rows have each flag."""

    texts: int = 0
    bytes: int = 0
    rows: int = 0
    flagged: int = 0
    flags: dict[str, int] = field(default_factory=dict)
    sums: dict[int, NDArray[Any]] = field(default_factory=dict, repr=False, compare=False)

    def count_rows(self, flags: pl.Series) -> None:
        raised, counts = Counter(filter(None, flags.to_list())), Counter[str]()
        for joined, count in raised.items():
            counts.update(dict.fromkeys(split_flags(joined), count))
        self.add(Tally(rows=len(flags), flagged=raised.total(), flags=counts))

    def add(self, other: "Tally") -> None:
        self.texts += other.texts
        self.bytes += other.bytes
        self.rows += other.rows
        self.flagged += other.flagged
        for name, count in other.flags.items():
            self.flags[name] = self.flags.get(name, 0) + count
        for key, sums in other.sums.items():
            self.sums[key] = self.sums.get(key, 0) + sums


@dataclass(frozen=True)
class Work:
    """Turns a batch into rows of output. It can be pickled, and called from several threads."""

    measure: Measure
    #: The columns that `measure` gives.
    measured: Mapping[str, Any]
    #: The columns that are copied from the batch to the front of the output.
    copied: Mapping[str, Any]
    #: Rows with one of these flags get no values.
    withhold: Sequence[str] = ()
    #: The columns that are copied to the end.
    appended: Mapping[str, Any] = field(default_factory=dict)

    @property
    def schema(self) -> dict[str, Any]:
        return {**self.copied, **self.measured, **self.appended}

    def stream(self, batches: Iterable[pl.DataFrame], tally: Tally) -> Iterator[pl.DataFrame]:
        """The output of each batch, which is counted in `tally`."""
        for batch in batches:
            tally.add(Tally(texts=len(batch), bytes=text_bytes(batch["text"])))
            for frame in self._frames(batch, tally):
                tally.count_rows(frame["flags"])
                yield frame

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(self._frames(batch, Tally()))

    def _frames(self, batch: pl.DataFrame, tally: Tally) -> Iterator[pl.DataFrame]:
        """`tally` takes the batch's sums."""
        if isinstance(portions := _attempt(self._compute, batch), str):
            yield from self._isolate(batch, portions, tally)
            return
        if len(portions) > _USUAL_PORTIONS:
            release_memory()  # What annotating a very long text took is needed for its rows.
        while portions:  # Taking them out frees the annotation before the last frame is passed on.
            texts = portions[0][0]
            if isinstance(frame := _attempt(self._finish, batch, portions.pop(0), tally), str):
                yield from self._isolate(batch[texts], frame, tally)
            else:
                yield frame
            del frame

    def _isolate(self, batch: pl.DataFrame, cause: str, tally: Tally) -> Iterator[pl.DataFrame]:
        """A text that raises an error is found by halving, and flagged."""
        # What fails without any text is no text's fault, and ends the run.
        (portion,) = self._compute(failed := mark_failed(batch[:1], [0]))
        blank = self._finish(failed, portion, tally if len(batch) == 1 else Tally())
        if len(batch) > 1:
            yield from self._frames(batch[: len(batch) // 2], tally)
            yield from self._frames(batch[len(batch) // 2 :], tally)
        else:
            _log.warning(f"{locate(batch, 0)} is flagged failed: {cause}")
            yield blank

    def _compute(self, batch: pl.DataFrame) -> list[Portion]:
        measured = self.measure(batch)
        whole: Any = measured
        return [(slice(0, len(batch)), lambda: whole)] if isinstance(measured, tuple) else list(measured)

    def _finish(self, batch: pl.DataFrame, portion: Portion, tally: Tally) -> pl.DataFrame:
        texts, measure = portion
        measured = measure()
        rows, frame = measured[0], measured[1]
        if any((unread := batch[FLAGS]).to_list()):
            unread = unread.gather(rows)
            frame = self._clear(frame, unread != "").with_columns(
                flags=unread.zip_with(unread != "", frame["flags"])
            )
        if self.withhold:
            raised = frame["flags"].str.split(";").list.set_intersection(list(self.withhold))
            frame = self._clear(frame, raised.list.len() > 0)
        is_one_each = len(rows) == len(batch) == texts.stop - texts.start
        for position, name in (
            *enumerate(self.copied),
            *enumerate(self.appended, len(self.copied) + frame.width),
        ):
            frame.insert_column(position, batch[name] if is_one_each else batch[name].gather(rows))
        if len(measured) == 3:
            tally.add(Tally(sums=dict(measured[2])))
        return frame

    def _clear(self, frame: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
        return frame.with_columns(pl.when(~rows).then(pl.exclude(_NOT_VALUES)).name.keep())


def _attempt(function: Callable[..., T], *arguments: Any) -> T | str:
    """The result, or the cause of an error that may be one text's."""
    try:
        return function(*arguments)
    except ProsaError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        return f"{type(error).__name__}: {error}".splitlines()[0]


def mark_failed(batch: pl.DataFrame, rows: Sequence[int]) -> pl.DataFrame:
    failed = pl.int_range(pl.len()).is_in(rows)
    return batch.with_columns(
        pl.when(~failed).then("text").alias("text"),
        pl.when(failed).then(pl.lit(FAILED)).otherwise(FLAGS).alias(FLAGS),
    )


def locate(batch: pl.DataFrame, row: int) -> str:
    return place(batch[FILE][row], batch[ROW][row])


def copied_columns(corpus: Corpus) -> dict[str, Any]:
    return {"id": pl.String(), **{name: corpus.schema[name] for name in corpus.keep}}
