"""Label columns, read as their authors meant them."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.corpus.messages import counted
from prosa.corpus.numbers import class_key, class_name, to_number
from prosa.errors import InputError
from prosa.labels.by_values import find_value
from prosa.labels.cells import Place, read_names, read_numbers, sample
from prosa.labels.given_scales import with_scales
from prosa.labels.scale import MAX_LEVELS, Scale
from prosa.labels.strays import describe_wild, find_misspelt, find_wild, name_rows
from prosa.options.groups import ExampleOptions
from prosa.stored import Stored
from prosa_kernels.jit import Array

_log = logging.getLogger("prosa")

_TASKS = ("auto", "class", "ordinal", "regression")
_RESOLUTIONS = ("mean", "sum", "first")
_MOST_INFERRED_LEVELS = 101
_TOLERANCE = 1e-3  # Of a step.


class LabelSpec(Stored, eq=True):
    """Where a label comes from, and what the user said of it."""

    name: str
    task: str = "auto"
    classes: str | None = None
    raters: list[str] = field(default_factory=list)
    resolve: str | None = None
    scale: str | None = None
    #: The scales of single --by values, which overrule `scale`.
    scales: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.task not in _TASKS:
            raise InputError(f"--task must be one of {', '.join(_TASKS)}, not '{self.task}'")
        if self.resolve not in (None, *_RESOLUTIONS):
            raise InputError(f"--resolve must be one of {', '.join(_RESOLUTIONS)}, not '{self.resolve}'")
        if self.resolve and not self.raters:
            raise InputError("--resolve says how to combine --raters: name their columns too")
        if self.classes and self.task == "regression":
            raise InputError("--classes makes classes, which --task regression cannot predict: drop one")
        if self.has_scale and (self.classes or self.task == "class"):
            raise InputError(
                "--scale is for numbers, not classes: drop it, or drop --classes and --task class"
            )

    @property
    def has_scale(self) -> bool:
        return bool(self.scale or self.scales)

    def within(self, by: str | None, by_values: Iterable[str | None] = ()) -> "LabelSpec":
        """With the scale of one --by value. `by_values` are all of them, where `1` and `1.0` may be two."""
        values = [value for value in (by, *by_values) if value is not None]
        own = [scale for name, scale in self.scales.items() if by and find_value(name, values) == by]
        return replace(self, scale=own[-1] if own else self.scale, scales={})

    @property
    def class_names(self) -> list[str]:
        """Those that --classes lists, in its order."""
        return (
            list(dict.fromkeys(member.name for member in _parse_classes(self.classes)))
            if self.classes
            else []
        )

    @property
    def columns(self) -> list[str]:
        return self.raters or [self.name]

    @property
    def holds_names(self) -> bool:
        """Whether a cell such as 1.10 is the name of a class, and not a quantity."""
        if self.classes:
            is_combined = self.raters and self.resolve != "first"
            return not is_combined and not any(member.is_range for member in _parse_classes(self.classes))
        return self.task == "class" and self.resolve in (None, "first")


def label_specs(options: ExampleOptions) -> list[LabelSpec]:
    """One for each --label. Raters alone give a label called `score`."""
    classes = ",".join(options.classes) or None
    specs = {
        name: LabelSpec(name, options.task, classes, list(options.raters), options.resolve)
        for name in options.label or ["score"]
    }
    return list(with_scales(specs, options.scales).values())


def key_columns(keys: Sequence[str], labels: Iterable[LabelSpec]) -> list[str]:
    """The columns to read as they were written. A label's are among them only if they hold names."""
    named = {column: spec.holds_names for spec in labels for column in spec.columns}
    return [column for column in (*keys, *named) if named.get(column, True)]


class Labels(NamedTuple):
    """One label of every row: numbers, or positions in `classes`. NaN where there is none."""

    values: Array
    classes: list[str]
    #: (rows, raters): the ratings behind numbers that come from --raters.
    ratings: Array | None = None

    def take(self, rows: Array) -> "Labels":
        return Labels(self.values[rows], self.classes, None if self.ratings is None else self.ratings[rows])


def read_labels(frame: pl.DataFrame, spec: LabelSpec, place: Place) -> Labels:
    """One label of every row of `frame`, with raters combined and --classes applied.

    >>> labels = read_labels(pl.DataFrame({"level": ["Low", "high", "low "]}), LabelSpec("level"), str)
    >>> labels.classes, labels.values.tolist()
    (['high', 'Low'], [1.0, 0.0, 1.0])
    """
    columns = [frame[name] for name in spec.columns]
    cells = [read_names(column) for column in columns]
    present = pl.concat(cells).drop_nulls().unique(maintain_order=True).to_list()
    if not present:
        raise InputError(f"no row has a value in '{spec.columns[0]}': name another column with --label")
    if blank := pl.select(pl.coalesce(cells)).to_series().null_count():
        _log.warning(f"{spec.name}: left out {blank} of {len(frame)} rows, which have no label.")
    numeric = [to_number(cell) is not None for cell in present]
    # A word among numbers is a slip unless the user has said what to do with it.
    bins = _parse_classes(spec.classes) if spec.classes else None
    explained = spec.task == "class" or (bins is not None and not any(item.is_range for item in bins))
    if bins is not None:
        listed = {key for item in bins for key in (item.key, class_key(item.name))}
        explained |= all(
            number or class_key(cell) in listed for cell, number in zip(present, numeric, strict=True)
        )
    if not spec.holds_names and (all(numeric) or (any(numeric) and not explained)):
        remedy = "correct or empty the cell, or pass --task class if these are all names of classes"
        ratings = np.column_stack([read_numbers(column, place, remedy) for column in columns])
        values = _resolve(ratings, spec)
        if bins is None and spec.task != "class" and not _is_binary(values, spec):
            return Labels(values, [], ratings if spec.raters else None)
        names = read_names(pl.Series(values))
    else:
        if spec.resolve in ("mean", "sum"):
            raise InputError(f"--resolve {spec.resolve} needs numbers: use --resolve first for classes")
        if bins is None and (spec.task in ("ordinal", "regression") or spec.has_scale):
            raise InputError(
                f"'{spec.name}' holds names such as '{present[0]}', which have no order or scale: "
                'give their order with --classes "first,second,third"'
            )
        names = pl.select(pl.coalesce(cells)).to_series()
    if bins is not None:
        return _binned(names, bins, spec.name)
    labels = _as_classes(names, spec.name)
    if spec.task != "class":
        _refuse_misspelt(labels, spec.name, place)
    return labels


def _refuse_misspelt(labels: Labels, label: str, place: Place) -> None:
    keys = [*map(class_key, labels.classes)]
    sizes = np.bincount(labels.values[~np.isnan(labels.values)].astype(int))
    if pair := find_misspelt(Counter(dict(zip(keys, sizes.tolist(), strict=True)))):
        slip, meant = map(keys.index, pair)
        raise InputError(
            f"{name_rows(labels.values == slip, place)}: '{labels.classes[slip]}' in '{label}' looks like "
            f"a slip for '{labels.classes[meant]}': correct it, or pass --task class if it is a class"
        )


def _is_binary(values: Array, spec: LabelSpec) -> bool:
    return spec.task == "auto" and not spec.has_scale and len(np.unique(values[~np.isnan(values)])) == 2


def _resolve(ratings: Array, spec: LabelSpec) -> Array:
    rated = ~np.isnan(ratings)
    if spec.resolve == "first" or (spec.resolve is None and spec.task == "class"):
        return ratings[np.arange(len(ratings)), rated.argmax(axis=1)]
    with np.errstate(invalid="ignore"):
        mean = np.nansum(ratings, axis=1) / rated.sum(axis=1)
    # A missing rater counts as agreeing, or rows rated once would look half as good.
    return mean * ratings.shape[1] if spec.resolve == "sum" else mean


def _numbered(names: pl.Series, numbers: dict[str, int]) -> Array:
    return names.replace_strict(numbers, default=None, return_dtype=pl.Float64).to_numpy()


def _as_classes(names: pl.Series, label: str) -> Labels:
    """Spellings that differ in case or spacing are one class, under the commonest of them."""
    counts = Counter(names.drop_nulls())
    spelling: dict[str, str] = {}
    for name, _ in counts.most_common():
        spelling.setdefault(class_key(name), class_name(name))
    if len(spelling) > MAX_LEVELS:
        raise InputError(
            f"'{label}' has {len(spelling)} different values, and at most {MAX_LEVELS} can be classes: "
            "name another column with --label, or merge them with --classes"
        )
    keys = sorted(spelling, key=lambda key: (math.inf if to_number(key) is None else to_number(key), key))
    return Labels(
        _numbered(names, {name: keys.index(class_key(name)) for name in counts}),
        [*map(spelling.__getitem__, keys)],
    )


class _Member(NamedTuple):
    """A value or a range of values, and the class that it goes to."""

    name: str
    written: str
    low: float | None = None
    high: float | None = None

    @property
    def key(self) -> str:
        return class_key(self.written)

    @property
    def is_range(self) -> bool:
        return self.low is not None

    def holds(self, cell: str) -> bool:
        if self.low is None or self.high is None:
            return class_key(cell) == self.key
        return (value := to_number(cell)) is not None and self.low <= value <= self.high


def _parse_classes(written: str) -> list[_Member]:
    members = []
    for entry in written.split(","):
        name, equals, values = (part.strip() for part in entry.partition("="))
        for value in map(str.strip, (values if equals else name).split("|")):
            if not name or not value:
                raise InputError(
                    f'cannot read --classes at \'{entry}\': write "a,b,c" or "low=1..4,high=5..8|top"'
                )
            first, dots, last = value.partition("..")
            low, high = to_number(first) if first else -math.inf, to_number(last) if last else math.inf
            ranged = dots and low is not None and high is not None
            members.append(_Member(name, value, low, high) if ranged else _Member(name, value))
    return members


def _binned(names: pl.Series, members: list[_Member], label: str) -> Labels:
    classes = list(dict.fromkeys(member.name for member in members))
    counts, numbers = Counter(names.drop_nulls()), {}
    for cell in counts:
        found = list(dict.fromkeys(member.name for member in members if member.holds(cell)))
        if len(found) > 1:
            raise InputError(
                f"--classes puts {class_name(cell)} in both '{found[0]}' and '{found[1]}': make them disjoint"
            )
        if not found and to_number(cell) is None:  # A table may hold the classes' own names.
            found = [name for name in classes if class_key(name) == class_key(cell)]
        if found:
            numbers[cell] = classes.index(found[0])
    if outside := sorted(set(counts) - set(numbers)):
        rows, shown = sum(counts[cell] for cell in outside), sample([*map(class_name, outside)])
        _log.warning(f"{label}: left out {counted(rows, 'row')} whose value is in none of --classes: {shown}")
    return Labels(_numbered(names, numbers), classes)


def infer_scale(title: str, labels: Labels, spec: LabelSpec, place: Place) -> tuple[Scale, Array]:
    """The scale of some rows that all have a label, and their values on it."""
    distinct = np.unique(labels.values)
    if len(distinct) < 2:
        only = labels.classes[int(distinct[0])] if labels.classes else f"{distinct[0]:g}"
        raise InputError(f"{title}: every row has the same label ({only}), so there is nothing to learn")
    if labels.classes:
        task = "ordinal" if spec.classes and spec.task != "class" else "class"
        return Scale(task, [labels.classes[int(number)] for number in distinct]), np.searchsorted(
            distinct, labels.values
        ).astype(np.float64)
    scale = given_scale(labels.values, spec, place) if spec.scale else None
    _refuse_wild_labels(labels, spec, scale, place)
    if scale:
        return scale, labels.values
    low, high = float(distinct[0]), float(distinct[-1])
    most = MAX_LEVELS if spec.task == "ordinal" else _MOST_INFERRED_LEVELS
    step = 0.0 if spec.task == "regression" else common_step(distinct, most)
    if spec.task == "ordinal" and not step:
        raise InputError(
            f"{title}: the values do not lie on equal steps: give them with --scale MIN:MAX:STEP"
        )
    return Scale("ordinal" if step else "regression", [], low, high, step), labels.values


def refuse_wild(values: Array, wild: Array, column: str, place: Place) -> None:
    if wild.any():
        raise InputError(
            f"{describe_wild(values, wild, column, place)}: correct the cells or empty them, or pass "
            "--scale MIN:MAX if they are real"
        )


def _refuse_wild_labels(labels: Labels, spec: LabelSpec, given: Scale | None, place: Place) -> None:
    """Each rater's ratings on their own, since a mean would half hide a wild one."""
    table = labels.values[:, None] if labels.ratings is None else labels.ratings
    factor = table.shape[1] if spec.resolve == "sum" else 1
    for column, values in zip(spec.columns, table.T, strict=True):
        if spec.resolve == "first":
            values = np.where(values == labels.values, values, np.nan)
        # A second rater may have rated only a few rows.
        wild = find_wild(np.where(np.isnan(values), labels.values / factor, values)) & ~np.isnan(values)
        if given:
            wild &= (factor * values < given.low) | (factor * values > given.high)
        refuse_wild(values, wild, column, place)


def common_step(distinct: Array, most: int) -> float:
    """The largest step that reaches all values in at most `most` levels, or 0."""
    span = distinct[-1] - distinct[0]
    for steps in range(len(distinct) - 1, most):
        positions = (distinct - distinct[0]) / span * steps
        if np.abs(positions - np.round(positions)).max() < _TOLERANCE:
            return float(f"{span / steps:.12g}")
    return 0.0


def given_scale(values: Array, spec: LabelSpec, place: Place) -> Scale:
    parts = [to_number(part) for part in str(spec.scale).split(":")]
    low, high, step, *_ = (*(part or 0.0 for part in parts), 0.0, 0.0)
    steps = (high - low) / step if step > 0 else 0
    if None in parts or len(parts) > 3 or low >= high or step < 0 or abs(steps - round(steps)) > _TOLERANCE:
        raise InputError(f"cannot read --scale {spec.scale}: write MIN:MAX:STEP, such as 1:5:0.5, or MIN:MAX")
    if (outside := (values < low) | (values > high)).any():
        row = int(outside.argmax())
        outside[row] = False
        others = f", as are {name_rows(outside, place, values)}" if outside.any() else ""
        raise InputError(
            f"{place(row)}: {values[row]:g} in '{spec.name}' is outside --scale {spec.scale}{others}"
        )
    if steps >= MAX_LEVELS or (spec.task == "ordinal" and not step):
        raise InputError(f"--scale {spec.scale} needs a step that gives at most {MAX_LEVELS} levels")
    step = 0.0 if spec.task == "regression" else step
    return Scale("ordinal" if step else "regression", [], low, high, step)
