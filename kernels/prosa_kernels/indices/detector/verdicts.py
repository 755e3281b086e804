"""Which of the network's doubts are sure enough to be marked, and how many errors they add up to."""

import functools
from typing import NamedTuple

import numpy as np

from prosa_kernels.indices.declare import INCIDENCE, TREES, Batch, Bundle, Pack
from prosa_kernels.indices.detector.network import NO_EDIT, Doubts, find_doubts, load_network
from prosa_kernels.indices.mechanics.marks import recased_tokens, sizes
from prosa_kernels.jit import Array, frozen, kernel
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens

#: What an edit does: it replaces or deletes a word, or puts its own word before or after it.
REPLACE, DELETE, PREPEND, APPEND = range(4)
#: A row of the pack's table of edits. An error is marked when its log-odds pass `threshold`.
EDIT = np.dtype([("kind", "u1"), ("action", "u1"), ("threshold", "<f4"), ("word", "<U12")])

# The odds of an error grow in proportion to its text's rate of errors. Unread, a text is taken to have
# _USUAL_RATE errors a word, on the evidence of _PRIOR_WORDS.
_USUAL_RATE, _PRIOR_WORDS = 0.05, 40

EXPECTED = Bundle(
    "errors", TREES, pack=("words", "detector"), citation="Leacock, Chodorow, Gamon & Tetreault 2014"
)
EXPECTED.add(
    "expected_grammar_errors",
    "Errors of grammar and usage per 1,000 words, as the learned detector estimates them: the sum of its "
    "probabilities, so that doubts which are too weak to be marked count too. Misspellings are left out.",
    INCIDENCE._replace(unit="expected per 1,000 words"),
)


class Verdicts(NamedTuple):
    token: Array  # the first token of the word to mark
    edit: Array
    lead: Array


@functools.cache
def load_edits(pack: Pack) -> Array:
    return pack.array("detector/edits")


def doubts_of(batch: Batch) -> Doubts:
    """Ask for them through `batch.shared`."""
    return find_doubts(load_network(batch.pack), batch.shared(recased_tokens), batch.word_data.flags)


@kernel
def _sum_by_text(text_tokens: Array, positions: Array, weights: Array, texts: Array, sums: Array) -> None:
    text = 0
    for row, position in enumerate(positions):
        while text_tokens[text + 1] <= position:
            text += 1
        texts[row] = text
        sums[text] += weights[row]


def _expected(batch: Batch, doubts: Doubts) -> tuple[Array, Array]:
    """The sum of each text's probabilities, and the text of each doubt."""
    sums, texts = np.zeros(batch.rows), np.empty(len(doubts.token), np.int64)
    probabilities = frozen(1 / (1 + np.exp(-doubts.score)))
    _sum_by_text(batch.tokens.text_tokens, frozen(doubts.token), probabilities, texts, sums)
    return sums, texts


def _opens_sentence(tokens: Tokens, positions: Array) -> Array:
    return (
        tokens.sentence_tokens[np.searchsorted(tokens.sentence_tokens, positions.astype(np.int32))]
        == positions
    )


@EXPECTED.filled_by
def _fill_expected(batch: Batch, out: Array) -> None:
    expected, _ = _expected(batch, batch.shared(doubts_of))
    out[:, 0] = 1000 * expected / sizes(batch.tokens.text_words)


def _weighed(batch: Batch, doubts: Doubts, known_errors: Array) -> Array:
    """The log-odds of each doubt, given the rate of errors in its text."""
    tokens = batch.tokens
    errors, texts = _expected(batch, doubts)
    errors += np.diff(np.searchsorted(np.sort(known_errors), tokens.text_tokens))
    rates = (errors + _PRIOR_WORDS * _USUAL_RATE) / (np.diff(tokens.text_words) + _PRIOR_WORDS)
    return doubts.score + np.log(rates / _USUAL_RATE)[texts]


def _word_before(tokens: Tokens, positions: Array) -> Array:
    return tokens.word_first[np.searchsorted(tokens.word_first, positions.astype(np.int32)) - 1]


def verdicts(batch: Batch, known_errors: Array) -> Verdicts:
    """The errors to mark. `known_errors` has the tokens that the rules and the dictionary have marked.

    One error makes its neighbours look wrong too, so a doubt gives way to a known error or to a stronger
    doubt on the token beside it.
    """
    tokens, doubts, edits = batch.tokens, batch.shared(doubts_of), load_edits(batch.pack)
    strong = np.flatnonzero(doubts.edit != NO_EDIT)
    doubts = Doubts(*(column[strong] for column in doubts))
    margin = _weighed(batch, doubts, known_errors) - edits["threshold"][doubts.edit]
    sure = np.flatnonzero(margin > 0)
    token, edit, lead, margin = (column[sure] for column in (doubts.token, doubts.edit, doubts.lead, margin))

    # The network sees a missing comma at the word after the gap, but it is mended on the word before.
    stays = edits["action"][edit] != APPEND
    appends = np.flatnonzero(~stays & (tokens.shape[token - 1] & (shapes.HAS_LETTER | shapes.HAS_DIGIT) != 0))
    appends = appends[~_opens_sentence(tokens, token[appends])]
    token[appends], stays[appends] = _word_before(tokens, token[appends]), True
    token, edit, lead, margin = (column[stays] for column in (token, edit, lead, margin))

    rivals = np.concatenate([token, known_errors])
    strength = np.concatenate([margin, np.full(len(known_errors), np.inf)])
    order = np.argsort(rivals, kind="stable")
    rivals, strength = rivals[order], strength[order]
    gaps = np.diff(rivals)
    are_near, adjacent = gaps == 0, np.flatnonzero(gaps == 1)
    are_near[adjacent] = ~_opens_sentence(tokens, rivals[adjacent + 1])
    stays = order < len(token)
    stays[:-1] &= ~are_near | (strength[:-1] >= strength[1:])
    stays[1:] &= ~are_near | (strength[1:] > strength[:-1])
    order = order[stays]
    return Verdicts(token[order], edit[order], lead[order])
