"""Labelled texts, annotated once: their features, and for each label the rows, groups and folds."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa import progress
from prosa.annotation.annotator import Stage
from prosa.corpus import BATCH_BYTES, FLAGS, ROW_BYTES
from prosa.corpus.messages import counted
from prosa.errors import InputError
from prosa.extraction import ExtractionSpec, Extractor
from prosa.features.features import BLOCKS, MIN_WRITERS, Features, dense_features, read_extras
from prosa.features.ngrams import KINDS, Collector, Counted, Ngrams, content_words
from prosa.labels.cells import Place, among, read_keys, read_names, sample
from prosa.labels.reading import LabelOptions, Labels, infer_scale
from prosa.labels.scale import Scale
from prosa.learners import folds
from prosa.model.signals import Signals, measure_signals
from prosa.model.trained import Columns
from prosa.training.copies import Copies, find_copies, source_shingles
from prosa_kernels.jit import Array
from prosa_kernels.learn.copies import Rows, shingles
from prosa_kernels.learn.texts import hash_texts

_log = logging.getLogger("prosa")

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
_FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Examples:
    #: `id`, `text` and the user's columns.
    frame: pl.DataFrame
    features: Features
    flags: pl.Series
    #: What the scoring flags are fitted to: each text's signals, and its content words with their number.
    signals: Signals
    unigrams: Ngrams
    content_words: Array
    #: Equal for rows with the same words, source and --by value.
    identities: Array
    copies: Copies
    options: ExtractionSpec
    columns: Columns
    versions: dict[str, Any]


class _Batch(NamedTuple):
    features: Features
    counted: dict[str, Counted]
    flags: pl.Series
    hashes: Array
    shingles: Rows
    signals: Signals
    content_words: Array


def _kinds(blocks: set[str]) -> set[str]:
    return {kind for block in (*blocks, "unigrams") for kind in BLOCKS[block]}


def _measure(
    extractor: Extractor, columns: Columns, blocks: set[str], part: tuple[pl.DataFrame, Array]
) -> _Batch:
    frame, extra_values = part
    extraction = extractor(frame["text"], columns.sources(frame))
    features = dense_features(extraction, "vectors" in blocks, columns.extras, extra_values)
    ngrams = {kind: KINDS[kind].count_all(extraction.tokens) for kind in _kinds(blocks)}
    signals = measure_signals(extractor, extraction, frame["text"], columns.sources(frame))
    content = np.diff(content_words(extraction.tokens).offsets)
    hashes = hash_texts(extraction.tokens)
    return _Batch(features, ngrams, extraction.flags, hashes, shingles(extraction.tokens), signals, content)


def _slices(texts: pl.Series) -> list[slice]:
    sizes = texts.str.len_bytes().fill_null(0).to_numpy() + ROW_BYTES
    batches = np.cumsum(sizes, dtype=np.int64) // BATCH_BYTES
    edges = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(texts)]
    return list(map(slice, edges[:-1], edges[1:]))


def measure_texts(
    frame: pl.DataFrame,
    place: Place,
    options: ExtractionSpec,
    columns: Columns,
    blocks: set[str],
    mapper: Mapper = map,
) -> Examples:
    """Each row is taken whole, whatever `options.unit` says that it is."""
    extractor = Extractor(dataclasses.replace(options, unit="text", stage=max(options.stage, Stage.TAGS)))
    extra_values, _ = read_extras(columns.extras, frame, place)
    needed = frame.select(*dict.fromkeys(["text", columns.source or "text"]))
    parts = ((needed[rows], extra_values[rows]) for rows in _slices(frame["text"]))
    collectors = {kind: Collector(KINDS[kind]) for kind in _kinds(blocks)}
    batches = []
    with progress.task("Annotating", len(frame)) as advance:
        for batch in mapper(functools.partial(_measure, extractor, columns, blocks), parts):
            for kind, collector in collectors.items():
                collector.add(batch.counted.pop(kind))
            batches.append(batch)
            advance(len(batch.flags))
    features = batches[0].features._replace(
        dense=np.concatenate([batch.features.dense for batch in batches]),
        # No fold could use a rarer n-gram, so dropping them now tells no fold anything.
        ngrams={kind: collector.finish(min_rows=MIN_WRITERS) for kind, collector in collectors.items()},
    )
    flags = pl.concat([batch.flags for batch in batches])
    flags = frame[FLAGS].zip_with(frame[FLAGS] != "", flags).alias("flags")
    identities = columns.identify(np.concatenate([batch.hashes for batch in batches]), frame)
    signals = Signals(*map(np.concatenate, zip(*(batch.signals for batch in batches), strict=True)))
    unigrams = features.ngrams["unigram"] if "unigrams" in blocks else features.ngrams.pop("unigram")
    content = np.concatenate([batch.content_words for batch in batches])
    quoted = source_shingles(extractor.annotator, options.source, columns.sources(frame))
    copies = find_copies(Rows.joined([batch.shingles for batch in batches]), columns.questions(frame), quoted)
    return Examples(
        *(frame, features, flags, signals, unigrams, content, identities, copies),
        *(options, columns, extractor.versions),
    )


@dataclass(frozen=True, eq=False)
class Target:
    """One label, within one --by value: what one model predicts."""

    label: LabelOptions
    by: str | None
    scale: Scale
    rows: Array  # Of the examples. The arrays below have an entry for each.
    values: Array
    writers: Array  # Rows with one id, one text or near-copies of one share a number.
    groups: Array  # So do rows with one --group value.
    near_copies: int  # The rows that have a near-copy among the others, besides any exact one.
    #: (repeats, rows): each row's fold, TRAINING or UNUSED. It is empty until `assign_folds` has run.
    folds: Array = field(default_factory=lambda: np.empty((0, 0), np.int64))
    splits: Array | None = None  # Under --split, the name of each row's part.

    @property
    def tested(self) -> Array:
        """The positions in `rows` of those that some fold holds out."""
        return np.flatnonzero(self.folds[0] >= 0)

    @property
    def title(self) -> str:
        return title_of(self.label.name, self.by)


def title_of(label: str, by: str | None) -> str:
    return label if by is None else f"{label} [{by}]"


def numbered(keys: pl.Series) -> Array:
    """Equal keys get one number, and each null its own."""
    numbers = keys.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    return np.where(numbers > 0, numbers, -np.arange(len(keys)))


def _split_by(frame: pl.DataFrame, by: str | None) -> dict[str | None, Array]:
    if by is None:
        return {None: np.arange(len(frame))}
    cells = pl.DataFrame({"key": read_keys(frame[by]), "name": read_names(frame[by])}).with_row_index()
    if missing := cells["key"].null_count():
        _log.warning(f"Left out {counted(missing, 'row')} without a value in '{by}'.")
    found = cells.drop_nulls().group_by("key", maintain_order=True).agg(pl.first("name"), "index")
    return {name: np.array(rows) for _, name, rows in found.iter_rows()}


def find_targets(
    examples: Examples, labels: list[tuple[LabelOptions, Labels]], group: str | None, place: Place
) -> list[Target]:
    frame, sound = examples.frame, (examples.flags == "").to_numpy()
    if not sound.all():
        causes = ", ".join(
            f"{count} {flag}" for flag, count in sorted(examples.flags.filter(~sound).value_counts().rows())
        )
        _log.warning(f"Left out {counted((~sound).sum(), 'row')} whose text cannot be scored: {causes}.")
    ids = numbered(frame["id"].replace("", None))
    given = numbered(read_keys(frame[group])) if group else ids
    if group and (ungrouped := (given <= 0).sum()):
        _log.warning(f"No value in '{group}' on {counted(ungrouped, 'row')}: each is a group of its own.")
    parts, targets = _split_by(frame, examples.columns.by), []
    for options, label in labels:
        values, classes = label.values, label.classes
        if unmatched := [name for number, name in enumerate(classes) if number not in values]:
            raise InputError(
                f"--classes names '{unmatched[0]}', and no row of '{options.name}' is in it: check its "
                "spelling, and join merged values with |"
            )
        usable = sound & ~np.isnan(values)
        for by, rows in parts.items():
            rows, title = rows[usable[rows]], title_of(options.name, by)
            if by is not None and not len(rows):
                _log.warning(f"{title}: no row has a label, so this value gets no model.")
                continue
            if len(rows) < _FEWEST_ROWS:
                raise InputError(
                    f"{title}: only {len(rows)} rows have both a text and a label: add more rows"
                )
            scale, on_scale = infer_scale(title, label.take(rows), options, among(place, rows))
            identities, families = examples.identities[rows], examples.copies.families[rows]
            writers = folds.link(ids[rows], identities, families)
            groups, copied = folds.link(writers, given[rows]), _count_near_copies(identities, families)
            targets.append(Target(options, by, scale, rows, on_scale, writers, groups, copied))
            _log.info(f"{title}: {scale}; {_grouping(targets[-1], group)}")
        if not any(target.label is options for target in targets):
            raise InputError(f"no row has a text, a '{options.name}' and a '{examples.columns.by}'")
    return targets


def _count_near_copies(identities: Array, families: Array) -> int:
    rows = pl.DataFrame({"identity": identities, "family": families})
    return rows.select((pl.col("identity").n_unique().over("family") > 1).sum()).item()


def _grouping(target: Target, group: str | None) -> str:
    shared = f"'{group}', id or text" if group else "id or text"
    groups = target.groups.max() + 1
    copies = f", as do {target.near_copies} that are near-copies of another" * bool(target.near_copies)
    return f"{len(target.rows)} rows in {groups} groups (rows that share {shared} stay together{copies})."


def read_split(column: pl.Series, place: Place) -> Array:
    """Each row's part: "train", or the name of a test set."""
    parts = read_keys(column).replace({"training": "train", "treino": "train", "treinamento": "train"})
    if parts.null_count():
        raise InputError(f"{place(parts.is_null().arg_max() or 0)}: no value in --split {column.name}")
    if not (parts == "train").any():
        raise InputError(
            f"--split {column.name} must say 'train' in the rows to train on, and holds only "
            f"{sample(parts.unique().sort().to_list())}"
        )
    return parts.to_numpy()
