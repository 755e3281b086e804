"""How a bundle lists what it counts, and how an index follows from that list.

A mark is noted as a *kind* with a first and a last position. An index's own kind is its column, and
`Bundle.kind` declares the others. The kind's `Place` says whether positions are those of tokens, words,
sentences or paragraphs, and which stretch of text they stand for.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from prosa_kernels.jit import Array, helper
from prosa_kernels.model.shapes import CONTINUES_WORD

#: Where a kernel notes marks: int32 rows of kind, first and last, whose number is in log[0, 0]. A kernel that
#: is given None is compiled without its marks.
Log = Array | None


class Place(NamedTuple):
    """What the positions of a kind of mark are."""

    #: From a `Batch`, to the offsets that divide them among its rows.
    offsets: Callable[[Any], Array]
    #: From a `Batch` and the first and last positions, to the first and last tokens.
    to_tokens: Callable[[Any, Array, Array], tuple[Array, Array]]


def _word_tokens(batch: Any, first: Array, last: Array) -> tuple[Array, Array]:
    tokens = batch.tokens
    return tokens.word_first[first], batch.shared(_word_ends)[last]


def _word_ends(batch: Any) -> Array:
    is_last = np.append(batch.tokens.shape[1:] & CONTINUES_WORD == 0, True)
    ends = np.flatnonzero(is_last)
    return ends[(np.cumsum(is_last) - is_last)[batch.tokens.word_first]]


def _sentence_tokens(batch: Any, first: Array, last: Array) -> tuple[Array, Array]:
    return batch.tokens.sentence_tokens[first], batch.tokens.sentence_tokens[last + 1] - 1


def _paragraph_tokens(batch: Any, first: Array, last: Array) -> tuple[Array, Array]:
    sentences = batch.tokens.paragraph_sentences
    return _sentence_tokens(batch, sentences[first], sentences[last + 1] - 1)


TOKEN = Place(lambda batch: batch.tokens.text_tokens, lambda batch, first, last: (first, last))
WORD = Place(lambda batch: batch.tokens.text_words, _word_tokens)
SENTENCE = Place(lambda batch: batch.tokens.text_sentences, _sentence_tokens)
PARAGRAPH = Place(lambda batch: batch.tokens.text_paragraphs, _paragraph_tokens)


class Per(NamedTuple):
    """What a count is divided by."""

    what: str
    size: Callable[[Any], Array]  # From a `Batch`, for each of its rows.


PER_WORD = Per("words", lambda batch: np.diff(batch.tokens.text_words))
PER_SENTENCE = Per("sentences", lambda batch: np.diff(batch.tokens.text_sentences))


class Counted(NamedTuple):
    """How an index follows from its marks: scale × measure / per, or the inverse of that."""

    #: The place of the index's own marks; or the kind, or kinds, whose marks it lists.
    of: Place | int | tuple[int, ...]
    #: A `Per`, or the kind whose marks divide it. An incidence is per word unless this says otherwise, and a
    #: share of words or of sentences is of all of them.
    per: Per | int | None = None
    #: The number of marks; the words that they cover, overlapping marks being joined; or 1 if there is any.
    measure: Literal["marks", "words", "any"] = "marks"
    inverse: bool = False
    #: Each mark is an error of this one kind. These are the indices that `prosa mark` lists by default.
    error: bool = False
    scale: int = 1


@helper
def _note(log: Array, kind: int, first: int, last: int, counts: bool) -> None:
    if counts:
        row = log[0, 0] + 1
        log[0, 0] = row
        if row < len(log):  # If not, the kernel is run again with more room.
            log[row, 0], log[row, 1], log[row, 2] = kind, first, last


def _marking(typing_context: Any, *given: Any) -> Any:
    """An intrinsic, where a helper would be compiled for every kind, and even when there is no log."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not isinstance(given[0], types.NoneType):
            wanted = (given[0], types.int64, types.int64, types.int64, types.boolean)
            note = typing_context.resolve_value_type(_note)
            typed = list(zip(values, signature.args, strict=True))
            arguments = [
                context.cast(builder, *typed[at], to)
                for at, to in zip((0, 1, 2, -2, -1), wanted, strict=True)
            ]
            context.get_function(note, note.get_call_type(typing_context, wanted, {}))(builder, arguments)
        return values[-1]

    plain = [types.unliteral(each) for each in given]
    return plain[-1](*plain), generate


def _mark(typing_context, log, kind, position, counts):  # type: ignore[no-untyped-def]
    return _marking(typing_context, log, kind, position, counts)


def _mark_run(typing_context, log, kind, first, last, counts):  # type: ignore[no-untyped-def]
    return _marking(typing_context, log, kind, first, last, counts)


#: In a kernel, `mark(log, kind, position, counts)` notes a mark if `counts`, and returns `counts`.
mark = cast(Callable[[Log, int, int, Any], Any], intrinsic(_mark))
#: As `mark`, with a first and a last position.
mark_run = cast(Callable[[Log, int, int, int, Any], Any], intrinsic(_mark_run))


class Marks(NamedTuple):
    """The marks of one kind."""

    first: Array
    last: Array
    suggestions: Sequence[str | None] | None = None


class Marker:
    """Takes the marks of one bundle in one batch: from kernels through `log`, from Python through `add`.

    Args:
        wanted: The kinds that were asked for. Others may be noted all the same.
        room: The marks that `log` can hold.
        written: From first and last tokens to their text. None when only the counts are needed.
    """

    def __init__(
        self, wanted: Collection[int], room: int, written: Callable[[Array, Array], list[str]] | None
    ) -> None:
        self.wanted = wanted
        self.suggests = written is not None
        self._written = written
        self.log = np.empty((room + 1, 3), np.int32)
        self.log[0, 0] = 0
        self._added: dict[int, list[Marks]] = {}

    def written(self, first: Array, last: Array | None = None) -> list[str]:
        """The text from each first token to its last, as the writer wrote it."""
        assert self._written, "suggestions are made only if `marker.suggests`"
        return self._written(first, first if last is None else last)

    def add(
        self,
        kind: int,
        first: Array,
        last: Array | None = None,
        suggestions: Sequence[str | None] | None = None,
    ) -> None:
        """Note marks, in any order. A suggestion replaces its whole mark: "" deletes it, and None is none."""
        assert suggestions is None or len(suggestions) == len(first)
        self._added.setdefault(kind, []).append(Marks(first, first if last is None else last, suggestions))

    def collect(self) -> dict[int, Marks]:
        """The marks of each wanted kind."""
        rows = self.log[1 : self.log[0, 0] + 1]
        order = np.argsort(rows[:, 0].astype(np.int16), kind="stable")  # NumPy sorts these by counting.
        kinds = rows[order, 0]
        found = {}
        for kind in self.wanted:
            own = rows[order[slice(*np.searchsorted(kinds, [kind, kind + 1]))]]
            found[kind] = concatenate([Marks(own[:, 1], own[:, 2]), *self._added.get(kind, ())])
        return found


def concatenate(parts: Sequence[Marks]) -> Marks:
    suggestions = None
    if any(part.suggestions is not None for part in parts):
        each = ([None] * len(part.first) if part.suggestions is None else part.suggestions for part in parts)
        suggestions = [suggestion for some in each for suggestion in some]
    first, last = (np.concatenate([part[end] for part in parts]) for end in (0, 1))
    return Marks(first, last, suggestions)


def join_overlapping(marks: Marks) -> Marks:
    order = np.argsort(marks.first, kind="stable")
    first, reached = marks.first[order], np.maximum.accumulate(marks.last[order])
    opens = np.ones(len(first), np.bool_)
    opens[1:] = first[1:] > reached[:-1]
    return Marks(first[opens], reached[np.roll(opens, -1)])


def rows_of(offsets: Array, positions: Array) -> Array:
    """The row that each position lies in."""
    return np.searchsorted(offsets, positions, "right") - 1
