import numpy as np
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

import prosa
from prosa.annotation import Stage, open_annotator
from prosa.features import all_kinds
from prosa.features.matrix import to_scipy
from prosa.features.ngrams import Collector, Kind, words
from prosa_kernels.hashing import build_table
from prosa_kernels.learn import sparse

TEXTS = st.lists(
    st.lists(st.sampled_from(["a", "bb", "cat", "não", "zebra"]), max_size=12).map(" ".join), max_size=6
)


def annotate(texts):
    return open_annotator().annotate(pl.Series(texts, dtype=pl.String), Stage.WORDS)


def collect(kind, batches):
    collector = Collector(kind)
    for texts in batches:
        collector.add(kind.count_all(annotate(texts)))
    return collector.finish()


def cells(matrix, names):
    matrix = matrix.tocoo()
    return {
        (row, names[int(column)]): count
        for row, column, count in zip(*matrix.coords, matrix.data, strict=True)
    }


def expected_cells(texts, **settings):
    vectoriser = CountVectorizer(**settings)
    if not any(map(vectoriser.build_analyzer(), texts)):
        return {}
    return cells(vectoriser.fit_transform(texts), vectoriser.get_feature_names_out())


@given(TEXTS, TEXTS, st.sampled_from([(1, 1), (1, 3), (2, 2), (3, 5)]))
def test_word_ngrams_equal_count_vectorizers(first, second, lengths):
    counts, keys, names = collect(Kind(words, *lengths), [first, second])
    expected = expected_cells(first + second, token_pattern=r"\S+", ngram_range=lengths)
    assert cells(to_scipy(counts, len(keys)), names) == expected


@given(TEXTS)
def test_letter_ngrams_equal_count_vectorizers(texts):
    def analyse(text):
        marked = [f"_{word}_" for word in text.split()]
        return [word[at : at + n] for word in marked for n in (2, 3, 4) for at in range(len(word) - n + 1)]

    counts, keys, names = collect(all_kinds()["letters"], [texts])
    assert cells(to_scipy(counts, len(keys)), names) == expected_cells(texts, analyzer=analyse)


@pytest.mark.parametrize("kind", all_kinds())
def test_known_ngrams_are_counted_as_in_training(kind, essays):
    kind, collector = all_kinds()[kind], Collector(all_kinds()[kind])
    collector.add(kind.count_all(open_annotator().annotate(essays["text"][:10], Stage.TAGS)))
    counts, keys, _ = collector.finish(min_rows=2)
    again = kind.count_known(
        open_annotator().annotate(essays["text"][3:5], Stage.TAGS), build_table(keys), len(keys)
    )
    assert len(again.values) > 5
    np.testing.assert_array_equal(
        to_scipy(again, len(keys)).toarray(), to_scipy(counts, len(keys)).toarray()[3:5]
    )


def test_weighting_equals_scikit_learns_tf_idf():
    counts = scipy.sparse.csr_array(np.random.default_rng(0).poisson(0.7, (20, 9)) ** 5, dtype=np.float32)
    transformer = TfidfTransformer(sublinear_tf=True).fit(counts)
    block = sparse.Sparse(counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data)
    ours = sparse.join_weighted([(block, np.arange(9), True)], np.arange(20), transformer.idf_)
    np.testing.assert_allclose(
        to_scipy(ours, 9).toarray(), transformer.transform(counts).toarray(), rtol=1e-5
    )


def test_the_public_matrix_has_names_and_ids():
    found = prosa.count_ngrams(
        ["The cat didn't see THE cat.", None, "A cat!"], (1, 2), min_count=2, lang="en"
    )
    assert found.columns.to_list() == ["the", "the cat", "cat"]
    assert found.matrix.toarray().tolist() == [[2, 2, 2], [0, 0, 0], [0, 0, 1]]
    assert len(found.ids) == 3
    found.matrix.sort_indices()
