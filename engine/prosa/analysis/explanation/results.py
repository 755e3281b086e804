"""What `prosa.explain` returns."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from prosa.analysis.explanation import overview
from prosa.errors import InputError
from prosa.metrics import defined
from prosa.model.trained import TrainedModel

_TABLE = pl.Schema(
    {"id": pl.String, "unit": pl.Int64, "label": pl.String, "predicted": pl.String, "flags": pl.String}
    | {"feature": pl.String, "value": pl.Float64, "percentile": pl.Float64, "contribution": pl.Float64}
    | {"sentence": pl.String}
)
_NO_CONTRIBUTION = dict.fromkeys(("feature", "value", "percentile", "contribution", "sentence"))


def contribution_table(texts: list[dict[str, Any]], schema: pl.Schema) -> pl.DataFrame:
    listed = [text["contributions"] or [_NO_CONTRIBUTION] for text in texts]
    rows = list(itertools.chain.from_iterable(listed))
    owners = np.repeat(np.arange(len(texts)), np.fromiter(map(len, listed), np.int64))

    def column(name: str) -> pl.Series:
        if name in _NO_CONTRIBUTION:
            return pl.Series(name, [row[name] for row in rows], schema[name])
        cells = [text[name] for text in texts]
        cells = [None if cell is None else str(cell) for cell in cells] if name == "predicted" else cells
        return pl.Series(name, cells, schema[name]).gather(owners)

    return pl.DataFrame([column(name) for name in schema])


def table_schema(has_units: bool) -> pl.Schema:
    return pl.Schema({name: kind for name, kind in _TABLE.items() if has_units or name != "unit"})


@dataclass(frozen=True)
class Explanation:
    """What drives a model, what its file holds, and what drives the score of each text that was given."""

    #: For each label, --by value and unordered class: the groups, indices and words that move it most.
    drivers: list[dict[str, Any]]
    #: What the model file holds.
    contents: list[dict[str, Any]]
    #: For each text and label: `baseline` + its `contributions` + `rest` = `value`.
    texts: list[dict[str, Any]]

    @property
    def table(self) -> pl.DataFrame:
        """A row for each contribution to each text's score."""
        return contribution_table(self.texts, table_schema(any("unit" in text for text in self.texts[:1])))

    def __repr__(self) -> str:
        return f"<Explanation of {len(self.drivers)} targets and {len(self.texts)} scores>"


def explain_model(model: TrainedModel, labels: Sequence[str], top: int, by: str | None = None) -> Explanation:
    """Find the `top` drivers of each of `labels`, or of one --by value. The explanation has no texts yet."""
    if unknown := [name for name in labels if name not in model.labels]:
        known = " or ".join(model.labels)
        raise InputError(f"the model does not predict '{unknown[0]}': give --label {known}")
    heads = [head for name in labels for head in model.labels[name] if by in (None, head.by)]
    drivers = [found for head in heads for found in overview.drivers(head, top)]
    return Explanation(defined(drivers), overview.contents(model), [])
