import pickle

import numpy as np
import polars as pl
import pytest

from prosa.report.digest import FIRST_ROWS, FLAGGED_ROWS, SAMPLE_ROWS, Digest
from prosa.report.page import show, show_share


def digested(size):
    values = 1e9 + np.arange(size, dtype=float)
    values[::7] = np.nan
    frame = pl.DataFrame({"x": pl.Series(values, nan_to_null=True)}).with_columns(
        id=pl.int_range(size).cast(pl.String),
        never=pl.lit(None, pl.Float64),
        level=pl.int_range(size) % 3,
        flags=pl.when(pl.col("x").is_null()).then(pl.lit("empty;failed")).otherwise(pl.lit("")),
    )
    digest = Digest(frame.schema, ["x", "never"], ["level"])
    for rows in frame.iter_slices(4321):
        digest.add(rows)
    return digest, values[~np.isnan(values)]


def test_figures_are_of_every_row_and_the_sample_is_uniform():
    digest, values = digested(100_000)
    figures = digest.describe("x")
    assert (figures["rows"], figures["min"], figures["max"]) == (len(values), values.min(), values.max())
    assert (figures["mean"], figures["SD"]) == pytest.approx((values.mean(), values.std(ddof=1)), rel=1e-11)
    assert np.quantile(digest.sample("x") - 1e9, [0.1, 0.5, 0.9]) == pytest.approx([1e4, 5e4, 9e4], abs=2000)
    assert digest.levels["level"] == {0: 33_334, 1: 33_333, 2: 33_333}
    assert digest.flags == {"empty": 14_286, "failed": 14_286}
    assert set(digest.describe("never").values()) == {0, None}


def test_what_is_held_does_not_grow():
    small, large = digested(2 * SAMPLE_ROWS)[0], digested(20 * SAMPLE_ROWS)[0]
    assert (len(large.first), len(large.first_flagged)) == (FIRST_ROWS, FLAGGED_ROWS)
    assert len(pickle.dumps(large)) < 1.01 * len(pickle.dumps(small))


def test_numbers_as_people_read_them():
    values = [None, float("nan"), 1234567, 1234.5678, 12.3456, -0.12345, -1e-9]
    assert list(map(show, values)) == ["–", "–", "1,234,567", "1,235", "12.35", "−0.123", "0.000"]
    assert [show_share(n, 10_000) for n in (0, 1, 1250, 9999)] == ["0%", "< 0.1%", "12.5%", "> 99.9%"]
