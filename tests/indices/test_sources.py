import difflib
import threading
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.errors import InputError
from prosa.extraction import ExtractionSpec, Extractor, sources
from prosa_kernels.indices import source_directions, source_index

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


def test_threads_index_different_sources_at_once_and_the_same_one_once():
    together, seen = threading.Barrier(2, timeout=20), []
    index = per_text("source")._index_sources

    def meet(passages):
        seen.extend(passages)
        together.wait()
        return index(passages)

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(sources.SourceCache(meet).get, [["One.", HARE], [FOX, HARE]])
    assert sorted(seen) == [FOX, "One.", HARE] and first[1] is second[1]


def test_a_source_that_failed_is_tried_again():
    cache = sources.SourceCache(lambda passages: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cache.get([HARE])
    cache._index = per_text("source")._index_sources
    assert cache.get([HARE])[0].words == 6


def test_a_long_source_is_searched_in_part_and_still_has_its_own_sentences(pytestconfig, monkeypatch):
    paths = sorted((pytestconfig.rootpath / "data" / "samples" / "en").glob("*.txt"))
    *read, other = (path.read_text("utf-8") for path in paths)
    names = "source_sentence_overlap", "source_sentence_similarity", "source_sentences_used"

    def measure():
        spec = ExtractionSpec(indices=names, source="\n\n".join(read), unit="sentence")
        return [Extractor(spec)(pl.Series([text])).frame.select(names) for text in (read[-1], other)]

    exact = measure()
    monkeypatch.setattr(source_index, "MOST_SENTENCES_COMPARED", 5)
    monkeypatch.setattr(source_directions, "_CLUSTER_SIZE", 3)
    monkeypatch.setattr(source_index, "_MOST_LOOKED_UP", 4)
    copied, own = measure()
    assert copied.equals(exact[0])
    for name in names[:2]:
        assert (own[name] <= exact[1][name]).all() and own[name].mean() > 0.8 * exact[1][name].mean()


def test_a_sentence_that_the_source_repeats_is_indexed_once():
    texts, once = pl.Series([f"{FOX} The hare ate grapes under a tree."]), f"{HARE} {FOX} "
    often = Extractor(ExtractionSpec(indices=("source",), source=once * 200))
    source = often._sources.get([once * 200])[0]
    assert source.directions.columns.shape[1] == 3 and source.keywords.keyword_offsets[-1] == 6
    expected = Extractor(ExtractionSpec(indices=("source",), source=once))(texts).frame
    assert often(texts).frame.select("^source_sentence.*$").equals(expected.select("^source_sentence.*$"))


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
