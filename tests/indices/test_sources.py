import difflib

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.errors import InputError
from prosa.extraction import ExtractionSpec, Extractor, sources

HARE, FOX = "The hare slept under a tree.", "A fox ate the grapes."


def per_text(*indices, unit="text"):
    return Extractor(ExtractionSpec(indices=indices, unit=unit, source_per_text=True))


class Counting:
    def __init__(self, annotator):
        self.annotator, self.seen = annotator, []

    def annotate(self, texts, stage):
        self.seen += texts.to_list()
        return self.annotator.annotate(texts, stage)


def test_each_row_is_compared_with_its_own_source():
    result = per_text("longest_copied_run", "words")(
        pl.Series([HARE] * 5), pl.Series([FOX, HARE, None, "...", HARE])
    )
    assert result.frame["longest_copied_run"].to_list() == [1, 6, None, None, 6]
    assert result.frame["words"].to_list() == [6] * 5


def test_a_source_column_gives_what_a_fixed_source_gives():
    texts = pl.Series([f"{FOX} {HARE}", "", "The slow hare ate under a tree."])
    fixed = Extractor(ExtractionSpec(unit="sentence", source=HARE))(texts).frame
    assert per_text(unit="sentence")(texts, pl.Series([HARE] * 3)).frame.equals(fixed)


def test_units_take_the_source_of_their_text():
    result = per_text("longest_copied_run", unit="sentence")(
        pl.Series([f"{FOX} {HARE}"] * 2), pl.Series([HARE, FOX])
    )
    assert result.frame["longest_copied_run"].to_list() == [1, 6, 5, 1]


def test_each_distinct_source_is_annotated_once():
    extractor = per_text("source")
    extractor.annotator = counting = Counting(extractor.annotator)
    for _ in range(2):
        extractor(pl.Series(["one", "two", "three"]), pl.Series([HARE, FOX, HARE]))
    assert (counting.seen.count(HARE), counting.seen.count(FOX)) == (1, 1)


def test_the_cache_drops_the_source_that_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(sources, "_CACHED_WORDS", 60)
    extractor = per_text("longest_copied_run")
    extractor.annotator = counting = Counting(extractor.annotator)
    for source in (HARE, FOX, HARE, "A third passage.", HARE, FOX):
        extractor(pl.Series(["one"]), pl.Series([source]))
    assert (counting.seen.count(HARE), counting.seen.count(FOX)) == (1, 2)


WORDS = st.lists(st.sampled_from(["the", "of", "and"]), min_size=1, max_size=40)


@given(WORDS, WORDS)
def test_runs_equal_a_plain_search(text, source):
    row = per_text("source")(pl.Series([" ".join(text)]), pl.Series([" ".join(source)])).frame.row(
        0, named=True
    )
    match = difflib.SequenceMatcher(None, text, source, autojunk=False).find_longest_match()
    shared = [
        at for at in range(len(text) - 2) if f" {' '.join(text[at : at + 3])} " in f" {' '.join(source)} "
    ]
    assert row["longest_copied_run"] == match.size
    assert row["elaborative_trigrams"] == max(len(text) - 2, 0) - len(shared)
    assert row["copied_word_ratio"] == len({at + step for at in shared for step in range(3)}) / len(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"indices": ("source",)}, "give --source"),
        ({"indices": ("elaborative_bigrams",)}, "give --source"),
        ({"source": " ... "}, "has no words"),
        ({"source": "word " * 2_000_001}, "over 10 MB"),
        ({"source": HARE, "source_per_text": True}, "not both"),
    ],
)
def test_unusable_sources_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Extractor(ExtractionSpec(**options))
