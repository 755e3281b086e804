"""Setting the lines of CoNLL-U from strings that are ready. Only `annotate` imports it."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide

#: The first strings of a `Pool`. The numbers from 0 follow them.
FIXED = ("# newpar", "# sent_id =", "# text =", "\t".join("_" * 7), "_", "SpaceAfter=No")
_NEW_PARAGRAPH, _SENTENCE_ID, _TEXT, _BLANK_FIELDS, _NO_NOTES, _NO_SPACE, _ZERO = range(len(FIXED) + 1)
_TAB, _BREAK, _SPACE, _HYPHEN = b"\t\n -"
_STEP = 8  # The bytes that are copied at a time.


class Pool(NamedTuple):
    words: Array  # uint64: the eight bytes from each position on.
    offsets: Array  # String s ends one byte before offsets[s + 1].


class Fields(NamedTuple):
    """What is written. A string is given by its number in a `Pool`."""

    text_paragraphs: Array
    paragraph_sentences: Array
    sentence_tokens: Array
    # For each text.
    heading: Array
    name: Array
    # For each token.
    form: Array
    lemma: Array
    tag: Array
    features: Array
    head: Array
    relation: Array
    # For each token that opens a written word, which may have several.
    last: Array  # Its last token.
    surface: Array
    touches: Array  # 1 if no space follows it.


@helper
def _put(pool: Pool, string: int, ending: int, out: Array, at: int) -> int:
    """Write a string and one byte more, if there is room. Returns the position after them."""
    first = pool.offsets[string]
    size = pool.offsets[string + 1] - first
    if at + size <= len(out):
        out[at] = pool.words[first]
        for step in range(_STEP, size, _STEP):
            out[at + step] = pool.words[first + step]
        out[at + size - 1] = ending
    return at + size


@helper
def _put_text(pool: Pool, fields: Fields, sentence: int, out: Array, at: int) -> int:
    """The `text` comment, which must be exactly what the tokens spell."""
    at = _put(pool, _TEXT, _SPACE, out, at)
    token, end = wide(fields.sentence_tokens[sentence]), fields.sentence_tokens[sentence + 1]
    while token < end:
        goes_on = fields.last[token] + 1 < end
        at = _put(pool, wide(fields.surface[token]), wide(_SPACE if goes_on else _BREAK), out, at)
        at -= fields.touches[token] * goes_on
        token = fields.last[token] + 1
    return at


@helper
def _put_tokens(pool: Pool, fields: Fields, sentence: int, out: Array, at: int) -> int:
    covered = -1
    to_number = _ZERO + 1 - fields.sentence_tokens[sentence]
    for token in span(fields.sentence_tokens, sentence):
        notes = _NO_NOTES
        if token > covered:
            covered = wide(fields.last[token])
            notes += fields.touches[token]
            if covered > token:
                at = _put(pool, token + to_number, _HYPHEN, out, at)
                for string in (covered + to_number, wide(fields.surface[token]), _BLANK_FIELDS):
                    at = _put(pool, string, _TAB, out, at)
                at, notes = _put(pool, notes, _BREAK, out, at), _NO_NOTES
        for string in (
            token + to_number,
            wide(fields.form[token]),
            wide(fields.lemma[token]),
            wide(fields.tag[token]),
            wide(fields.features[token]),
            _ZERO + fields.head[token],
            wide(fields.relation[token]),
        ):
            at = _put(pool, string, _TAB, out, at)
        at = _put(pool, notes, _BREAK, out, at)
    if at < len(out):
        out[at] = _BREAK
    return at + 1


@kernel
def _set_lines(pool: Pool, fields: Fields, out: Array, ends: Array) -> None:
    at = 0
    for text in range(len(ends)):
        number = _ZERO
        for paragraph in span(fields.text_paragraphs, text):
            if number == _ZERO:
                at = _put(pool, wide(fields.heading[text]), _BREAK, out, at)
            at = _put(pool, _NEW_PARAGRAPH, _BREAK, out, at)
            for sentence in span(fields.paragraph_sentences, paragraph):
                number += 1
                at = _put(pool, _SENTENCE_ID, _SPACE, out, at)
                at = _put(pool, wide(fields.name[text]), _HYPHEN, out, at)
                at = _put(pool, number, _BREAK, out, at)
                at = _put_tokens(pool, fields, sentence, out, _put_text(pool, fields, sentence, out, at))
        ends[text] = at


def _overlapping_words(buffer: Array) -> Array:
    """The eight bytes from each position on, lowest first. Most strings are then copied in one step."""
    return np.ndarray(len(buffer) - _STEP + 1, np.uint64, buffer, strides=(1,))


def set_lines(strings: bytes, fields: Fields) -> tuple[Array, Array]:
    """The bytes of all the texts, and where each text ends. `strings` has a line for each of the pool's."""
    text = np.frombuffer(strings + bytes(2 * _STEP), np.uint8)
    pool = Pool(_overlapping_words(text), frozen(np.append(0, np.flatnonzero(text == _BREAK) + 1)))
    fields = Fields(*(frozen(field.astype(np.int32, copy=False)) for field in fields))
    ends, room = np.zeros(len(fields.name), np.int64), 80 * len(fields.form) + _STEP
    while True:
        out = np.empty(room + _STEP, np.uint8)
        _set_lines(pool, fields, _overlapping_words(out), ends)
        if (size := ends.max(initial=0)) <= room:
            return out[:size], ends
        room = size
