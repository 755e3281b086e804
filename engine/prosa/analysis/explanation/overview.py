"""A model as a whole: what drives it, and what its file holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from prosa.errors import InputError
from prosa.features import MIN_WRITERS, all_kinds, block_of
from prosa.features.features import block_versions
from prosa.labels.cells import sample
from prosa.model import predictors as forms
from prosa.model.contributions import explained_names, level_names
from prosa.model.profile import QUANTILES, Profile
from prosa.model.trained import Head, TrainedModel
from prosa_kernels.jit import Array

_SHARED = f"each used by at least {MIN_WRITERS} writers"


def profile_of(head: Head) -> Profile:
    if head.profile is None:
        raise InputError("the model holds no profile of its training texts: train it again")
    return head.profile


def drivers(head: Head, top: int) -> Iterator[dict[str, Any]]:
    """For each target, its `top` indices, words and patterns."""
    names, edge = head.design.names, len(head.design.dense_names)
    for target, found in zip(explained_names(head.scale), profile_of(head).drivers, strict=True):
        lists: dict[str, list[Any]] = {"indices": [], "words": [], "patterns": []}
        for column, size, direction in zip(found.columns, found.importance, found.direction, strict=True):
            name = names[column]
            block = block_of(name)
            kind = "indices" if column < edge else "words" if block.group(name) == "words" else "patterns"
            lists[kind].append(
                {
                    "feature": name,
                    "description": block.describe(name),
                    "importance": size,
                    "direction": direction,
                }
            )
        groups = sorted(found.groups.items(), key=lambda item: -item[1])
        yield {
            "label": head.label.name,
            "by": head.by,
            "target": target,
            "levels": level_names(head.scale),
            "groups": [{"name": name, "importance": size} for name, size in groups if size],
            **{kind: features[:top] for kind, features in lists.items()},
        }


def _steps(predictor: forms.Predictor, columns: Array) -> Iterator[tuple[forms.Predictor, Array]]:
    """Every form inside `predictor`, with the design's columns that it reads directly."""
    yield predictor, columns
    if isinstance(predictor, forms.Narrowed) and len(columns):
        columns = columns[predictor.columns]
    for name, value in vars(predictor).items():
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, forms.Predictor):
                yield from _steps(part, columns[:0] if name == "second" else columns)


def _learnt(model: TrainedModel) -> Iterator[tuple[str, int, str]]:
    weights = trees = vectors = 0
    with_words = False
    # A total holds only its parts' weights.
    for head in (head for head in model.heads if not head.parts):
        for step, columns in _steps(head.predictor, np.arange(head.design.check())):
            if isinstance(step, forms.Linear):
                weights += int(np.count_nonzero(step.weights))
            elif isinstance(step, forms.Trees):
                trees += len(step.roots)
            elif isinstance(step, forms.Similarities):
                vectors += step.centres.shape[1]
                with_words |= bool((columns >= len(head.design.dense_names)).any())
    yield "weights", weights, "Learnt from all training texts together."
    yield "trees or rule lists", trees, "Thresholds on the features."
    held = ", with which of the listed words each used" * with_words
    yield (
        "support vectors",
        vectors,
        f"The feature values of single training texts{held}; no id and no sentence.",
    )


def _parts(model: TrainedModel) -> Iterator[tuple[str, int, str]]:
    spec, heads = model.spec, model.heads
    yield "labels", len(model.labels), f"{sample([*model.labels])}, with their scales or classes."
    values = model.by_values
    yield f"values of {model.columns.by}", len(values), f"{sample(values)}."
    statistics = f"The mean, deviation and {len(QUANTILES)} quantiles of each."
    yield "indices and other measures", len(model.dense_names), statistics
    extras = [title for extra in model.columns.extras for title in extra.titles]
    yield "of your columns or their categories", len(extras), f"{sample(extras)}."
    for name, kind in all_kinds().items():
        keys = [each.keys for head in heads for each in head.design.vocabularies if each.kind == name]
        yield kind.title, len(np.unique(np.concatenate(keys))) if keys else 0, f"Spelled out, {_SHARED}."
    for name, version in block_versions(model.blocks).items():
        yield name, 1, f"{version}: its name and a digest of its weights, but not the weights."
    yield from _learnt(model)
    held_out = sum(len(head.held_out.words) for head in heads if head.held_out)
    yield "out-of-fold estimates", held_out, "For --review: each with its text's length, but no id or label."
    topics = [screen.topic for screen in model.screens if screen.topic]
    yield "topic words", sum(len(topic.keys) for topic in topics), f"For off_topic: hashed, {_SHARED}."
    usual = len(model.theme.usual_words) if model.theme else 0
    yield (
        "words of many themes",
        usual,
        f"For off_topic: spelled out, each used on {MIN_WRITERS} prompts or more.",
    )
    if usages := [screen.padding.usage for screen in model.screens if screen.padding]:
        listed = sum(len(usage.keys) + len(usage.stock) for usage in usages)
        yield "usual words and phrases", listed, f"For padded: hashed, {_SHARED}."
    fingerprints = len(model.fingerprints) + sum(len(topic.sources) for topic in topics)
    yield "fingerprints", fingerprints, "Salted hashes that recognise a training text or its source."
    yield (
        "marks",
        len(model.sketches.hashes) if model.sketches else 0,
        "Short salted hashes of scattered word triples, which together recognise a near-copy.",
    )
    yield "words of the source", len((spec.source or "").split()), "The whole passage, as written."
    passages = sum(len(passage.split()) for passage in model.passages.values())
    yield "words of the sources", passages, f"The whole passage of {sample([*model.passages])}, as written."
    for lexicon in spec.lexicons:
        yield f"entries of the lexicon {lexicon.name}", len(lexicon.entries), "In full: check its licence."


def contents(model: TrainedModel) -> list[dict[str, Any]]:
    """What someone who is given the file gets."""
    return [
        {"what": what, "count": count, "detail": detail} for what, count, detail in _parts(model) if count
    ]
