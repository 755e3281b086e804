"""`--by` with a trained model: which prompt each text answers, and that prompt's source.

The reader fills in the model's own columns, so all later steps see the rows of a complete table.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from prosa.corpus import ReadOptions
from prosa.corpus.columns import fold
from prosa.errors import InputError
from prosa.labels.by_values import match_values
from prosa.labels.cells import places, read_names, sample
from prosa.model.scorer import Scorer
from prosa.model.trained import TrainedModel
from prosa.options.commands import EvaluateOptions, ExplainOptions, ScoreOptions


@dataclass(frozen=True)
class Prompts:
    """Where a model's --by column comes from. Called on a batch, it fills in that column and the sources."""

    #: The model's column, its values, and whether it kept them as they were written.
    column: str
    values: list[str]
    as_written: bool
    #: The value of every text, or else another column that has each text's.
    told: str | None = None
    other_column: str | None = None
    #: Whether the output copies `column`, whose cells must then not be replaced.
    is_kept: bool = False
    #: The column of sources, and the source of each value for the rows that have none.
    source_column: str | None = None
    passages: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        cells = batch[self.column]
        if self.told is not None:
            cells = pl.Series(self.column, [self.told]).new_from_index(0, len(batch))
            self._refuse_others(batch, cells, f"--by says {self.told}", f"--where {self.column}={self.told}")
        elif self.other_column:
            cells = batch[self.other_column].cast(pl.String).alias(self.column)
            if self.is_kept:
                self._refuse_others(batch, cells, "--by names another column", f"--keep {self.other_column}")
        if self.source_column:
            usual = self._match(cells).replace_strict(self.passages, default=None, return_dtype=pl.String)
            own = batch[self.source_column].cast(pl.String)
            batch = batch.with_columns(own.zip_with(own.is_not_null(), usual))
        return batch.with_columns(cells)

    def _match(self, cells: pl.Series) -> pl.Series:
        return match_values(cells, self.values, self.as_written)

    def _refuse_others(self, batch: pl.DataFrame, cells: pl.Series, cause: str, option: str) -> None:
        if (own := batch[self.column]).null_count() == len(own):
            return
        differs = read_names(own).is_not_null() & self._match(own).ne_missing(self._match(cells))
        if differs.any():
            row = differs.arg_true()[0]
            raise InputError(
                f"{places(batch)(row)} has '{str(own[row])[:40]}' in '{self.column}', but {cause}: "
                f"drop --by, or use {option}"
            )


def read_by(model: TrainedModel, by: str | None) -> tuple[str | None, str | None]:
    """What --by says: the model's own name for a value, or a column that is not the model's."""
    if by is None:
        return None, None
    if (column := model.columns.by) is None:
        raise InputError("the model was trained without --by, and scores all texts alike: drop --by")
    if fold(by) == fold(column):
        return None, None
    name, equals, value = by.partition("=")
    is_named = bool(equals) and fold(name) == fold(column)
    if (told := model.match_by(pl.Series([value if is_named else by]))[0]) is not None:
        return told, None
    if equals:
        lack = f"no {column} '{value.strip()}'" if is_named else f"parts by '{column}', not '{name.strip()}'"
        raise InputError(f"--by {by}: the model has {lack}. Write --by {column}=VALUE, {_choices(model)}")
    return None, by


def pin_by(model: TrainedModel, by: str | None) -> str | None:
    """--by as a dataset keeps it: the same however the value is spelt."""
    told, other_column = read_by(model, by)
    return other_column and fold(other_column) if told is None else f"{model.columns.by}={told}"


def _choices(model: TrainedModel) -> str:
    return f"with one of {sample(model.by_values, 20)}"


def with_prompts(
    reading: ReadOptions, options: ScoreOptions | EvaluateOptions | ExplainOptions, *scorers: Scorer
) -> ReadOptions:
    """`reading`, made to give the --by column and the sources that `scorers` read, as `options` say."""
    for scorer in [each for each in scorers if each.reads.by] or scorers:
        model = scorer.model
        told, other_column = read_by(model, options.by)
        if (column := model.columns.by) is None:
            continue
        remedies = dict(reading.remedies)
        if other_column:
            remedies[other_column] = f"Nor is it a {column} of the model: give --by {_choices(model)}."
        remedies[column] = (
            f"The model needs each text's {column}: give --by VALUE, {_choices(model)}; or --by COL, "
            "such as --by folder."
        )
        source_column = scorer.reads.source if options.source_column is None else None
        if source_column:
            remedies[source_column] = "The model needs the passage that was read: give --source FILE."
        needed = model.by_values if told is None else [told]
        passages = {value: model.passages[value] for value in needed if value in model.passages}
        source_column = source_column if len(passages) == len(needed) else None
        supplied = [column] * bool(told or other_column) + ([source_column] if source_column else [])
        prompts = Prompts(
            column,
            model.by_values,
            model.columns.names_as_written,
            told,
            other_column,
            fold(column) in map(fold, reading.keep),
            source_column,
            passages,
        )
        reading = dataclasses.replace(
            reading,
            columns=[*reading.columns, *filter(None, [other_column])],
            keys=[*reading.keys, *filter(None, [other_column])],
            supplied=[*reading.supplied, *supplied],
            suppliers=[*reading.suppliers, *[prompts] * bool(supplied)],
            remedies=remedies,
        )
    return reading
