"""Sentences and paragraphs, decided in the gap between each word and the next."""

from typing import NamedTuple

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate import spelling as lists
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.layout import Layout
from prosa_kernels.annotate.lines import FULL_LINE
from prosa_kernels.annotate.words import is_stop
from prosa_kernels.hashing import SEED, HashTable, absorb, bits_of, finish, lookup
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.language.numerals import read_roman
from prosa_kernels.model import shapes

_NONE = -1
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


@helper
def _is_plain_gap(view: _View, word: int, comma: int) -> bool:
    """Whether only a space or a comma stands before the word. Most words are such, so this has no branch."""
    token = wide(view.word_first[word])
    between, before = token - view.word_first[word - 1] - 1, view.shape[token - 1]
    has_comma = (between == 1) & (view.form[token - 1] == comma) & (before & shapes.LINE_BEFORE == 0)
    is_inline = (view.shape[token] & shapes.LINE_BEFORE) | (before & shapes.ABBREVIATION) == 0
    return is_inline & ((between == 0) | has_comma)


@helper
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
    return shapes.is_lower_case(view.shape[token])


@subroutine
def _opens_sentence(view: _View, token: int) -> bool:
    habits = bits_of(view.habits, view.hash[view.form[token]])
    return view.shape[token] & shapes.CAPITALISED != 0 and habits & lists.OPENS_SENTENCE != 0


@subroutine
def _roles(view: _View, word: int) -> int:
    return bits_of(view.roles, view.hash[view.word_form[word]])


@subroutine
def _token_roles(view: _View, token: int) -> int:
    """Without the word's clitics: "It's" and "disse-lhe" have the roles of "it" and "disse"."""
    return bits_of(view.roles, view.hash[view.form[token]])


@helper
def _is_list_number(view: _View, word: int) -> bool:
    token = view.word_first[word]
    return view.shape[token] & shapes.HAS_LETTER == 0 and _length(view, view.word_form[word]) <= 3


@subroutine
def _is_numbered(view: _View, gap: _Gap) -> bool:
    """Whether the gap is that of "no. 5" or "vol. II"."""
    before, shape, form = _roles(view, gap.word - 1), view.shape[gap.end], view.word_form[gap.word]
    if not before & lists.BEFORE_NUMBER:
        return False
    end = wide(view.offsets[form + 1])
    is_roman = shape & shapes.CAPITALISED and read_roman(view.text, wide(view.offsets[form]), end)[1] == end
    # After an ordinary word, "I" is the pronoun: "I said no. I left."
    is_numeral = (
        shape & shapes.ALL_CAPITALS
        or before & lists.ABBREVIATION
        or not _roles(view, gap.word) & lists.OPENER
    )
    return shape & shapes.HAS_DIGIT != 0 or (is_roman != 0 and is_numeral != 0)


@subroutine
def _abbreviation_ends_sentence(view: _View, gap: _Gap, first_word: int) -> bool:
    before = _roles(view, gap.word - 1)
    if gap.word - 1 == first_word or before & lists.LEAD_IN or _is_numbered(view, gap):
        return False
    is_capitalised = view.shape[gap.end] & shapes.CAPITALISED != 0
    if before & lists.TITLE:  # It stands as a noun in "Main St. It rained" and "the Dr. He was kind".
        earlier = gap.word - 2
        is_name = not _is_lower_case(view, view.word_first[earlier]) and earlier > first_word
        is_noun = is_name or _roles(view, earlier) & lists.DETERMINER != 0
        return is_noun and is_capitalised and _token_roles(view, gap.end) & lists.OPENER != 0
    return _opens_sentence(view, gap.end) or (is_capitalised and before & lists.CLOSING != 0)


@helper
def _finishes_sentence(view: _View, gap: _Gap, first_word: int, last_word: int) -> bool:
    """Whether the punctuation in the gap, or an abbreviation's own full stop, ends the sentence."""
    closed = False
    for token in range(max(gap.stop + 1, gap.start), gap.end):
        mark = _first_byte(view, token)
        if mark == chars.COMMA or mark == chars.SEMICOLON or mark == chars.COLON:
            return False
        closed |= mark == chars.CLOSE_PARENTHESIS or mark == chars.CLOSE_BRACKET
    if gap.stop == _NONE:
        is_abbreviated = view.shape[gap.start - 1] & shapes.ABBREVIATION != 0
        return is_abbreviated and _abbreviation_ends_sentence(view, gap, first_word)
    is_lower_case, stop = _is_lower_case(view, gap.end), view.form[gap.stop]
    if view.text[view.offsets[stop + 1] - 1] != chars.DOT:
        if gap.stop + 1 == gap.end:  # Dialogue without quotation marks: "Que susto! exclamou a avó."
            return not (is_lower_case and _token_roles(view, gap.end) & lists.REPORTING)
        is_reported = gap.word < last_word and _roles(view, gap.word + 1) & lists.REPORTING != 0
        return not (is_lower_case or (is_reported and _first_byte(view, gap.stop + 1) == chars.QUOTE))
    if _length(view, stop) > 2 or (gap.stop + 1 < gap.end and _first_byte(view, gap.stop + 1) == chars.DOT):
        return not closed and _opens_sentence(view, gap.end)  # an ellipsis
    if gap.stop == gap.start:
        if _is_numbered(view, gap):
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
def _longest_line(view: _View, first_word: int, end_word: int) -> int:
    longest = line = 0
    for word in range(first_word, end_word):
        if word > first_word and _opens_line(view, word):
            line = 0
        line += _length(view, view.word_form[word]) + 1
        longest = max(longest, line)
    return longest


@helper
def _is_greeting(view: _View, gap: _Gap, line_start: int) -> bool:
    """For a short line that ends in a comma: "Dear Ann," and "Regards," stand alone, "However," does not."""
    if _roles(view, line_start) & lists.GREETING:
        return True
    is_pronoun_i = _length(view, view.form[gap.end]) == 1 and _opens_sentence(
        view, view.word_first[line_start]
    )
    return not (_is_lower_case(view, gap.end) or is_pronoun_i)


@subroutine
def _ends_unfinished_line(view: _View, gap: _Gap, line_start: int, longest: int, is_first: bool) -> bool:
    """Whether a line without a full stop is a heading, a list item or a carelessly ended paragraph."""
    if gap.line < gap.end and view.shape[gap.line + 1] & shapes.SPACE_BEFORE:
        return True  # The next line opens with a dash.
    width = 0  # of the line with the next word: had that word fitted, the break is deliberate
    for word in range(line_start, gap.word + 1):
        width += _length(view, view.word_form[word]) + 1
    fullness = width / longest
    if gap.line > gap.start:
        mark = _first_byte(view, gap.line - 1)
        if mark == chars.COMMA or mark == chars.SEMICOLON:
            is_short = gap.word - line_start <= _LONGEST_GREETING and fullness <= FULL_LINE
            return is_short and (mark == chars.SEMICOLON or _is_greeting(view, gap, line_start))
    elif bits_of(view.habits, view.hash[view.form[gap.start - 1]]) & lists.DANGLES:
        return False
    if _roles(view, gap.word - 1) & (lists.TITLE | lists.LEAD_IN):
        return False
    if _is_lower_case(view, gap.end):
        return is_first and fullness < _SHORT_LINE
    return fullness <= FULL_LINE or _opens_sentence(view, gap.end) or _is_list_number(view, gap.word)


@kernel
def segment(tokens: Layout, types: Strings, roles: HashTable, habits: HashTable, out: Segments) -> None:
    """Fill `out` with where each sentence and paragraph starts."""
    view = _View(
        tokens.form, tokens.shape, tokens.word_form, tokens.word_first,
        types.hash, types.offsets, types.text, roles, habits,
    )  # fmt: skip
    comma = lookup(types.ids, finish(absorb(SEED, chars.COMMA)))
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
        longest = 0
        for word in range(first_word + 1, end_word):
            if _is_plain_gap(view, word, comma):
                continue
            gap = _gap_before(view, word)
            ends_paragraph = gap.is_blank
            ends_sentence = gap.is_blank or _finishes_sentence(view, gap, sentence_start, end_word - 1)
            if gap.line != _NONE and not gap.is_blank:
                if not ends_sentence:
                    longest = longest or _longest_line(view, first_word, end_word)
                    is_first = line_start == first_word
                    ends_sentence = _ends_unfinished_line(view, gap, line_start, wide(longest), is_first)
                ends_paragraph = ends_sentence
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
