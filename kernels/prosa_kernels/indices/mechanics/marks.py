"""The checks mark each error on a token, as one bit for each kind; the indices count the marks."""

from typing import TYPE_CHECKING

import numpy as np

from prosa_kernels.capitals import Written, ordinary_case
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.marking import Marker
from prosa_kernels.jit import Array, frozen, helper, kernel, span
from prosa_kernels.model.shapes import CONTINUES_WORD
from prosa_kernels.model.tokens import Tokens

if TYPE_CHECKING:
    from prosa_kernels.spelling.suggester import Suggester

Suggestions = list[str | None] | None

KINDS = 8  # Marks are uint8.


def recased_tokens(batch: Batch) -> Tokens:
    """The tokens that the checks read, through `batch.shared`: passages in capitals are in ordinary case."""
    tokens, types = batch.tokens, batch.tokens.types
    written = Written(tokens.sentence_tokens, tokens.form, tokens.shape, types.offsets, types.text)
    return tokens._replace(shape=ordinary_case(written))


@helper
def only_byte(tokens: Tokens, token: int) -> int:
    """The byte of a token such as a comma, or 0 if it has not exactly one."""
    offsets, form = tokens.types.offsets, tokens.form[token]
    return tokens.types.text[offsets[form]] if offsets[form + 1] - offsets[form] == 1 else 0


@kernel
def _tally(marks: Array, offsets: Array, counts: Array) -> None:
    for text in range(len(counts)):
        for token in span(offsets, text):
            if marks[token]:
                for kind in range(KINDS):
                    counts[text, kind] += marks[token] >> kind & 1


def count_marks(marks: Array, tokens: Tokens) -> Array:
    """How often each text has each bit set: (texts, KINDS)."""
    counts = np.zeros((len(tokens.text_tokens) - 1, KINDS))
    _tally(marks, tokens.text_tokens, counts)
    return counts


def sizes(offsets: Array) -> Array:
    """Each text's number of words or sentences, as a divisor: texts without any are null anyway."""
    return np.maximum(offsets[1:] - offsets[:-1], 1)


def with_bit(marks: Array, bit: int) -> Array:
    """The tokens that have it."""
    return np.flatnonzero(marks & 1 << bit != 0)


@kernel
def _go_to_ends(shape: Array, last: Array) -> None:
    for row in range(len(last)):
        while last[row] + 1 < len(shape) and shape[last[row] + 1] & CONTINUES_WORD:
            last[row] += 1


def word_ends(tokens: Tokens, first: Array) -> Array:
    """The last token of the word that each of these tokens is in."""
    last = first.astype(np.int64)
    _go_to_ends(frozen(tokens.shape), last)
    return last


def open_suggester(batch: Batch, marker: Marker) -> "Suggester | None":
    """None if only counts are wanted, which must not pay for the corrector, or if the pack has none."""
    if not marker.suggests or "error_rules" not in batch.pack.parts:
        return None
    from prosa_kernels.spelling.suggester import Suggester

    return Suggester(batch, marker.written)
