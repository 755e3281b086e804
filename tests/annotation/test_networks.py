import gzip
import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import polars as pl
import pytest

from prosa.annotation import Stage, open_annotator
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.annotation.conllu import read_conllu
from prosa.annotation.draft import type_strings
from prosa.annotation.parses import to_parses
from prosa.annotation.weights import load_weights
from prosa.language.pack import DATA, load_pack
from prosa_kernels.annotate import vectors
from prosa_kernels.annotate.features import LONGEST_SPAN
from prosa_kernels.annotate.network import CERTAIN
from prosa_kernels.annotate.vectors import EMBEDDING, LANES, OUTCOMES, RUN, WIDTH
from prosa_kernels.jit import frozen
from prosa_kernels.model import relations
from tests.annotation.layers import hidden_layer


def annotate(text, lang="en"):
    tokens = open_annotator("builtin", lang).annotate(pl.Series([text]))
    return to_parses(tokens, [text], ["1"])[0].sentences[0]


def in_blocks(weights):
    return weights.reshape(-1, LANES, weights.shape[1] // RUN, RUN).transpose(0, 2, 1, 3).copy()


@numba.njit
def run_operations(rows, weights, blocks, biases, outcomes, embeddings, projection):
    hidden, projected = np.zeros((2, WIDTH), np.int16), np.zeros(2 * LANES, np.int8)
    vectors.activate(rows, (0, 1, 2), rows, (3, 3, 0, 1, 2), hidden, 1)
    vectors.project(embeddings, 1, projection, 1, projected, 1)
    best = vectors.best_in_block(hidden, 1, blocks, biases, outcomes, 1)
    return hidden, vectors.dot(hidden, 1, weights, 5), best, projected


@pytest.mark.parametrize("seed", range(5))
def test_vector_operations_agree_with_numpy(seed):
    draw = np.random.default_rng(seed).integers
    rows, weights = draw(-127, 128, (4, WIDTH), np.int8), draw(-900, 900, (2 * LANES, WIDTH), np.int16)
    biases, outcomes = draw(-(10**6), 10**6, (2, LANES), np.int32), draw(0, OUTCOMES, (2, LANES), np.int32)
    embeddings = draw(-200, 200, (2, EMBEDDING), np.int16)
    projection = draw(-900, 900, (2 * LANES, EMBEDDING), np.int16)
    hidden, dot, best, projected = run_operations(
        rows, weights, in_blocks(weights), biases, outcomes, embeddings, in_blocks(projection)
    )

    expected = hidden_layer(rows[[0, 1, 2]], rows[[3, 3, 0, 1, 2]])
    scores = weights[LANES:] @ expected + biases[1]
    rounded = np.floor(projection[LANES:] @ embeddings[1].astype(int) / 4096 + 0.5)
    assert hidden.tolist() == [[0] * WIDTH, expected.tolist()]
    assert dot == weights[5] @ expected
    assert divmod(best, OUTCOMES) == (scores.max() // OUTCOMES, outcomes[1, scores.argmax()])
    assert projected.tolist() == [0] * LANES + np.clip(rounded, -127, 127).tolist()


def test_sentences_in_step_are_annotated_as_each_is_alone():
    """Their lengths differ, so tracks end and begin at all times. Some have nothing to tag or to parse."""
    chance = random.Random(0)
    words = re.findall(
        r"\w+|,", "Time flies like an arrow, and the old dog that we saw can run to school or not"
    )
    lengths = chance.choices([1, 1, 2, 3, 10, 30, 90, LONGEST_SPAN + 1], [9] * 7 + [1], k=300)
    texts = pl.Series([" ".join(chance.choices(words, k=length)) for length in lengths] + ["the"] * 900)
    annotator = open_annotator()
    together = to_parses(annotator.annotate(texts), texts.to_list(), texts.to_list())
    for text, parse in zip(texts[:310], together, strict=False):
        assert to_parses(annotator.annotate(pl.Series([text])), [text], [text]) == [parse]


@pytest.mark.parametrize(("lang", "folder"), [("en", "class"), ("pt", "turma")])
def test_the_usual_tags_are_those_that_the_network_would_give(lang, folder):
    pack = load_pack(lang)
    weights = load_weights(pack.folder / "annotator")
    network = weights.network._replace(usual_tags=frozen(np.zeros((1, 2), np.uint16)))
    texts = pl.Series(
        [file.read_text("utf-8") for file in sorted((DATA.parent / "samples" / folder).glob("*.txt"))]
    )
    quick = BuiltinAnnotator(pack, weights).annotate(texts)
    full = BuiltinAnnotator(pack, weights._replace(network=network)).annotate(texts)
    assert len(full.tag) > 700
    assert np.count_nonzero(weights.network.usual_tags & CERTAIN) > 500
    assert np.mean((quick.tag == full.tag) & (quick.morphology == full.morphology)) > 0.997


def test_an_english_sentence():
    rows = annotate("The children who lived here were taken to London.")
    assert [(row.lemma, row.tag, row.head, row.relation) for row in rows] == [
        ("the", "DET", 2, "det"),
        ("child", "NOUN", 7, "nsubj:pass"),
        ("who", "PRON", 4, "nsubj"),
        ("live", "VERB", 2, "acl:relcl"),
        ("here", "ADV", 4, "advmod"),
        ("be", "AUX", 7, "aux:pass"),
        ("take", "VERB", 0, "root"),
        ("to", "ADP", 9, "case"),
        ("London", "PROPN", 7, "obl"),
        (".", "PUNCT", 7, "punct"),
    ]


def test_a_portuguese_sentence():
    rows = annotate("As crianças fizeram os pães na cozinha.", "pt")
    assert " ".join(row.lemma for row in rows) == "o criança fazer o pão em o cozinha ."
    assert [row.head for row in rows] == [2, 3, 0, 5, 3, 8, 8, 3, 3]
    assert rows[1].features == "Gender=Fem|Number=Plur"
    assert {"Number=Plur", "Person=3", "VerbForm=Fin"} <= set(rows[2].features.split("|"))


def test_unknown_words_follow_their_endings():
    rows = annotate("The glorpers were snarfing quickly with @CAPS1.")
    assert [(row.lemma, row.tag) for row in (rows[1], rows[3], rows[6])] == [
        ("glorper", "NOUN"),
        ("snarf", "VERB"),
        ("@CAPS1", "PROPN"),
    ]


def test_a_word_takes_the_lemma_of_its_content():
    tokens = open_annotator().annotate(pl.Series(["Her step-children didn't like Ann's well-known songs."]))
    strings = type_strings(tokens.types)
    assert (
        " ".join(strings[lemma] for lemma in tokens.word_lemma[1:])
        == "step-child do like ann well-known song"
    )


def test_an_endless_sentence_is_one_tree():
    tokens = open_annotator().annotate(pl.Series(["the dog saw a cat and " * LONGEST_SPAN]))
    (root,) = np.flatnonzero(tokens.relation == relations.ROOT)
    ancestors = tokens.head
    for _ in range(12):
        ancestors = ancestors[ancestors]
    assert (ancestors == root).all()


def test_annotation_does_not_depend_on_stage_thread_or_what_came_before():
    annotator, text = open_annotator(), pl.Series(["Time flies like an arrow, and frobnitzes zorble daily."])
    first = annotator.annotate(text)
    flood = " ".join(
        map("".join, itertools.product("abcdefghijklmno", repeat=4))
    )  # more types than are cached
    with ThreadPoolExecutor(3) as pool:
        batches = list(pool.map(annotator.annotate, [pl.Series([flood, text[0]]), text, text]))
    for tokens in batches:
        assert tokens.relation[-len(first.form) :].tolist() == first.relation.tolist()
    assert annotator.annotate(text, Stage.TAGS).morphology.tolist() == first.morphology.tolist()


@pytest.mark.parametrize(
    ("lang", "treebank", "upos", "uas"), [("en", "en_ewt", 0.95, 0.85), ("pt", "pt_bosque", 0.965, 0.86)]
)
def test_accuracy_on_the_treebanks(research_data, lang, treebank, upos, uas):
    with gzip.open(research_data / "treebanks" / f"{treebank}-dev.conllu.gz", "rt", encoding="utf-8") as file:
        gold = read_conllu(file.read())
    sides = (gold, open_annotator("builtin", lang).reannotate(gold))
    pairs = list(
        zip(
            *([row for each in side for rows in each.sentences for row in rows] for side in sides),
            strict=True,
        )
    )
    assert np.mean([truth.tag == guess.tag for truth, guess in pairs]) > upos
    assert np.mean([truth.head == guess.head for truth, guess in pairs]) > uas
