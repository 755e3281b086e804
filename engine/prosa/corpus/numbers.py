"""Columns of numbers that were written as text, with a decimal point or a decimal comma."""

import logging
from dataclasses import dataclass, field

import polars as pl

from prosa.corpus.messages import quoted
from prosa.corpus.readers.table import ROW, place
from prosa.errors import InputError

log = logging.getLogger("prosa")

_SPREADSHEET_ERRORS = ["#n/a", "#n/d", "#div/0!", "#value!", "#valor!", "#ref!", "#num!", "#núm!"]
_MISSING = ["", "na", "n/a", "nan", "null", "-", "–", "—", ".", "?", *_SPREADSHEET_ERRORS]
# A leading zero or more than 15 digits marks a code, which must stay as it was written.
_WHOLE = "(?:0|[1-9][0-9]{0,14})"


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = f"(?:{_WHOLE}|[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}}){{1,4}})"
    return f"^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?$"


#: For each decimal mark, what a number looks like. Under ".,", people have typed both in one column.
_NOTATIONS = {".": _number_pattern(".", ","), ",": _number_pattern(",", "."), ".,": _number_pattern(".,", "")}


def _present(values: pl.Expr) -> pl.Expr:
    trimmed = values.str.normalize("NFKC").str.strip_chars()
    return pl.when(~trimmed.str.to_lowercase().is_in(_MISSING)).then(trimmed)


def parse_numbers(values: pl.Expr, decimal: str) -> pl.Expr:
    """Floats, and null for what is missing or no number."""
    digits = _present(values).str.replace("−", "-", literal=True)
    for mark in {".", ",", " "} - set(decimal):
        digits = digits.str.replace_all(mark, "", literal=True)
    return digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


@dataclass
class NumberSurvey:
    """What one column's values, seen batch by batch, say of its type and its decimal mark."""

    file: str
    column: str
    count: int = 0
    #: How many values each notation can read.
    fitting: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_NOTATIONS, 0))
    #: The first value of each notable kind, with its row.
    examples: dict[str, tuple[str, int | None]] = field(default_factory=dict)

    def add(self, frame: pl.DataFrame) -> None:
        value = pl.col("value")
        rows = pl.DataFrame({"value": frame[self.column], ROW: frame[ROW]})
        rows = rows.with_columns(_present(value)).drop_nulls("value")
        fits = {mark: value.str.contains(pattern) for mark, pattern in _NOTATIONS.items()}
        kinds = {
            "word": ~pl.any_horizontal(fits.values()),
            "marked": value.str.contains("[.,eE]"),
            "fraction.": value.str.contains("[.eE]"),
            "fraction,": value.str.contains("[,eE]"),
            "hundreds": value.str.contains("^[0-9]{3,}$"),
        }
        rows = rows.with_columns(**fits, **kinds)
        self.count += len(rows)
        for mark in fits:
            self.fitting[mark] += int(rows[mark].sum())
        for kind in kinds.keys() - self.examples.keys():
            if len(found := rows.filter(rows[kind])):
                self.examples[kind] = found["value"][0], found[ROW][0]

    def settle(self, decimal: str | None, needed: bool) -> tuple[pl.DataType, str]:
        """The column's type and decimal mark. A column that is only copied may stay as it was written."""
        if not self.count:
            return pl.Null(), "."
        marks = [mark for mark, count in self.fitting.items() if count == self.count]
        if not marks:
            if needed and "word" in self.examples and max(self.fitting.values()) >= 0.8 * self.count:
                value, row = self.examples["word"]
                log.warning(
                    f"{place(self.file, row)}: {quoted(value)} is not a number, "
                    f"so all of column {quoted(self.column)} is read as text."
                )
            return pl.String(), "."
        mark = decimal if decimal is not None and decimal in marks else marks[0]
        if decimal is None and marks[:2] == [".", ","] and "marked" in self.examples:
            value, row = self.examples["marked"]
            # 2.333 is a mean of ratings; 1.000 beside 880, and 1,000 anywhere, may be a thousand.
            if "," in value or "hundreds" in self.examples:
                if not needed:
                    return pl.String(), "."
                raise InputError(
                    f"{place(self.file, row)}: {value} in column {quoted(self.column)} may have decimals or "
                    'thousands. Give the decimal mark with --decimal "." or --decimal ",".'
                )
        whole = not any(f"fraction{sign}" in self.examples for sign in mark)
        return pl.Int64() if whole else pl.Float64(), mark
