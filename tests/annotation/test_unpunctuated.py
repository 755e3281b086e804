"""Texts without stops, and their near neighbours that must be left alone."""

import random
import re
import textwrap
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import segmenter
from prosa.language.pack import load_pack
from prosa_kernels.annotate import sentence_starts as net

SAMPLES = Path(__file__).parents[2] / "data" / "samples"
LAW = (
    "Any person who, without the written consent of the owner or of an agent whom he has appointed for "
    "that purpose, enters or remains upon any land, building or vessel to which this section applies, or who "
    "causes or permits any animal in his charge to do so, after having been requested by the owner, the "
    "occupier or a constable to leave, shall be guilty of an offence and liable, on summary conviction, to a "
    "fine not exceeding the amount set out in the schedule to this Act or to imprisonment for a term not "
    "exceeding three months, or to both."
)


def rows(texts, lang="en", **options):
    return prosa.extract(texts, lang=lang, indices="words,sentences,paragraphs", **options)


def bare_sentences(lang):
    found = rows(str(SAMPLES / lang), lang, unit="sentence")["unit_text"].head(60)
    return [" ".join(re.findall(r"[\w'’-]+", sentence)).lower() for sentence in found]


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize(("gap", "end"), [(" ", ""), (" ", "."), (", ", ".")])
def test_most_sentences_are_found_again_and_the_text_is_flagged(lang, gap, end):
    sentences = bare_sentences(lang)
    text = gap.join(sentences).capitalize() + end
    right = set(np.cumsum([len(sentence + gap) for sentence in sentences[:-1]]).tolist())
    found = set(rows([text], lang, unit="sentence")["start"][1:])
    assert 2 * len(right & found) / (len(right) + len(found)) > 0.5
    assert rows([text], lang).select("flags", "paragraphs").row(0) == ("unpunctuated", 1)


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n\n"])
def test_a_line_for_each_utterance_needs_no_estimate(line_break):
    sentences = bare_sentences("en")
    even = [
        "the boy is on the stool",
        "he wants to get a cookie",
        "his sister is laughing",
        "the water runs over",
    ]
    found = rows(
        [line_break.join(lines) for lines in (sentences, even * 3, ["no", "i want more milk", "mine"])]
    )
    assert found.select("flags", "sentences").rows() == [("", len(sentences)), ("", 12), ("", 3)]


def test_lines_that_only_fit_a_page_are_not_sentences():
    text = " ".join(bare_sentences("en"))
    found = rows([text, *(textwrap.fill(text, width, break_on_hyphens=False) for width in (40, 72))])
    assert found.drop("id").n_unique() == 1


@pytest.mark.parametrize(
    "text", [LAW, textwrap.fill(LAW), LAW.replace(", or", "; or"), "the dog ran it was late"]
)
def test_a_real_or_a_short_sentence_stays_whole(text):
    assert rows([text]).select("flags", "sentences").row(0) == ("", 1)


def test_an_essay_keeps_a_run_on_but_not_an_endless_passage():
    sentences = bare_sentences("en")
    sound = " ".join(f"{sentence.capitalize()}." for sentence in sentences[:20])
    found = rows([f"{sound} {' '.join(sentences[20:end])}." for end in (26, 60)])
    assert found["flags"].to_list() == ["", "unpunctuated"]
    assert found["sentences"][0] == 21 < 28 < found["sentences"][1]


def test_a_text_is_cut_alike_in_any_batch():
    texts = [" ".join(bare_sentences("en")[start:]) for start in (0, 30)]
    texts = ["", texts[0], "Dogs bark,", texts[1], None, "a b\nc\nd e f g h"]
    alone = pl.concat(rows(pl.Series([text], dtype=pl.String), unit="sentence") for text in texts)
    assert rows(texts, unit="sentence").drop("id").equals(alone.drop("id"))


@pytest.mark.parametrize("portion", [7, 256])
def test_the_odds_are_those_of_plain_convolutions_over_each_passage(portion):
    pack = load_pack("en")
    _, embeddings, layers, output = (pack.array(f"segmenter/{name}") for name in segmenter.FILES)
    words = np.random.default_rng(0).integers(len(embeddings), size=(130, 4), dtype=np.int32)
    offsets, expected = np.array([0, 100, 103, 130]), []
    for passage in np.split(words, offsets[1:-1]):
        values = embeddings[passage].sum(1, float)
        for reach, weights in zip(net.REACHES, layers, strict=True):
            padded = np.pad(values, ((reach, reach), (0, 0)))
            sums = np.hstack([padded[: len(values)], values, padded[2 * reach :]]) @ weights[:-1]
            gains = np.maximum(np.rint(sums / net.WEIGHT_UNIT) + weights[-1], 0)
            values = np.minimum(values + gains, net.LARGEST_VALUE)
        expected += list((values @ output[:-1] / net.WEIGHT_UNIT + output[-1]) / net.UNIT)
    assert net.start_odds(segmenter.load_segmenter(pack).layers, words, offsets, portion).tolist() == expected


def test_a_scorer_of_writing_does_not_supply_the_stops_and_one_of_speech_does():
    sentences = bare_sentences("en")
    chance, words = random.Random(0), " ".join(sentences).split()
    texts = [
        ". ".join(" ".join(chance.sample(words, length)) for _ in range(3))
        for length in [15] * 20 + [70] * 20
    ]
    table = pl.DataFrame({"text": texts, "kind": ["short"] * 20 + ["long"] * 20})
    options = {"label": "kind", "lang": "en", "indices": "words_per_sentence", "learner": "tree", "folds": 2}
    for spoken, expected in ((False, "long"), (True, "short")):
        model = prosa.train(table, spoken=spoken, select="manual:words_per_sentence", **options)
        score = prosa.score(model, [" ".join(sentences[:20])]).row(0, named=True)
        assert (score["predicted_kind"], "unpunctuated" in score["flags"]) == (expected, True)
