"""Lexicons from the text or the table of a user's file. `file` is its name, for messages and columns."""

import math
import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePath
from typing import Literal

import polars as pl

from prosa.errors import InputError
from prosa.extraction.lexicons import slug
from prosa.extraction.spec import Lexicon

_WORD_NAMES = {
    "word", "term", "phrase", "entry", "entries", "lemma", "token", "expression", "dicterm",
    "palavra", "termo", "frase", "lema", "expressao", "expressoes",
}  # fmt: skip
_CATEGORY_NAMES = {"category", "categories", "class", "group", "list", "categoria", "classe", "grupo"}
_UNIT_NAMES = {"unit", "information_unit", "unidade", "unidade_de_informacao"}
_SYNONYM_NAME = re.compile(r"(synonym|sinonimo)s?(_?\d+)?")
_NUMBER = r"[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?"
_SEPARATOR = re.compile(r"[,;|\n]")
_LIWC_CATEGORY = re.compile(r"(\d+)\s+([^\t(]*[^\s(]).*")
# "<of>131/125" is 131 before "of", and "(02 134)125/464" is 125 after a word of those categories.
_LIWC_CONDITION = re.compile(r"([<(])([^<>()]*)[>)](\d+)(?:/(\d+)|(?!\S))")
_LIWC_AFTER = re.compile(r"\(([^()]+)\) +(\w.*)")


def _name(file: str) -> str:
    return slug(PurePath(file).name.split(".")[0]) or "lexicon"


def _named(columns: Iterable[str], names: set[str]) -> list[str]:
    return [column for column in columns if {slug(column), slug(column).removesuffix("s")} & names]


def _split(cell: object) -> list[str]:
    return [part.strip() for part in _SEPARATOR.split("" if cell is None else str(cell)) if part.strip()]


def _grouped(
    file: str,
    kind: Literal["list", "units", "liwc"],
    pairs: Iterable[tuple[str, str]],
    columns: Iterable[str] = (),
) -> Lexicon:
    """From (entry, category) pairs. Categories that differ only in case or spacing are one."""
    positions: dict[str, int] = {}
    names: list[str] = []

    def position(category: str) -> int:
        key = " ".join(unicodedata.normalize("NFKC", category).lower().split()).removesuffix(".")
        if positions.setdefault(key, len(names)) == len(names):
            names.append(category)
        return positions[key]

    for column in columns:
        position(column)
    entries: dict[str, set[int]] = {}
    for entry, category in pairs:
        entries.setdefault(entry, set()).add(position(category))
    if not entries:
        raise InputError(f"{file} has no entries")
    return Lexicon(
        _name(file), kind, tuple(names), tuple(entries), tuple(tuple(sorted(c)) for c in entries.values())
    )


def _lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return [(number, line) for number, line in lines if line and not line.startswith(("#", ";", "//"))]


def is_liwc(text: str) -> bool:
    return any(line == "%" for _, line in _lines(text)[:1])


def from_liwc(file: str, text: str) -> Lexicon:
    """Numbered categories between two `%` lines, then each entry with its categories' numbers."""
    lines = _lines(text)
    marks = [place for place, (_, line) in enumerate(lines) if line == "%"]
    if len(marks) < 2:
        raise InputError(
            f"{file} is not a LIWC dictionary: its categories must stand between two lines of '%'"
        )
    categories = {}
    for number, line in lines[marks[0] + 1 : marks[1]]:
        if not (match := _LIWC_CATEGORY.fullmatch(line)):
            raise InputError(
                f"{file}, line {number}: expected a category's number and name, found '{line[:40]}'"
            )
        categories[match[1].lstrip("0")] = match[2]
    pairs, conditional = [], []
    for number, line in lines[marks[1] + 1 :]:
        first, *fields = line.split("\t", 1) if "\t" in line else line.split(maxsplit=1)
        conditions = _LIWC_CONDITION.findall("".join(fields))
        words, codes = [first.strip()], _LIWC_CONDITION.sub(" ", "".join(fields)).split()
        while "\t" not in line and codes and not codes[0].isdecimal():
            words.append(codes.pop(0))
        if not codes and not fields:
            raise InputError(f"{file}, line {number}: '{line[:40]}' has no category's number")
        entry, usual = " ".join(words), codes + [otherwise for *_, otherwise in conditions if otherwise]
        for code in usual + [chosen for _, _, chosen, _ in conditions]:
            if code.lstrip("0") not in categories:
                raise InputError(
                    f"{file}, line {number}: '{code[:40]}' is not among the categories at the top"
                )
        if after := _LIWC_AFTER.fullmatch(entry):
            conditional.append((after[2], "(", after[1], usual))
        else:
            pairs += [(entry, categories[code.lstrip("0")]) for code in usual]
        conditional += [(entry, side, context, [*codes, chosen]) for side, context, chosen, _ in conditions]
    return _grouped(file, "liwc", pairs + _in_context(conditional, pairs, categories), categories.values())


def _in_context(
    conditional: list[tuple[str, str, str, list[str]]],
    pairs: list[tuple[str, str]],
    categories: dict[str, str],
) -> list[tuple[str, str]]:
    """Entries such as "(to) like" and "kind (of)". A category as the neighbour stands for its words."""
    members: dict[str, list[str]] = {}
    for entry, category in pairs:
        members.setdefault(category, []).append(entry)
    found = []
    for entry, side, context, codes in conditional:
        for item in context.split():
            for neighbour in (
                members.get(categories.get(item.lstrip("0"), ""), []) if item.isdecimal() else [item]
            ):
                if " " not in neighbour:
                    written = f"({neighbour}) {entry}" if side == "(" else f"{entry} ({neighbour})"
                    found += [(written, categories[code.lstrip("0")]) for code in codes]
    return found


def is_table(text: str) -> bool:
    """Whether a text file has columns: tabs, a header, or a number at the end of most lines."""
    lines = [line for _, line in _lines(text)[:200]]
    with_cells = sum("\t" in line or bool(re.search(rf"[,;|] *{_NUMBER}$", line[-60:])) for line in lines)
    header = _split(lines[0]) if lines else []
    has_header = (
        len(_named(header, _WORD_NAMES | _CATEGORY_NAMES | _UNIT_NAMES | {"synonym", "sinonimo"})) > 1
    )
    return 2 * with_cells > len(lines) or has_header


def from_lines(file: str, text: str) -> Lexicon:
    """Words and phrases, or an information unit on each line as `name: synonym, synonym`."""
    lines = [line for _, line in _lines(text)]
    if 2 * sum(bool(re.match(r"[^:]*\w\s*:.*\w", line[:200])) for line in lines) > len(lines):
        return _units(file, (line.partition(":")[::2] for line in lines))
    if rated := next((line for line in lines if re.search(r"\s[-+]?\d+[.,]\d+$", line[-60:])), None):
        raise InputError(f"{file}: '{rated[:40]}' looks like a word and its norm: put a tab between them")
    if _named(lines[:1], _WORD_NAMES) and len(lines) > 1:
        del lines[0]
    return _grouped(file, "list", ((entry, "") for line in lines for entry in _split(line)))


def _units(file: str, rows: Iterable[tuple[object, ...]]) -> Lexicon:
    """A unit's name is one of its synonyms. A row without a name continues the unit above it."""
    pairs, unit = [], ""
    for name, *cells in rows:
        unit = str(name or "").strip() or unit
        if not unit and any(cells):
            raise InputError(f"{file}: the first information unit has no name")
        pairs += [(entry, unit) for cell in (unit, *cells) for entry in _split(cell)]
    return _grouped(file, "units", pairs)


def has_header(columns: list[str]) -> bool:
    """Whether the first row names the columns, and is not an entry like the rest."""
    if len(columns) == 1:
        return bool(_named(columns, _WORD_NAMES))
    return bool(_named(columns, _WORD_NAMES)) or not any(re.fullmatch(_NUMBER, name) for name in columns[1:])


def from_table(file: str, table: pl.DataFrame) -> Lexicon:
    """The header says which kind it is: synonyms, categories, columns of numbers, or words alone."""
    header = table.columns
    table = table.select(column for column in table if column.null_count() < len(column))
    if not table.width:
        raise InputError(f"{file} has no entries")
    texts = [column.name for column in table if not column.dtype.is_numeric()]
    word = next(iter(_named(table.columns, _WORD_NAMES) or texts), None)
    if synonyms := [name for name in table.columns if _SYNONYM_NAME.fullmatch(slug(name))]:
        others = [name for name in (*texts, *table.columns) if name not in synonyms]
        unnamed = [name for name in texts if re.fullmatch(r"column_\d+", name)]
        names = _named(others, _UNIT_NAMES) or others or synonyms
        return _units(file, _rows(file, table, [names[0], *synonyms, *unnamed]))
    if word is None:
        raise InputError(f"{file} has no column of words: name one 'word'")
    if units := [name for name in _named(table.columns, _UNIT_NAMES) if name != word]:
        return _units(file, _rows(file, table, [units[0], word]))
    # pandas and R write row numbers before the words.
    after = table.columns[table.columns.index(word) + 1 :]
    rest = [name for name in table.columns if name != word and slug(name) not in {"id", "index"}]
    rest = [name for name in rest if name in after or not re.fullmatch(r"column_\d+", name)]
    categories = _named(rest, _CATEGORY_NAMES)
    numeric = [name for name in rest if name not in texts and name not in categories]
    if categories and numeric:
        raise InputError(
            f"{file} has both categories ('{categories[0]}') and norms ('{numeric[0]}'): remove one of them"
        )
    if categories:
        rows = _rows(file, table, [word, categories[0]])
        pairs = ((e, c) for entries, cell in rows for e in _split(entries) for c in _split(cell) or ["other"])
        return _grouped(file, "list", pairs)
    if numeric:
        _refuse_stray_words(file, table, word, [name for name in rest if name in texts])
        return _norms(file, table, word, numeric)
    _refuse_stray_words(file, table, word, rest)
    rows = [row for row in _rows(file, table, [word, *rest]) if row[0]]
    if not rest:
        return _grouped(file, "list", ((entry, "") for (cell,) in rows for entry in _split(cell)))
    if all(cell in (None, "x", "X") for row in rows for cell in row[1:]):
        marked = ((row[0], name) for row in rows for name, cell in zip(rest, row[1:], strict=True) if cell)
        return _grouped(file, "liwc", marked, (name for name in header if name in rest or name not in table))
    raise InputError(
        f"{file}: cannot tell what its columns ({', '.join(table.columns[:6])}) are: give 'word' and "
        "columns of numbers, 'word' and 'category', or 'unit' and 'synonyms'"
    )


def _rows(file: str, table: pl.DataFrame, names: list[str]) -> list[tuple[str, ...]]:
    columns = []
    for name in names:
        column = table[name]
        if column.dtype == pl.List(pl.String):
            column = column.list.join(";")
        if column.dtype.is_nested():
            raise InputError(f"{file}: the column '{name}' must hold words")
        columns.append(column.cast(pl.String).str.strip_chars().replace("", None).to_list())
    return list(zip(*columns, strict=True))


def _refuse_stray_words(file: str, table: pl.DataFrame, word: str, names: list[str]) -> None:
    """A column of norms with a slip in it must not be passed over as a column of notes."""
    for name in names:
        cells = [(entry, cell) for entry, cell in _rows(file, table, [word, name]) if cell]
        strays = [(entry, cell) for entry, cell in cells if not re.fullmatch(_NUMBER, cell[:60])]
        if cells and 2 * len(strays) <= len(cells):
            entry, cell = (strays or cells)[0]
            raise InputError(
                f"{file}: the '{name}' of '{entry}' is '{cell[:40]}', which is not a plain number"
            )


def _norms(file: str, table: pl.DataFrame, word: str, columns: list[str]) -> Lexicon:
    """Senses, written as `bank (money)`, stand for their word when it has no row of its own."""
    values = table.select(table[name].cast(pl.Float64) for name in columns).rows()
    rows = [(entry, row) for (entry,), row in zip(_rows(file, table, [word]), values, strict=True) if entry]
    plain = {entry.lower() for entry, _ in rows}
    entries, kept = [], []
    for entry, row in rows:
        head = entry.partition(" (")[0] if entry.endswith(")") else entry
        if head == entry or head.lower() not in plain:
            entries.append(head)
            kept.append(tuple(value if value is not None and math.isfinite(value) else None for value in row))
    names = ["value"] if columns == ["column_2"] else columns
    return Lexicon(_name(file), "norms", tuple(names), tuple(entries), tuple(kept))
