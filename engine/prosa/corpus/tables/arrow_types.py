"""Arrow's columns as Polars', which has fewer types."""

from typing import Any

import polars as pl


def to_series(name: str, array: Any) -> pl.Series:
    """A time in a zone that Polars lacks becomes UTC, and a value of a type that it lacks becomes text."""
    import pyarrow as pa

    kind = array.type
    if pa.types.is_timestamp(kind) and not _is_shared(kind):
        array = array.cast(pa.timestamp(kind.unit, "UTC"))
    elif not _is_shared(kind):
        array = array.cast(kind.value_type) if pa.types.is_dictionary(kind) else array
        # Only pandas can show its periods and intervals.
        values = array.to_pandas() if "<pandas." in str(kind) else array.to_pylist()
        gaps = array.is_null().to_pylist() if array.null_count else [False] * len(array)
        return pl.Series(
            name, [None if gap else str(v) for v, gap in zip(values, gaps, strict=True)], pl.String
        )
    return pl.Series(name, array)


def _is_shared(kind: Any) -> bool:
    import zoneinfo

    import pyarrow as pa

    types = pa.types
    if types.is_timestamp(kind) and kind.tz not in (None, "UTC"):
        try:
            zoneinfo.ZoneInfo(kind.tz)
        except (KeyError, ValueError, OSError):
            return False
    if types.is_struct(kind) and not kind.num_fields:
        return False
    if types.is_dictionary(kind):
        return _is_shared(kind.value_type) and not kind.value_type.num_fields
    lacking = (
        *(types.is_decimal256, types.is_interval, types.is_union, types.is_run_end_encoded),
        *(types.is_list_view, types.is_large_list_view),
    )
    if isinstance(kind, pa.BaseExtensionType) or any(is_kind(kind) for is_kind in lacking):
        return False
    return all(_is_shared(kind.field(index).type) for index in range(kind.num_fields))
