"""Which of the words that the dictionary lacks are marked as errors.

Each has a level: what its letters say, less one if its place suggests a term or a foreign word. A text with
many sure slips then gets the benefit of no doubt, and one with many rare words gets that of every doubt.
A spelling from before a reform says nothing of its text, which may be that old.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.mechanics.marks import only_byte
from prosa_kernels.indices.mechanics.unknown_words import CERTAIN, DOUBTFUL, LIKELY, LONGEST, Tables, evidence
from prosa_kernels.indices.mechanics.usage import ACCEPTED, DATED, type_habits, word_table
from prosa_kernels.jit import Array, frozen, helper, kernel, wide
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WELL_SPELLED

_DOUBTFUL, _LIKELY, _CERTAIN = 1, 2, 3
_TERM = 3  # A text that spells a word in one way this often may well mean it.
#: Sure slips for each word, above which a text is careless and below which it is careful.
_CARELESS, _CAREFUL = 0.006, 0.0028
_RARE_PER_SLIP = 3
_PRIOR_SLIPS, _PRIOR_WORDS = 0.8, 100  # A short text has not shown that it is careful.
_QUOTE, _OPENING, _CLOSING = b'"()'


class _Forms(NamedTuple):
    """An entry for each type. The last three start as zeros."""

    flags: Array
    habits: Array
    level: Array
    kind: Array
    uses: Array  # in the text at hand


@helper
def _is_foreign(tokens: Tokens, forms: _Forms, word: int) -> bool:
    shape, form = tokens.shape[tokens.word_first[word]], tokens.word_form[word]
    is_plain = not shape & (shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ABBREVIATION)
    return is_plain and not forms.flags[form] & WELL_SPELLED and forms.level[form] < _LIKELY


@helper
def _is_doubted(tokens: Tokens, forms: _Forms, word: int, text: int) -> bool:
    """Whether the word has a capital, stands alone in quotes or brackets, or is next to a foreign one."""
    token = wide(tokens.word_first[word])
    doubt = tokens.shape[token] & shapes.CAPITALISED != 0
    if tokens.text_tokens[text] < token < tokens.text_tokens[text + 1] - 1:
        before, after = only_byte(tokens, token - 1), only_byte(tokens, token + 1)
        doubt |= (before == _QUOTE or before == _OPENING) and (after == _QUOTE or after == _CLOSING)
    for near in range(max(word - 1, tokens.text_words[text]), min(word + 2, tokens.text_words[text + 1])):
        doubt |= near != word and _is_foreign(tokens, forms, near)
    return bool(doubt)


@helper
def _judge_text(tokens: Tokens, forms: _Forms, text: int, words: Array, out: Array) -> None:
    """`out` has each word's level until it gets its kind."""
    for word in words:
        forms.uses[tokens.word_form[word]] += 1
    sure = rare = 0.0
    for row, word in enumerate(words):
        form, out[row] = tokens.word_form[word], _LIKELY
        if not forms.habits[form] & DATED:
            out[row] = wide(forms.level[form]) - _is_doubted(tokens, forms, word, text)
            weight = 1 / forms.uses[form]
            sure += weight * max(out[row] - _DOUBTFUL, 0) / 2
            rare += weight * (out[row] <= _DOUBTFUL)
    sure += _PRIOR_SLIPS
    rate = sure / (tokens.text_words[text + 1] - tokens.text_words[text] + _PRIOR_WORDS)
    is_careful = rate < _CAREFUL or rare > _RARE_PER_SLIP * sure
    least = _CERTAIN if is_careful else _DOUBTFUL if rate > _CARELESS else _LIKELY
    for row, word in enumerate(words):
        form = tokens.word_form[word]
        is_term = forms.uses[form] >= _TERM and out[row] < _CERTAIN and rate <= _CARELESS
        out[row] = forms.kind[form] if out[row] - is_term >= least else 0
    for word in words:
        forms.uses[tokens.word_form[word]] = 0


@kernel
def _judge(tables: Tables, tokens: Tokens, forms: _Forms, words: Array, letters: Array, out: Array) -> None:
    for word in words:
        form = tokens.word_form[word]
        if not forms.kind[form] and not forms.habits[form] & ACCEPTED:
            start, end = wide(tokens.types.offsets[form]), wide(tokens.types.offsets[form + 1])
            found, forms.kind[form] = evidence(tables, tokens.types.text, start, end, letters)
            forms.level[form] = (found >= DOUBTFUL) + (found >= LIKELY) + (found >= CERTAIN)
    after = 0
    for text in range(len(tokens.text_words) - 1):
        first = after
        while after < len(words) and words[after] < tokens.text_words[text + 1]:
            after += 1
        _judge_text(tokens, forms, text, words[first:after], out[first:after])


def misspelling_kinds(batch: Batch, words: Array) -> Array:
    """For words that the dictionary lacks, in order: each one's kind of error, or 0."""
    tables = Tables(*(word_table(batch.pack, name) for name in Tables._fields))
    forms = _Forms(batch.word_data.flags, batch.shared(type_habits), *np.zeros((3, batch.types), np.int32))
    kinds = np.empty(len(words), np.int64)
    _judge(tables, batch.tokens, forms, frozen(words), np.empty(LONGEST, np.uint8), kinds)
    return kinds
