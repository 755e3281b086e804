"""From the lines on a PDF's pages to its paragraphs, without running heads and footnotes."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from prosa.corpus.text.paragraphs import PARAGRAPH_END, join_paragraphs, raised, starts_raised, superscripts

_PAGE_NUMBER = re.compile(r"(?:page|p[áa]g(?:ina|\.))?[-– ]*\d+[-– ]*(?:(?:of|de|/) *\d+)?", re.IGNORECASE)
_MARK_ALONE = re.compile(r"[\d*†‡§,–\[\]()-]+|[ivx]+|st|nd|rd|th|[ao]")
_NOTE_START = re.compile(r"(\d{1,3}|[*†‡§]+|[ivx]+(?= ))(\.?)\s?\S")
_LIST_MARKER = re.compile(r"[•◦▪■●○‣]|(?:[-–*]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)])(?: |$)")
_BULLET = re.compile(r"^[•◦▪■●○‣]\s*")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)]*(?:\W[\d,–*]*\W)*$")
#: Type below this share of the body's size may be a footnote.
_SMALL = 0.93
#: How near the page's edge running heads stand, and how near it footnotes end.
_MARGIN, _FOOT = 0.12, 0.25
#: Word processors put a header nearer the edge than the first, and the body farther than the second.
_HEAD, _BODY = 0.068, 0.092
_INCH = 72


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    #: Its distance from the top or the foot, as a share of the page.
    from_edge: float
    #: Its paragraph on the page, where the file has tags that say so.
    paragraph: int = 0
    #: Whether the file marks it as no part of the content.
    is_artifact: bool = False
    #: Whether it was typed into a form.
    is_field: bool = False

    @property
    def in_margin(self) -> bool:
        return self.from_edge < _MARGIN


class _Column(NamedTuple):
    number: int
    left: float
    right: float


def running_text(pages: list[list[Line]]) -> str:
    pages = _without_furniture([_whole_lines(_in_reading_order(lines)) for lines in pages])
    lines = list(_without_notes(pages))
    if not lines:
        return ""
    layout = _Layout(lines)
    parts = [lines[0].text]
    for before, line in itertools.pairwise(lines):
        parts += [layout.separator(before, line), line.text]
    paragraphs = "".join(parts).replace("\xad-\n", "").split(PARAGRAPH_END)
    return join_paragraphs(PARAGRAPH_END.join(_BULLET.sub("", paragraph) for paragraph in paragraphs))


def _is_level(before: Line, line: Line) -> bool:
    is_near = abs(before.baseline - line.baseline) < 0.6 * max(before.size, line.size)
    return is_near and line.left > before.left and not (before.is_field or line.is_field)


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """Some programs draw two columns a row at a time."""
    seconds = [
        line
        for before, line in itertools.pairwise(lines)
        if _is_level(before, line)
        and not line.paragraph
        and min(before.text.count(" "), line.text.count(" ")) > 2
    ]
    edge, count = max(
        Counter(round(line.left) for line in seconds).items(), key=lambda x: x[1], default=(0, 0)
    )
    if count < max(3, len(lines) / 5):
        return lines
    runs = itertools.groupby(lines, lambda line: line.left < edge - 1 < line.right)
    return [line for _, run in runs for line in sorted(run, key=lambda line: line.left >= edge - 1)]


def _whole_lines(pieces: list[Line]) -> list[Line]:
    """PDFium starts a new line at a superscript."""
    lines: list[Line] = []
    for piece in pieces:
        if not lines or not _is_level(before := lines[-1], piece) or _in_other_paragraphs(before, piece):
            lines.append(piece)
            continue
        main = piece if piece.size > before.size else before
        texts = [raised(p.text) if _is_superscript(p, main) else p.text for p in (before, piece)]
        gap = " " if abs(piece.left - before.right) > 0.15 * main.size else ""
        lines[-1] = main._replace(
            text=gap.join(texts), left=before.left, right=max(before.right, piece.right)
        )
    return lines


def _is_superscript(piece: Line, main: Line) -> bool:
    return piece.baseline > main.baseline + 0.15 * main.size and bool(_MARK_ALONE.fullmatch(piece.text))


def _in_other_paragraphs(before: Line, line: Line) -> bool:
    return (
        bool(before.paragraph and line.paragraph)
        and before.paragraph != line.paragraph
        and not _is_marker(before)
    )


def _is_marker(line: Line) -> bool:
    return bool(_LIST_MARKER.fullmatch(line.text))


def _without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """Leave out page numbers, and lines that recur at the same height at the top or foot of pages."""

    def kind(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.baseline)

    edges: set[Line] = set()
    furniture: set[Line] = set()
    for lines in pages:
        by_height = sorted((line for line in lines if not line.is_field), key=lambda line: line.baseline)
        outermost, margins = {*by_height[:1], *by_height[-1:]}, {line for line in lines if line.in_margin}
        edges |= outermost | margins
        furniture |= {line for line in outermost if _PAGE_NUMBER.fullmatch(line.text)}
        furniture |= {line for line in outermost & margins if _is_name_and_page(line, lines)}
        furniture |= _beyond_the_body(by_height)
        if any(not line.is_artifact for line in lines):
            furniture |= {line for line in margins if line.is_artifact}
    kinds = Counter(map(kind, edges))
    furniture |= {line for line in edges if kinds[kind(line)] >= max(2, len(pages) / 2)}
    return [[line for line in lines if line not in furniture] for lines in pages]


def _beyond_the_body(lines: list[Line]) -> set[Line]:
    """What stands well within the margin of an inch that the rest of a page keeps."""
    beyond = {line for line in lines if line.from_edge < _HEAD and not line.paragraph}
    body = [line for line in lines if line not in beyond]
    keeps_margins = len(body) > 2 and all(line.from_edge > _BODY and line.left > _INCH - 2 for line in body)
    return beyond if keeps_margins else set()


def _is_name_and_page(line: Line, page: list[Line]) -> bool:
    """A running head such as "Silva 2" at the right, which a short text has only once."""
    if line.paragraph or not re.fullmatch(rf"\S+ (?:\S+ )?{line.page}", line.text):
        return False
    return line.left > 0.75 * max(other.right for other in page)


def _without_notes(pages: list[list[Line]]) -> Iterator[Line]:
    """A footnote is in small type, starts with its mark, and has none of the body below it."""
    sizes: Counter[float] = Counter()
    for line in itertools.chain(*pages):
        sizes[round(line.size, 1)] += len(line.text)
    # Notes may be longer than the body, so the commonest size will not do.
    total = sizes.total()
    small = _SMALL * max((size for size, count in sizes.items() if count > total / 5), default=0)
    marks: set[str] = set()
    had_notes = False
    for lines in pages:
        runs = [list(run) for _, run in itertools.groupby(lines, lambda line: 0 < line.size < small)]
        has_notes = False
        for run, later in zip(runs, [*runs[1:], []], strict=False):
            is_last = all(line.in_margin or line.baseline > run[-1].baseline for line in later[:1])
            if is_last and 0 < run[0].size < small:
                start = next(
                    (at for at, line in enumerate(run) if _starts_note(line, run[-1], marks)), len(run)
                )
                # What stands before the first mark ends a note of the page before.
                is_continued = had_notes and run is not runs[0] and _is_apart(lines, run[0])
                has_notes |= is_continued or start < len(run)
                run = [] if is_continued else run[:start]
            for line in run:
                marks.update(superscripts(line.text))
                yield line
        had_notes = has_notes


def _starts_note(line: Line, last: Line, marks: set[str]) -> bool:
    if starts_raised(line.text):
        return True
    if not (start := _NOTE_START.match(line.text)):
        return False
    is_numbered = start[1].isdigit() and not start[2] and not line.paragraph
    return start[1] in marks or (is_numbered and last.from_edge < _FOOT)


def _is_apart(lines: list[Line], line: Line) -> bool:
    before = lines[lines.index(line) - 1]
    return before.baseline - line.baseline > 1.5 * before.size and line.text[0].islower()


class _Layout:
    """The habits of a document: its columns, its spacing, and whether it marks where paragraphs start."""

    def __init__(self, lines: list[Line]) -> None:
        self._columns = _columns([line for line in lines if not line.is_field])
        pairs = [pair for pair in itertools.pairwise(lines) if self._is_next_below(*pair)]
        wrapped = [pair for pair in pairs if self._room(*pair) <= 0] or pairs
        self._first_lines = {
            line
            for line, below in wrapped
            if self._is_further_in(line, below)
            and not _SENTENCE_END.search(line.text)
            and not _LIST_MARKER.match(below.text)
        }
        self._leading = statistics.median_low([a.baseline - b.baseline for a, b in wrapped] or [0])
        self._has_gaps = any(self._has_gap(*pair) for pair in pairs if _SENTENCE_END.search(pair[0].text))
        self._has_indents = any(self._is_indented(*pair) for pair in pairs)

    def separator(self, before: Line, line: Line) -> str:
        if before.is_field or line.is_field:
            return PARAGRAPH_END
        if before.page == line.page and before.paragraph and line.paragraph:
            if before.paragraph != line.paragraph:
                return PARAGRAPH_END
            skips_a_line = before.baseline - line.baseline > 1.9 * self._leading
            if skips_a_line and self._has_gap(before, line):
                return PARAGRAPH_END
        elif self._starts_paragraph(before, line):
            return PARAGRAPH_END
        if self._room(before, line) > 0 and self._is_short(before):
            return "\n"
        # Only the language's words can tell govern-ment from well-known, so the annotator decides.
        if re.search(r"[^\W\d]-$", before.text[-3:]):
            goes_on = line.text[0].isalpha() and (line.text[0].islower() or before.text[-2].isupper())
            return "\n" if goes_on else ""
        if before.text.endswith("\xad"):
            return "-\n"
        return "" if re.search(r"\w[-/–—]$", before.text[-3:]) else " "

    def _starts_paragraph(self, before: Line, line: Line) -> bool:
        """After extra space, at an indent, or when a sentence ends where the next word would have fitted."""
        has_room, ends_sentence = self._room(before, line) > 0, bool(_SENTENCE_END.search(before.text))
        is_below = self._is_next_below(before, line)
        if self._has_gap(before, line) and (has_room or ends_sentence or not line.text[0].islower()):
            return True
        if self._is_indented(before, line) or _BULLET.match(line.text):
            return True
        if _LIST_MARKER.match(line.text) and (has_room or (ends_sentence and not line.text[0].isalpha())):
            return True
        is_set_in = self._has_indents and self._indent(line) > line.size
        if is_set_in and (line in self._first_lines or (has_room and self._is_short(before))):
            return True
        if not has_room or (line.text[0].islower() and not ends_sentence):
            return False
        is_marked = self._has_indents or (self._has_gaps and is_below)
        return self._is_short(before) or (ends_sentence and not is_marked)

    def _is_next_below(self, before: Line, line: Line) -> bool:
        if before.is_field or line.is_field:
            return False
        return self._columns[before].number == self._columns[line].number and before.baseline > line.baseline

    def _has_gap(self, before: Line, line: Line) -> bool:
        step = before.baseline - line.baseline
        return self._is_next_below(before, line) and step > max(1.15 * self._leading, 1.25 * before.size)

    def _is_indented(self, before: Line, line: Line) -> bool:
        """The later lines of a list item or a reference are indented too, but follow a full line."""
        may_end = _SENTENCE_END.search(before.text) and not _LIST_MARKER.match(before.text)
        return self._is_further_in(line, before) and bool(may_end or self._room(before, line) > 0)

    def _is_further_in(self, line: Line, other: Line) -> bool:
        return 0.8 * line.size < self._indent(line) - self._indent(other) < 7 * line.size

    def _indent(self, line: Line) -> float:
        return line.left - self._columns[line].left

    def _is_short(self, line: Line) -> bool:
        return line.right - line.left < 0.7 * (self._columns[line].right - line.left)

    def _room(self, before: Line, line: Line) -> float:
        """What would be left of a line after the first word of the next."""
        word = (line.right - line.left) * (len(line.text.split(maxsplit=1)[0]) + 1) / len(line.text)
        # Its letters may be wide ones. But at the top of a page or column there is no other sign to go by.
        width = 1.3 * word if self._is_next_below(before, line) else word
        return self._columns[before].right - before.right - width


def _columns(lines: list[Line]) -> dict[Line, _Column]:
    """A column ends where the text goes up again. Those that start at one place share their edges."""
    runs: list[list[Line]] = []
    for line in lines:
        if not runs or line.page != runs[-1][-1].page or line.baseline > runs[-1][-1].baseline + line.size:
            runs.append([])
        runs[-1].append(line)
    lefts = [min(line.left for line in run) for run in runs]
    edges: dict[float, float] = {}
    for left in sorted(lefts):
        previous = next(reversed(edges.values()), left)
        edges[left] = previous if left - previous < 90 else left
    rights: dict[float, float] = {}
    for at, run in enumerate(runs):
        # A title may span the column beside it.
        is_beside = (
            at + 1 < len(runs) and runs[at + 1][0].page == run[0].page and lefts[at + 1] > lefts[at] + 90
        )
        within = [line.right for line in run if not is_beside or line.right < lefts[at + 1]]
        edge = edges[lefts[at]]
        rights[edge] = max([rights.get(edge, edge), *within])
    return {
        line: _Column(at, edges[lefts[at]], rights[edges[lefts[at]]])
        for at, run in enumerate(runs)
        for line in run
    }
