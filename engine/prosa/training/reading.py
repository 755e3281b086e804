"""From a command's inputs and options to examples and their targets."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from prosa.corpus import Corpus, ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.extraction.from_options import index_options
from prosa.extraction.profiles import profile_of
from prosa.extraction.registry import ALL
from prosa.features import BLOCKS, Extra
from prosa.heap import release_memory
from prosa.labels.by_values import with_one_spelling
from prosa.labels.cells import places
from prosa.labels.given_scales import check_scale_names
from prosa.labels.groups import split_by
from prosa.labels.reading import key_columns, label_specs, read_labels
from prosa.model.trained import Columns
from prosa.options import listed
from prosa.options.groups import ExampleOptions, LearningOptions
from prosa.training.candidates import Candidate
from prosa.training.cross_validation import quiet_single_threads
from prosa.training.examples import Examples, Mapper, measure_sample, measure_texts
from prosa.training.memory import Size, check_memory, check_readable, may_not_fit
from prosa.training.padding import fit_finders
from prosa.training.presets import find_preset
from prosa.training.targets import Target, find_targets


def open_labelled(
    inputs: Any, options: ExampleOptions, columns: Sequence[str] = (), keys: Sequence[str] = ()
) -> Corpus:
    """The inputs, with every column that `options` name. `columns` are read too, and `keys` as names."""
    labels = label_specs(options)
    rated = [column for label in labels for column in label.columns]
    used = listed([options.by, options.source_column, *options.extra])
    if leaked := {name.casefold() for name in rated} & {name.casefold() for name in used}:
        raise InputError(
            f"'{leaked.pop()}' is the label, so it cannot also be --extra, --by or --source-column"
        )
    keys = listed([options.by, options.group, *keys])
    wanted = [*rated, *used, *keys, *columns]
    return open_corpus(inputs, ReadOptions.of(options, columns=wanted, keys=key_columns(keys, labels)))


def read_examples(
    corpus: Corpus,
    options: ExampleOptions,
    candidates: Sequence[Candidate],
    mapper: Mapper = map,
    threads: Mapper = map,
) -> tuple[Examples, list[Target]]:
    """Every row with its indices and the blocks that any of `candidates` needs, and what there is to predict.

    The labels are read first, so that a slip in them stops the run before any text is annotated. So does a
    lack of memory. `threads` run in this process, whatever `mapper` does.
    """
    indices = options.indices or find_preset(options.preset).indices
    if not options.where:
        check_readable(corpus.size)
    frame = _compacted(with_one_spelling(corpus.read(), options.by))
    release_memory()
    if not len(frame):
        raise InputError("the input has no rows")
    specs = label_specs(options)
    # One list of scales may serve runs that each choose some of the prompts.
    if not corpus.options.chooses_by(options.by):
        check_scale_names(specs, split_by(frame, options.by))
    labels = [(label, read_labels(frame, label, places(frame))) for label in specs]
    spec = index_options(corpus, dataclasses.replace(options, indices=indices))
    extras = [Extra.infer(frame[name], places(frame)) for name in options.extra]
    columns = Columns(options.by, options.source_column, extras, names_as_written=True)
    needed = {name for candidate in candidates for name in candidate.blocks}
    blocks = {
        name: block.setting(dataclasses.replace(options, lang=spec.lang))
        for name, block in BLOCKS.items()
        if name in needed or (block.joins_every_set and not block.lacks(options))
    }
    if asked := [name for block in blocks for name in BLOCKS[block].asks_for]:
        # Columns that --indices names are the only ones of their profile.
        named = set(map(profile_of, spec.indices))
        further = [name for name in asked if name not in named]
        reads_default = any(BLOCKS[name].holds_indices and not BLOCKS[name].asks_for for name in blocks)
        usual = ALL if reads_default else "words"
        spec = dataclasses.replace(spec, indices=(*(spec.indices or [usual]), *further))
    if may_not_fit(text_bytes := frame["text"].estimated_size(), len(frame)):
        check_memory(Size(text_bytes, *measure_sample(frame, spec, columns, blocks)), len(frame), candidates)
    finders = None
    if isinstance(options, LearningOptions):
        spec = dataclasses.replace(spec, as_written=not spec.has_speech)
        is_labelled = np.any([np.isfinite(label.values) for _, label in labels], axis=0)
        with quiet_single_threads():
            finders = fit_finders(frame, is_labelled, spec, columns, options, threads)
    examples = measure_texts(frame, spec, columns, blocks, mapper, finders)
    return examples, find_targets(examples, labels, options.group)


def _compacted(frame: pl.DataFrame) -> pl.DataFrame:
    """With a fresh copy of its texts. A reader's buffers take about half as much again as they hold."""
    return frame.with_columns(frame["text"] + "")
