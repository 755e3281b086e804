"""Reading and writing CoNLL-U."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from prosa.annotation.rows import Parse, Row, Sentence, continues_word
from prosa.errors import InputError

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[ _]id\s*=\s*(.*))?")
_NUMBER = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_FIELDS = 10
_CUT = re.compile(r"[-‐\xad]\s*[\r\n\f]\s*")  # A word that is hyphenated at the end of a line.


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


def _name_sentences(parse_id: str, taken: dict[str, int]) -> str:
    """What the ids of a parse's sentences begin with. `taken` has the names so far, and gains this one.

    They must be unique in a file, and hold no space or slash.
    """
    name = wanted = re.sub(r"[\s/]", "_", unicodedata.normalize("NFC", _one_line(parse_id)))
    while name in taken:
        taken[wanted] += 1
        name = f"{wanted}.{taken[wanted]}"
    taken[name] = 1
    return name


def write_conllu(parses: Iterable[Parse], taken: dict[str, int] | None = None) -> str:
    """The format cannot hold a parse without sentences. The parts of one file share one `taken`."""
    lines = []
    taken = {} if taken is None else taken
    for parse in parses:
        if not parse.paragraphs:
            continue
        lines.append(f"# newdoc id = {_one_line(parse.id)}" if parse.id.strip() else "# newdoc")
        name, numbers = _name_sentences(parse.id, taken), itertools.count(1)
        for paragraph in parse.paragraphs:
            lines.append("# newpar")
            for sentence, following in itertools.zip_longest(paragraph, paragraph[1:]):
                lines.append(f"# sent_id = {name}-{next(numbers)}")
                lines += _write_sentence(sentence, following[0] if following else None, parse.text)
                lines.append("")
    return unicodedata.normalize("NFC", "\n".join([*lines, ""]))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _are_contracted(left: Row, right: Row, text: str) -> bool:
    """Whether two tokens share a range line, as those of "do", "disse-me" and "didn't" do."""
    if left.end >= right.start:
        return continues_word(left, right)
    return text[left.end : right.start].rstrip() == "-"


def _surface(rows: Sentence, text: str) -> str:
    """The written word of a range line, in which the format allows no space."""
    written = text[rows[0].start : rows[-1].end]
    if any(_CUT.search(row.form) for row in rows) or rows[0].start == rows[-1].start:
        written = _CUT.sub("", written)
    return "".join(written.split())


def _touches(left: Row, right: Row | None, text: str) -> bool:
    """Whether no space is written between two tokens. Characters that are in no token are left out."""
    if right is None or text.startswith(" ", left.end) or unicodedata.combining(right.form[0]):
        return False
    gap = text[left.end : right.start]
    return not gap or not (any(map(str.isspace, gap)) or (left.form[-1] + right.form[0]).isalnum())


def _write_sentence(sentence: Sentence, following: Row | None, text: str) -> list[str]:
    """The `text` comment, which must be exactly what the tokens spell, and the tokens."""
    lines, spelled = [], []
    written = 0  # The tokens that a line or a range line has covered.
    for number, (form, lemma, tag, features, head, relation, _, _) in enumerate(sentence, 1):
        notes = "_"
        form = form if form.isalpha() else _one_line(_CUT.sub("-" if "-" in lemma else "", form))
        if number > written:
            written = number
            while written < len(sentence) and _are_contracted(sentence[written - 1], sentence[written], text):
                written += 1
            surface = _surface(sentence[number - 1 : written], text) if written > number else form
            after = sentence[written] if written < len(sentence) else following
            is_touching = _touches(sentence[written - 1], after, text)
            spelled.append(surface if is_touching else surface + " ")
            notes = "SpaceAfter=No" if is_touching else "_"
            if written > number:
                lines.append("\t".join([f"{number}-{written}", surface, *"_______", notes]))
                notes = "_"
        lemma = lemma if lemma.isalpha() else _one_line(lemma) or "_"
        lines.append(f"{number}\t{form}\t{lemma}\t{tag}\t_\t{features}\t{head}\t{relation}\t_\t{notes}")
    return [f"# text = {''.join(spelled).rstrip()}", *lines]
