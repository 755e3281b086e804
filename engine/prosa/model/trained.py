"""A trained model as data, and its file."""

import hashlib
from dataclasses import field, replace
from typing import Any

import numpy as np
import polars as pl

from prosa.corpus.numbers import tidy
from prosa.extraction import ExtractionSpec
from prosa.features import BlockSettings, Design, Extra, Features, block_of, check_extras
from prosa.labels.by_values import match_values
from prosa.labels.cells import read_keys
from prosa.labels.reading import LabelSpec
from prosa.labels.scale import Prediction, Scale
from prosa.model.calibration import Calibration, Spread, Tempering, Uncertainty
from prosa.model.drift.baseline import Baseline
from prosa.model.predictors import Predictor
from prosa.model.profile import Profile
from prosa.model.screen import Screen
from prosa.model.sketches import Sketches
from prosa.model.theme import Theme
from prosa.stored import AnyArray, FloatTable, Hashes, Ints, Stored, require
from prosa_kernels.hashing import hash_strings
from prosa_kernels.jit import Array
from prosa_kernels.learn.copies import Rows

#: The section that holds the settings of blocks, in a model whose blocks have any.
BLOCK_SETTINGS = "blocks"
#: What an estimate says of all its --by values alike.
_CANDIDATE = ("label", "learner", "features", "select", "hierarchy", "balance")
_ROWS_AT_ONCE = 2048  # Bounds the memory of a kernel's similarities.


class Columns(Stored, eq=True):
    """What a model reads from each row besides its text."""

    by: str | None = None
    source: str | None = None
    extras: list[Extra] = field(default_factory=list)
    #: False in a file of release 0.1.0, which kept the --by value or class `01.50` as `1.5`.
    names_as_written: bool = False

    @property
    def names(self) -> list[str]:
        named = [self.by, self.source, *(extra.column for extra in self.extras)]
        return list(dict.fromkeys(name for name in named if name))

    def sources(self, frame: pl.DataFrame) -> pl.Series | None:
        return frame[self.source].cast(pl.String) if self.source else None

    def contexts(self, frame: pl.DataFrame) -> Array:
        """One hash for rows with the same --by value."""
        return Columns(self.by).questions(frame)

    def questions(self, frame: pl.DataFrame) -> Array:
        """One hash for rows with the same source and --by value."""
        return self.identify(np.zeros(len(frame), np.uint64), frame)

    def identify(self, text_hashes: Array, frame: pl.DataFrame) -> Array:
        """One hash for rows with the same words, source and --by value."""
        for keys in (read_keys(frame[self.by]) if self.by else None, self.sources(frame)):
            if keys is not None:
                hashes, rows = _hash_distinct(keys)
                text_hashes = text_hashes * np.uint64(31) + hashes[rows]
        return text_hashes


def _hash_distinct(keys: pl.Series) -> tuple[Array, Array]:
    """The hash of each distinct cell, and each row's position among them."""
    keys = keys.fill_null("")
    distinct = keys.unique().sort()
    return hash_strings(map(tidy, distinct)), distinct.search_sorted(keys).to_numpy()


def fingerprint(identities: Array, salt: str) -> Array:
    """One-way, and different in each model: a file tells only whether it saw a text that you hold."""
    key = salt.encode()[: hashlib.blake2b.MAX_KEY_SIZE]
    rows = identities.astype("<u8").view("V8").tolist()
    keyed, digests = hashlib.blake2b(digest_size=8, key=key), []
    for row in rows:
        (own := keyed.copy()).update(row)
        digests.append(own.digest())
    return np.frombuffer(b"".join(digests), "<u8")


def fingerprint_sources(
    spec: ExtractionSpec, columns: Columns, frame: pl.DataFrame, salt: str
) -> Array | None:
    """The fingerprint of each row's source, if there are sources."""
    if not spec.has_source:
        return None
    sources = columns.sources(frame)
    hashes, rows = _hash_distinct(pl.Series([spec.source]) if sources is None else sources)
    return np.broadcast_to(fingerprint(hashes, salt)[rows], len(frame))


class HeldOut(Stored):
    """The out-of-fold outputs and lengths of some training texts, which give their doubts under any cut."""

    outputs: FloatTable
    words: Ints

    def check(self, scale: Scale) -> None:
        fits = self.outputs.shape == (len(self.words), len(scale.classes) or 2) and len(self.words)
        require(fits and self.words.min() >= 0, "wrong held-out scores")
        require(
            not scale.classes or np.allclose(np.abs(self.outputs).sum(axis=1), 1, 0.01),
            "wrong held-out scores",
        )


class Head(Stored):
    """What predicts one label, for one --by value."""

    label: LabelSpec
    by: str | None
    scale: Scale
    design: Design
    predictor: Predictor
    #: Without a `calibration`, as in release 0.1.0, a number's interval is from raw + below to raw + above.
    below: float = 0.0
    above: float = 0.0
    profile: Profile | None = None
    calibration: Calibration | None = None
    held_out: HeldOut | None = None
    #: The labels that this one is the sum of, if it is a total.
    parts: list[str] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, str | None]:
        return self.label.name, self.by

    def outputs(self, features: Features, rows: Array) -> Array:
        parts = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        return np.concatenate([self.predictor(self.design.matrix(features, part)) for part in parts])

    def predict(self, features: Features, rows: Array) -> Prediction:
        return self.scale.predict(self.outputs(features, rows))

    def assess(self, prediction: Prediction, words: Array, cut: float | None = None) -> Uncertainty:
        """The intervals and doubts of texts with these scores and so many `words`."""
        scale = self.scale
        if self.calibration or scale.classes:
            return (self.calibration or Tempering.none(scale)).assess(scale, prediction, words, cut)
        lower = np.minimum(np.maximum(prediction.raw + self.below, scale.low), prediction.predicted)
        upper = np.maximum(np.minimum(prediction.raw + self.above, scale.high), prediction.predicted)
        assessed = Spread.of_margins(scale, self.below, self.above).assess(scale, prediction, words, cut)
        return assessed._replace(lower=scale.rounded(lower), upper=scale.rounded(upper))

    def check(self) -> None:
        self.scale.check()
        require(max(abs(self.below), abs(self.above)) < 1e30, "a wrong interval")
        if self.calibration:
            self.calibration.check(self.scale)
        if self.held_out:
            self.held_out.check(self.scale)
        outputs = self.predictor.check(width := self.design.check())
        if self.profile:
            self.profile.check(
                width, len(self.design.dense_names), outputs if self.scale.task == "class" else 1
            )
        require(outputs in ((len(self.scale.classes),) if self.scale.classes else (1, 2)), "wrong outputs")


class Section(Stored):
    """Named room for what other parts of Prosa keep with a model. Its reader checks its content."""

    data: Any = None
    arrays: dict[str, AnyArray] = field(default_factory=dict)


class TrainedModel(Stored):
    """Everything that a model file holds."""

    #: `ExtractionSpec.to_dict()`: the language, annotator, unit, source and lexicons.
    extraction: dict[str, Any]
    versions: dict[str, Any]
    columns: Columns
    heads: list[Head]
    salt: str
    fingerprints: Hashes  # Ascending.
    #: The cross-validated estimate of each label, with the learner and features.
    estimates: list[dict[str, Any]]
    sections: dict[str, Section] = field(default_factory=dict)
    #: One for each --by value.
    screens: list[Screen] = field(default_factory=list)
    #: What drift is measured from. Release 0.1.0 kept none.
    baselines: list[Baseline] = field(default_factory=list)
    sketches: Sketches | None = None
    #: With one, the model takes a source although it was trained without.
    theme: Theme | None = None
    #: The source of each --by value whose training texts all had the same.
    passages: dict[str, str] = field(default_factory=dict)

    @property
    def spec(self) -> ExtractionSpec:
        return ExtractionSpec.from_dict(self.extraction)

    @property
    def labels(self) -> dict[str, list[Head]]:
        labels: dict[str, list[Head]] = {}
        for head in self.heads:
            labels.setdefault(head.label.name, []).append(head)
        return labels

    @property
    def by_values(self) -> list[str]:
        return list(dict.fromkeys(head.by for head in self.heads if head.by is not None))

    def within(self, by: str | None) -> "TrainedModel":
        """The heads and estimates of one --by value, to describe them. With None, the whole model."""
        if by is None:
            return self
        estimates = [
            {name: result[name] for name in _CANDIDATE if name in result} | part
            for result in self.estimates
            for part in result.get("per_value", ())
            if part["by"] == by
        ]
        return replace(self, heads=[head for head in self.heads if head.by == by], estimates=estimates)

    @property
    def total(self) -> str | None:
        """The label that is the sum of the others, if one is."""
        return next((head.label.name for head in self.heads if head.parts), None)

    @property
    def dense_names(self) -> list[str]:
        """The dense columns that any head reads."""
        return list(dict.fromkeys(name for head in self.heads for name in head.design.dense_names))

    @property
    def _block_settings(self) -> BlockSettings:
        return self.sections[BLOCK_SETTINGS].data if BLOCK_SETTINGS in self.sections else {}

    @property
    def blocks(self) -> BlockSettings:
        """The blocks of those columns, each with the setting that it was trained with."""
        names = dict.fromkeys(block_of(column).name for column in self.dense_names)
        return {name: self._block_settings.get(name) for name in names}

    def match_by(self, cells: pl.Series) -> pl.Series:
        """The heads' own --by value for each cell, or null."""
        return match_values(cells, self.by_values, self.columns.names_as_written)

    def has_seen(self, identities: Array, shingles: Rows, contexts: Array) -> Array:
        """Whether each text was trained on, or is a near-copy of one that was."""
        prints, known = fingerprint(identities, self.salt), self.fingerprints
        seen = np.searchsorted(known, prints, "right") > np.searchsorted(known, prints)
        return seen | self.sketches.has_copies(shingles, contexts, self.salt) if self.sketches else seen

    def check(self) -> None:
        require(self.heads, "it predicts nothing")
        spec = self.spec
        require(spec.source_per_text == bool(self.columns.source), "a wrong source column")
        texts = (
            spec.lang,
            spec.annotator,
            "" if spec.source is None else spec.source,
            *spec.indices,
        )
        require(all(isinstance(text, str) for text in texts), "wrong options")
        require(isinstance(self._block_settings, dict), "wrong settings of blocks")
        check_extras(self.columns.extras, dense_names := self.dense_names)
        for heads in self.labels.values():
            require(len({bool(head.scale.classes) for head in heads}) == 1, "a label has scales of two kinds")
            for head in heads:
                require((head.by is None) == (self.columns.by is None), "a wrong --by value")
                head.check()
        addable = {head.key for head in self.heads if not head.parts and not head.scale.classes}
        for head in self.heads:
            is_sound = addable.issuperset((part, head.by) for part in head.parts)
            require(is_sound and not (head.parts and head.scale.classes), "a total of the wrong parts")
        if self.theme:
            self.theme.check()
        if self.sketches:
            self.sketches.check()
        for baseline in self.baselines:
            baseline.check()
        for screen in self.screens:
            screen.check(set(dense_names))
