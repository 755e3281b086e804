"""Tokenising: each distinct chunk becomes its Universal Dependencies tokens, here called pieces."""

from typing import NamedTuple

from prosa_kernels.annotate import characters as chars
from prosa_kernels.annotate.broken_words import mend
from prosa_kernels.annotate.characters import Alphabet, Characters, normalise, shape_of, spell
from prosa_kernels.annotate.footnotes import blank_footnotes
from prosa_kernels.annotate.interning import Strings, intern, intern_hashed
from prosa_kernels.annotate.list_markers import NO_MARKER, STYLE, read_marker
from prosa_kernels.annotate.plain_words import Plain, read_plain
from prosa_kernels.annotate.spelling import (
    BEFORE_NUMBER,
    CLITIC,
    ENDING,
    KEEPS_FULL_STOP,
    PREFIX,
    UNSURE,
    Spelling,
    roles_of,
)
from prosa_kernels.annotate.words import end_of_punctuation, end_of_word, is_address, starts_word
from prosa_kernels.hashing import MISSING, SEED, absorb, bits_of, finish, lookup, prefetch_slot
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.language.syllables import without_accent
from prosa_kernels.model import shapes

# Columns of Pieces.table. WORD is the whole word's type on its first piece, else NO_WORD.
FORM, SHAPE, START, END, WORD = range(5)
COLUMNS = 5
NO_WORD = -1
# Bits of SHAPE that only the neighbouring chunks can settle.
MAY_BE_WHOLE = 1 << 15  # The next word tells whether this is a contraction.
MAY_BE_NOTE = 1 << 14  # The "4" of "spring.4" is a footnote mark if a sentence follows.
CLOSES_UP = 1 << 13  # The space before a footnote mark goes with the mark: "memory [4]."
UNSETTLED = MAY_BE_WHOLE | MAY_BE_NOTE | CLOSES_UP
_AHEAD = 12  # Chunks between the request for a type's slot and its use.
_MOST_CLITICS = 3
_SHORTEST_NOTED_WORD = 4
_SMALL_R = ord("r")


class Pieces(NamedTuple):
    table: Array  # int32 (pieces, COLUMNS); START and END count code points from the start of the chunk
    chunk_pieces: Array  # int32 offsets
    markers: Array  # int32 (chunks, MARKER_COLUMNS), see `marks`


class _Work(NamedTuple):
    text: Characters
    types: Strings
    table: Array


@subroutine
def _add_spelled(work: _Work, start: int, end: int, length: int, count: int) -> int:
    """Add the piece that spans text[start:end] and is spelled text.utf8[:length]."""
    work.table[count, FORM] = intern(work.types, work.text.utf8, length)
    work.table[count, SHAPE] = shape_of(work.text, start, end)
    work.table[count, START] = work.text.start[start]
    work.table[count, END] = work.text.end[end - 1]
    work.table[count, WORD] = NO_WORD
    return count + 1


@subroutine
def _add(work: _Work, start: int, end: int, count: int) -> int:
    return _add_spelled(work, start, end, spell(work.text, start, end, wide(0)), count)


@helper
def _add_contraction(spelling: Spelling, row: int, work: _Work, start: int, end: int, count: int) -> int:
    """ "gonna" is cut into "gon" and "na"; "do" is replaced by "de" and "o"."""
    first, middle = spelling.contraction_offsets[2 * row], spelling.contraction_offsets[2 * row + 1]
    last = spelling.contraction_offsets[2 * row + 2]
    is_cut = last - first == end - start
    for step in range(last - first):
        is_cut = is_cut and spelling.contraction_text[first + step] == work.text.lower[start + step]
    if is_cut:
        cut = start + middle - first
        return _add(work, cut, end, _add(work, start, cut, count))
    for part in range(2 * row, 2 * row + 2):
        length = wide(0)
        for at in range(spelling.contraction_offsets[part], spelling.contraction_offsets[part + 1]):
            work.text.utf8[length] = spelling.contraction_text[at]
            length += 1
        count = _add_spelled(work, start, end, length, count)
    if not work.table[count - 1, SHAPE] & shapes.ALL_CAPITALS:
        work.table[count - 1, SHAPE] &= ~shapes.CAPITALISED
    return count


@subroutine
def _start_of_suffix(spelling: Spelling, text: Characters, start: int, end: int, role: int) -> int:
    """Where a listed suffix of text[start:end] such as "n't" or "-lhe" begins; `end` when there is none."""
    at = end - 1
    while at > start and text.kind[at] & chars.LETTER:
        at -= 1
    if at > start and roles_of(spelling, text, at, end) & role:
        return at
    if at > start + 1 and roles_of(spelling, text, at - 1, end) & role:
        return at - 1
    return end


@helper
def _add_host(spelling: Spelling, work: _Work, start: int, end: int, count: int) -> int:
    """Add a word without its clitics. Where hyphens are tokens, "non-stop" and "555-010-99" still are one."""
    text, first = work.text, start
    if spelling.splits_hyphens:
        hyphens = letters = 0
        for at in range(start, end):
            hyphens += text.lower[at] == chars.HYPHEN
            letters += text.kind[at] & chars.LETTER
        part = start
        for at in range(start + 1, end - 1 if letters or hyphens == 1 else 0):
            if text.lower[at] == chars.HYPHEN:
                if not roles_of(spelling, text, part, at) & PREFIX:
                    count = _add(work, at, at + 1, _add(work, first, at, count))
                    first = at + 1
                part = at + 1
    return _add(work, first, end, count)


@helper
def _spell_infinitive(text: Characters, start: int, end: int) -> int:
    """Before "-lo" an infinitive loses its r and may gain an accent: "fá-lo-ão" is "farão" and "lo"."""
    vowel = without_accent(text.lower[end - 1])
    if vowel == _SMALL_R or vowel > 0x7F:
        return spell(text, start, end, wide(0))
    length = spell(text, start, end - 1, wide(0))
    text.utf8[length], text.utf8[length + 1] = vowel, _SMALL_R
    return length + 2


@helper
def _add_with_clitics(spelling: Spelling, work: _Work, start: int, end: int, count: int) -> int:
    text = work.text
    ending = host_end = _start_of_suffix(spelling, text, start, end, wide(ENDING))
    for _ in range(_MOST_CLITICS):
        host_end = _start_of_suffix(spelling, text, start, host_end, wide(CLITIC))
    if host_end == ending:
        return _add_host(spelling, work, start, end, count)
    if ending == end:
        count = _add_host(spelling, work, start, host_end, count)
    else:  # The clitic stands inside its verb: "far-se-á" is "fará" and "se".
        length = spell(text, ending + 1, end, _spell_infinitive(text, start, host_end))
        count = _add_spelled(work, start, host_end, length, count)
    while host_end < ending:
        clitic_end = earlier = ending
        while earlier > host_end:
            clitic_end, earlier = earlier, _start_of_suffix(spelling, text, start, earlier, wide(CLITIC))
        count = _add(work, host_end + (text.lower[host_end] == chars.HYPHEN), clitic_end, count)
        host_end = clitic_end
    if ending < end:
        for piece in range(count - 1, -1, -1):
            is_verb = work.table[piece, START] == text.start[start]
            work.table[piece, START], work.table[piece, END] = text.start[start], text.end[end - 1]
            if is_verb:
                break
    return count


@subroutine
def _add_word(spelling: Spelling, work: _Work, start: int, end: int, count: int) -> int:
    first, count = count, _add(work, start, end, count)
    word = work.table[first, FORM]
    has_mark = False
    for at in range(start, end):
        has_mark |= work.text.lower[at] == chars.HYPHEN or work.text.lower[at] == chars.APOSTROPHE
    row = lookup(spelling.contraction_row, work.types.hash[word])
    if row != MISSING:
        count = _add_contraction(spelling, row, work, start, end, first)
        if bits_of(spelling.roles, work.types.hash[word]) & UNSURE:
            work.table[first, SHAPE] |= MAY_BE_WHOLE
    elif has_mark:
        count = _add_with_clitics(spelling, work, start, end, first)
    work.table[first, WORD] = word
    for piece in range(first + 1, count):
        work.table[piece, SHAPE] |= shapes.CONTINUES_WORD
    return count


@helper
def _may_be_note(spelling: Spelling, text: Characters, start: int, end: int) -> bool:
    """Whether text[start:end] is a small number that follows the full stop of a word which is not short."""
    if end - start > 2 or not text.kind[start] & text.kind[end - 1] & chars.DIGIT:
        return False
    stop = start - 1 - (text.lower[start - 1] == chars.QUOTE)
    word = stop
    while word > 0 and text.kind[word - 1] & chars.LETTER:
        word -= 1
    is_long = text.lower[stop] == chars.DOT and stop - word >= _SHORTEST_NOTED_WORD
    return is_long and not roles_of(spelling, text, word, stop) & (BEFORE_NUMBER | KEEPS_FULL_STOP)


@helper
def _add_chunk(spelling: Spelling, work: _Work, length: int, count: int) -> int:
    text = work.text
    core_end = length
    while core_end > 0 and not text.kind[core_end - 1] & chars.ALPHANUMERIC:
        core_end -= 1
    at, first_word, first = wide(0), True, count
    while at < length:
        if text.lower[at] == chars.NOTE_MARK:
            at += 1
            continue
        piece = count
        if not starts_word(text, at):
            end = end_of_punctuation(text, at, length)
            count = _add(work, at, end, count)
            work.table[count - 1, SHAPE] = 0  # The letter of ":D" makes no word.
        elif first_word and is_address(spelling, text, at, core_end):
            end = core_end + (text.lower[core_end] == chars.SLASH)
            count = _add(work, at, end, count)
            work.table[count - 1, SHAPE] = work.table[count - 1, SHAPE] & ~shapes.PLACEHOLDER | shapes.ADDRESS
            work.table[count - 1, WORD] = work.table[count - 1, FORM]
        else:
            end = end_of_word(spelling, text, at)
            count = _add_word(spelling, work, at, end, count)
            first_word = False
        if at > 0 and text.lower[at - 1] == chars.NOTE_MARK:
            is_word = work.table[piece, WORD] != NO_WORD
            work.table[piece, SHAPE] |= shapes.SPACE_BEFORE if is_word else CLOSES_UP
        elif end == length and count - first > 2 and _may_be_note(spelling, text, at, end):
            work.table[piece, SHAPE] |= MAY_BE_NOTE
        at = end
    return count


@helper
def _put(table: Array, count: int, form: int, shape: int, start: int, end: int) -> int:
    table[count, FORM], table[count, SHAPE], table[count, START], table[count, END] = form, shape, start, end
    table[count, WORD] = form if shape else NO_WORD
    return count + 1


@helper
def _add_plain(spelling: Spelling, work: _Work, chunks: Strings, plain: Plain, chunk: int, count: int) -> int:
    """Add what `_add_chunk` would, if the chunk is a plain word that no list has. If not, add nothing."""
    word, start, end = plain.words[chunk], chunks.offsets[chunk], chunks.offsets[chunk + 1]
    key, letters, mark = word["hash"], word["letters"], chunks.text[end - 1]
    if not word["shape"] or lookup(spelling.contraction_row, key) != MISSING:
        return count
    if mark == chars.DOT and bits_of(spelling.roles, key) & KEEPS_FULL_STOP:
        return count
    form = intern_hashed(work.types, key, plain.text, start, word["end"])
    count = _put(work.table, count, form, word["shape"], 0, letters)
    if word["end"] < end:
        form = intern_hashed(work.types, finish(absorb(SEED, mark)), chunks.text, end - 1, end)
        count = _put(work.table, count, form, 0, letters, letters + 1)
    return count


@kernel
def split_chunks(
    alphabet: Alphabet, spelling: Spelling, chunks: Strings, plain: Plain, text: Characters, types: Strings,
    pieces: Pieces,
) -> None:  # fmt: skip
    """A chunk never gives more pieces than it has bytes."""
    work = _Work(text, types, pieces.table)
    for chunk in range(len(plain.words)):
        read_plain(alphabet.kind, chunks, chunk, plain)
    count = wide(0)
    for chunk in range(len(plain.words)):
        prefetch_slot(types.ids, plain.words[min(chunk + _AHEAD, len(plain.words) - 1)]["hash"])
        pieces.chunk_pieces[chunk], pieces.markers[chunk, STYLE] = count, NO_MARKER
        count = _add_plain(spelling, work, chunks, plain, chunk, count)
        if count > pieces.chunk_pieces[chunk]:
            continue
        start, end = wide(chunks.offsets[chunk]), wide(chunks.offsets[chunk + 1])
        length = mend(spelling, text, normalise(alphabet, chunks.text, start, end, text))
        blank_footnotes(text, length)
        read_marker(text, length, pieces.markers[chunk])
        count = _add_chunk(spelling, work, length, count)
    pieces.chunk_pieces[-1] = count


@kernel
def intern_whole(
    alphabet: Alphabet, raw: Array, offsets: Array, text: Characters, types: Strings, table: Array
) -> None:
    """FORM and SHAPE of strings that somebody else has tokenised."""
    start = wide(0)
    for row in range(len(table)):
        end = normalise(alphabet, raw, offsets[row], offsets[row + 1], text)
        table[row, FORM] = intern(types, text.utf8, spell(text, start, end, start))
        table[row, SHAPE] = shape_of(text, start, end)
