"""The columns of a dataset: its own, and one schema for rows that several releases made."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

VERSION, TEXT_HASH = "prosa_version", "text_hash"
#: These have a prefix because users keep columns of their own that are called `run` or `model`.
RUN, MODEL, MODEL_DIGEST = "prosa_run", "prosa_model", "prosa_model_digest"
OWN_COLUMNS = {"input": pl.String(), "row": pl.Int64()} | dict.fromkeys(
    [VERSION, TEXT_HASH, RUN], pl.String()
)
#: Only a dataset of scores has these.
MODEL_COLUMNS = dict.fromkeys([MODEL, MODEL_DIGEST], pl.String())


def hash_texts(texts: pl.Series) -> pl.Series:
    """Polars' own hashes change between its releases."""
    hashes = [hashlib.sha256(text or b"").hexdigest()[:16] for text in texts.cast(pl.Binary).to_list()]
    return pl.Series(TEXT_HASH, hashes, pl.String)


def common_schema(schema: Mapping[str, Any], earlier: Iterable[pl.DataFrame]) -> pl.Schema:
    """`schema`, with the columns and wider types that the values of `earlier` rows need."""
    own = OWN_COLUMNS | (MODEL_COLUMNS if MODEL_DIGEST in schema else {})
    common = {name: dtype for name, dtype in schema.items() if name not in own}
    for rows in earlier:
        for column in rows.drop(own, strict=False):
            if column.null_count() < len(column):
                dtype = common.setdefault(column.name, column.dtype)
                wider = [pl.Float64()] if dtype.is_numeric() and column.dtype.is_numeric() else []
                fitting = (each for each in (dtype, *wider) if _holds(each, column))
                common[column.name] = next(fitting, pl.String())
    return pl.Schema({**common, **own})


def _holds(dtype: pl.DataType, column: pl.Series) -> bool:
    try:
        return dtype in (column.dtype, pl.String) or column.cast(dtype).cast(column.dtype).equals(column)
    except pl.exceptions.PolarsError:
        return False


def conform(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    if rows.columns == schema.names() and rows.dtypes == schema.dtypes():  # Quicker than `rows.schema`.
        return rows
    columns = rows.to_dict()
    return pl.DataFrame(
        [
            _cast(columns[name], dtype) if name in columns else pl.Series(name, [], dtype).clear(len(rows))
            for name, dtype in schema.items()
        ]
    )


def _cast(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    try:
        return column.cast(dtype)
    except pl.exceptions.PolarsError:  # Polars has no text for lists and durations.
        texts = [None if value is None else str(value) for value in column.to_list()]
        return pl.Series(column.name, texts, pl.String).cast(dtype)
