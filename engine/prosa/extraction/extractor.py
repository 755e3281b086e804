"""From a batch of texts to its indices."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa.annotation import open_annotator
from prosa.annotation.annotator import MAX_TEXT_BYTES, Annotator, Stage, require_stage
from prosa.annotation.builtin import BuiltinAnnotator
from prosa.errors import InputError
from prosa.extraction.extraction import Extraction
from prosa.extraction.lexicons import lexicon_indices
from prosa.extraction.profiles import profile_versions
from prosa.extraction.registry import CATALOGUE_VERSION, select
from prosa.extraction.sources import SourceCache
from prosa.extraction.spec import ExtractionSpec
from prosa.extraction.speech import place_speech
from prosa.extraction.units import UNIT_SCHEMA, split_units, take_texts
from prosa.flags import EMPTY, TOO_LONG, WRONG_LANGUAGE
from prosa.language.detect import wrong_language
from prosa.language.pack import find_pack
from prosa.language.word_data import word_data
from prosa_kernels.indices.columns import place_columns
from prosa_kernels.indices.declare import Batch, Bundle
from prosa_kernels.indices.source_index import Source, index_source
from prosa_kernels.jit import Array, frozen
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import WordData

_SOUND, _EMPTY, _TOO_LONG, _WRONG_LANGUAGE = range(4)
_FLAGS = np.array(["", EMPTY, TOO_LONG, WRONG_LANGUAGE], object)
_NO_TEXTS = frozen(np.zeros(0, np.int64))

#: From a batch of whole texts, and which of them are sound, to the tokens that are to be measured.
Trim = Callable[[Batch, Array], Tokens]


class Units(NamedTuple):
    """A batch that is annotated and split, but not yet measured."""

    #: With each unit as a text.
    tokens: Tokens
    #: The text of each unit.
    rows: Array
    # The next four have an entry for each text.
    texts: pl.Series
    states: Array
    sources: pl.Series | None
    speech: pl.Series | None
    gather: Callable[[], WordData] | None


def _flags(states: Array) -> pl.Series:
    if not states.any():
        return pl.Series("flags", [""]).new_from_index(0, len(states))
    return pl.Series("flags", _FLAGS[states].tolist(), pl.String)


class Extractor:
    """Computes the indices that `spec` ask for. Safe to call from several threads.

    >>> extractor = Extractor(ExtractionSpec(indices=("words", "sentences")))
    >>> extractor(pl.Series(["Dogs bark. Cats do not."])).frame.row(0)
    ('', 5, 2)
    """

    def __init__(self, spec: ExtractionSpec, annotator: Annotator | None = None) -> None:
        """`annotator`, such as one made from ready spaCy Docs, takes the place of the one that is named."""
        self.spec = spec
        self.annotator = annotator or open_annotator(spec.annotator, spec.lang)
        if spec.as_written and isinstance(self.annotator, BuiltinAnnotator):
            self.annotator = self.annotator.as_written()
        self._pack = find_pack(spec.lang)
        self.indices = select(spec, self.annotator.stage, lexicon_indices(spec.lexicons, self.annotator))
        self.names = [index.name for index in self.indices]
        stages = [spec.stage, *(index.bundle.stage for index in self.indices)]
        self.stage = Stage.TREES if spec.unit == "idea" else Stage(max(stages))
        require_stage(self.annotator, self.stage)
        self.schema = pl.Schema(
            (UNIT_SCHEMA if spec.unit != "text" else {})
            | {"flags": pl.String}
            | {index.name: pl.Int64 if index.quantity.integer else pl.Float64 for index in self.indices}
        )
        self.versions = {
            "pack": self._pack and f"{self._pack.language} {self._pack.version}",
            "indices": ", ".join([CATALOGUE_VERSION, *profile_versions(self.indices, spec.lang)]),
            "annotator": self.annotator.name,
        }
        #: For each bundle, the output column of each of its own; -1 for those not asked for.
        self._places: dict[Bundle, Array] = {}
        for place, index in enumerate(self.indices):
            self._places.setdefault(index.bundle, np.full(len(index.bundle.indices), -1))[index.column] = (
                place
            )
        self._of_empty = np.array([0 if index.quantity.integer else np.nan for index in self.indices])
        self._needs_source = any(bundle.needs_source for bundle in self._places)
        self._needs_speech = any(bundle.needs_speech for bundle in self._places)
        self._sources = SourceCache(self._index_sources)
        if spec.source is not None:
            if len(spec.source.encode(errors="replace")) > MAX_TEXT_BYTES:
                raise InputError(f"the source is over {MAX_TEXT_BYTES // 10**6} MB: give a shorter passage")
            if not any(map(str.isalnum, spec.source)):
                raise InputError("the source has no words: give the passage that the writers read")

    def __reduce__(self) -> tuple[type["Extractor"], tuple[ExtractionSpec]]:
        return Extractor, (self.spec,)

    def __call__(
        self,
        texts: pl.Series,
        sources: pl.Series | None = None,
        trim: Trim | None = None,
        speech: pl.Series | None = None,
    ) -> Extraction:
        """Annotate and measure `texts`.

        `sources` has one for each text, under `source_per_text`. `speech` is from `prosa.corpus.speech_of`.
        """
        tokens, texts, too_long = self.annotate(texts)
        return self.from_tokens(tokens, texts, sources, too_long, trim, speech)

    def annotate(self, texts: pl.Series) -> tuple[Tokens, pl.Series, Array]:
        """The tokens; the texts, with null for those that are too long; and the positions of those."""
        texts = texts if texts.dtype == pl.String else texts.cast(pl.String)
        too_long = _NO_TEXTS
        if texts.estimated_size() > MAX_TEXT_BYTES:
            too_long = (texts.str.len_bytes() > MAX_TEXT_BYTES).arg_true().to_numpy()
            texts = texts.clone().scatter(too_long, None)
        return self.annotator.annotate(texts, self.stage), texts, too_long

    def sources_of(self, texts: pl.Series, sources: pl.Series | None) -> pl.Series | None:
        """Each text's source, whether it came with the batch or is the one that all writers read."""
        if self.spec.source is not None:
            return pl.Series([self.spec.source]).new_from_index(0, len(texts))
        return None if sources is None else sources.fill_null("")

    def from_tokens(
        self,
        tokens: Tokens,
        texts: pl.Series,
        sources: pl.Series | None = None,
        too_long: Array = _NO_TEXTS,
        trim: Trim | None = None,
        speech: pl.Series | None = None,
    ) -> Extraction:
        """Measure texts that are annotated already. `too_long` has the positions of those left out."""
        return self.measure(self.split(tokens, texts, sources, too_long, trim, speech))

    def split(
        self,
        tokens: Tokens,
        texts: pl.Series,
        sources: pl.Series | None = None,
        too_long: Array = _NO_TEXTS,
        trim: Trim | None = None,
        speech: pl.Series | None = None,
    ) -> Units:
        """The first half of `from_tokens`, after which `measure` can take a portion at a time."""
        states = np.where(tokens.text_words[1:] == tokens.text_words[:-1], _EMPTY, _SOUND)
        states[too_long] = _TOO_LONG
        if self._pack:
            states[wrong_language(tokens, self._pack)] = _WRONG_LANGUAGE
        whole = self.read(tokens, sources) if trim else self._batch(tokens)
        units, rows = split_units(trim(whole, states == _SOUND) if trim else tokens, self.spec.unit)
        return Units(units, rows, texts, states, sources, speech, whole.gather)

    def measure(self, units: Units, portion: slice | None = None) -> Extraction:
        """The indices of all the units, or of one of the portions that `divide_units` gives."""
        earlier = 0
        if portion and portion.stop - portion.start < len(units.rows):
            earlier = portion.start - int(np.searchsorted(units.rows, units.rows[portion.start]))
            units = units._replace(tokens=take_texts(units.tokens, portion), rows=units.rows[portion])
        batch, rows, states = self._unit_batch(units), units.rows, units.states[units.rows]

        by_column = np.empty((len(self.indices), len(rows)))
        with np.errstate(all="ignore"):
            for bundle, places in self._places.items():
                place_columns(frozen(batch.shared(bundle.compute)), places, by_column)
        values = by_column.T
        if states.any():
            values[states != _SOUND] = np.nan
            values[states == _EMPTY] = self._of_empty
            if self._needs_speech:
                is_written = ~batch.speech.is_spoken if batch.speech else np.ones(len(rows), bool)
                of_speech = np.array([index.bundle.needs_speech for index in self.indices])
                values[np.ix_(is_written, of_speech)] = np.nan
        split_texts = None if self.spec.unit == "text" else units.texts
        gather = batch.gather if batch.has_words else None
        return Extraction(
            self.indices, values, _flags(states), rows, batch.tokens, gather, split_texts, earlier
        )

    def units_of(
        self,
        tokens: Tokens,
        sources: pl.Series | None,
        too_long: Array = _NO_TEXTS,
        speech: pl.Series | None = None,
    ) -> tuple[Batch, Array, pl.Series]:
        """The units as bundles read them, the text of each, and the flag of each text."""
        units = self.split(tokens, pl.Series(), sources, too_long, None, speech)
        return self._unit_batch(units), units.rows, _flags(units.states)

    def _unit_batch(self, units: Units) -> Batch:
        tokens, rows = units.tokens, units.rows
        return Batch(
            tokens,
            self._pack,
            units.gather,
            self._assign_sources(units.sources, rows) if self._needs_source else (),
            place_speech(tokens, rows, units.speech, self.spec.spoken) if self._needs_speech else None,
        )

    def read(self, tokens: Tokens, sources: pl.Series | None) -> Batch:
        """Whole texts with their word data and their sources, as a bundle would read them."""
        rows = np.arange(len(tokens.text_words) - 1)
        return self._batch(tokens, self._assign_sources(sources, rows) if self.spec.has_source else ())

    def _batch(self, tokens: Tokens, sources: Sequence[tuple[Source, Array]] = ()) -> Batch:
        pack = self._pack
        gather = functools.cache(lambda: word_data(pack, tokens.types)) if pack else None
        return Batch(tokens, pack, gather, sources)

    def _assign_sources(self, sources: pl.Series | None, rows: Array) -> Sequence[tuple[Source, Array]]:
        if self.spec.source is not None:
            return [(self._sources.get([self.spec.source])[0], frozen(np.arange(len(rows))))]
        if sources is None:
            raise InputError("each text needs its source: give --source-column")
        return self._sources.assign(sources, rows)

    def _index_sources(self, passages: pl.Series) -> list[Source]:
        batch = self._batch(self.annotator.annotate(passages, Stage.TAGS))
        return [index_source(batch, text) for text in range(len(passages))]
