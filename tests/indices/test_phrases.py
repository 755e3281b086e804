import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.annotation import Stage, open_annotator
from prosa.annotation.draft import type_strings
from prosa.language.pack import languages, load_pack
from prosa_kernels.phrases import compile_phrases, expand_alternatives, match_phrases

WORDS = st.sampled_from(["x", "xy", "xyz", "y", "é", "éx"])
PATTERNS = st.lists(WORDS | WORDS.map(lambda word: word + "*"), min_size=1, max_size=3)


def annotate(texts, lang="en"):
    return open_annotator("builtin", lang).annotate(pl.Series(texts), Stage.WORDS)


def found(phrases, texts):
    tokens = annotate(texts)
    matches = match_phrases(compile_phrases(phrases), tokens, tokens.word_form)
    return list(zip(matches.entry, matches.first, matches.length, strict=True)), list(matches.text_matches)


def fits(pattern, word):
    return word.startswith(pattern[:-1]) if pattern.endswith("*") else word == pattern


@given(st.lists(PATTERNS, max_size=8), st.lists(WORDS, min_size=1, max_size=12))
def test_equals_trying_every_phrase_at_every_word(phrases, words):
    expected, at = [], 0
    while at < len(words):
        ranked = [
            (-len(phrase), [(part.endswith("*"), -len(part)) for part in phrase], entry)
            for entry, phrase in enumerate(phrases)
            if at + len(phrase) <= len(words) and all(map(fits, phrase, words[at:]))
        ]
        length = -min(ranked)[0] if ranked else 1
        expected += [(min(ranked)[2], at, length)] if ranked else []
        at += length
    assert found(phrases, [" ".join(words)])[0] == expected


def test_a_phrase_stops_at_punctuation_and_at_the_end_of_a_sentence_or_text():
    texts = ["In fact, isn't so. Step in, fact fans.", "", "Come in\n\nFact is in", "fact"]
    assert found([["in", "fact"], ["isn't", "so"]], texts) == ([(0, 0, 2), (1, 2, 2)], [0, 2, 2, 2, 2])


@pytest.mark.parametrize("lang", languages())
@pytest.mark.parametrize("name", ["connectives", "cue_phrases"])
def test_listed_phrases_are_distinct_and_written_as_the_tokeniser_reads_them(lang, name):
    phrases = [phrase for row in load_pack(lang).rows(name) for phrase in expand_alternatives(row[0])]
    tokens = annotate([" ".join(phrase) for phrase in phrases], lang)
    strings = type_strings(tokens.types)
    assert [strings[form] for form in tokens.word_form] == [word for phrase in phrases for word in phrase]
    assert len(set(phrases)) == len(phrases)
