"""People's labels beside a model's scores, on one scale."""

import dataclasses
import logging
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.analysis.evaluation.scales import check_labels, refuse_wild_ratings
from prosa.corpus.columns import warn_of_near_twins
from prosa.corpus.numbers import class_key
from prosa.errors import InputError
from prosa.labels.cells import Place, among, read_keys, read_names, read_numbers, sample
from prosa.labels.groups import title_of
from prosa.labels.reading import Labels, LabelSpec, read_labels
from prosa.labels.scale import MAX_LEVELS, Scale
from prosa.metrics import Paired
from prosa.model.score_columns import Scored
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

_MOST_SUBGROUPS = 100


class Rated(NamedTuple):
    """The evaluated rows of one label and --by value."""

    label: str
    by: str | None
    #: The model's classes and any others that people used. In `paired` a class is its position here.
    classes: list[str]
    #: The positions of the rows in the input, and the groups in which they are resampled.
    rows: Array
    groups: Array
    paired: Paired
    #: Why the labels may not be on the model's scale.
    warnings: list[str]
    #: Each row's doubt. It is about the decision at `cut`, if there is one.
    doubt: Array
    cut: float | None


class Ratings(NamedTuple):
    """One label of every input row."""

    options: LabelSpec
    labels: Labels
    raters: dict[str, Labels]  # Each rater's own by column, if there are two or more.
    place: Place

    def beside(
        self,
        by: str | None,
        scale: Scale,
        scored: Scored,
        groups: Array,
        cut: float | None = None,
    ) -> Rated:
        """Pair the ratings of some rows with their scores, and refuse ratings that are on another scale."""
        title, (rows, prediction, uncertainty) = title_of(self.options.name, by), scored
        columns, predicted, raw = [self.labels, *self.raters.values()], prediction.predicted, prediction.raw
        values, classes = np.column_stack([column.values[rows] for column in columns]), list[str]()
        warnings = []
        if prediction.probabilities is not None:
            classes, values = _on_classes(title, scale, columns, values)
            places = positions_of(scale.classes, classes)
            predicted, raw = places[predicted], prediction.probabilities @ places
            cut = None if cut is None else float(np.append(places, len(classes))[int(cut)])
        else:
            place, options = among(self.place, rows), self.options.within(by)
            for column, ratings in zip(self.raters, values.T[1:], strict=True):
                refuse_wild_ratings(column, ratings, scale, options, place)
            warnings = check_labels(title, values[:, 0], raw, scale, options, place)
        raters, rater_step = values[:, 1:], None
        if self.options.raters and not classes and scale.step:
            # The mean or sum of several raters has finer steps than each of them.
            gaps = np.diff(np.unique(raters[np.isfinite(raters)]))
            rater_step = gaps.min() if len(gaps) else None
        paired = Paired(
            scale,
            values[:, 0],
            predicted,
            raw,
            uncertainty.bounds,
            raters if self.raters else None,
            rater_step,
        )
        return Rated(self.options.name, by, classes, rows, groups, paired, warnings, uncertainty.doubt, cut)


def positions_of(names: list[str], classes: list[str]) -> Array:
    """The place of each name among `classes`, or NaN."""
    keys = [*map(class_key, classes)]
    return np.array([keys.index(key) if key in keys else np.nan for key in map(class_key, names)], np.float64)


def _on_classes(title: str, scale: Scale, columns: list[Labels], values: Array) -> tuple[list[str], Array]:
    """A class that the model never learnt is kept, so that its rows count as errors."""
    found = [
        [column.classes[int(number)] for number in np.unique(numbers[np.isfinite(numbers)])]
        for column, numbers in zip(columns, values.T, strict=True)
    ]
    # The labels of an ordered model were read with its --classes, which lists every class in order.
    names = columns[0].classes if scale.task == "ordinal" else []
    distinct: dict[str, str] = {}
    for name in (*names, *scale.classes, *(name for each in found for name in each)):
        distinct.setdefault(class_key(name), name)
    classes, known = list(distinct.values()), set(map(class_key, scale.classes))
    unknown = [name for name in found[0] if class_key(name) not in known]
    if len(unknown) == len(found[0]) or len(classes) > 2 * MAX_LEVELS:
        raise InputError(
            f"{title}: the labels ({sample(unknown)}) are not the model's classes ({sample(scale.classes)}): "
            "name another column with --label, or rename them with --classes"
        )
    if unknown:
        _log.warning(f"{title}: the model never predicts {sample(unknown)}, so those rows count as errors.")
    placed = [
        np.append(positions_of(column.classes, classes), np.nan)[np.nan_to_num(numbers, nan=-1).astype(int)]
        for column, numbers in zip(columns, values.T, strict=True)
    ]
    return classes, np.column_stack(placed)


def read_ratings(
    frame: pl.DataFrame, options: LabelSpec, has_classes: bool, second_rater: str | None, place: Place
) -> Ratings:
    """Labels as training read them: a test set that happens to hold only two scores is not thereby binary."""
    if not has_classes:
        options = dataclasses.replace(options, task="regression")
    elif not options.classes:
        options = dataclasses.replace(options, task="class")
    labels = read_labels(frame, options, place)
    factor = len(options.raters) if options.resolve == "sum" else 1

    def read_rater(column: str) -> Labels:
        if not has_classes:
            return Labels(factor * read_numbers(frame[column], place, "correct or empty the cell"), [])
        # Without its blanks, which are usual for a second rater and deserve no warning.
        rated, values = np.flatnonzero(read_names(frame[column]).is_not_null()), np.full(len(frame), np.nan)
        if not len(rated):
            return Labels(values, [])
        alone = dataclasses.replace(options, name=column, raters=[], resolve=None)
        values[rated], classes, _ = read_labels(frame[rated], alone, among(place, rated))
        return Labels(values, classes)

    columns = {name.casefold(): name for name in (*options.columns, second_rater) if name}
    if second_rater and len(columns) < 2:
        raise InputError(f"--second-rater {second_rater} is the label's own column: name the other rater's")
    # Bins of a sum say nothing about one person's rating.
    several = len(columns) > 1 and not (has_classes and factor > 1)
    return Ratings(options, labels, {name: read_rater(name) for name in columns.values() if several}, place)


def read_subgroups(column: pl.Series) -> tuple[list[str], Array]:
    """A --subgroup column's values, and each row's position among them, -1 for an empty cell."""
    cells = pl.DataFrame({"key": read_keys(column), "name": read_names(column)})
    distinct = cells.drop_nulls().unique("key", keep="first").sort("key")
    if not 0 < len(distinct) <= _MOST_SUBGROUPS:
        raise InputError(
            f"--subgroup {column.name} has {len(distinct)} different values, and needs from 1 to "
            f"{_MOST_SUBGROUPS}: name a column of categories"
        )
    warn_of_near_twins(distinct["name"].alias(column.name))
    positions = (cells["key"].rank("dense").cast(pl.Int64) - 1).fill_null(-1)
    return distinct["name"].to_list(), positions.to_numpy()
