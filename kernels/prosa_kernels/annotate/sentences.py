"""Sentences and paragraphs, decided in the gap between each word and the next."""

from typing import NamedTuple

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate import spelling as lists
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.layout import Layout
from prosa_kernels.annotate.spelling import bits_of
from prosa_kernels.annotate.words import is_stop
from prosa_kernels.hashing import HashTable
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.model import shapes

_NONE = -1
_WIDEST_WRAP = 200  # bytes; editors and printers do not wrap wider
_FULL_LINE = 0.8  # of the longest line: proportional fonts make full lines differ
_SHORT_LINE = 0.5
_LONGEST_GREETING = 4  # words, as in "Dear Mr. Lee,"


class Segments(NamedTuple):
    """The like-named fields of `Tokens`, still writable and longer than needed."""

    sentence_tokens: Array
    sentence_words: Array
    paragraph_sentences: Array
    text_sentences: Array
    text_paragraphs: Array


class _View(NamedTuple):
    form: Array
    shape: Array
    word_form: Array
    word_first: Array
    hash: Array
    offsets: Array
    text: Array
    roles: HashTable
    habits: HashTable


class _Gap(NamedTuple):
    """The punctuation before a word: tokens from `start` up to the word's first token, `end`."""

    word: int
    start: int
    end: int
    stop: int  # its first ".", "?" or "!"
    line: int  # its last token that opens a line, `end` included
    is_blank: bool


@helper
def _first_byte(view: _View, token: int) -> int:
    return view.text[view.offsets[view.form[token]]]


@helper
def _length(view: _View, form: int) -> int:
    return view.offsets[form + 1] - view.offsets[form]


@subroutine
def _gap_before(view: _View, word: int) -> _Gap:
    start, end = wide(view.word_first[word - 1]) + 1, wide(view.word_first[word])
    while view.shape[start] & shapes.CONTINUES_WORD:
        start += 1
    stop = line = wide(_NONE)
    is_blank = False
    for token in range(start, end + 1):
        is_blank |= view.shape[token] & shapes.BLANK_LINE_BEFORE != 0
        if view.shape[token] & shapes.LINE_BEFORE:
            line = token
        if stop == _NONE and token < end and not is_blank and is_stop(_first_byte(view, token)):
            stop, line = token, _NONE  # A line break before the full stop is only a wrap.
    return _Gap(word, start, end, stop, line, is_blank)


@helper
def _is_lower_case(view: _View, token: int) -> bool:
    return (
        view.shape[token] & (shapes.HAS_LETTER | shapes.HAS_DIGIT | shapes.CAPITALISED) == shapes.HAS_LETTER
    )


@subroutine
def _opens_sentence(view: _View, token: int) -> bool:
    habits = bits_of(view.habits, view.hash[view.form[token]])
    return view.shape[token] & shapes.CAPITALISED != 0 and habits & lists.OPENS_SENTENCE != 0


@subroutine
def _roles(view: _View, word: int) -> int:
    return bits_of(view.roles, view.hash[view.word_form[word]])


@helper
def _is_list_number(view: _View, word: int) -> bool:
    token = view.word_first[word]
    return view.shape[token] & shapes.HAS_LETTER == 0 and _length(view, view.word_form[word]) <= 3


@subroutine
def _is_footnote(view: _View, word: int, end_token: int) -> bool:
    """Whether the word is the number in "[12]", which belongs to the sentence before it."""
    token = view.word_first[word]
    if token + 1 == end_token or not _is_list_number(view, word):
        return False
    opens, closes = _first_byte(view, token - 1), _first_byte(view, token + 1)
    return opens == chars.OPEN_BRACKET and closes == chars.CLOSE_BRACKET


@subroutine
def _finishes_sentence(view: _View, gap: _Gap, first_word: int, last_word: int) -> bool:
    """Whether the punctuation in the gap, or an abbreviation's own full stop, ends the sentence."""
    closed = False
    for token in range(max(gap.stop + 1, gap.start), gap.end):
        mark = _first_byte(view, token)
        if mark == chars.COMMA or mark == chars.SEMICOLON or mark == chars.COLON:
            return False
        closed |= mark == chars.CLOSE_PARENTHESIS or mark == chars.CLOSE_BRACKET
    before = _roles(view, gap.word - 1)
    if gap.stop == _NONE:
        if not view.shape[gap.start - 1] & shapes.ABBREVIATION or before & lists.TITLE:
            return False
        if gap.word - 1 == first_word:
            return False
        is_name = view.shape[gap.end] & shapes.CAPITALISED != 0
        return _opens_sentence(view, gap.end) or (is_name and before & lists.CLOSING != 0)
    is_lower_case, stop = _is_lower_case(view, gap.end), view.form[gap.stop]
    if view.text[view.offsets[stop + 1] - 1] != chars.DOT:
        if gap.stop + 1 == gap.end:
            return True
        is_reported = gap.word < last_word and _roles(view, gap.word + 1) & lists.REPORTING != 0
        return not (is_lower_case or (is_reported and _first_byte(view, gap.stop + 1) == chars.QUOTE))
    if _length(view, stop) > 2 or (gap.stop + 1 < gap.end and _first_byte(view, gap.stop + 1) == chars.DOT):
        return not closed and _opens_sentence(view, gap.end)  # an ellipsis
    if gap.stop == gap.start:
        if before & lists.BEFORE_NUMBER and view.shape[gap.end] & shapes.HAS_DIGIT:
            return False
        if gap.word - 1 == first_word and _is_list_number(view, first_word):
            return False
    return not (closed and is_lower_case)


@helper
def _after_closing_marks(view: _View, gap: _Gap) -> int:
    """The token that opens the next sentence: quotes and brackets that close this one stay with it."""
    token = max(gap.stop + 1, gap.start)
    while token < gap.end:
        mark = _first_byte(view, token)
        closes = mark == chars.CLOSE_PARENTHESIS or mark == chars.CLOSE_BRACKET or is_stop(mark)
        opens = mark == chars.OPEN_PARENTHESIS or mark == chars.OPEN_BRACKET
        if opens or (view.shape[token] & shapes.SPACE_BEFORE and not closes):
            break
        token += 1
    return token


@helper
def _opens_line(view: _View, word: int) -> bool:
    for token in range(view.word_first[word - 1] + 1, view.word_first[word] + 1):
        if view.shape[token] & shapes.LINE_BEFORE:
            return True
    return False


@subroutine
def _measure_lines(view: _View, first_word: int, end_word: int) -> tuple[int, bool]:
    """The longest line, and whether the text is hard-wrapped: a full line stops in mid-sentence."""
    longest = longest_cut = 0
    line = _length(view, view.word_form[first_word]) + 1
    for word in range(first_word + 1, end_word):
        width = _length(view, view.word_form[word]) + 1
        if _opens_line(view, word):
            gap = _gap_before(view, word)
            if (
                gap.stop == _NONE
                and not gap.is_blank
                and gap.line == gap.end
                and _is_lower_case(view, gap.end)
            ):
                longest_cut = max(longest_cut, line + width)
            longest, line = max(longest, line), 0
        line += width
    longest = max(longest, line)
    return longest, longest <= _WIDEST_WRAP and longest_cut > _FULL_LINE * longest


@subroutine
def _ends_unfinished_line(view: _View, gap: _Gap, words: int, fullness: float, is_first: bool) -> bool:
    """Whether a line without a full stop is a heading, a list item or a carelessly ended paragraph."""
    if gap.line < gap.end and view.shape[gap.line + 1] & shapes.SPACE_BEFORE:
        return True  # The next line has a bullet.
    if gap.line > gap.start:
        mark = _first_byte(view, gap.line - 1)
        if mark == chars.COMMA or mark == chars.SEMICOLON:
            return words <= _LONGEST_GREETING and fullness <= _FULL_LINE
    elif bits_of(view.habits, view.hash[view.form[gap.start - 1]]) & lists.DANGLES:
        return False
    if _roles(view, gap.word - 1) & lists.TITLE:
        return False
    if _is_lower_case(view, gap.end):
        return is_first and fullness < _SHORT_LINE
    return fullness <= _FULL_LINE or _opens_sentence(view, gap.end) or _is_list_number(view, gap.word)


@kernel
def segment(tokens: Layout, types: Strings, roles: HashTable, habits: HashTable, out: Segments) -> None:
    view = _View(
        tokens.form, tokens.shape, tokens.word_form, tokens.word_first,
        types.hash, types.offsets, types.text, roles, habits,
    )  # fmt: skip
    sentence = paragraph = 0
    for text in range(len(tokens.text_words) - 1):
        out.text_sentences[text], out.text_paragraphs[text] = sentence, paragraph
        first_word, end_word = wide(tokens.text_words[text]), wide(tokens.text_words[text + 1])
        if first_word == end_word:
            continue
        out.paragraph_sentences[paragraph] = sentence
        out.sentence_tokens[sentence], out.sentence_words[sentence] = tokens.text_tokens[text], first_word
        sentence, paragraph = sentence + 1, paragraph + 1
        sentence_start = line_start = first_word
        longest, is_wrapped, is_postponed = 0, False, False
        for word in range(first_word + 1, end_word):
            token = view.word_first[word]
            if token == view.word_first[word - 1] + 1 and not (
                view.shape[token] & shapes.LINE_BEFORE or view.shape[token - 1] & shapes.ABBREVIATION
            ):
                continue
            gap = _gap_before(view, word)
            ends_paragraph = gap.is_blank
            ends_sentence = (
                gap.is_blank or is_postponed or _finishes_sentence(view, gap, sentence_start, end_word - 1)
            )
            is_postponed = (
                ends_sentence and gap.line == _NONE and _is_footnote(view, word, tokens.text_tokens[text + 1])
            )
            ends_sentence = ends_sentence and not is_postponed
            if gap.line != _NONE and not gap.is_blank:
                if longest == 0:
                    longest, is_wrapped = _measure_lines(view, first_word, end_word)
                width = 0  # of the line with the next word: had that word fitted, the break is deliberate
                for earlier in range(line_start, word + 1):
                    width += _length(view, view.word_form[earlier]) + 1
                if not (is_wrapped and width > _FULL_LINE * longest):
                    ends_paragraph = ends_sentence = ends_sentence or _ends_unfinished_line(
                        view, gap, word - line_start, width / longest, line_start == first_word
                    )
            if gap.line != _NONE or gap.is_blank:
                line_start = word
            if ends_paragraph:
                out.paragraph_sentences[paragraph] = sentence
                paragraph += 1
            if ends_sentence:
                at_line = ends_paragraph and gap.line != _NONE
                out.sentence_tokens[sentence] = gap.line if at_line else _after_closing_marks(view, gap)
                out.sentence_words[sentence] = sentence_start = word
                sentence += 1
    out.text_sentences[-1], out.text_paragraphs[-1] = sentence, paragraph
    out.sentence_tokens[sentence], out.sentence_words[sentence] = (
        tokens.text_tokens[-1],
        tokens.text_words[-1],
    )
    out.paragraph_sentences[paragraph] = sentence
