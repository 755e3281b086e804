"""Find each type in a pack's vocabulary, or work it out from its stem and ending or from its parts."""

from typing import NamedTuple

from prosa_kernels.hashing import MISSING, SEED, absorb, combine, finish, hash_bytes
from prosa_kernels.hints import prefetch
from prosa_kernels.jit import Array, helper, kernel, subroutine, wide
from prosa_kernels.language.numerals import read_numeral
from prosa_kernels.language.syllables import (
    ending_syllables,
    guess_syllables,
    has_vowel,
    is_vowel,
    unaccented_hash,
)
from prosa_kernels.language.tables import (
    CLITIC,
    DEPTH_STEP,
    ENDING,
    FREQUENCY_STEP,
    HYPHENATED_PREFIX,
    NEUTRAL,
    NORM_STEP,
    RAREST,
    SOLID_PREFIX,
    VALENCE_STEP,
    Vocabulary,
    check_of,
    find,
    home_slot,
    prefetch_ahead,
    probe,
    word_at,
)
from prosa_kernels.model.tokens import Types
from prosa_kernels.model.word_data import (
    NEEDS_CAPITAL,
    NEGATIVE,
    POSITIVE,
    SIMPLE,
    VOWEL_SOUND,
    WELL_SPELLED,
    WordData,
)
from prosa_kernels.utf8 import ASCII_END, is_continuation, is_digit, is_small_letter

_APOSTROPHE, _HYPHEN, _FULL_STOP, _H = b"'-.h"
_INHERITED = SIMPLE | POSITIVE | NEGATIVE
_LIKELY_STEMS = 5
_NAN = float("nan")


class _Reading(NamedTuple):
    flags: int
    frequency: int
    syllables: int
    row: int  # the listed word that this is, or is a form of


@subroutine
def _inflected(vocabulary: Vocabulary, text: Array, start: int, end: int) -> tuple[int, int]:
    """The spelling flags and the listed base of a stem followed by an ending that its paradigm allows."""
    flags, row = 0, MISSING
    stems, inflections = vocabulary.stems, vocabulary.inflections
    for split in range(end, start - 1, -1):
        if split < end and is_continuation(text[split]):
            continue
        ending = hash_bytes(text, split, end)
        if find(inflections, ending) == MISSING:
            break
        key = hash_bytes(text, start, split)
        slot = probe(stems, home_slot(stems, key), check_of(key))
        while slot != MISSING:
            stem = stems[slot]
            if find(inflections, combine(ending, stem["paradigm"])) != MISSING:
                flags = flags & stem["flags"] if flags else stem["flags"]
                row = stem["word"] if row == MISSING else row
            slot = probe(stems, slot + 1, check_of(key))
    return flags, row


@helper
def _guess(vocabulary: Vocabulary, text: Array, start: int, end: int) -> int:
    return guess_syllables(vocabulary.syllable_weights, vocabulary.syllable_rules, text, start, end)


@helper
def _is_loanword(vocabulary: Vocabulary, text: Array, start: int, end: int) -> bool:
    """Whether it has an accent, in a language whose syllable model knows none."""
    for position in range(start, end if len(vocabulary.syllable_weights) else start):
        if text[position] >= ASCII_END:
            return True
    return False


@subroutine
def _loanword_syllables(vocabulary: Vocabulary, text: Array, start: int, end: int) -> int:
    """The pronouncing dictionary lists "naive" and "facade" without accents, but "resume" is another word."""
    key, is_heard = unaccented_hash(vocabulary.syllable_rules, text, start, end)
    listed = wide(word_at(vocabulary.words, find(vocabulary.words, key))["syllables"])
    if listed and not is_heard:
        return listed
    return max(listed, _guess(vocabulary, text, start, end))


@subroutine
def look_up(vocabulary: Vocabulary, text: Array, start: int, end: int) -> _Reading:
    """What is known of a listed word, or of an inflected form of one."""
    words = vocabulary.words
    row = find(words, hash_bytes(text, start, end))
    is_loanword = _is_loanword(vocabulary, text, start, end)
    syllables = _loanword_syllables(vocabulary, text, start, end) if is_loanword else 0
    if row != MISSING:
        word = words[row]
        return _Reading(
            wide(word["flags"]), wide(word["frequency"]), syllables or wide(word["syllables"]), row
        )
    state = SEED
    for position in range(start, end):  # The possible stems arrive while the syllables are counted.
        state = absorb(state, text[position])
        if end - position <= _LIKELY_STEMS:
            prefetch(vocabulary.stems, home_slot(vocabulary.stems, finish(state)))
    syllables = syllables or _guess(vocabulary, text, start, end)
    flags, row = _inflected(vocabulary, text, start, end)
    flags |= word_at(words, row)["flags"] & _INHERITED | VOWEL_SOUND * is_vowel(text, start, end)
    return _Reading(flags, RAREST * (flags & WELL_SPELLED), syllables, row)


@helper
def _read_part(vocabulary: Vocabulary, text: Array, start: int, end: int) -> _Reading:
    """Letters and apostrophes. An ending such as "'s", or a closing apostrophe, leaves its host as it is."""
    words = vocabulary.words
    host = end - 1
    while host > start and text[host] != _APOSTROPHE:
        host -= 1
    if (
        host == start
        or find(words, hash_bytes(text, start, end)) != MISSING
        or not (host == end - 1 or word_at(words, find(words, hash_bytes(text, host, end)))["role"] & ENDING)
    ):
        host = end
    flags, frequency, syllables, row = look_up(vocabulary, text, start, host)
    if host < end - 1:
        syllables += ending_syllables(vocabulary.syllable_rules, text, start, host, end)
    return _Reading(flags, frequency, syllables, row)


@helper
def _is_letter(byte: int) -> bool:
    return is_small_letter(byte) or byte >= ASCII_END


@helper
def _flags_in_place(text: Array, start: int, end: int, limit: int, flags: int, role: int) -> int:
    """A part's flags, given what follows it."""
    following = text[end] if end < limit else 0
    if following == _FULL_STOP and end == start + 1:
        return flags & ~NEEDS_CAPITAL | WELL_SPELLED  # "i.e."
    if following != _HYPHEN or end + 1 == limit or not role & (HYPHENATED_PREFIX | SOLID_PREFIX):
        return flags
    right = role & HYPHENATED_PREFIX or text[end + 1] == _H or text[end + 1] == text[end - 1]
    return flags & ~(NEEDS_CAPITAL | WELL_SPELLED) | (WELL_SPELLED if right else 0)


@subroutine
def _compose(vocabulary: Vocabulary, text: Array, start: int, end: int) -> tuple[_Reading, int]:
    """An unlisted word, and the row of its rarest part, whose frequency and meaning it takes.

    Its syllables are the sum of its parts'. It is well spelled, or simple, when they all are.
    """
    words = vocabulary.words
    parts, syllables, frequency, rarest = 0, 0, 0, MISSING
    shared, leading, row = WELL_SPELLED | SIMPLE, 0, MISSING
    position = start
    while position < end:
        first = position
        if is_digit(text[first]):
            position, vowel = read_numeral(text, first, end)
            spoken = 1  # as in published readability scores; read aloud, a few dates would swamp a paragraph
            flags, row = WELL_SPELLED | SIMPLE | VOWEL_SOUND * vowel, MISSING
            meaning = vocabulary.numeral_row
            count = wide(word_at(words, meaning)["frequency"])
        elif _is_letter(text[first]):
            while position < end and (_is_letter(text[position]) or text[position] == _APOSTROPHE):
                position += 1
            if first > start and is_digit(text[first - 1]) and not has_vowel(text, first, position):
                continue  # "1990s", "2nd", "5km"
            flags, count, spoken, row = _read_part(vocabulary, text, first, position)
            meaning = row
            role = word_at(words, row)["role"]
            flags = _flags_in_place(text, first, position, end, flags, role)
            if role & CLITIC and first > start and text[first - 1] == _HYPHEN:
                flags &= ~WELL_SPELLED
        else:
            position += 1
            continue
        if parts == 0:
            leading = flags
        if parts == 0 or count < frequency:
            frequency, rarest = count, meaning
        shared &= flags
        syllables += spoken
        parts += 1
    if parts == 0 or (parts == 1 and (leading & WELL_SPELLED or text[end - 1] != _FULL_STOP)):
        return _Reading(leading, frequency, max(1, syllables), row), rarest
    flags, row = _inflected(vocabulary, text, start, end)  # "fazê-lo", "guarda-chuvas", "pág."
    if flags:
        flags |= shared & SIMPLE | leading & VOWEL_SOUND | word_at(words, row)["flags"] & _INHERITED
    else:
        flags = shared | leading & (VOWEL_SOUND | NEEDS_CAPITAL)
    frequency = max(frequency, RAREST * (flags & WELL_SPELLED))
    return _Reading(flags, frequency, syllables, row), row if row != MISSING else rarest


@kernel
def describe_types(vocabulary: Vocabulary, ranks: Array, types: Types, data: WordData) -> None:
    """Fill `data`. `ranks` gives the rank of each stored frequency."""
    words = vocabulary.words
    for entry in range(len(types.hash)):
        prefetch_ahead(words, types.hash, entry)
        row = meaning = find(words, types.hash[entry])
        word = word_at(words, row)
        reading = _Reading(wide(word["flags"]), wide(word["frequency"]), wide(word["syllables"]), row)
        start, end = wide(types.offsets[entry]), wide(types.offsets[entry + 1])
        if types.letters[entry] == 0:
            reading = _Reading(0, 0, 1, row)
        elif row == MISSING:
            reading, meaning = _compose(vocabulary, types.text, start, end)
            word = word_at(words, reading.row)
        elif end - start != types.letters[entry] and _is_loanword(vocabulary, types.text, start, end):
            syllables = _compose(vocabulary, types.text, start, end)[0].syllables
            reading = _Reading(reading.flags, reading.frequency, syllables, row)
        data.flags[entry] = reading.flags
        data.frequency[entry] = reading.frequency * FREQUENCY_STEP if reading.frequency else _NAN
        data.rank[entry] = ranks[reading.frequency]
        data.syllables[entry] = reading.syllables
        data.stem[entry] = word["stem"] if word["stem"] else types.hash[entry]
        data.valence[entry] = (word["valence"] - NEUTRAL) * VALENCE_STEP if word["valence"] else _NAN
        data.vector_row[entry] = word_at(words, meaning)["vector"] - 1
        for column in range(len(word["norms"])):
            norm = word_at(words, meaning)["norms"][column]
            data.norms[entry, column] = norm * NORM_STEP if norm else _NAN
            data.senses[entry, column] = word["senses"][column]
        for column in range(len(word["hypernyms"])):
            depth = word["hypernyms"][column]
            data.hypernyms[entry, column] = (depth - 1) * DEPTH_STEP if depth else _NAN
