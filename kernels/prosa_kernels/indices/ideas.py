"""Splitting sentences into idea units: main clauses, each with what depends on it."""

import numpy as np

from prosa_kernels.indices.clauses import MAIN, analyse_clauses
from prosa_kernels.jit import Array, frozen, helper, kernel, span
from prosa_kernels.model import relations, tags
from prosa_kernels.model.shapes import CONTINUES_WORD, SPACE_BEFORE
from prosa_kernels.model.tokens import Tokens


@helper
def _belongs_before(tokens: Tokens, token: int) -> bool:
    """Whether a token ends the unit before it: the rest of a word, or a mark that opens nothing."""
    opens = tokens.shape[token] & SPACE_BEFORE != 0 and tokens.shape[token + 1] & SPACE_BEFORE == 0
    return tokens.shape[token] & CONTINUES_WORD != 0 or (tokens.tag[token] == tags.PUNCT and not opens)


@kernel
def _find_units(tokens: Tokens, facts: Array, leftmost: Array, starts: Array, roots: Array) -> int:
    """Store the first token and the root of each unit, and return their number."""
    for token in range(len(leftmost)):
        leftmost[tokens.head[token]] = min(leftmost[tokens.head[token]], token)
    units = 0
    for sentence in range(len(tokens.sentence_tokens) - 1):
        starts[units], roots[units] = tokens.sentence_tokens[sentence], -1
        # The first word of the open unit, and the first one that is not before the cut.
        opening = word = np.int64(tokens.sentence_words[sentence])
        last_word = tokens.word_first[tokens.sentence_words[sentence + 1] - 1]
        for token in span(tokens.sentence_tokens, sentence):
            if not facts[token] & MAIN:
                continue
            if roots[units] < 0:
                roots[units] = token
                continue
            cut = token
            while leftmost[cut] < cut and leftmost[cut] > roots[units]:
                cut = leftmost[cut]
            while cut < token and _belongs_before(tokens, cut):
                cut += 1
            if cut > last_word or tokens.shape[cut] & CONTINUES_WORD:
                continue
            while tokens.word_first[word] < cut:
                word += 1
            if word > opening:
                units += 1
                starts[units], roots[units], opening = cut, token, word
        units += 1
    starts[units] = len(leftmost)
    return units


def split_ideas(tokens: Tokens) -> Tokens:
    """The batch with each idea unit as a sentence of its own. Needs trees.

    A coordinated clause starts a unit, conjunction included, unless it shares the subject before it. A
    token whose head falls in another unit is hung on its own unit's root.
    """
    positions = np.arange(len(tokens.head), dtype=np.int32)
    starts, roots = np.empty((2, len(positions) + 1), np.int32)
    units = _find_units(tokens, analyse_clauses(tokens), positions.copy(), starts, roots)
    starts, roots = starts[: units + 1].copy(), roots[:units]
    unit = np.repeat(np.arange(units), np.diff(starts))
    head = np.where(unit[tokens.head] == unit, tokens.head, roots[unit])
    head[roots] = roots
    relation = tokens.relation.copy()
    relation[roots] = relations.ROOT
    first_unit = np.searchsorted(starts, tokens.sentence_tokens).astype(np.int32)
    return tokens._replace(
        head=frozen(head),
        relation=frozen(relation),
        sentence_tokens=frozen(starts),
        sentence_words=frozen(np.searchsorted(tokens.word_first, starts).astype(np.int32)),
        paragraph_sentences=frozen(first_unit[tokens.paragraph_sentences]),
        text_sentences=frozen(first_unit[tokens.text_sentences]),
    )
