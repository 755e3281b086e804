"""A short cut for nine in ten distinct chunks: a word of Latin letters, with at most one mark after it."""

from prosa_kernels.annotate.characters import LETTER, UPPER
from prosa_kernels.hashing import SEED, Hash, absorb, finish
from prosa_kernels.jit import Array, helper, wide
from prosa_kernels.language.numerals import read_roman
from prosa_kernels.model import shapes
from prosa_kernels.utf8 import ASCII_END, LATIN_1_LEAD, TO_LOWER_CASE

_MARKS = sum(1 << byte for byte in b',.;:!?)"')
_LATIN_1_SHIFT = 0x40


@helper
def is_plain_mark(byte: int) -> bool:
    return (byte < 64) & (_MARKS >> (byte & 63) & 1 != 0)


@helper
def read_plain(kinds: Array, text: Array, start: int, end: int, lower: Array) -> tuple[int, int, Hash]:
    """Copy text[start:end] to `lower` in lower case, and return its shape, its letters and its hash.

    The shape is 0 unless it has two letters or more, and nothing else, and no capital but the first.
    """
    state, is_plain, follows_lead = SEED, True, False
    letters = capitals = is_capitalised = 0
    for at in range(end - start):
        byte = wide(text[start + at])
        is_lead = byte == LATIN_1_LEAD
        kind = kinds[byte + _LATIN_1_SHIFT * follows_lead] * (follows_lead | (byte < ASCII_END))
        is_capital = kind & UPPER != 0
        is_plain &= is_lead | (kind & ~UPPER == LETTER)
        is_capitalised |= is_capital & (letters == 0)
        letters, capitals, follows_lead = letters + (not is_lead), capitals + is_capital, is_lead
        lower[at] = byte = byte | TO_LOWER_CASE * is_capital
        state = absorb(state, byte)
    is_plain &= (letters > 1) & (capitals == is_capitalised)
    is_plain = is_plain and read_roman(lower, wide(0), end - start)[1] < end - start  # It may mark an item.
    return (shapes.HAS_LETTER | shapes.CAPITALISED * is_capitalised) * is_plain, letters, finish(state)
