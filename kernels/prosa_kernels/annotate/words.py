"""Where words, addresses and runs of punctuation end inside a chunk."""

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.characters import ALPHANUMERIC, DIGIT, DOT, LETTER, MARK, UPPER, Characters
from prosa_kernels.annotate.spelling import ABBREVIATION, DOMAIN, KEEPS_FULL_STOP, Spelling, roles_of
from prosa_kernels.jit import helper, subroutine

_CAPITAL_I, _WWW, _GRIN, _TONGUE = b"iwdp"
_FEMININE_ORDINAL, _MASCULINE_ORDINAL = map(ord, "ªº")
_LONGEST_ABBREVIATION = 8


@helper
def is_stop(code: int) -> bool:
    return code == DOT or code == chars.QUESTION or code == chars.EXCLAMATION


@helper
def _end_of_run(text: Characters, at: int) -> int:
    while text.kind[at] & (ALPHANUMERIC | MARK):
        at += 1
    return at


@subroutine
def is_address(spelling: Spelling, text: Characters, start: int, end: int) -> bool:
    """Whether text[start:end], which begins and ends with a letter or digit, is a URL or e-mail address."""
    lower, mailbox = text.lower, False
    for at in range(start + 1, end - 1):
        if lower[at] == chars.COLON and lower[at + 1] == chars.SLASH and lower[at + 2] == chars.SLASH:
            return True
        if lower[at] == chars.AT:  # Not the @ of an anonymisation mark that lacks its space.
            mailbox = text.kind[at - 1] & ALPHANUMERIC != 0 and not text.kind[at + 1] & UPPER
        elif lower[at] == DOT and text.kind[at + 1] & ALPHANUMERIC:
            if mailbox or (at == start + 3 and lower[start] == lower[start + 1] == lower[start + 2] == _WWW):
                return True
            is_capitalised = text.kind[at + 1] & UPPER and not text.kind[at - 1] & text.kind[at + 2] & UPPER
            if not is_capitalised and roles_of(spelling, text, at, _end_of_run(text, at + 1)) & DOMAIN:
                return True
    return False


@helper
def starts_word(text: Characters, at: int) -> bool:
    code = text.lower[at]
    if code == chars.AT or code == chars.HASH:
        return text.kind[at + 1] & LETTER != 0
    return text.kind[at] & ALPHANUMERIC != 0 or (at == 0 and code == DOT and text.kind[1] & DIGIT != 0)


@helper
def _joins(text: Characters, at: int) -> bool:
    """Whether the mark at `at` lies inside a word: it's, well-known, a_b, 3.5, 9:30, 1/2, 1.º, AT&T."""
    code, before, after = text.lower[at], text.kind[at - 1], text.kind[at + 1]
    if code == 0 or not after & ALPHANUMERIC:
        return False
    if code == chars.HYPHEN or code == chars.UNDERSCORE:
        return True
    if code == chars.APOSTROPHE:
        return after & LETTER != 0
    if code == DOT and (text.lower[at + 1] == _FEMININE_ORDINAL or text.lower[at + 1] == _MASCULINE_ORDINAL):
        return True
    if code == DOT or code == chars.COMMA or code == chars.COLON or code == chars.SLASH:
        return before & after & DIGIT != 0
    return code == chars.AMPERSAND and before & after & UPPER != 0


@helper
def _end_of_initials(text: Characters, start: int) -> int:
    """Where "U.S.", "a.m" or "e.g." ends; `start` when there is none."""
    at = start
    while text.kind[at] & LETTER and text.lower[at + 1] == DOT:
        at += 2
    if at > start and text.kind[at] & LETTER and not text.kind[at + 1] & ALPHANUMERIC:
        same_case = (text.kind[at] ^ text.kind[at - 2]) & UPPER == 0
        return at + 1 if same_case else at if at - start > 2 else start
    return at if at - start > 2 else start


@helper
def _has_item_letter(text: Characters, start: int, end: int) -> bool:
    """Whether text[start:end] is the number of a section such as "8.5.a"."""
    if text.lower[end] != DOT or text.kind[end + 1] & (LETTER | UPPER) != LETTER:
        return False
    is_section = False
    for at in range(start + 1, end):
        is_section |= text.lower[at] == DOT
    return is_section and text.kind[end - 1] & DIGIT != 0 and not text.kind[end + 2] & ALPHANUMERIC


@subroutine
def end_of_word(spelling: Spelling, text: Characters, start: int) -> int:
    at = _end_of_initials(text, start)
    if at == start:
        at = _end_of_run(text, start + 1)
    while (text.lower[at - 1] != DOT or text.lower[at] == chars.APOSTROPHE) and _joins(text, at):
        at = _end_of_run(text, at + 1)
    if _has_item_letter(text, start, at):
        at += 2
    if text.lower[at] == chars.DOLLAR and at - start <= 2 and text.kind[at - 1] & UPPER:  # R$, US$
        return at + 1
    if text.lower[at] != DOT or text.lower[at + 1] == DOT or at - start > _LONGEST_ABBREVIATION:
        return at
    longer = _end_of_run(text, at + 1)  # Ph.D.
    if longer > at + 1 and roles_of(spelling, text, start, longer) & ABBREVIATION:
        return longer + (text.lower[longer] == DOT)
    is_initial = at - start == 1 and text.kind[start] & UPPER and text.lower[start] != _CAPITAL_I
    return at + 1 if is_initial or roles_of(spelling, text, start, at) & KEEPS_FULL_STOP else at


@subroutine
def end_of_punctuation(text: Characters, start: int, length: int) -> int:
    """One token is an emoticon, a run such as "?!" or "--", or a single mark."""
    code, at = text.lower[start], start + 1
    if start == 0 and (code == chars.COLON or code == chars.SEMICOLON) and length > 1:
        mouth = text.lower[length - 1]
        curved = mouth == chars.OPEN_PARENTHESIS or mouth == chars.CLOSE_PARENTHESIS
        if length == 2 + (text.lower[1] == chars.HYPHEN) and (curved or mouth == _GRIN or mouth == _TONGUE):
            return length
    if code == chars.QUOTE or code == chars.OPEN_PARENTHESIS or code == chars.CLOSE_PARENTHESIS:
        return at
    while text.lower[at] == code or (is_stop(code) and is_stop(text.lower[at])):
        at += 1
    return at
