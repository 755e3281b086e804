"""`prosa.explain`."""

import contextlib
import functools
from dataclasses import dataclass
from typing import Any

import polars as pl

from prosa import progress
from prosa.analysis.explanation import overview
from prosa.analysis.explanation.texts import explain_batch
from prosa.api.model import Model, load
from prosa.api.settings import Location, Names, read_source
from prosa.api.study import listed
from prosa.corpus import ReadOptions, open_corpus, open_writer
from prosa.errors import InputError
from prosa.metrics.agreement import defined
from prosa.model.scorer import Scorer
from prosa.options.groups import RunOptions
from prosa.run.executors import open_mapper

_TOP_OF_MODEL, _TOP_OF_TEXT = 10, 5
_TABLE = pl.Schema(
    {"id": pl.String, "unit": pl.Int64, "label": pl.String, "predicted": pl.String, "flags": pl.String}
    | {"feature": pl.String, "value": pl.Float64, "percentile": pl.Float64, "contribution": pl.Float64}
    | {"sentence": pl.String}
)


def _table(texts: list[dict[str, Any]], schema: pl.Schema) -> pl.DataFrame:
    rows = [
        {name: text.get(name) for name in ("id", "unit", "label", "flags")}
        | {"predicted": None if text["predicted"] is None else str(text["predicted"])}
        | contribution
        for text in texts
        for contribution in text["contributions"] or [{}]
    ]
    return pl.DataFrame(rows, schema)


def _schema(has_units: bool) -> pl.Schema:
    return pl.Schema({name: kind for name, kind in _TABLE.items() if has_units or name != "unit"})


@dataclass(frozen=True)
class Explanation:
    #: For each label, --by value and target: the groups of features, indices and words that move it most.
    drivers: list[dict[str, Any]]
    #: What the model file holds.
    contents: list[dict[str, Any]]
    #: For each text and label: `baseline` + its `contributions` + `rest` = `value`.
    texts: list[dict[str, Any]]

    @property
    def table(self) -> pl.DataFrame:
        """A row for each contribution to each text's score."""
        return _table(self.texts, _schema(any("unit" in text for text in self.texts[:1])))

    def __repr__(self) -> str:
        return f"<Explanation of {len(self.drivers)} targets and {len(self.texts)} scores>"


def explain(
    model: Model | Location,
    inputs: Any = None,
    *,
    label: Names = None,
    top: int | None = None,
    output: Location | None = None,
    text: str | None = None,
    id: str | None = None,
    where: Names = None,
    sheet: str | None = None,
    labels: Location | None = None,
    decimal: str | None = None,
    strip: Names = None,
    unit: str | None = None,
    source: Location | None = None,
    source_column: str | None = None,
    annotator: str | None = None,
    workers: int | None = None,
    executor: str = "auto",
    address: str | None = None,
) -> Explanation:
    """What drives `model` and what its file holds; with `inputs`, the `top` contributions to each score.

    With `output` those go to that table, batch by batch, and not into the result. The keywords are the
    options of `prosa explain`.
    """
    if top is not None and top < 1:
        raise InputError(f"--top must be 1 or more, not {top}")
    if inputs is None and output is not None:
        raise InputError("-o is for the explanations of texts: name the texts, or use --json for the model's")
    model = load(model)
    known = model.trained.labels
    chosen = listed(label) or list(known)
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"the model does not predict '{unknown[0]}': give --label {' or '.join(known)}")
    heads = [head for name in chosen for head in known[name]]
    drivers = [found for head in heads for found in overview.drivers(head, top or _TOP_OF_MODEL)]
    result = Explanation(defined(drivers), overview.contents(model.trained), [])
    if inputs is None:
        return result
    scorer = Scorer(model.trained, unit, False, None, annotator, read_source(source), source_column)
    reading = ReadOptions(
        text=text,
        id=id,
        sheet=sheet,
        labels=labels,
        strip=listed(strip),
        where=listed(where),
        decimal=decimal,
        columns=scorer.columns,
        keys=scorer.keys,
    )
    corpus, schema = open_corpus(inputs, reading), _schema(scorer.unit != "text")
    with contextlib.ExitStack() as stack:
        protected = [*corpus.inputs, *listed(model.path), *listed(source)]
        writer = None if output is None else stack.enter_context(open_writer(output, schema, protected))
        mapper = stack.enter_context(
            open_mapper(RunOptions(workers=workers, executor=executor, address=address))
        )
        advance = stack.enter_context(progress.task("Explaining", None, "scores"))
        for texts in mapper(
            functools.partial(explain_batch, scorer, chosen, top or _TOP_OF_TEXT), corpus.batches()
        ):
            if writer:
                writer.write(_table(texts, schema))
            else:
                result.texts.extend(texts)
            advance(len(texts))
    return result
