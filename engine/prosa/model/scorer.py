"""Scoring, batch by batch. Imports neither scikit-learn, LightGBM nor SciPy."""

import dataclasses
import functools
import hashlib
import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa.corpus import FILE, ROW, place, speech_of
from prosa.errors import InputError
from prosa.extraction import Extraction, Extractor
from prosa.extraction.from_options import read_source
from prosa.extraction.units import UNIT_SCHEMA, divide_units, texts_in
from prosa.features import Batch, Features, all_kinds, block_of, compute_features, read_extras
from prosa.features.blocks.encoder import Encoded
from prosa.features.features import batch_bytes, block_versions, prepare_blocks
from prosa.features.ngrams import NO_NAMES, Kind, Ngrams
from prosa.flags import (
    IN_TRAINING,
    OFF_TOPIC,
    PADDED,
    REPETITIVE,
    REVIEW,
    SCREENED,
    UNKNOWN_BY_VALUE,
    UNLIKE_TRAINING,
)
from prosa.labels.scale import Prediction
from prosa.model import file as model_file
from prosa.model.padding import Finder
from prosa.model.per_text import per_text_schema, sum_units
from prosa.model.review import HeadKey, read_cuts, review_limits
from prosa.model.score_columns import ScoreColumns, Scored, joined_schema
from prosa.model.screen import may_be_repetitive, repeated_units
from prosa.model.signals import Signals, needed_indices, read_signals, with_tags
from prosa.model.totals import Predicted
from prosa.model.trained import TrainedModel, fingerprint_sources
from prosa.model.trimming import Trimmed, extract_trimmed, untrimmed
from prosa.options.commands import EvaluateOptions, ExplainOptions, ScoreOptions
from prosa_kernels.hashing import HashTable, build_table
from prosa_kernels.jit import Array
from prosa_kernels.learn.copies import Rows, shingles
from prosa_kernels.learn.texts import hash_texts


class Scores(NamedTuple):
    rows: Array  # The position in the batch of each output row's text.
    frame: pl.DataFrame


class Predictions(NamedTuple):
    scores: dict[HeadKey, Scored]  # Of each head that scored any unit.
    flags: pl.Series  # One for each unit.


@dataclass(frozen=True, eq=False)
class Measured:
    """A batch before prediction. Everything has one entry per unit."""

    trimmed: Trimmed
    features: Features
    by: pl.Series | None  # As the heads name it; null if none does.
    in_training: Array
    signals: Signals
    sources: Array | None  # Their fingerprints.
    repeats: Array  # Whether it has the words of an earlier unit of its text.
    identities: Array
    shingles: Rows
    has_wild_extra: Array
    misses_theme: Array

    @property
    def extraction(self) -> Extraction:
        return self.trimmed.extraction

    def rows_of(self, by: str | None) -> Array:
        """The units that the head of this --by value scores."""
        is_own = self.by is None or self.by.eq_missing(by).to_numpy()
        return np.flatnonzero(self._is_sound & is_own)

    @functools.cached_property
    def _is_sound(self) -> Array:
        return (self.extraction.flags == "").to_numpy()


class Scorer:
    """A model, ready for batches. A setting left as None is the model's. Threads can share it.

    A call on a frame of `text` and `columns` takes these steps: `measure`, `predict`, `score` and `finish`.

    >>> import prosa
    >>> scorer = Scorer(prosa.load("difficulty-en").trained, unit="sentence")
    >>> scorer(pl.DataFrame({"text": ["Dogs bark. Cats do not.", "Birds sing."]})).rows.tolist()
    [0, 0, 1]
    """

    def __init__(
        self,
        model: TrainedModel,
        *,
        unit: str | None = None,
        per_text: bool = False,
        lang: str | None = None,
        annotator: str | None = None,
        source: str | None = None,
        source_column: str | None = None,
        encoder: str | None = None,
        prepared: dict[str, Any] | None = None,
        cut: tuple[str, ...] = (),
        review: float | None = None,
        quiet: bool = False,
    ) -> None:
        self.model = model
        self._settings: dict[str, Any] = {"unit": unit, "per_text": per_text, "annotator": annotator}
        self._settings |= {"source": source, "source_column": source_column, "cut": cut, "review": review}
        trained = model.spec
        if lang not in (None, trained.lang):
            raise InputError(f"the model is for --lang {trained.lang}, and cannot score texts in '{lang}'")
        self.unit, self.per_text = unit or trained.unit, per_text
        if per_text and self.unit == "text":
            raise InputError(
                "--per-text sums the units of each text: give --unit paragraph, sentence or idea"
            )
        if source is None and source_column is None:
            source, source_column = trained.source, model.columns.source
        elif not trained.has_source and not model.theme:
            raise InputError("the model was trained without a source: drop --source and --source-column")
        #: The model's columns, with the source column that was asked for.
        self.reads = dataclasses.replace(model.columns, source=source_column)
        self.columns = self.reads.names
        #: Those of `columns` that are to be read as they were written.
        self.keys = [model.columns.by] if model.columns.by else []

        if encoder and Encoded.name not in model.blocks:
            raise InputError("the model was trained without an encoder: drop --encoder")
        self._blocks = prepared or prepare_blocks(model.blocks, encoder)
        self.batch_bytes = batch_bytes(self._blocks)
        indices = [name for name in model.dense_names if block_of(name).holds_indices]
        self.extractor = Extractor(
            with_tags(
                dataclasses.replace(
                    trained,
                    indices=tuple(dict.fromkeys(["words", *indices, *needed_indices(trained)])),
                    unit=self.unit,
                    as_written=trained.as_written and self.unit == "text",
                    annotator=annotator or trained.annotator,
                    source=source,
                    source_per_text=source_column is not None,
                )
            )
        )
        if missing := set(indices).difference(self.extractor.names):
            raise InputError(
                f"the model needs '{min(missing)}', which is no index of this release: train it again"
            )
        self.versions = self.extractor.versions | block_versions(model.blocks)
        changes = [
            f"{part} {old}, now {new}"
            for part, old in model.versions.items()
            if (new := self.versions.get(part)) != old
        ]
        if changes and not quiet:
            _say_changes(model.salt, "; ".join(changes))
        self._known = _known_ngrams(model)
        self.cut, self.review = cut, review
        #: Each head's cut, as a number.
        self.cuts = read_cuts(model, cut)
        self._limits = {} if review is None else review_limits(model, self.cuts, review)
        self._outputs = [
            ScoreColumns(label, [head.scale for head in heads], any(head.key in self.cuts for head in heads))
            for label, heads in model.labels.items()
        ]
        if per_text:
            self.schema = joined_schema(*per_text_schema(self._outputs), {"flags": pl.String})
        else:
            units = UNIT_SCHEMA if self.unit != "text" else {}
            self.schema = joined_schema(
                units, *(output.schema for output in self._outputs), {"flags": pl.String}
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._settings, prepared=self._blocks, quiet=True), (
            self.model,
        )

    @functools.cached_property
    def digest(self) -> str:
        """Changes with the model and with any setting that changes a score."""
        spec = self.extractor.spec
        settings = [spec.unit, self.per_text, spec.annotator, spec.source, self.reads.source]
        settings += [[*self.cuts.items()], self.review] * bool(self.cuts or self._limits)
        return hashlib.sha256(json.dumps([model_file.digest(self.model), settings]).encode()).hexdigest()

    def _finders(self, by: pl.Series | None, height: int) -> list[tuple[Finder, Array]]:
        """Each finder of padding with its texts. Smaller units are scored as they are."""
        return [
            (screen.padding, np.arange(height) if by is None else np.flatnonzero(by.eq_missing(screen.by)))
            for screen in self.model.screens
            if screen.padding and self.unit == "text"
        ]

    def measure(self, batch: pl.DataFrame) -> Measured:
        """The features of a frame of `text` and `columns`, and what its flags are judged by."""
        by = self.model.match_by(batch[self.reads.by]) if self.reads.by else None
        trimmed = extract_trimmed(
            self.extractor,
            batch["text"],
            self.reads.sources(batch),
            self._finders(by, len(batch)),
            speech_of(batch),
        )
        return self._measure(batch, by, trimmed)

    def portions(self, batch: pl.DataFrame) -> list[tuple[slice, Callable[[], Measured]]]:
        """`measure` in steps, each for some rows of the batch. A text may have millions of units."""
        if self.unit == "text":
            return [(slice(0, len(batch)), functools.partial(self.measure, batch))]
        by = self.model.match_by(batch[self.reads.by]) if self.reads.by else None
        tokens, texts, too_long = self.extractor.annotate(batch["text"])
        units = self.extractor.split(
            tokens, texts, self.reads.sources(batch), too_long, speech=speech_of(batch)
        )
        repeats = repeated_units(units.rows, hash_texts(units.tokens))

        def measure(portion: slice) -> Measured:
            trimmed = untrimmed(self.extractor.measure(units, portion), batch["text"])
            return self._measure(batch, by, trimmed, repeats[portion])

        return [
            (texts_in(units.rows, each), functools.partial(measure, each))
            for each in divide_units(units.rows)
        ]

    def _measure(
        self, batch: pl.DataFrame, by: pl.Series | None, trimmed: Trimmed, repeats: Array | None = None
    ) -> Measured:
        extraction = trimmed.extraction
        rows, tokens = extraction.rows, extraction.tokens

        def place_of(row: int) -> str:
            return place(batch[FILE][row], batch[ROW][row]) if ROW in batch.columns else f"row {row + 1}"

        extras, wild = read_extras(self.reads.extras, batch, place_of)
        passages = self.extractor.sources_of(batch["text"], self.reads.sources(batch))
        # Cutting the padding out of the strings is slow, and only an encoder reads them.
        texts = trimmed.texts if Encoded.name in self._blocks else trimmed.written
        features = compute_features(self._blocks, Batch(texts, extraction, extras, passages))
        for name, (kind, keys, table) in self._known.items():
            features.ngrams[name] = Ngrams(kind.count_known(tokens, table, len(keys)), keys, NO_NAMES)
        of_units = pl.DataFrame([batch[name] for name in dict.fromkeys(["text", *self.columns])])
        of_units = of_units if self.unit == "text" else of_units[rows]
        if self.model.columns.source and not self.reads.source:
            of_units = of_units.with_columns(
                pl.lit(self.extractor.spec.source).alias(self.model.columns.source)
            )
        by = None if by is None else by[rows]
        of_units = of_units if by is None else of_units.with_columns(by)
        # Fingerprints hold a source only where training had one for each row.
        identifying = self.reads if self.reads.source and self.model.columns.source else self.model.columns
        hashes, wording = hash_texts(trimmed.whole), shingles(trimmed.whole)
        identities = identifying.identify(hashes, of_units)
        seen = self.model.has_seen(identities, wording, identifying.contexts(of_units))
        sources = fingerprint_sources(self.extractor.spec, self.reads, of_units, self.model.salt)
        signals = read_signals(extraction, self.extractor.spec.lang)
        # A text that is pasted several times is still repetitive, though only its first copy is scored.
        signals = signals._replace(repeated=np.maximum(signals.repeated, trimmed.repeated))
        missed = np.zeros(len(rows), bool)
        if self.model.theme and passages is not None and self.unit == "text":
            missed = self.model.theme.is_missed(extraction, passages, self.extractor.spec.lang)
        if repeats is None:
            repeats = np.zeros(len(rows), bool) if self.unit == "text" else repeated_units(rows, hashes)
        return Measured(
            trimmed, features, by, seen, signals, sources, repeats, identities, wording, wild[rows], missed
        )

    def screen(self, measured: Measured) -> pl.Series:
        """The flags that need no score."""
        flags = measured.extraction.shown_flags
        extraction, raised = measured.extraction, np.zeros((len(SCREENED), len(flags)), bool)
        for screen in self.model.screens:
            if len(rows := measured.rows_of(screen.by)):
                raised[:, rows] = screen.raised(
                    extraction, measured.features, measured.signals, measured.sources, rows
                )
        raised[SCREENED.index(UNLIKE_TRAINING)] |= measured.has_wild_extra
        if of_speech := [at for at, index in enumerate(extraction.indices) if index.bundle.needs_speech]:
            is_written = np.isnan(extraction.values[:, of_speech]).all(axis=1)
            raised[SCREENED.index(UNLIKE_TRAINING)] |= is_written & (extraction.flags == "").to_numpy()
        raised[SCREENED.index(OFF_TOPIC)] |= measured.misses_theme
        raised[SCREENED.index(REPETITIVE)] |= measured.repeats & may_be_repetitive(measured.signals)
        return _add_flags(
            flags, dict(zip(SCREENED, raised, strict=True)) | {PADDED: measured.trimmed.is_padded}
        )

    def predict(self, measured: Measured, known: dict[HeadKey, Prediction] | None = None) -> Predictions:
        """The scores and flags of a measured batch, before they become columns. Some may be `known`."""
        flags = self.screen(measured)
        scores, (unknown, doubtful) = {}, np.zeros((2, len(flags)), bool)
        predicted = Predicted(self.model.heads, measured.features, known)
        for heads in self.model.labels.values():
            for head in heads:
                if len(rows := measured.rows_of(head.by)):
                    prediction = predicted.of(head, rows)
                    uncertainty = head.assess(
                        prediction, measured.signals.words[rows], self.cuts.get(head.key)
                    )
                    scores[head.key] = Scored(rows, prediction, uncertainty)
                    doubtful[rows] |= uncertainty.doubt > self._limits.get(head.key, np.inf)
            if measured.by is not None:
                unknown |= ~measured.by.is_in([head.by for head in heads]).fill_null(False).to_numpy()
        raised = {UNKNOWN_BY_VALUE: unknown, IN_TRAINING: measured.in_training, REVIEW: doubtful}
        return Predictions(scores, _add_flags(flags, raised))

    def to_frame(self, predictions: Predictions) -> pl.DataFrame:
        """One row per unit: the columns of each label, then `flags`."""
        columns = []
        for output, heads in zip(self._outputs, self.model.labels.values(), strict=True):
            table = output.blank(len(predictions.flags))
            for head in heads:
                if scored := predictions.scores.get(head.key):
                    output.fill(table, head.scale, scored)
            columns += output.series(table)
        return pl.DataFrame([*columns, predictions.flags])

    def __call__(self, batch: pl.DataFrame) -> Scores:
        portions = (measure() for _, measure in self.portions(batch)) if len(batch) else [self.measure(batch)]
        return self.finish([self.score(each, self.predict(each)) for each in portions])

    def score(self, measured: Measured, predictions: Predictions) -> Scores:
        """A row for each unit, with its place in the text unless the units are to be summed."""
        extraction, scores = measured.extraction, self.to_frame(predictions)
        units = None if self.per_text else extraction.units
        return Scores(extraction.rows, scores if units is None else units.hstack(scores))

    def finish(self, portions: list[Scores]) -> Scores:
        """The rows of a batch's portions as one frame, or with `per_text` the sums of each text."""
        rows, frame = portions[0]
        if len(portions) > 1:
            rows = np.concatenate([each.rows for each in portions])
            frame = pl.concat([each.frame for each in portions], rechunk=False)
        if self.per_text:
            return Scores(np.unique(rows), sum_units(frame, rows, self._outputs))
        return Scores(rows, frame)


_kept_scorer = functools.lru_cache(maxsize=4)(Scorer)


def open_scorer(
    model: TrainedModel,
    options: ScoreOptions | EvaluateOptions | ExplainOptions,
    unit: str | None,
    per_text: bool = False,
    cut: tuple[str, ...] = (),
    review: float | None = None,
) -> Scorer:
    """The scorer that a command's options ask for. The last few are kept for the next call."""
    return _kept_scorer(
        model,
        unit=unit,
        per_text=per_text,
        lang=options.lang,
        annotator=options.annotator,
        source=read_source(options.source),
        source_column=options.source_column,
        encoder=os.fspath(options.encoder) if options.encoder else None,
        cut=cut,
        review=review,
    )


@functools.cache
def _say_changes(model: str, changes: str) -> None:
    """Once for each model."""
    logging.getLogger("prosa").warning(
        f"The model was trained with other versions ({changes}), so its scores may differ slightly."
    )


def _add_flags(flags: pl.Series, raised: dict[str, Array]) -> pl.Series:
    """Each name goes after the flags of the units for which it is raised."""
    codes = sum(own.astype(np.int64) << bit for bit, own in enumerate(raised.values()))
    if not np.any(codes):
        return flags

    @functools.cache
    def join(earlier: str, code: int) -> str:
        return ";".join(
            filter(None, [earlier, *(name for bit, name in enumerate(raised) if code >> bit & 1)])
        )

    return pl.Series(flags.name, list(map(join, flags.to_list(), np.asarray(codes).tolist())), pl.String)


def _known_ngrams(model: TrainedModel) -> dict[str, tuple[Kind, Array, HashTable]]:
    """For each kind, the n-grams of all heads, so that a batch is counted once."""
    keys: dict[str, list[Array]] = {}
    for head in model.heads:
        for vocabulary in head.design.vocabularies:
            keys.setdefault(vocabulary.kind, []).append(vocabulary.keys)
    joined = {
        kind: pl.Series(np.concatenate(parts)).unique(maintain_order=True).to_numpy()
        for kind, parts in keys.items()
    }
    return {
        kind: (all_kinds()[kind], distinct, build_table(distinct, room=2 * len(distinct)))
        for kind, distinct in joined.items()
    }
