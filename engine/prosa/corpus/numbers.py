"""The one parser of numbers that were written as text, with a decimal point or a decimal comma.

It also says which cells are missing values, and which spellings are one name.
"""

import re
import unicodedata
from collections.abc import Iterable

import polars as pl

_SPREADSHEET_ERRORS = ["#N/A", "#N/D", "#DIV/0!", "#VALUE!", "#VALOR!", "#REF!", "#NUM!", "#NÚM!", "#NULL!"]
_SPREADSHEET_ERRORS += ["#NAME?", "#NOME?"]
#: What R, pandas, databases and spreadsheets write for a missing value. "None" and "Na" can be answers.
_MARKERS = ["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "\\N", *_SPREADSHEET_ERRORS]
#: Cells that hold no value, casefolded.
MISSING = frozenset(["", *map(str.casefold, _MARKERS)])
#: Cells that hold no value where the others are numbers.
MISSING_NUMBER = frozenset("-–—.?")
# A leading zero or more than 15 digits marks a code, which must stay as it was written.
WHOLE = "(?:0|[1-9][0-9]{0,14})"


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = f"(?:{WHOLE}|[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}}){{1,4}})"
    return f"^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?$"


#: For each decimal mark, what a number looks like. Under ".,", people have typed both in one column.
NOTATIONS = {".": _number_pattern(".", ","), ",": _number_pattern(",", "."), ".,": _number_pattern(".,", "")}


_PLAIN = re.compile(NOTATIONS[".,"])
_PADDING = re.compile(r"(?<![0-9.,])0+(?=[0-9])")
_DECIMALS_OR_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")
_ZERO_FRACTION = re.compile(r"\.0+$")
#: Spreadsheets keep 15 digits, so a number from this size up is a code.
LARGEST = 1e15


def to_number(cell: str) -> float | None:
    """The value of one cell that has to be a number: `3.5`, `3,5`, ` 04 `. Alone, `1,000` has none.

    >>> to_number("3,5"), to_number("1,000")
    (3.5, None)
    """
    cell = _PADDING.sub("", unicodedata.normalize("NFKC", cell).strip())
    if not _PLAIN.fullmatch(cell) or _DECIMALS_OR_THOUSANDS.fullmatch(cell):
        return None
    value = float(cell.replace("−", "-").replace(" ", "").replace(",", "."))
    return value if abs(value) < LARGEST else None


def tidy(cell: str) -> str:
    """A cell with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def name_key(cell: str) -> str:
    """Equal for cells that differ only in case and spacing."""
    return tidy(cell).casefold()


def class_name(cell: str) -> str:
    """One spelling for `4`, `4.0` and `4,0`. The class `1.10` is not `1.1`."""
    name = tidy(cell)
    return name if to_number(name) is None else _ZERO_FRACTION.sub("", name.replace(",", ".")) or "0"


def class_key(cell: str) -> str:
    """Equal for cells that mean one class."""
    return class_name(cell).casefold()


def same_names(written: str, names: Iterable[str]) -> list[str]:
    """The names that are `written`, in any letter case. Failing any, `2` finds `2.0` and `2,0`."""
    names = list(names)
    found = [name for name in names if name_key(name) == name_key(written)]
    return found or [name for name in names if class_key(name) == class_key(written)]


def without_missing_texts(texts: pl.Series) -> pl.Series:
    """Null in place of each text that is only a program's mark of a missing value."""
    missing = texts.is_in(_MARKERS)
    return texts.set(missing.fill_null(False), None) if missing.any() else texts


def loses_spelling(spellings: set[str], decimal: str) -> bool:
    """Whether these numbers are really names: 1.10 beside 1.1 or 1.2, 1.0 beside 1, a class 1E3, a phone."""
    written = pl.Series("written", list(spellings), pl.String)
    values = parse_numbers(written, decimal).drop_nulls()
    fractions = written.str.extract(f"[{decimal}]([0-9]+)$").drop_nulls()
    padded = fractions.filter(fractions.str.contains("[1-9]0+$"))
    return bool(
        values.is_duplicated().any()
        or max(map(len, padded), default=0) > min(map(len, fractions), default=0)
        or written.str.contains(r"^[0-9]+[eE][0-9]+$|^\+[0-9]{7}").any()
    )


def present(cells: pl.Expr) -> pl.Expr:
    """Trimmed cells, and null for those that mark a missing number."""
    trimmed = cells.str.normalize("NFKC").str.strip_chars()
    return pl.when(~trimmed.str.to_lowercase().is_in(list(MISSING | MISSING_NUMBER))).then(trimmed)


def parse_numbers(cells: pl.Series, decimal: str) -> pl.Series:
    """A column as floats, given its key in `NOTATIONS`. What is missing or is no number becomes null.

    >>> parse_numbers(pl.Series(["1.234,5", "NA"]), ",").to_list()
    [1234.5, None]
    """
    digits = present(pl.first()).str.replace("−", "-", literal=True)
    for mark in {".", ",", " "} - set(decimal):
        digits = digits.str.replace_all(mark, "", literal=True)
    values = digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return cells.to_frame().select(values).to_series()
