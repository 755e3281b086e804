"""Which cells a --where condition accepts."""

import logging
from collections.abc import Iterable

import polars as pl

from prosa.corpus.messages import listing
from prosa.corpus.numbers import parse_numbers, same_names, to_number

log = logging.getLogger("prosa")


def comparable(cells: pl.Series) -> pl.Series:
    """Texts without their letter case and spacing."""
    return (
        cells.fill_null("")
        .str.normalize("NFC")
        .str.to_lowercase()
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
    )


def accepted_cells(column: str, values: list[str], cells: Iterable[pl.Series]) -> list[str]:
    """The values, and the cells that spell their numbers otherwise where none spells them as given.

    `cells` is read only when a value is a number. Equal numbers that stay out, as 1.10 for 1.1, are named.
    """
    numbers = {value: number for value in values if (number := to_number(value)) is not None}
    equal: set[str] = set()
    for part in cells if numbers else ():
        written = comparable(part.unique()).alias("written")
        parsed = parse_numbers(written.str.replace(r"^0+([0-9])", "$1"), ".,")
        equal.update(written.filter(parsed.is_in(list(numbers.values()))))
    accepted = [*values, *(cell for value in numbers for cell in same_names(value, equal))]
    if left := sorted(equal.difference(accepted)):
        log.warning(f"--where {column} leaves out {listing(left)}: to take them too, give them as written.")
    return comparable(pl.Series(accepted, dtype=pl.String)).to_list()
