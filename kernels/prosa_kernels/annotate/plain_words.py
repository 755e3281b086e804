"""A short cut for most chunks: a word of Latin letters, with at most one mark after it."""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.characters import LETTER, UPPER
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.hashing import SEED, absorb, finish
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, helper, wide
from prosa_kernels.language.numerals import read_roman
from prosa_kernels.model import shapes
from prosa_kernels.utf8 import ASCII_END, LATIN_1_LEAD, TO_LOWER_CASE, latin_letter

_MARKS = sum(1 << byte for byte in b',.;:!?)"')
_LATIN_1_SHIFT = 0x40

#: The word of a chunk, without its mark. Its shape is 0 if the chunk is not plain.
PLAIN_WORD = np.dtype([("hash", np.uint64), ("end", np.int32), ("letters", np.int32), ("shape", np.int64)])


class Plain(NamedTuple):
    words: Array  # PLAIN_WORD, for each chunk
    text: Array  # The chunks' text, with their words in lower case.


def empty_plain(chunks: int, size: int) -> Plain:
    return Plain(np.empty(chunks, PLAIN_WORD), np.empty(size, np.uint8))


@helper
def read_plain(kinds: Array, chunks: Strings, chunk: int, plain: Plain) -> None:
    """A plain word has two letters or more, nothing else, and no capital but the first."""
    start, end = wide(chunks.offsets[chunk]), wide(chunks.offsets[chunk + 1])
    last = chunks.text[end - 1]
    end -= (last < 64) & (_MARKS >> (last & 63) & 1 != 0)
    is_capitalised = kinds[latin_letter(chunks.text, start, end)] == LETTER | UPPER
    capital = either(is_capitalised, start + (chunks.text[start] == LATIN_1_LEAD), -1)
    state, faults, leads, follows_lead = SEED, 0, 0, False
    for at in range(start, end):
        plain.text[at] = byte = chunks.text[at] | either(at == capital, TO_LOWER_CASE, 0)
        kind = either(follows_lead | (byte < ASCII_END), kinds[byte + _LATIN_1_SHIFT * follows_lead], 0)
        follows_lead = byte == LATIN_1_LEAD
        faults |= either(follows_lead, 0, kind ^ LETTER)
        state, leads = absorb(state, byte), leads + follows_lead
    word = plain.words[chunk]
    word["hash"], word["end"], word["letters"] = finish(state), end, end - start - leads
    # A Roman numeral may mark an item of a list.
    is_plain = not faults and word["letters"] > 1 and read_roman(plain.text, start, end)[1] < end
    word["shape"] = (shapes.HAS_LETTER | shapes.CAPITALISED * is_capitalised) * is_plain
