"""Words that white space cuts in two: "govern-" at the end of a line, and "did n't" in tokenised text."""

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.characters import SPACE, Characters, spell
from prosa_kernels.annotate.spelling import CLITIC, PREFIX, Spelling, roles_of
from prosa_kernels.hashing import SEED, HashTable, absorb, bits_of, finish
from prosa_kernels.jit import Array, helper, subroutine, wide
from prosa_kernels.language.describe import look_up
from prosa_kernels.model.word_data import WELL_SPELLED
from prosa_kernels.utf8 import (
    LATIN_1_LEAD,
    PUNCTUATION_LEAD,
    TO_LOWER_CASE,
    is_ascii_letter,
    is_continuation,
    is_digit,
    is_small_letter,
)

WIDEST_WRAP = 200  # Editors and printers do not wrap wider.
NARROWEST_WRAP = 25
_LONGEST_CITATION = 40
_LONGEST_PART = 40
_COMMON = 300  # Zipf 3, as packs store it
_SOFT_HYPHEN, _TYPOGRAPHIC_HYPHEN, _CURLY_APOSTROPHE = (tuple(sign.encode()) for sign in "\xad‐’")
_FIRST_SMALL_LETTER = "ß".encode()[-1]  # After LATIN_1_LEAD, lower bytes are capitals.


@helper
def _ends_with(text: Array, start: int, stop: int, character: tuple[int, ...]) -> bool:
    """Whether text[start:stop] ends in these bytes, and has something before them."""
    first = stop - len(character)
    for at in range(len(character)):
        if first <= start or text[first + at] != character[at]:
            return False
    return True


@helper
def _apostrophe_width(text: Array, at: int) -> int:
    """The length in bytes of a straight or curly apostrophe at `at`, or 0."""
    if text[at] == PUNCTUATION_LEAD:
        return 3 if text[at + 1] == _CURLY_APOSTROPHE[1] and text[at + 2] == _CURLY_APOSTROPHE[2] else 0
    return 1 if text[at] == chars.APOSTROPHE else 0


@subroutine
def _wraps_word(text: Array, start: int, stop: int, after: int, end: int, is_wrap_wide: bool) -> bool:
    """Whether the line ends in a word's hyphen, and the next line starts with the rest of that word."""
    if _ends_with(text, start, stop, _SOFT_HYPHEN):
        return True
    hyphen = stop - 3 if _ends_with(text, start, stop, _TYPOGRAPHIC_HYPHEN) else stop - 1
    if hyphen == start or (hyphen == stop - 1 and text[hyphen] != chars.HYPHEN):
        return False
    before = text[hyphen - 1]
    if not (is_ascii_letter(before) or is_digit(before) or is_continuation(before)):
        return False
    after += text[after] == chars.HYPHEN and after + 1 < end  # Some spellings repeat a compound's hyphen.
    first = text[after]
    if is_small_letter(first) or (first == LATIN_1_LEAD and text[after + 1] >= _FIRST_SMALL_LETTER):
        return True
    # After a short line or a whole paragraph, a capital starts something new: "Reasons-".
    return is_wrap_wide and (is_ascii_letter(first) or first == LATIN_1_LEAD or is_digit(first))


@subroutine
def _is_loose_clitic(text: Array, start: int, stop: int, after: int, end: int, roles: HashTable) -> bool:
    """Whether a clitic such as "n't" begins after the white space, or has that space inside it."""
    if text[stop - 1] == chars.APOSTROPHE:
        apostrophe = stop - 1
    elif _ends_with(text, start, stop, _CURLY_APOSTROPHE):
        apostrophe = stop - 3
    else:
        apostrophe = after if _apostrophe_width(text, after) else after + 1
    if apostrophe == start or apostrophe == end or not _apostrophe_width(text, apostrophe):
        return False
    last = apostrophe - 1
    while last > start and text[last] <= SPACE:
        last -= 1
    if not is_ascii_letter(text[last]) or (apostrophe > after and not is_ascii_letter(text[stop - 1])):
        return False
    at = apostrophe + _apostrophe_width(text, apostrophe)
    while at < end and text[at] <= SPACE:
        at += 1
    alone = absorb(SEED, chars.APOSTROPHE)
    with_letter = absorb(absorb(SEED, text[last] | TO_LOWER_CASE), chars.APOSTROPHE)
    while at < end and is_ascii_letter(text[at]):
        alone = absorb(alone, text[at] | TO_LOWER_CASE)
        with_letter = absorb(with_letter, text[at] | TO_LOWER_CASE)
        at += 1
    if at < end and (  # a quoted letter, or the start of another word
        _apostrophe_width(text, at) or text[at] == chars.HYPHEN or text[at] == LATIN_1_LEAD
    ):
        return False
    if bits_of(roles, finish(with_letter)) & CLITIC:
        return True
    return apostrophe <= after and bits_of(roles, finish(alone)) & CLITIC != 0


@subroutine
def _is_inside_citation(text: Array, start: int, stop: int) -> bool:
    """Whether the chunk stops after a comma in "[4, 5]"."""
    for at in range(stop - 2, max(start, stop - _LONGEST_CITATION) - 1, -1):
        if text[at] == chars.OPEN_BRACKET:
            return True
        if not (
            is_digit(text[at]) or text[at] == chars.COMMA or text[at] == chars.HYPHEN or text[at] <= SPACE
        ):
            break
    return False


@helper
def goes_on(
    text: Array, start: int, stop: int, after: int, end: int, breaks: int, line_width: int, roles: HashTable
) -> bool:
    """Whether the chunk text[start:stop] goes on at `after`, past white space with so many line breaks."""
    last, first = text[stop - 1], text[after]
    if breaks and _wraps_word(text, start, stop, after, end, NARROWEST_WRAP <= line_width <= WIDEST_WRAP):
        return True
    second = text[min(after + 1, end - 1)]
    near_apostrophe = (
        (last == chars.APOSTROPHE) | (first == chars.APOSTROPHE) | (second == chars.APOSTROPHE)
        | (last == _CURLY_APOSTROPHE[2]) | (first == PUNCTUATION_LEAD) | (second == PUNCTUATION_LEAD)
    )  # fmt: skip
    if near_apostrophe:
        return breaks < 2 and _is_loose_clitic(text, start, stop, after, end, roles)
    return (last == chars.COMMA) & is_digit(first) and _is_inside_citation(text, start, stop)


@subroutine
def _zipf(spelling: Spelling, text: Characters, start: int, cut: int, resume: int, end: int) -> int:
    """The stored frequency of text[start:cut] + text[resume:end]; 0 if that is no well-spelled word."""
    length = spell(text, resume, end, spell(text, start, cut, wide(0)))
    reading = look_up(spelling.vocabulary, text.utf8, wide(0), length)
    return max(1, reading.frequency) if reading.flags & WELL_SPELLED else 0


@subroutine
def _keeps_hyphen(spelling: Spelling, text: Characters, hyphen: int, resume: int) -> bool:
    """Whether a hyphen at the end of a line is the word's own. The next line starts at `resume`."""
    start, end = hyphen, resume
    while start > max(0, hyphen - _LONGEST_PART) and text.kind[start - 1] & chars.LETTER:
        start -= 1
    while end < resume + _LONGEST_PART and text.kind[end] & chars.LETTER:
        end += 1
    is_capital = text.kind[resume] & chars.UPPER != 0 and not text.kind[hyphen - 1] & chars.UPPER
    if start == hyphen or end == resume or is_capital:
        return True
    is_prefix = roles_of(spelling, text, start, hyphen) & PREFIX != 0
    joined = _zipf(spelling, text, start, hyphen, resume, end)
    if hyphen - start == 1 or (joined < _COMMON and _zipf(spelling, text, start, hyphen + 1, resume, end)):
        return True
    if joined:
        return False
    # What is neither a word nor a compound is a name or a slip, which a machine has hyphenated.
    left, right = _zipf(spelling, text, start, hyphen, end, end), _zipf(spelling, text, resume, end, end, end)
    if text.lower[end] == chars.HYPHEN or (start > 0 and text.lower[start - 1] == chars.HYPHEN):
        return True
    return (is_prefix or left >= _COMMON) and right >= (1 if end - resume > 4 else _COMMON)


@subroutine
def mend(spelling: Spelling, text: Characters, length: int) -> int:
    """Drop the white space inside a normalised chunk, and hyphens that only mark the end of a line."""
    kept = at = 0
    while at < length:
        if text.lower[at] != SPACE:
            text.lower[kept], text.kind[kept] = text.lower[at], text.kind[at]
            text.start[kept], text.end[kept] = text.start[at], text.end[at]
            kept, at = kept + 1, at + 1
            continue
        while text.lower[at] == SPACE:
            at += 1
        if kept > 1 and text.lower[kept - 1] == chars.HYPHEN:
            if text.lower[at] == chars.HYPHEN:
                at += 1
            elif not _keeps_hyphen(spelling, text, wide(kept - 1), wide(at)):
                kept -= 1
    text.lower[kept] = text.kind[kept] = 0
    return kept
