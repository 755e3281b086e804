"""Each word's syllables, which its capitals can change: "US" has two, and "us" one."""

import functools

import numpy as np

from prosa_kernels.capitals import IN_CAPITALS
from prosa_kernels.hashing import role_table
from prosa_kernels.indices.declare import Batch, Pack
from prosa_kernels.indices.gathering import gather
from prosa_kernels.indices.marking import rows_of
from prosa_kernels.indices.mechanics.marks import recased_tokens
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.language.initialisms import ROLES, Initialisms, syllables_by_letters
from prosa_kernels.language.tables import OVERFLOW, WORD
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens

_OTHERWISE_READ = shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS | shapes.ABBREVIATION
_NOT_READ_YET = -128
_S = ord("s")


@helper
def _by_letters(tokens: Tokens, rules: Initialisms, known: Array, token: int) -> int:
    """`syllables_by_letters` of a token, less any small plural s. `known` keeps both for each type."""
    form, plural = tokens.form[token], wide(tokens.shape[token] & shapes.ALL_CAPITALS == 0)
    if known[form, plural] == _NOT_READ_YET:
        text, offsets = tokens.types.text, tokens.types.offsets
        start, end = wide(offsets[form]), wide(offsets[form + 1])
        fits = not plural or (end > start and text[end - 1] == _S)
        known[form, plural] = syllables_by_letters(rules, text, start, end - plural) if fits else 0
    return known[form, plural]


@kernel
def _read_letters(
    tokens: Tokens,
    listed: tuple[Array, Array],
    rules: Initialisms,
    syllables: Array,
    recased: Array,
    known: Array,
    out: Array,
) -> None:
    """Amend the words of the tokens that are read by letters. `listed` has tokens, and their words."""
    for at in range(len(listed[0])):
        token, word = listed[0][at], listed[1][at]
        count = _by_letters(tokens, rules, known, token)
        if count > 0 or (count < 0 and not recased[token] & IN_CAPITALS):
            out[word] = max(1, out[word] + abs(count) - syllables[tokens.form[token]])


@functools.cache
def _initialisms(pack: Pack) -> Initialisms:
    roles = pack.roles("initialisms", (*ROLES, "doubtful_up_to"))
    longest = max(map(int, roles.pop("doubtful_up_to")), default=0)
    words = pack.array("words/words") if "words" in pack.parts else frozen(np.zeros(OVERFLOW + 1, WORD))
    return Initialisms(role_table(roles.values()), longest, words)


def word_syllables(batch: Batch) -> Array:
    """Ask for them through `batch.shared`."""
    tokens, of_type = batch.tokens, batch.word_data.syllables
    out = gather(of_type, tokens.word_form)
    if "initialisms" in batch.pack.parts:
        recased, known = batch.shared(recased_tokens).shape, np.full((batch.types, 2), _NOT_READ_YET, np.int8)
        capitals = np.flatnonzero(
            tokens.shape & (shapes.INNER_CAPITAL | _OTHERWISE_READ) == shapes.INNER_CAPITAL
        )
        listed = capitals, np.maximum(rows_of(tokens.word_first, capitals.astype(np.int32)), 0)
        _read_letters(tokens, listed, _initialisms(batch.pack), of_type, recased, known, out)
    return frozen(out)
