import numpy as np
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

import prosa
from prosa.annotation import Stage, open_annotator
from prosa.features import Matrix, all_kinds
from prosa.features.matrix import Weighting, to_scipy
from prosa.features.ngrams import Collector, Kind, words
from prosa.learners.ngram_table import WeightedCounts, ngram_table
from prosa_kernels.hashing import build_table
from prosa_kernels.learn import sparse
from prosa_kernels.learn.packing import pack
from prosa_kernels.learn.weighting import CountBlock, count_users, join_weighted

WIDTH = 40 * 2048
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
    kind, collector = all_kinds()[kind], Collector(all_kinds()[kind], min_rows=2)
    collector.add(kind.count_all(open_annotator().annotate(essays["text"][:10], Stage.TAGS)))
    counts, keys, _ = collector.finish()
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
    ours = join_weighted([(block, np.arange(9), True)], np.arange(20), transformer.idf_)
    np.testing.assert_allclose(
        to_scipy(ours, 9).toarray(), transformer.transform(counts).toarray(), rtol=1e-5
    )


@pytest.fixture(scope="module")
def wide():
    """Counts with columns and values too large to pack and with empty rows; as SciPy's, plain and packed."""
    generator = np.random.default_rng(0)
    table = generator.poisson(0.7, (300, 40)) ** 5 * (np.arange(300) % 50 > 0)[:, None]
    narrow = scipy.sparse.csr_array(table, dtype=np.float32)
    plain = sparse.Sparse(
        narrow.indptr.astype(np.int64), (narrow.indices * 2048).astype(np.int32), narrow.data
    )
    packed = pack(plain, np.arange(WIDTH))
    assert packed.small.values.max() == 243
    assert packed.rest.columns.min() < packed.small.columns.max()
    return to_scipy(plain, WIDTH), plain, packed


def test_packed_counts_have_the_same_users_and_totals(wide):
    counts, _, packed = wide
    rows = np.arange(299, 0, -1)
    users, totals = count_users(packed, WIDTH, rows, rows % 7)
    of_users = scipy.sparse.csr_array(np.arange(7)[:, None] == rows % 7) @ counts[rows]
    np.testing.assert_array_equal(users, (of_users > 0).sum(axis=0))
    np.testing.assert_array_equal(totals, counts[rows].sum(axis=0))


@pytest.mark.parametrize(("form", "unit_length", "vectors"), [(1, True, 6), (2, True, 19), (2, False, 8)])
def test_products_of_counts_equal_those_of_the_weighted_matrix(wide, form, unit_length, vectors):
    generator, kept = np.random.default_rng(1), np.arange(39, 0, -2) * 2048
    rows, weights = generator.integers(300, size=280), generator.uniform(1, 3, 23)
    new_columns = sparse.renumbering(kept, WIDTH)
    block = CountBlock(wide[form], np.where(new_columns < 0, -1, new_columns + 3), unit_length)
    matrix = Matrix(np.zeros((280, 2), np.float32), Weighting([block], rows, weights), 23)
    counts = wide[0][rows][:, kept].toarray()
    expected = (counts > 0) * (1 + np.log(np.maximum(counts, 1))) * weights[3:]
    expected = normalize(expected) if unit_length else expected
    table, squares = ngram_table(matrix, np.arange(5, 25))
    assert isinstance(table, WeightedCounts)
    assert squares == pytest.approx(np.square(expected).sum(), 1e-5)
    for ours, theirs in ((table, expected), (table.T, expected.T)):
        factors = generator.random((theirs.shape[1], vectors), np.float32)
        np.testing.assert_allclose(ours @ factors, theirs @ factors, rtol=1e-4)
    np.testing.assert_allclose(matrix.take_rows(rows % 9).to_array()[:, 5:], expected[rows % 9], rtol=1e-5)


def test_a_collector_names_what_becomes_common_in_a_later_batch():
    batches = [["a bb", "cat " * 300], ["zebra cat", "não"], ["bb", "a a"]]
    collector = Collector(kind := Kind(words, 1, 1), min_rows=2, packs=True)
    for texts in batches:
        collector.add(kind.count_all(annotate(texts)))
    counts, _, names = collector.finish()
    assert names.to_list() == ["a", "bb", "cat"]
    assert count_users(counts, 3, np.arange(6), np.arange(6))[1].tolist() == [3, 2, 301]


def test_the_public_matrix_has_names_and_ids():
    found = prosa.count_ngrams(
        ["The cat didn't see THE cat.", None, "A cat!"], (1, 2), min_count=2, lang="en"
    )
    assert found.columns.to_list() == ["the", "the cat", "cat"]
    assert found.matrix.toarray().tolist() == [[2, 2, 2], [0, 0, 0], [0, 0, 1]]
    assert len(found.ids) == 3
    found.matrix.sort_indices()
