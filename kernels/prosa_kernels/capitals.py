"""Passages written in capitals, where a capital marks no name or acronym."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.model import shapes

#: A shape bit that only `ordinary_case` sets, on the tokens of such a passage.
IN_CAPITALS = 1 << 15

_CASE = shapes.CAPITALISED | shapes.ALL_CAPITALS | shapes.INNER_CAPITAL
_WORDY = shapes.HAS_LETTER | shapes.HAS_DIGIT
_CASELESS = shapes.CONTINUES_WORD | shapes.PLACEHOLDER | shapes.ADDRESS | shapes.HAS_DIGIT
_SHORTEST_PASSAGE = 3  # Words with no punctuation between them. A list of acronyms has commas.


class Written(NamedTuple):
    """The like-named fields of `Tokens` and of its `Types`."""

    sentence_tokens: Array
    form: Array
    shape: Array
    offsets: Array
    text: Array


@helper
def _shows_lower_case(written: Written, token: int) -> bool:
    shape, form = written.shape[token], written.form[token]
    if shape & (_CASELESS | shapes.ALL_CAPITALS) or not shape & shapes.HAS_LETTER:
        return False
    first, end = written.offsets[form], written.offsets[form + 1]
    is_one_letter = end - first == (2 if written.text[first] > 0x7F else 1)
    return not (is_one_letter and shape & shapes.CAPITALISED != 0)


@helper
def _recase_run(shape: Array, first: int, end: int, opens: bool, closes: bool) -> None:
    """The tokens first:end show no lower case. `opens` and `closes` say which ends are the sentence's."""
    words = adjacent = most = 0
    for token in range(first, end):
        if shape[token] & _CASELESS:
            continue
        words += shape[token] & shapes.HAS_LETTER != 0
        adjacent = adjacent + (shape[token] & shapes.ALL_CAPITALS != 0) if shape[token] & _WORDY else 0
        most = max(most, adjacent)
    if most >= _SHORTEST_PASSAGE or (opens and closes and words > 1):
        for token in range(first, end):
            if shape[token] & shapes.HAS_LETTER and not shape[token] & shapes.PLACEHOLDER:
                shape[token] = shape[token] & ~_CASE | IN_CAPITALS | shapes.CAPITALISED * opens
            opens &= shape[token] & _WORDY == 0


@kernel
def _recase(written: Written, in_capitals: Array, shape: Array) -> None:
    """Find each run of tokens in a sentence that has capitals and no lower case, and recase it in `shape`."""
    sentence_tokens = written.sentence_tokens
    sentence = after = 0
    for token in in_capitals:
        if token < after:
            continue
        while sentence_tokens[sentence + 1] <= token:
            sentence += 1
        low, high = wide(sentence_tokens[sentence]), wide(sentence_tokens[sentence + 1])
        first, after = token, token + 1
        while first > low and not _shows_lower_case(written, first - 1):
            first -= 1
        while after < high and not _shows_lower_case(written, after):
            after += 1
        _recase_run(shape, first, after, first == low, after == high)


def ordinary_case(written: Written) -> Array:
    """The shapes that the tokens would have if passages in capitals had a capital only to open a sentence.

    A passage is a whole sentence of two words or more, or three words in a row inside one.
    """
    recased = written.shape.copy()
    _recase(Written(*map(frozen, written)), np.flatnonzero(recased & shapes.ALL_CAPITALS != 0), recased)
    return frozen(recased)
