"""The recipe and the kernels together, on a small reference corpus, against counts made in plain Python."""

import functools
import math
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import open_annotator
from prosa.annotation.conllu import read_conllu
from prosa.annotation.draft import type_strings
from prosa.annotation.rows import build_tokens
from prosa.language.pack import Pack, load_pack
from prosa.language.word_data import word_data
from prosa_kernels.indices.declare import Batch
from prosa_kernels.indices.phraseology.association import _SCALES, _SUMS, RELATED, SEQUENCES, _tally
from prosa_kernels.indices.phraseology.buckets import COUNTS, build_buckets, to_steps
from prosa_kernels.indices.phraseology.vocabulary import VOCABULARY
from prosa_kernels.jit import frozen
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.word_data import WELL_SPELLED
from recipes.phrases import counts as counting
from recipes.phrases.__main__ import save
from recipes.phrases.lists import listed_facts
from recipes.phrases.tables import Fewest, build_reference
from tests.indices.hand.trees import conllu

SAMPLES = Path(__file__).parents[2] / "data" / "samples"
PASSAGE = 4


@pytest.fixture
def measure(tmp_path, monkeypatch):
    """From a reference corpus and texts, both as `Tokens`, to each text's indices."""
    monkeypatch.setattr(counting, "PASSAGE_WORDS", PASSAGE)

    def measured(lang, corpus, tokens):
        real = load_pack(lang)
        save(
            build_reference(counting.count(real, [corpus]), listed_facts(tmp_path, lang), Fewest()), tmp_path
        )
        (tmp_path / "pack.json").write_text('{"name": "Test"}')
        batch = Batch(tokens, Pack(tmp_path), functools.cache(lambda: word_data(real, tokens.types)))
        with np.errstate(all="ignore"):
            indices = [index for bundle in (SEQUENCES, RELATED, VOCABULARY) for index in bundle.indices]
            return {index.name: batch.values(index).tolist() for index in indices}

    return measured


def gold(*sentences):
    return build_tokens(read_conllu(conllu(*sentences)))


def clause(subject, verb, adjective, noun, adverb):
    return (
        f"{subject}/PRON/2/nsubj {verb}/VERB/0/root {adjective}/ADJ/4/amod {noun}/NOUN/2/obj "
        f"{adverb}/ADV/2/advmod"
    )


def test_scores_by_hand(measure):
    corpus = gold(
        clause("we", "drink", "strong", "tea", "daily"),
        clause("they", "drink", "strong", "tea", "daily"),
        clause("you", "drink", "strong", "tea", "often"),
        clause("we", "make", "strong", "coffee", "often"),
        clause("they", "make", "hot", "soup", "often"),
    )
    found = measure("en", corpus, gold(clause("you", "drink", "strong", "tea", "daily")))
    # Of 25 words, "drink" is 3, "strong" 4, "tea" 3 and "daily" 2. "You drink" is seen once, so not attested.
    # Each relation has 5 pairs: drink-tea is 3 (3 by 3), tea-strong 3 (3 by 4), drink-daily 2 (3 by 2).
    root2, root3 = math.sqrt(2), math.sqrt(3)
    expected = {
        "bigram_coverage": 3 / 4,
        "bigram_frequency": math.log10(3 * 3 * 2) / 3 + math.log10(1e9 / 25),
        "bigram_mi": math.log2(75 / 12 * 75 / 12 * 50 / 6) / 3,
        "bigram_t": (2 * (3 - 12 / 25) / root3 + (2 - 6 / 25) / root2) / 3,
        "bigram_delta_p": ((1 - 1 / 22) + 3 / 4 + 2 / 3) / 3,
        "collocation_ratio": 0,
        "unusual_bigram_ratio": 0,
        "trigram_coverage": 1 / 3,
        "trigram_frequency": math.log10(3e9 / 25),
        "trigram_mi": math.log2(75 / 9),
        "trigram_t": (3 - 9 / 25) / root3,
        "trigram_delta_p": 1,
        "dependency_pair_coverage": 1,
        "dependency_pair_frequency": math.log10(3 * 3 * 2) / 3 + math.log10(1e9 / 25),
        "dependency_pair_mi": math.log2(15 / 9 * 15 / 12 * 10 / 6) / 3,
        "dependency_pair_t": ((3 - 9 / 5) / root3 + (3 - 12 / 5) / root3 + (2 - 6 / 5) / root2) / 3,
        "dependency_pair_delta_p": (1 + (1 - 1 / 2) + 2 / 3) / 3,
        "verb_object_mi": math.log2(15 / 9),
        "adjective_noun_mi": math.log2(15 / 12),
        "adverb_head_mi": math.log2(10 / 6),
        "content_word_range": math.log10(3 / 6 * 4 / 6 * 3 / 6 * 2 / 6) / 4,
    }
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)


def test_levels_and_lists_by_hand(measure, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / "en_cefr.csv").write_text(
        "headword,pos,CEFR\nbook,noun,A1\nbook,verb,B1\ncolor/colour,noun,B2\nvivid,noun,C2\nvivid,verb,C1\n"
        "they,pronoun,A1\nrose,noun,A2\nvivid book,noun,A1\n"
    )
    (tmp_path / "lists" / "en_ngsl_nawl.csv").write_text("list,lemma\nNGSL,they\nNGSL,color\nNAWL,vivid\n")
    text = gold(
        "They/PRON booked=book/VERB books=book/NOUN in/ADP vivid/ADJ colours=colour/NOUN daily/ADV "
        "Rose/PROPN 12/NUM bookz/NOUN"
    )
    expected = {
        "cefr_level": (3 + 1 + 5 + 4) / 4,
        "cefr_b1_ratio": 1 / 5,
        "cefr_b2_ratio": 1 / 5,
        "cefr_c_ratio": 1 / 5,
        "general_word_ratio": 2 / 7,
        "academic_word_ratio": 1 / 7,
    }
    found = measure("en", text, text)
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)


def sentences_of(lang, tokens):
    """For each sentence: its text, its runs of plain words, its content words and its dependency pairs."""
    strings, flags = type_strings(tokens.types), word_data(load_pack(lang), tokens.types).flags
    word_at = {int(token): word for word, token in enumerate(tokens.word_first)}
    wanted = {"obj": ("NOUN", ["VERB"]), "amod": ("ADJ", ["NOUN"]), "advmod": ("ADV", ["VERB", "ADJ", "ADV"])}
    tag, link = [tags.NAMES[each] for each in tokens.tag], [relations.NAMES[each] for each in tokens.relation]

    def is_spelled(form, token):
        odd = tokens.shape[token] & (shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS)
        return flags[form] & WELL_SPELLED and not odd

    for sentence in range(len(tokens.sentence_tokens) - 1):
        runs, content, related = [[]], [], []
        span = range(*tokens.sentence_tokens[sentence : sentence + 2])
        for token in span:
            word, head = word_at.get(token), tokens.head[token]
            if word is None:
                runs += [] if tokens.shape[token] & shapes.CONTINUES_WORD else [[]]
            elif is_spelled(tokens.word_form[word], token) and tag[tokens.word_head[word]] != "PROPN":
                runs[-1].append(strings[tokens.word_form[word]])
                content += runs[-1][-1:] * (tag[tokens.word_head[word]] in ("NOUN", "VERB", "ADJ", "ADV"))
            else:
                runs.append([])
            own_tag, head_tags = wanted.get(link[token], ("", []))
            has_case = any(tokens.head[other] == token and link[other] == "case" for other in span)
            if (
                (tag[token] == own_tag and tag[head] in head_tags)
                and all(is_spelled(tokens.form[end], end) for end in (head, token))
                and not (link[token] == "obj" and has_case)
                and not tokens.morphology[token] & morphology.NEGATIVE
            ):
                related.append((link[token], strings[tokens.lemma[head]], strings[tokens.lemma[token]]))
        text = np.searchsorted(tokens.text_sentences, sentence, "right") - 1
        yield text, tuple(tuple(run) for run in runs if run), content, related


def grams(runs, size):
    return [run[start : start + size] for run in runs for start in range(len(run) - size + 1)]


def rounded(count):
    return min(COUNTS.tolist(), key=lambda level: abs(level - count))


def in_plain_python(lang, corpus, tokens):
    seen, running = Counter(), []
    distinct = {}
    for _, runs, _, related in sentences_of(lang, corpus):
        distinct.setdefault(runs, related)
    for runs, related in distinct.items():
        running += grams(runs, 1)
        seen.update(gram for size in (1, 2, 3) for gram in grams(runs, size))
        for link, head, dependent in related:
            seen.update([(link, 0, head, dependent), (link, 1, head), (link, 2, dependent), (link, 3)])
    passages = [set(running[start - PASSAGE : start]) for start in range(PASSAGE, len(running) + 1, PASSAGE)]
    spread, size = Counter(word for passage in passages for word in passage), len(running)
    scores = defaultdict(lambda: [[] for _ in tokens.text_words[1:]])

    def score(text, name, fewest, whole, first, second, total, mi_name=None):
        count, first, second = (rounded(seen[key]) for key in (whole, first, second))
        chance, attested = first * second / total, count >= fewest
        mi, t = (math.log2(count / chance), (count - chance) / math.sqrt(count)) if attested else (0, 0)
        scores[f"{name}_coverage"][text].append(attested)
        if name == "bigram":
            scores["collocation_ratio"][text].append(mi >= 3 and t >= 2)
            scores["unusual_bigram_ratio"][text].append(chance >= 4 * max(count, 1))
        if attested:
            scores[f"{name}_frequency"][text].append(math.log10(count / size * 1e9))
            scores[f"{name}_t"][text].append(t)
            scores[f"{name}_delta_p"][text].append(count / first - (second - count) / (total - first))
            for each in filter(None, (name, mi_name)):
                scores[f"{each}_mi"][text].append(mi)

    names = {"obj": "verb_object", "amod": "adjective_noun", "advmod": "adverb_head"}
    for text, runs, content, related in sentences_of(lang, tokens):
        for name, length in (("bigram", 2), ("trigram", 3)):
            for gram in grams(runs, length):
                score(text, name, length, gram, gram[:-1], gram[-1:], size)
        for link, head, dependent in related:
            keys = (link, 0, head, dependent), (link, 1, head), (link, 2, dependent)
            score(text, "dependency_pair", 2, *keys, seen[link, 3], names[link])
        shares = (rounded(max(spread[word,], 1)) / rounded(len(passages)) for word in content)
        scores["content_word_range"][text] += map(math.log10, shares)
    return {name: [fmean(each) if each else math.nan for each in texts] for name, texts in scores.items()}


@pytest.mark.parametrize(("lang", "essays"), [("en", "class"), ("pt", "turma")])
def test_real_text_against_plain_python(measure, lang, essays):
    files = sorted([*(SAMPLES / lang).glob("*.txt"), *(SAMPLES / essays).glob("*.txt")])
    texts = [file.read_text("utf-8") for file in files]
    words, draw = " ".join(texts[1:]).split(), random.Random(0)
    # Overlapping pieces of the texts give counts of every size.
    corpus = [" ".join(words[start : start + 12]) for start in draw.choices(range(len(words)), k=500)]
    annotate = open_annotator("builtin", lang).annotate
    corpus, tokens = annotate(pl.Series(corpus)), annotate(pl.Series([*texts, "", "the the the o o o"]))
    found, expected = measure(lang, corpus, tokens), in_plain_python(lang, corpus, tokens)
    assert len(expected) == 21 and all(np.nanstd(values) > 0 for values in expected.values())
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, nan_ok=True), name


def look_up(table, keys):
    offsets, parts = np.array([0, len(keys)], np.int32), np.full(len(keys), 255, np.uint8)
    given = map(frozen, (offsets, keys, parts, parts))
    scratch = *np.empty((2, len(keys)), np.int32), np.zeros(2, np.int32)
    steps, verdicts = np.zeros((2, len(keys)), np.uint8)
    _tally(frozen(table), _SCALES, 1e9, 30.0, *given, *scratch, steps, verdicts, np.empty((1, len(_SUMS))))
    return steps


def test_buckets_keep_every_key_and_admit_few_others():
    draw = np.random.default_rng(0)
    keys, counts = draw.integers(2**64, size=200_000, dtype=np.uint64), draw.integers(1, 29, 100_000)
    steps = look_up(build_buckets(keys[: len(counts)], counts), keys)
    assert (steps[: len(counts)] >= counts).all()
    assert (steps[: len(counts)] != counts).mean() < 1 / 3000 > (steps[len(counts) :] > 0).mean()


def test_counts_are_rounded_by_three_and_a_half_per_cent_at_most():
    counts = np.unique(np.geomspace(1, 4e6, 5000).astype(int))
    assert np.abs(COUNTS[to_steps(counts)] / counts - 1).max() < 0.035


def marked(text, index, lang="en"):
    return prosa.mark([text], lang=lang, indices=[index])["match"].to_list()


@pytest.mark.parametrize("breaker", ["becuase", "Maria", "1984", "@CAPS1", "www.example.com", ",", "😀"])
def test_only_plain_words_that_touch_are_judged(breaker):
    text = f"We went to {breaker} in the morning"
    assert marked(text, "bigram_coverage") == ["We went", "went to", "in the", "the morning"]
    assert prosa.extract([text], lang="en", indices=["bigram_coverage"])["bigram_coverage"][0] == 1


def test_no_pair_crosses_a_line_that_ends_a_sentence():
    assert marked("The end\n\nOf the world we know.", "trigram_coverage")[0] == "Of the world"


def test_an_object_with_a_preposition_is_left_out(measure):
    sentences = [
        f"{who}/PRON/2/nsubj gosta/VERB/0/root de/ADP/4/case café/NOUN/2/obj" for who in ("ele", "ela")
    ]
    assert math.isnan(measure("pt", gold(*sentences), gold(sentences[0]))["dependency_pair_coverage"][0])


@pytest.mark.parametrize(
    ("lang", "text", "unusual", "collocation"),
    [
        ("en", "It depends of the weather, for example.", "depends of", "for example"),
        ("pt", "Eles gostam de o seu país, por exemplo.", "de o", "por exemplo"),
    ],
)
def test_the_packs_tell_usual_pairs_from_unusual_ones(lang, text, unusual, collocation):
    assert marked(text, "unusual_bigram_ratio", lang) == [unusual]
    assert collocation in marked(text, "collocation_ratio", lang)
