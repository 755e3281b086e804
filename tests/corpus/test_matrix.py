import numpy as np
import polars as pl
import pytest
from scipy import io, sparse

import prosa
from prosa.cli import run

TABLE = "id,text,score\n007,The cat saw the dog. The dog ran.,3\n008,,1\n"


@pytest.mark.parametrize(("name", "load"), [("m.npz", sparse.load_npz), ("m.mtx", io.mmread)])
def test_indices_then_counts_with_their_names(save, tmp_path, name, load):
    options = ["--lang", "en", "--indices", "words,words_per_sentence", "--ngrams", "1-2", "--keep", "score"]
    assert run(["extract", str(save("a.csv", TABLE)), "-o", str(tmp_path / name), *options]) == 0
    columns = pl.read_csv(tmp_path / "m.columns.csv")["column"]
    first, second = load(tmp_path / name).toarray()
    expected = {"words": 8, "words_per_sentence": 4, "ngram:the": 3, "ngram:dog": 2, "ngram:the dog": 2}
    assert dict(zip(columns, first, strict=True)) == expected
    np.testing.assert_array_equal(second, [0, np.nan, 0, 0, 0])
    rows = pl.read_csv(tmp_path / "m.rows.csv", infer_schema=False).rows()
    assert rows == [("007", "3", ""), ("008", "1", "empty")]


def test_one_row_for_each_unit(save, tmp_path):
    prosa.extract(
        save("a.csv", TABLE), output=tmp_path / "m.npz", lang="en", indices="words", unit="sentence"
    )
    assert sparse.load_npz(tmp_path / "m.npz").toarray().tolist() == [[5, 2, 1], [3, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "m.csv", "ngrams": 2}, "for a sparse matrix"),
        ({"output": "m.npz", "ngrams": "3-1"}, "a range such as 1-3"),
        ({"output": "a.npz"}, "is an input"),
    ],
)
def test_wrong_calls(save, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(prosa.InputError, match=message):
        prosa.extract(save("a.rows.csv", TABLE), lang="en", indices="words", **options)
