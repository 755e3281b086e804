"""Which of a model's labels to evaluate, and in which columns people's ratings of them are."""

import dataclasses
import itertools
import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from prosa.errors import InputError
from prosa.labels.given_scales import check_scale_names, with_scales
from prosa.labels.reading import LabelSpec
from prosa.model.trained import TrainedModel
from prosa.options.commands import EvaluateOptions

_log = logging.getLogger("prosa")


class Question(NamedTuple):
    """Where people's ratings of one of the model's labels are."""

    label: str
    options: LabelSpec
    second_rater: str | None


def pair_second_raters(labels: dict[str, LabelSpec], second_raters: Sequence[str]) -> list[Question]:
    if second_raters and len(second_raters) != len(labels):
        raise InputError(f"give one --second-rater for each label, in the order {', '.join(labels)}")
    return [Question(*each) for each in itertools.zip_longest(labels, labels.values(), second_raters)]


def _choose(
    trained: dict[str, LabelSpec], written: Sequence[str], total: str | None = None
) -> dict[str, LabelSpec]:
    """Each --label is one of the model's, `ITS=COLUMN`, or the column of its only label or of its `total`."""
    chosen, names = {}, {name.casefold(): name for name in trained}
    for entry in written:
        name, _, column = (entry, "", "") if entry.casefold() in names else entry.partition("=")
        if name.casefold() not in names:
            if (len(trained) > 1 and not total) or len(written) > 1:
                raise InputError(
                    f"the model predicts {', '.join(trained)}: write --label {next(iter(trained))}={entry} "
                    f"to say which of them '{entry}' holds"
                )
            name, column = total or next(iter(trained)), entry
        options = trained[names[name.casefold()]]
        chosen[options.name] = dataclasses.replace(
            options, name=column or options.name, raters=[], resolve=None
        )
    return chosen


def _present(trained: dict[str, LabelSpec], columns: list[str]) -> dict[str, LabelSpec]:
    """The labels whose own or raters' columns the input has."""
    found, present = {column.strip().casefold() for column in columns}, {}
    for name, options in trained.items():
        if found.issuperset(column.casefold() for column in options.columns):
            present[name] = options
        elif name.casefold() in found:
            present |= _choose(trained, [name])
    return present


def read_questions(
    model: TrainedModel, options: EvaluateOptions, input_columns: Callable[[], list[str]] | None
) -> list[Question]:
    """Work out from the options what to evaluate.

    Without --label, that is each label that the input has. `input_columns` is called only if there is a
    choice, and is None for an input that can be opened only once.
    """
    asked = {name: heads[0].label for name, heads in model.labels.items()}
    if options.label:
        asked = _choose(asked, options.label, model.total)
    elif model.total and (options.raters or options.scale or len(options.second_rater) == 1):
        asked = {model.total: asked[model.total]}
    elif (len(asked) > 1 or model.heads[0].label.raters) and not options.raters and input_columns:
        # If it has none, reading names the lack.
        asked = _present(asked, input_columns()) or (
            {model.total: asked[model.total]} if model.total else asked
        )
    given: dict[str, Any] = {"raters": [*options.raters], "classes": ",".join(options.classes)}
    given |= {"resolve": options.resolve, "scale": [each for each in options.scales if "=" not in each]}
    changes = {name: value for name, value in given.items() if value}
    if changes and len(asked) > 1:
        raise InputError(f"--{min(changes)} is about one label: choose it with --label")
    has_classes = bool(model.labels[next(iter(asked))][0].scale.classes)
    if options.classes and not has_classes:
        raise InputError("the model predicts numbers, not classes: drop --classes")
    # The scale that was given in training is the model's own. One given here admits other labels.
    changes["scale"] = None
    asked = {name: dataclasses.replace(label, **changes) for name, label in asked.items()}
    if options.scales and all(model.labels[name][0].scale.classes for name in asked):
        raise InputError("the model predicts classes, not numbers: drop --scale")
    asked = with_scales(asked, options.scales)
    check_scale_names(asked.values(), model.by_values)
    return pair_second_raters(asked, options.second_rater)


def optional_questions(
    model: TrainedModel, options: EvaluateOptions, input_columns: Callable[[], list[str]] | None
) -> tuple[list[str], list[Question]]:
    """The labels to compare with another model's, and the questions about those that people rated."""
    if options.label or options.raters or options.second_rater or options.classes:
        questions = read_questions(model, options, input_columns)
        return [question.label for question in questions], questions
    if input_columns is None:
        _log.info("Labels are read from standard input only if --label names them.")
    trained = {name: heads[0].label for name, heads in model.labels.items()}
    is_rated = input_columns and _present(trained, input_columns())
    return list(trained), read_questions(model, options, input_columns) if is_rated else []


def pair_labels(labels: list[str], new: TrainedModel, old: TrainedModel, all_wanted: bool) -> dict[str, str]:
    """The old model's label for each of the new one's: its namesake, or else its only or total one."""
    names = {name.casefold(): name for name in old.labels}
    pairs = {label: names[label.casefold()] for label in labels if label.casefold() in names}
    ours, theirs = (
        model.total or (len(model.labels) == 1 and model.heads[0].label.name) for model in (new, old)
    )
    if not pairs and all_wanted and len(labels) == 1:
        ours = labels[0]
    if ours and theirs and ours in labels and ours not in pairs and theirs not in pairs.values():
        _log.warning(f"The new model's '{ours}' is compared with the old one's '{theirs}'.")
        pairs = {ours: theirs} | pairs
    alone = [label for label in labels if label not in pairs]
    if not pairs or (alone and all_wanted):
        raise InputError(
            f"the model of --against predicts {', '.join(old.labels)}, and not {' or '.join(alone)}: "
            "compare models that have a label in common"
        )
    if not all_wanted and (alone := alone + [name for name in old.labels if name not in pairs.values()]):
        _log.warning(f"Not compared, since only one of the models predicts it: {', '.join(alone)}.")
    return pairs


def given_questions(options: EvaluateOptions) -> list[Question]:
    """One for each column of --scores. Without labels, it is about the column itself."""
    names = options.label or (["score"] if options.raters else options.scores)
    classes, raters = ",".join(options.classes) or None, list(options.raters)
    labels = {name: LabelSpec(name, options.task, classes, raters, options.resolve) for name in names}
    return pair_second_raters(with_scales(labels, options.scales), options.second_rater)
