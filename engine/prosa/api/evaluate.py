"""`prosa.evaluate`."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from prosa.analysis.evaluation.held_out import Question, on_new_rows
from prosa.analysis.evaluation.summary import Evaluation
from prosa.api.model import Model, load
from prosa.api.settings import Location, Names, read_source, split_names
from prosa.api.study import key_columns, listed
from prosa.corpus import Paths, ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.labels.reading import LabelOptions
from prosa.model.scorer import Scorer
from prosa.options.groups import RunOptions
from prosa.report.page import check_report, write_page
from prosa.run.executors import open_mapper


def pair_second_raters(labels: dict[str, LabelOptions], second_rater: Names) -> list[Question]:
    seconds: list[str | None] = [*listed(second_rater)]
    if seconds and len(seconds) != len(labels):
        raise InputError(f"give one --second-rater for each label, in the order {', '.join(labels)}")
    return [*map(Question, labels, labels.values(), seconds or [None] * len(labels))]


def _choose(trained: dict[str, LabelOptions], written: list[str]) -> dict[str, LabelOptions]:
    """Each --label is one of the model's, `ITS=COLUMN`, or, if it has only one, a column."""
    chosen, names = {}, {name.casefold(): name for name in trained}
    for entry in written:
        name, _, column = (entry, "", "") if entry.casefold() in names else entry.partition("=")
        if name.casefold() not in names:
            if len(trained) > 1 or len(written) > 1:
                raise InputError(
                    f"the model predicts {', '.join(trained)}: write --label {next(iter(trained))}={entry} "
                    f"to say which of them '{entry}' holds"
                )
            name, column = next(iter(trained)), entry
        options = trained[names[name.casefold()]]
        chosen[options.name] = dataclasses.replace(
            options, name=column or options.name, raters=[], resolve=None
        )
    return chosen


def _present(trained: dict[str, LabelOptions], columns: list[str]) -> dict[str, LabelOptions]:
    """The labels whose own or raters' columns the input has. If none, all: opening then names the lack."""
    found, present = {column.strip().casefold() for column in columns}, {}
    for name, options in trained.items():
        if found.issuperset(column.casefold() for column in options.columns):
            present[name] = options
        elif name.casefold() in found:
            present |= _choose(trained, [name])
    return present or trained


def evaluate(
    model: Model | Location,
    inputs: Any,
    *,
    label: Names = None,
    second_rater: Names = None,
    subgroup: Names = None,
    raters: Names = None,
    resolve: str | None = None,
    classes: Names = None,
    scale: str | None = None,
    group: str | None = None,
    text: str | None = None,
    id: str | None = None,
    where: Names = None,
    sheet: str | None = None,
    labels: Location | None = None,
    decimal: str | None = None,
    strip: Names = None,
    lang: str | None = None,
    source: Location | None = None,
    source_column: str | None = None,
    annotator: str | None = None,
    report: Location | None = None,
    workers: int | None = None,
    executor: str = "auto",
    address: str | None = None,
) -> Evaluation:
    """How well `model` agrees with the labels in `inputs`. Rows that it was trained on are left out.

    Each row is scored whole. The keywords are the options of `prosa evaluate`.
    """
    model = load(model)
    trained = model.trained
    scorer = Scorer(trained, "text", False, lang, annotator, read_source(source), source_column)
    reading = ReadOptions(
        text=text,
        id=id,
        sheet=sheet,
        labels=labels,
        strip=listed(strip),
        where=listed(where),
        decimal=decimal,
    )
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    asked = {name: heads[0].label for name, heads in trained.labels.items()}
    if label:
        asked = _choose(asked, listed(label))
    elif (len(asked) > 1 or trained.heads[0].label.raters) and not raters and not _is_piped(inputs):
        asked = _present(asked, open_corpus(inputs, reading).columns)
    # The scale that was given in training is the model's own. One given here admits other labels.
    asked = {name: dataclasses.replace(options, scale=None) for name, options in asked.items()}
    changes: dict[str, Any] = {"raters": [*split_names(raters)], "resolve": resolve, "scale": scale}
    changes["classes"] = ",".join(listed(classes))
    if changes := {name: value for name, value in changes.items() if value}:
        if len(asked) > 1:
            raise InputError(f"--{min(changes)} is about one label: choose it with --label")
        if classes and not trained.labels[next(iter(asked))][0].scale.classes:
            raise InputError("the model predicts numbers, not classes: drop --classes")
        if scale and trained.labels[next(iter(asked))][0].scale.classes:
            raise InputError("the model predicts classes, not numbers: drop --scale")
        asked = {name: dataclasses.replace(options, **changes) for name, options in asked.items()}
    questions = pair_second_raters(asked, second_rater)
    rated = [column for options in asked.values() for column in options.columns]
    wanted = [*scorer.columns, *rated, *listed(second_rater), *listed(subgroup), *listed(group)]
    keys = [*scorer.keys, *listed(subgroup), *listed(group)]
    if trained.columns.names_as_written:
        keys = key_columns(keys, asked.values())
    corpus = open_corpus(inputs, dataclasses.replace(reading, columns=wanted, keys=keys))
    if report is not None:
        check_report(report, [*corpus.inputs, *filter(None, [model.path, source])])
    with open_mapper(RunOptions(workers=workers, executor=executor, address=address)) as mapper:
        evaluation = on_new_rows(scorer, corpus.batches(), questions, listed(subgroup), group, mapper)
    if report is not None:
        from prosa.report.evaluation import evaluation_page

        write_page(evaluation_page(evaluation, scorer, model.path, corpus.inputs), report)
    return evaluation


def _is_piped(inputs: Any) -> bool:
    """Standard input can be opened only once."""
    return "-" in (inputs if isinstance(inputs, Paths) else [inputs] if isinstance(inputs, str) else [])
