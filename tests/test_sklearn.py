import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import prosa

ESSAYS = pl.read_csv(Path(__file__).parents[1] / "data/samples/essays.csv")
TEXTS = ["Dogs bark. Cats do not.", None]
NAMES = "words,words_per_sentence"
EXPECTED = [[5, 2.5], [0, np.nan]]


@pytest.mark.parametrize(
    "given",
    [
        TEXTS,
        np.array(TEXTS),
        np.array(TEXTS)[:, None],
        pl.Series(TEXTS),
        pl.Series(TEXTS).to_pandas(),
        pl.Series(TEXTS).to_arrow(),
        pl.DataFrame({"essay": TEXTS}),
        pl.DataFrame({"Text": TEXTS, "age": 9}).to_pandas(),
        pl.DataFrame({"essay": TEXTS, "age": 9}).to_arrow(),
    ],
)
def test_every_kind_of_input(given):
    np.testing.assert_array_equal(prosa.sklearn.Indices("en", NAMES).fit_transform(given), EXPECTED)


def test_the_values_are_those_of_extract_from_any_thread():
    fitted = prosa.sklearn.Indices(indices="descriptive,diversity").fit(ESSAYS)
    expected = prosa.extract(ESSAYS, indices="descriptive,diversity").drop("id", "flags")
    assert (fitted.lang_, list(fitted.get_feature_names_out())) == ("en", expected.columns)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(fitted.transform, ESSAYS.iter_slices(7)))
    np.testing.assert_array_equal(np.concatenate(parts), expected.to_numpy())
    assert fitted.transform([]).shape == (0, expected.width)


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(prosa.sklearn.Indices("en"), SimpleImputer(), Ridge())
    search = GridSearchCV(
        pipeline, {"indices__indices": ["paragraphs", "readability"]}, cv=3, error_score="raise"
    )
    search.fit(ESSAYS["text"].to_list(), ESSAYS["score"].to_numpy())
    assert search.best_params_ == {"indices__indices": "readability"}
    assert search.best_score_ > 0.5


def test_set_output_keeps_names_and_the_index():
    frame = pl.DataFrame({"essay": TEXTS, "age": 9}).to_pandas().set_axis(["a", "b"])
    indices = prosa.sklearn.Indices("en", NAMES)
    both = make_column_transformer((indices, "essay"), remainder="passthrough").set_output(transform="pandas")
    found = both.fit_transform(frame)
    assert list(found.index) == ["a", "b"]
    assert list(found.columns) == ["indices__words", "indices__words_per_sentence", "remainder__age"]
    assert clone(indices).set_output(transform="polars").fit_transform(TEXTS)["words"].to_list() == [5, 0]


def test_a_pickled_transformer_needs_no_source_file(tmp_path):
    (source := tmp_path / "source.txt").write_text("Dogs bark at the moon all night long.")
    fitted = prosa.sklearn.Indices("en", "source", source=source).fit(TEXTS)
    source.unlink()
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).transform(TEXTS), fitted.transform(TEXTS)
    )
    with pytest.raises(NotFittedError):
        clone(fitted).transform(TEXTS)


def test_one_string_is_refused():
    with pytest.raises(ValueError, match="not one string"):
        prosa.sklearn.Indices("en").fit("Dogs bark.")


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize(
    "once",
    [
        iter,
        lambda texts: ({"essay": text} for text in texts),
        lambda texts: pa.table({"essay": texts}).to_reader(),
    ],
)
def test_input_that_can_be_read_only_once(once, output):
    indices = prosa.sklearn.Indices("en", "words").set_output(transform=output)
    assert np.asarray(indices.fit_transform(once(TEXTS))).tolist() == [[5], [0]]
