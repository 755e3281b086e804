"""From a batch of texts to the spans that its indices count."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation.annotator import Annotator
from prosa.errors import InputError
from prosa.extraction.extractor import Extractor
from prosa.extraction.lexicons import FAMILY as LEXICON
from prosa.extraction.registry import ALL
from prosa.extraction.spec import ExtractionSpec
from prosa.flags import ALL_FLAGS
from prosa_kernels.indices.declare import Batch, Bundle, Index
from prosa_kernels.indices.marking import Marks, concatenate
from prosa_kernels.jit import Array
from prosa_kernels.model.tokens import Tokens

MARK_SCHEMA = pl.Schema(
    {"index": pl.String, "start": pl.Int64, "end": pl.Int64, "match": pl.String, "suggestion": pl.String}
)
COLUMN_DEFINITIONS = {
    "index": "The index that counts this mark. `prosa indices NAME` defines it.",
    "start": "Its first character, from 0, in the text that --keep text exports.",
    "end": "The character after its last.",
    "match": "The text from start to end.",
    "suggestion": "What might replace the match, where there is a correction.",
}
#: The columns of `Marked.by_text`, under names that no column of a user's has.
MARKS, TEXT = "<prosa marks>", "<prosa text>"
#: A text with one of these flags has no values, and so no marks.
UNMARKED = [name for name, flag in ALL_FLAGS.items() if not flag.has_values]
_CUT_AT_ONCE = 1 << 16


class Marked(NamedTuple):
    #: A row for each mark, in the order of the texts and then of `start`; the longer of two comes first.
    marks: pl.DataFrame
    #: The position in the batch of each mark's text.
    rows: Array
    #: For each text: "", or a flag such as "wrong_language".
    flags: pl.Series

    def by_text(self, texts: pl.Series) -> pl.DataFrame:
        """A row for each text, with its flag, its characters, and its marks as a list or null."""
        rows = pl.Series(self.rows).set_sorted()
        lists = pl.DataFrame({"row": rows, MARKS: self.marks.to_struct()}).group_by("row").agg(MARKS)
        frame = pl.DataFrame({"row": np.arange(len(texts)), "flags": self.flags, TEXT: texts})
        return frame.join(lists, "row", "left", maintain_order="left").drop("row")


class MarkFinder:
    """Lists what the indices of `spec` count or, if it names none, the errors. Safe for several threads.

    >>> finder = MarkFinder(ExtractionSpec(indices=("negation_incidence",)))
    >>> finder(pl.Series(["Dogs bark. Cats don't."])).marks.row(0)
    ('negation_incidence', 18, 21, "n't", None)
    """

    def __init__(self, spec: ExtractionSpec, annotator: Annotator | None = None) -> None:
        self.extractor = Extractor(spec, annotator)
        self.indices = _with_marks(spec, self.extractor.indices)
        self.schema = pl.Schema(({} if spec.unit == "text" else {"unit": pl.Int64}) | MARK_SCHEMA)
        self._names = pl.Series([index.name for index in self.indices])
        self._kinds: dict[Bundle, set[int]] = {}
        self._origins = [index.marks_of or index for index in self.indices]
        for index in self._origins:
            self._kinds.setdefault(index.bundle, set()).update(index.kinds)

    def __reduce__(self) -> tuple[type["MarkFinder"], tuple[ExtractionSpec]]:
        return MarkFinder, (self.extractor.spec,)

    def __call__(
        self, texts: pl.Series, sources: pl.Series | None = None, speech: pl.Series | None = None
    ) -> Marked:
        tokens, texts, too_long = self.extractor.annotate(texts)
        return self._mark(*self.extractor.units_of(tokens, sources, too_long, speech), texts)

    def from_tokens(self, tokens: Tokens, texts: pl.Series, sources: pl.Series | None = None) -> Marked:
        """Mark texts that are annotated already, as far as `extractor.stage`."""
        return self._mark(*self.extractor.units_of(tokens, sources), texts)

    def _mark(self, batch: Batch, unit_rows: Array, flags: pl.Series, texts: pl.Series) -> Marked:
        tokens, strings = batch.tokens, texts.to_list()

        def locate(token: Array) -> Array:
            return np.searchsorted(tokens.text_tokens, token, "right") - 1

        def written(first: Array, last: Array) -> list[str]:
            return _cut(strings, unit_rows[locate(first)], tokens.start[first], tokens.end[last])

        with np.errstate(all="ignore"):
            found = {bundle: bundle.marks(batch, kinds, written) for bundle, kinds in self._kinds.items()}
        numbers, parts = zip(*self._in_tokens(batch, found), strict=True)
        first, last, _ = concatenate([Marks(part.first, part.last) for part in parts])
        number = np.repeat(numbers, [len(part.first) for part in parts])
        unit, start, end = locate(first), tokens.start[first], tokens.end[last]
        order = np.lexsort(((start.astype(np.int64) << 32) - end, unit))
        order = order[~flags.is_in(UNMARKED).to_numpy()[unit_rows[unit[order]]]]
        unit, start, end = unit[order], start[order], end[order]
        rows = unit_rows[unit]
        columns = {
            "unit": unit + 1 - np.searchsorted(unit_rows, rows) if "unit" in self.schema else None,
            "index": self._names.gather(number[order]),
            "start": start,
            "end": end,
            "match": _matches(strings, rows, start, end),
            "suggestion": pl.concat(map(_suggestions, parts), rechunk=True).gather(order),
        }
        return Marked(pl.DataFrame({name: columns[name] for name in self.schema}, self.schema), rows, flags)

    def _in_tokens(self, batch: Batch, found: dict[Bundle, dict[int, Marks]]) -> Iterator[tuple[int, Marks]]:
        """The marks of each index, with its number, as first and last tokens."""
        for number, index in enumerate(self._origins):
            for place, marks in index.listed(found[index.bundle]):
                yield number, Marks(*place.to_tokens(batch, marks.first, marks.last), marks.suggestions)


def _suggestions(marks: Marks) -> pl.Series:
    given = pl.Series(marks.suggestions, dtype=pl.String)
    return given.clear(len(marks.first)) if marks.suggestions is None else given


def _matches(strings: Sequence[str], rows: Array, start: Array, end: Array) -> pl.Series:
    """Neighbours with one span are cut once; and a few at a time, because Python's strings are large."""
    is_new = np.diff([rows, start, end], prepend=-1).any(axis=0)
    rows, start, end = rows[is_new], start[is_new], end[is_new]
    parts = (slice(at, at + _CUT_AT_ONCE) for at in range(0, len(rows) + 1, _CUT_AT_ONCE))
    cut = (pl.Series(_cut(strings, rows[part], start[part], end[part]), dtype=pl.String) for part in parts)
    return pl.concat(cut, rechunk=True).gather(np.cumsum(is_new) - 1)


def _cut(strings: Sequence[str], rows: Array, start: Array, end: Array) -> list[str]:
    # Polars would count code points from the text's start for each mark, which is quadratic in a book.
    spans = zip(rows.tolist(), start.tolist(), end.tolist(), strict=True)
    return [strings[row][first:after] for row, first, after in spans]


def _with_marks(spec: ExtractionSpec, usable: Sequence[Index]) -> tuple[Index, ...]:
    """A family gives those of its indices that have marks. Naming one without is a mistake."""
    if not spec.indices and not spec.profile:
        chosen = tuple(
            index for index in usable if index.is_error or (index.marks and index.family == LEXICON)
        )
        if not chosen:
            raise InputError(
                f"no errors can be found in the language '{spec.lang}' with this annotator: "
                "say what to mark with --indices"
            )
        return chosen
    for name in spec.indices:
        if not any(index.marks for index in usable if name in (index.name, index.family, ALL)):
            is_family = any(index.family == name for index in usable)
            what = f"no index of the family '{name}' has marks" if is_family else f"'{name}' has no marks"
            raise InputError(f"{what}: only indices that count spans do. `prosa indices` shows which")
    return tuple(index for index in usable if index.marks)
