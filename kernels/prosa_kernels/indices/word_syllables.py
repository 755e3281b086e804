"""Each word's syllables, which its capitals can change: "US" has two, and "us" one."""

import numpy as np

from prosa_kernels.capitals import IN_CAPITALS
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.mechanics.marks import recased_tokens
from prosa_kernels.jit import Array, frozen, helper, kernel
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WHOLE, WITHOUT_PLURAL

_OTHERWISE_READ = shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS | shapes.ABBREVIATION


@helper
def _by_letters(tokens: Tokens, initialism: Array, recased: Array, token: int) -> int:
    """The token's syllables if it is read letter by letter, else 0."""
    shape, form = tokens.shape[token], tokens.form[token]
    if not shape & shapes.INNER_CAPITAL or shape & _OTHERWISE_READ:
        return 0
    count = initialism[form, WHOLE if shape & shapes.ALL_CAPITALS else WITHOUT_PLURAL]
    return 0 if count < 0 and recased[token] & IN_CAPITALS else abs(count)


@kernel
def _count(tokens: Tokens, syllables: Array, initialism: Array, recased: Array, out: Array) -> None:
    """Each word has its type's syllables, but a token that is read by letters has those of its letters."""
    for word in range(len(out)):
        out[word] = syllables[tokens.word_form[word]]
    word = 0
    for token in range(len(tokens.form)):
        count = _by_letters(tokens, initialism, recased, token)
        if count:
            while word + 1 < len(out) and tokens.word_first[word + 1] <= token:
                word += 1
            out[word] = max(1, out[word] + count - syllables[tokens.form[token]])


def word_syllables(batch: Batch) -> Array:
    """Ask for them through `batch.shared`."""
    data, out = batch.word_data, np.empty(len(batch.tokens.word_form), np.int32)
    _count(batch.tokens, data.syllables, data.initialism, batch.shared(recased_tokens).shape, out)
    return frozen(out)
