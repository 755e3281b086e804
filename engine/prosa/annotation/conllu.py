"""Reading CoNLL-U."""

import itertools
import re
from collections.abc import Iterator

from prosa.annotation.rows import Parse, Row, Sentence
from prosa.errors import InputError

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[ _]id\s*=\s*(.*))?")
_NUMBER = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_FIELDS = 10


class _ParseBuilder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.paragraphs: list[list[Sentence]] = []
        self._parts: list[str] = []
        self._length = 0
        self._pending = ""

    def open_paragraph(self) -> None:
        if not self.paragraphs or self.paragraphs[-1]:
            self._pending = "\n\n" if self.paragraphs else ""
            self.paragraphs.append([])

    def write(self, surface: str, has_space_after: bool) -> tuple[int, int]:
        """Add a written word to the text and return its span."""
        if not self.paragraphs:
            self.open_paragraph()
        self._parts += (self._pending, surface)
        self._length += len(self._pending) + len(surface)
        self._pending = " " if has_space_after else ""
        return self._length - len(surface), self._length

    def build(self) -> Parse:
        text = "".join(self._parts)
        paragraphs = [[list(_cut_contractions(rows, text)) for rows in each] for each in self.paragraphs]
        return Parse(self.name, text, [paragraph for paragraph in paragraphs if paragraph])


def read_conllu(text: str, name: str = "CoNLL-U") -> list[Parse]:
    """The parses, each with its text rebuilt from the forms. `name` is for error messages."""
    parses = [_ParseBuilder("1")]
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    for is_filled, block in itertools.groupby(lines, key=lambda line: bool(line[1].strip())):
        rows = []
        for number, line in block if is_filled else ():
            if match := _NEW_DOCUMENT.match(line):
                parses = parses if parses[-1].paragraphs or len(parses) > 1 else []
                parses.append(_ParseBuilder((match[1] or str(len(parses) + 1)).strip()))
            elif line.startswith("# newpar") and not line.startswith("# newpar_"):
                parses[-1].open_paragraph()
            elif not line.startswith("#"):
                rows.append((f"{name}, line {number}", line.split("\t")))
        if sentence := list(_read_rows(rows, parses[-1])):
            parses[-1].paragraphs[-1].append(sentence)
    return [parse.build() for parse in parses]


def _read_rows(lines: list[tuple[str, list[str]]], parse: _ParseBuilder) -> Iterator[Row]:
    count = contraction_end = 0
    span = (0, 0)
    for place, fields in lines:
        if len(fields) != _FIELDS:
            raise InputError(f"{place}: {len(fields)} tab-separated fields, where CoNLL-U has {_FIELDS}")
        number, form, lemma, tag, _, features, head, relation, _, notes = fields
        if "." in number:  # an empty node of the enhanced graph
            continue
        match = _NUMBER.fullmatch(number)
        if not match or int(match[1]) != count + 1 or not form:
            raise InputError(f"{place}: expected token {count + 1} and its form, found '{number}' '{form}'")
        if count >= contraction_end:
            span = parse.write(form, "SpaceAfter=No" not in notes)
        if match[2]:
            contraction_end = int(match[2])
            continue
        if head != "_" and not head.isdecimal():
            raise InputError(f"{place}: the head '{head}' is not a token number")
        count += 1
        yield Row(form, lemma, tag, features, 0 if head == "_" else int(head), relation, *span)


def _cut_contractions(sentence: Sentence, text: str) -> Iterator[Row]:
    """Give "did" and "n't" their own spans, as the tokeniser does; "de" and "o" share that of "do"."""
    for (start, end), group in itertools.groupby(sentence, key=lambda row: (row.start, row.end)):
        rows = list(group)
        if len(rows) == 1 or "".join(row.form for row in rows) != text[start:end]:
            yield from rows
            continue
        for row in rows:
            yield row._replace(start=start, end=start + len(row.form))
            start += len(row.form)
