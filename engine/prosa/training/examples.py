"""Examples: labelled texts with their features, annotated once for all labels, folds and candidates."""

import dataclasses
import functools
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prosa import progress
from prosa.corpus import FLAGS, ROW_BYTES, speech_of
from prosa.extraction import ExtractionSpec, Extractor
from prosa.features import (
    BLOCKS,
    MIN_WRITERS,
    Batch,
    BlockSettings,
    Dense,
    Features,
    all_kinds,
    compute_features,
    read_extras,
)
from prosa.features.blocks.counts import CONTENT_WORDS
from prosa.features.features import batch_bytes, block_versions, prepare_blocks
from prosa.features.ngrams import Collector, Counted, Ngrams
from prosa.heap import release_memory
from prosa.labels.cells import places
from prosa.language.pack import load_pack
from prosa.language.word_data import types_of, word_data
from prosa.model.padding import Finder
from prosa.model.screen import general_chances
from prosa.model.signals import Signals, measure_signals, with_tags
from prosa.model.trained import Columns
from prosa.model.trimming import extract_trimmed
from prosa.training.copies import Copies, find_copies, source_shingles
from prosa_kernels.jit import Array
from prosa_kernels.learn.copies import Rows, shingles
from prosa_kernels.learn.texts import hash_texts

#: The built-in `map`, or a parallel stand-in for it.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
_NOTHING = np.empty(0)
_SAMPLED_ROWS = 200
#: Counting all the n-grams of a batch takes about a hundred times its size, in each thread.
_BATCH_BYTES = 1 << 20
_BATCHES_BETWEEN_RELEASES = 32


class Finders(NamedTuple):
    """What finds padding."""

    #: By --by value, for the model.
    final: dict[str | None, Finder]
    #: For the examples: finders, each with the rows that it trims.
    of_rows: list[tuple[Finder, Array]]

    def within(self, rows: slice) -> list[tuple[Finder, Array]]:
        """Those of one batch, with positions in it."""
        found = ((finder, own[(own >= rows.start) & (own < rows.stop)]) for finder, own in self.of_rows)
        return [(finder, own - rows.start) for finder, own in found if len(own)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    """Every row of the input, with all that was measured of it."""

    #: `id`, `text` and the user's columns.
    frame: pl.DataFrame
    #: Of the texts without their padding.
    features: Features
    flags: pl.Series
    #: The number in each text as it was written.
    words: Array
    #: What the scoring flags are fitted to: each text's signals, and its content words.
    signals: Signals
    unigrams: Ngrams
    #: Equal for rows with the same words, source and --by value.
    identities: Array
    copies: Copies
    #: How the rows were measured, which a model keeps in order to measure new texts in the same way.
    spec: ExtractionSpec
    blocks: BlockSettings
    columns: Columns
    versions: dict[str, Any]
    finders: dict[str | None, Finder]

    @functools.cached_property
    def general(self) -> Array:
        """The chance of each of `unigrams` in the language, whose pack must have words."""
        return general_chances(word_data(load_pack(self.spec.lang), types_of(self.unigrams.names.to_list())))


class _MeasuredBatch(NamedTuple):
    """What a worker hands back of one batch, whose tokens it drops."""

    features: Features
    counted: dict[str, Counted]
    flags: pl.Series
    words: Array
    hashes: Array
    shingles: Rows
    signals: Signals


def _measure(
    extractor: Extractor,
    blocks: BlockSettings,
    kinds: list[str],
    part: tuple[pl.Series, pl.Series | None, Dense, list[tuple[Finder, Array]], pl.Series | None],
) -> _MeasuredBatch:
    texts, sources, extras, finders, speech = part
    trimmed = extract_trimmed(extractor, texts, sources, finders, speech)
    extraction = trimmed.extraction
    tokens = extraction.tokens
    return _MeasuredBatch(
        features=compute_features(
            blocks, Batch(trimmed.texts, extraction, extras, extractor.sources_of(texts, sources))
        ),
        counted={kind: all_kinds()[kind].count_all(tokens) for kind in kinds},
        flags=extraction.flags,
        words=trimmed.words,
        hashes=hash_texts(trimmed.whole),
        shingles=shingles(trimmed.whole),
        signals=measure_signals(extractor, extraction, texts, sources),
    )


def _slices(texts: pl.Series, most_bytes: int) -> list[slice]:
    sizes = texts.str.len_bytes().fill_null(0).to_numpy() + ROW_BYTES
    batches = np.cumsum(sizes, dtype=np.int64) // most_bytes
    edges = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(texts)]
    return list(map(slice, edges[:-1], edges[1:]))


def measure_texts(
    frame: pl.DataFrame,
    spec: ExtractionSpec,
    columns: Columns,
    blocks: BlockSettings,
    mapper: Mapper = map,
    finders: Finders | None = None,
) -> Examples:
    """Annotate and measure the texts of `frame`. Each row is taken whole, whatever `spec.unit` calls it."""
    extractor = Extractor(with_tags(dataclasses.replace(spec, unit="text")))
    texts, sources = frame["text"], columns.sources(frame)
    finders = finders or Finders({}, [])
    extras, _ = read_extras(columns.extras, frame, places(frame))
    parts = (
        (
            texts[rows],
            None if sources is None else sources[rows],
            Dense(extras.names, extras.values[rows]),
            finders.within(rows),
            speech_of(frame[rows]),
        )
        for rows in _slices(texts, min(batch_bytes(blocks), _BATCH_BYTES))
    )
    kinds = [kind for block in blocks for kind in BLOCKS[block].kinds]
    # No fold could use a rarer n-gram, so dropping them now tells no fold anything. The topic
    # flag weighs a text's rare words too.
    collectors = {kind: Collector(all_kinds()[kind], MIN_WRITERS, packs=True) for kind in kinds}
    collectors[CONTENT_WORDS] = Collector(all_kinds()[CONTENT_WORDS])
    batches: list[_MeasuredBatch] = []
    # These are the bulk of a batch. They grow in place, or joining the batches would double them.
    dense, wording = array("f"), array("Q")
    with progress.task("Annotating", len(frame)) as advance:
        for batch in mapper(
            functools.partial(_measure, extractor, prepare_blocks(blocks), list(collectors)), parts
        ):
            for kind, collector in collectors.items():
                collector.add(batch.counted.pop(kind))
            dense.frombytes(batch.features.dense.tobytes())
            wording.frombytes(batch.shingles.values.tobytes())
            batches.append(
                batch._replace(
                    features=batch.features._replace(dense=_NOTHING),
                    shingles=batch.shingles._replace(values=_NOTHING),
                )
            )
            advance(len(batch.flags))
            if not len(batches) % _BATCHES_BETWEEN_RELEASES:
                release_memory()
    ngrams = {kind: collector.finish() for kind, collector in collectors.items()}
    release_memory()
    names, sizes = batches[0].features.names, np.concatenate([batch.shingles.sizes for batch in batches])
    table = np.asarray(dense).reshape(len(frame), len(names))
    flags = pl.concat([batch.flags for batch in batches])
    quoted = source_shingles(extractor.annotator, spec.source, sources)
    return Examples(
        frame=frame,
        features=Features(names, table, {kind: ngrams[kind] for kind in kinds}),
        flags=frame[FLAGS].zip_with(frame[FLAGS] != "", flags).alias("flags"),
        words=np.concatenate([batch.words for batch in batches]),
        signals=Signals(*map(np.concatenate, zip(*(batch.signals for batch in batches), strict=True))),
        unigrams=ngrams[CONTENT_WORDS],
        identities=columns.identify(np.concatenate([batch.hashes for batch in batches]), frame),
        copies=find_copies(
            Rows.of(np.frombuffer(wording, np.uint64), sizes), columns.questions(frame), quoted
        ),
        spec=spec,
        blocks=blocks,
        columns=columns,
        versions=extractor.versions | block_versions(blocks),
        finders=finders.final,
    )


def measure_sample(
    frame: pl.DataFrame, spec: ExtractionSpec, columns: Columns, blocks: BlockSettings
) -> tuple[float, float, float]:
    """The words, dense cells and counts of n-grams that `frame` will have, judged by some of its rows."""
    sizes = frame["text"].str.len_bytes().fill_null(0).to_numpy().astype(np.int64)
    rows = np.random.default_rng(0).permutation(len(frame))[:_SAMPLED_ROWS]
    rows = rows[: np.searchsorted(np.cumsum(sizes[rows]), batch_bytes(blocks)) + 1]
    sample, extractor = frame[rows], Extractor(with_tags(dataclasses.replace(spec, unit="text")))
    extras = read_extras(columns.extras, sample, places(sample))[0]
    kinds = [kind for block in blocks for kind in BLOCKS[block].kinds]
    part = sample["text"], columns.sources(sample), extras, list[tuple[Finder, Array]](), speech_of(sample)
    batch = _measure(extractor, prepare_blocks(blocks), kinds, part)
    factor, counts = sizes.sum() / max(sizes[rows].sum(), 1), (each.counts for each in batch.counted.values())
    cells = len(frame) * len(batch.features.names)
    return factor * batch.words.sum(), cells, factor * sum(len(each.values) for each in counts)
