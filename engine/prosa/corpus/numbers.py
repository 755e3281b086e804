"""Numbers that were written as text, with a decimal point or a decimal comma, and missing values."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from prosa.corpus.batches import ROW, place
from prosa.corpus.messages import quoted
from prosa.errors import InputError

log = logging.getLogger("prosa")

_SPREADSHEET_ERRORS = ["#N/A", "#N/D", "#DIV/0!", "#VALUE!", "#VALOR!", "#REF!", "#NUM!", "#NÚM!", "#NULL!"]
_SPREADSHEET_ERRORS += ["#NAME?", "#NOME?"]
#: What R, pandas, databases and spreadsheets write for a missing value. "None" and "Na" can be answers.
_MARKERS = ["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "\\N", *_SPREADSHEET_ERRORS]
#: Cells that hold no value, casefolded.
MISSING = frozenset(["", *map(str.casefold, _MARKERS)])
#: Cells that hold no value where the others are numbers.
MISSING_NUMBER = frozenset("-–—.?")
# A leading zero or more than 15 digits marks a code, which must stay as it was written.
_WHOLE = "(?:0|[1-9][0-9]{0,14})"


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = f"(?:{_WHOLE}|[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}}){{1,4}})"
    return f"^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?$"


#: For each decimal mark, what a number looks like. Under ".,", people have typed both in one column.
_NOTATIONS = {".": _number_pattern(".", ","), ",": _number_pattern(",", "."), ".,": _number_pattern(".,", "")}


_PLAIN = re.compile(_NOTATIONS[".,"])
_PADDING = re.compile(r"(?<![0-9.,])0+(?=[0-9])")
_DECIMALS_OR_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")
_ZERO_FRACTION = re.compile(r"(?<=[0-9])\.0+$")
_LARGEST = 1e15
#: A column with more different values than this holds measurements, not names.
MOST_SPELLINGS = 100_000


def to_number(cell: str) -> float | None:
    """The value of one cell that has to be a number: `3.5`, `3,5`, ` 04 `. Alone, `1,000` has none."""
    cell = _PADDING.sub("", unicodedata.normalize("NFKC", cell).strip())
    if not _PLAIN.fullmatch(cell) or _DECIMALS_OR_THOUSANDS.fullmatch(cell):
        return None
    value = float(cell.replace("−", "-").replace(" ", "").replace(",", "."))
    return value if abs(value) < _LARGEST else None


def same_names(written: str, names: Iterable[str]) -> list[str]:
    """The names that are `written`, in any letter case. Failing any, `2` finds `2.0` and `2,0`."""

    def exactly(name: str) -> str:
        return " ".join(unicodedata.normalize("NFC", name).casefold().split())

    def loosely(name: str) -> str:
        name = exactly(name)
        return name if to_number(name) is None else _ZERO_FRACTION.sub("", name.replace(",", "."))

    names = list(names)
    found = [name for name in names if exactly(name) == exactly(written)]
    return found or [name for name in names if loosely(name) == loosely(written)]


def without_missing_texts(texts: pl.Series) -> pl.Series:
    """Null in place of each text that is only a program's mark of a missing value."""
    missing = texts.is_in(_MARKERS)
    return texts.set(missing.fill_null(False), None) if missing.any() else texts


def loses_spelling(spellings: set[str], decimal: str) -> bool:
    """Whether these numbers are really names: 1.10 beside 1.1 or 1.2, 1.0 beside 1, a class 1E3, a phone."""
    written = pl.Series("written", list(spellings), pl.String)
    values = written.to_frame().select(parse_numbers(pl.first(), decimal)).to_series().drop_nulls()
    fractions = written.str.extract(f"[{decimal}]([0-9]+)$").drop_nulls()
    padded = fractions.filter(fractions.str.contains("[1-9]0+$"))
    return bool(
        values.is_duplicated().any()
        or max(map(len, padded), default=0) > min(map(len, fractions), default=0)
        or written.str.contains(r"^[0-9]+[eE][0-9]+$|^\+[0-9]{7}").any()
    )


def _present(values: pl.Expr) -> pl.Expr:
    trimmed = values.str.normalize("NFKC").str.strip_chars()
    return pl.when(~trimmed.str.to_lowercase().is_in(list(MISSING | MISSING_NUMBER))).then(trimmed)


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
    #: The different values, as written.
    spellings: set[str] = field(default_factory=set)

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
        if "word" not in self.examples and len(self.spellings) < MOST_SPELLINGS:
            self.spellings.update(rows["value"].unique())

    def settle_key(self) -> tuple[pl.DataType, str]:
        """The type of a column of names. Only plain whole numbers can be parsed and still read the same."""
        is_whole = all(re.fullmatch(_WHOLE, cell) for cell in self.spellings)
        dtype = pl.Int64() if is_whole and not {"word", "marked"} & self.examples.keys() else pl.String()
        return dtype if self.count else pl.Null(), "."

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
        if not needed and loses_spelling(self.spellings, mark):
            return pl.String(), "."
        whole = not any(f"fraction{sign}" in self.examples for sign in mark)
        return pl.Int64() if whole else pl.Float64(), mark
