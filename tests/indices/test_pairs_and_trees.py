"""The linear-time kernels against plain pair-by-pair definitions, on random batches."""

import random
from collections import Counter

import numpy as np
import pytest

from prosa.annotation.conllu import read_conllu
from prosa.annotation.rows import build_tokens
from prosa.language.pack import load_pack
from prosa.language.word_data import word_data
from prosa_kernels.indices.cohesion import overlap, similarity
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.syntax import trees
from tests.indices.hand.trees import conllu

WORDS = [
    "dog",
    "cat",
    "tree",
    "house",
    "river",
    "song",
    "walk",
    "paint",
    "dream",
    "light",
    "stone",
    "bread",
    "cloud",
    "road",
    "fire",
    "horse",
]


def random_sentence(chance):
    """Tokens as (word, tag, head, relation); heads count from 1."""
    order = chance.sample(range(1, (size := chance.randint(1, 7)) + 1), size)
    heads = {token: chance.choice(order[:place]) if place else 0 for place, token in enumerate(order)}
    choices = (WORDS, ["NOUN", "VERB", "DET"], ["obj", "amod"])
    return [(*map(chance.choice, choices), heads[token]) for token in range(1, size + 1)]


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(4)
    return [[random_sentence(chance) for _ in range(count)] for count in (2, 30, 11, 12, 5)]


@pytest.fixture(scope="module")
def batch(texts):
    written = (
        conllu(*(" ".join(f"{word}/{tag}/{head}/{rel}" for word, tag, rel, head in s) for s in text))
        for text in texts
    )
    tokens, pack = build_tokens([read_conllu(text)[0] for text in written]), load_pack("en")
    return Batch(tokens, pack, lambda: word_data(pack, tokens.types))


def over_pairs(texts, describe, measure, window):
    means = []
    for text in texts:
        items = [item for item in map(describe, text) if item is not None]
        pairs = [(a, b) for at, a in enumerate(items) for b in items[at + 1 : at + 1 + window]]
        means.append(np.mean([measure(*pair) for pair in pairs]))
    return pytest.approx(means)


def nouns_and_content(sentence):
    return tuple({word for word, tag, *_ in sentence if tag in tags} for tags in (["NOUN"], ["NOUN", "VERB"]))


@pytest.mark.parametrize(("suffix", "window"), [("adjacent", 1), ("all", 10)])
@pytest.mark.parametrize(
    ("bundle", "name", "measure"),
    [
        (overlap.PLAIN, "noun", lambda a, b: bool(a[0] & b[0])),
        (overlap.LISTED, "stem", lambda a, b: bool(a[0] & b[1] or a[1] & b[0])),
        (overlap.PLAIN, "content_word", lambda a, b: 2 * len(a[1] & b[1]) / (len(a[1]) + len(b[1]) or 1)),
    ],
)
def test_overlap(texts, batch, bundle, name, measure, suffix, window):
    values = batch.values(bundle[f"{name}_overlap_{suffix}"])
    assert list(values) == over_pairs(texts, nouns_and_content, measure, window)


@pytest.mark.parametrize(("suffix", "window"), [("adjacent", 1), ("all", 10)])
def test_vector_similarity(texts, batch, suffix, window):
    forms = (word for text in texts for sentence in text for word, *_ in sentence)
    data = batch.word_data
    vectors = dict(zip(forms, data.vectors[data.vector_row[batch.tokens.form]].astype(float), strict=True))

    def direction(sentence):
        total = sum(vectors[word] for word, tag, *_ in sentence if tag != "DET")
        return total / np.linalg.norm(total) if np.any(total) else None

    values = batch.values(similarity.SIMILARITY[f"sentence_similarity_{suffix}"])
    assert list(values) == over_pairs(texts, direction, np.dot, window)


def paths(sentence):
    def path(token):
        *_, relation, head = sentence[token - 1]
        return (*path(head), (relation, token < head)) if head else ()

    return Counter(path(token) for token in range(1, len(sentence) + 1))


def test_tree_shapes(texts, batch):
    alike = over_pairs(texts, paths, lambda a, b: (a & b).total() / (a | b).total(), 1)
    assert list(batch.values(trees.SHAPES["structure_similarity_adjacent"])) == alike
    depths = [np.mean([max(map(len, paths(sentence))) for sentence in text]) for text in texts]
    assert list(batch.values(trees.SHAPES["tree_depth"])) == pytest.approx(depths)
