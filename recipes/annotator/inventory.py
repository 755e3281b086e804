"""The vocabulary, and the outcomes among which the student chooses."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from prosa.annotation.draft import type_strings
from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.vectors import LANES
from prosa_kernels.model import morphology, relations, tags
from recipes.annotator.examples import GOLD, GOLD_WITHOUT_MORPHOLOGY, HELD_OUT, Examples

VOCABULARY_SIZE = 60_000
_GROUP_OF_TAG = {
    tags.ADJ: view.ADJECTIVE, tags.ADP: view.ADPOSITION, tags.ADV: view.ADVERB, tags.AUX: view.AUXILIARY,
    tags.CCONJ: view.COORDINATOR, tags.DET: view.DETERMINER, tags.NOUN: view.NOUN, tags.NUM: view.NUMBER,
    tags.PART: view.PARTICLE, tags.PRON: view.PRONOUN, tags.PROPN: view.NAME, tags.PUNCT: view.PUNCTUATION,
    tags.SCONJ: view.SUBORDINATOR, tags.VERB: view.NON_FINITE_VERB,
}  # fmt: skip
_OPEN_GROUPS = (
    view.NOUN,
    view.NAME,
    view.ADJECTIVE,
    view.NUMBER,
    view.OTHER,
    view.FINITE_VERB,
    view.NON_FINITE_VERB,
)
_CERTAIN = 0.995  # An outcome this common is taken without asking the network.


class Inventory(NamedTuple):
    words: list[str]  # the commonest first
    counts: np.ndarray  # of each word in training
    entry: np.ndarray  # by type id: its row in `words`, or -1
    group: np.ndarray  # by token
    kind: np.ndarray  # by token; -1 where the treebank has no morphology
    readings: list[tuple[int, int]]  # by kind: tag and morphology
    common_kinds: np.ndarray
    choices: list[list[int]]  # the outcomes of each choice


def take_inventory(examples: Examples, common_words: list[str]) -> Inventory:
    """`common_words` fills the vocabulary up with words that the training text lacks."""
    tokens, origin = examples.tokens, examples.token_origin
    strings, is_training = type_strings(tokens.types), origin != HELD_OUT
    counts = np.bincount(tokens.form[is_training], minlength=len(strings))
    seen = {strings[form]: counts[form] for form in np.argsort(-counts, kind="stable") if counts[form]}
    frequent = [word for word, count in seen.items() if count >= 4]
    words = list(dict.fromkeys(frequent + common_words))[:VOCABULARY_SIZE]
    rows = {word: row for row, word in enumerate(words)}
    entry = np.array([rows.get(string, -1) for string in strings], np.int32)

    group = np.array([_GROUP_OF_TAG.get(tag, view.OTHER) for tag in range(len(tags.NAMES))])[tokens.tag]
    group[(tokens.tag == tags.VERB) & (tokens.morphology & morphology.FINITE != 0)] = view.FINITE_VERB
    readings, kind, kind_choices = _kinds(examples, group)
    choices = [list(range(view.GROUPS)), *kind_choices, *_relation_choices(examples, group)]
    common_kinds = _common_kinds(entry[tokens.form][is_training], group[is_training], len(readings))
    word_counts = np.array([seen.get(word, 0) for word in words])
    return Inventory(words, word_counts, entry, group.astype(np.int32), kind, readings, common_kinds, choices)


def _likely(counts: Counter, most: int) -> list[int]:
    ranked = counts.most_common(most)
    if ranked and ranked[0][1] >= _CERTAIN * counts.total():
        return [ranked[0][0]]
    return [outcome for outcome, count in ranked if count >= 3] or [outcome for outcome, _ in ranked[:1]]


def _kinds(
    examples: Examples, group: np.ndarray
) -> tuple[list[tuple[int, int]], np.ndarray, list[list[int]]]:
    """A reading too rare to be a kind counts as the nearest one that is."""
    tokens, origin = examples.tokens, examples.token_origin
    reading = tokens.tag.astype(np.int64) << 32 | tokens.morphology
    readings, kind, choices = [(tags.X, 0)], np.zeros(len(group), np.int32), []
    for member in (group == each for each in range(view.GROUPS)):
        counts = Counter(reading[member & (origin == GOLD)].tolist())
        coverage = sum(count for _, count in counts.most_common(LANES)) / max(counts.total(), 1)
        kept = _likely(counts, LANES if coverage > 0.99 else 2 * LANES) or [tags.X << 32]
        distinct, inverse = np.unique(reading[member], return_inverse=True)
        distances = [
            [(value ^ other).bit_count() + 99 * (value >> 32 != other >> 32) for other in kept]
            for value in distinct.tolist()
        ]
        kind[member] = len(readings) + np.array([np.argmin(row) for row in distances], int)[inverse]
        choices.append(list(range(len(readings), len(readings) + len(kept))))
        readings += [(value >> 32, value & 0xFFFFFFFF) for value in kept]
    kind[origin == GOLD_WITHOUT_MORPHOLOGY] = -1
    return readings, kind, choices


def _relation_choices(examples: Examples, group: np.ndarray) -> list[list[int]]:
    tokens, position = examples.tokens, np.arange(len(group))
    is_training = examples.token_origin != HELD_OUT
    return [
        _likely(Counter(tokens.relation[side & is_training & (group == each)].tolist()), LANES)
        or [relations.DEP]
        for side in (position < tokens.head, position > tokens.head)
        for each in range(view.GROUPS)
    ]


def _common_kinds(entry: np.ndarray, group: np.ndarray, first_free: int) -> np.ndarray:
    is_candidate = (entry >= 0) & (entry < view.COMMON_WORDS) & ~np.isin(group, _OPEN_GROUPS)
    pairs = Counter(zip(entry[is_candidate].tolist(), group[is_candidate].tolist(), strict=True))
    common_kinds = np.zeros((view.COMMON_WORDS, view.GROUPS), np.int32)
    for kind, (pair, count) in enumerate(pairs.most_common(view.KINDS - first_free), first_free):
        common_kinds[pair] = kind if count >= 1e-4 * len(entry) else 0
    return common_kinds
