"""The apostrophe that keeps a spreadsheet from running a text in a CSV file as a formula."""

import polars as pl

#: Apostrophes that were there already count too, so that taking one off restores any text.
_RISKY = r"^'*\s*[-=+@]"
#: A number or a bare sign runs nothing.
_HARMLESS = r"^(?:-[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?|-+|\++)$"


def with_apostrophe(values: pl.Series) -> pl.Series:
    risky = values.str.contains(_RISKY)
    if not risky.any():
        return values
    risky &= ~values.str.contains(_HARMLESS)
    return ("'" + values).zip_with(risky.fill_null(False), values).alias(values.name)


def without_apostrophe(values: pl.Series) -> pl.Series:
    """What `with_apostrophe` was given."""
    cells = values.alias("cells")
    if not cells.str.starts_with("'").any():
        return values
    restored = cells.str.strip_prefix("'").zip_with(cells.str.contains(_RISKY).fill_null(False), cells)
    return restored.alias(values.name)
