"""`prosa.evaluate`."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from prosa.analysis.evaluation import Evaluation, given, on_new_rows, read_questions
from prosa.analysis.evaluation.changes import Change, against_another
from prosa.analysis.evaluation.held_out import score_rows
from prosa.analysis.evaluation.questions import Question, given_questions, optional_questions, pair_labels
from prosa.analysis.evaluation.scores import against_people, ratings_of
from prosa.api.model import Model, load
from prosa.api.prompts import with_prompts
from prosa.corpus import Corpus, Paths, ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.features.blocks.encoder import Encoded
from prosa.labels.by_values import with_one_spelling
from prosa.labels.given_scales import check_scale_names
from prosa.labels.groups import split_by
from prosa.labels.reading import key_columns
from prosa.model.scorer import Scorer, open_scorer
from prosa.options import listed, takes_model_and
from prosa.options.commands import EvaluateOptions
from prosa.report.page import check_report, write_page
from prosa.run.executors import open_mapper

_DEFAULTS = EvaluateOptions()


@takes_model_and(EvaluateOptions)
def evaluate(model: Any = None, inputs: Any = None, options: EvaluateOptions = _DEFAULTS) -> Evaluation:
    """Measure how well a model agrees with people's labels or, with `against`, with another model.

    Each row is scored whole. Rows that a model was trained on are left out. With `scores`, give the inputs
    and no model. With `strict`, `prosa.LimitError` is raised if the evaluation has `failures`.

    Returns
    -------
    Evaluation
        Its `results` have an entry for each label, its `table` a row for each figure, and its `scores` a row
        for each evaluated text.

    Examples
    --------
    >>> import prosa
    >>> essays = "data/samples/essays.csv"
    >>> model = prosa.train(essays, "score", where="school=north", learner="ridge")
    >>> evaluate(model, essays, where="school=south").table["figure"][:3].to_list()
    ['qwk', 'exact', 'adjacent']
    >>> evaluate(essays, scores="second_score", label="score").results[0]["rows"]
    60
    """
    if options.scores:
        if isinstance(model, Model) or (model is None) == (inputs is None):
            raise InputError("--scores judges a column of the input: give the input, and no model")
        evaluation = _of_columns(model if inputs is None else inputs, options)
    elif model is None or inputs is None:
        raise InputError("give a model and the texts to score, or a table and --scores COL")
    else:
        inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
        evaluation = (_of_model if options.against is None else _of_two_models)(load(model), inputs, options)
    if options.strict:
        evaluation.check()
    return evaluation


def _rated_columns(questions: Sequence[Question], options: EvaluateOptions) -> list[str]:
    return [*(column for question in questions for column in question.options.columns), *options.second_rater]


def _open_for(
    scorers: Sequence[Scorer], inputs: Any, questions: list[Question], options: EvaluateOptions
) -> Corpus:
    """The inputs, with the columns that the scorers and the questions need."""
    groups = [*options.subgroup, *listed(options.group)]
    keys = [*(key for scorer in scorers for key in scorer.keys), *groups]
    if scorers[0].model.columns.names_as_written:
        keys = key_columns(keys, [question.options for question in questions])
    read = [column for scorer in scorers for column in scorer.columns]
    columns = [*read, *_rated_columns(questions, options), *groups]
    reading = ReadOptions.of(options, columns=columns, keys=keys)
    return open_corpus(inputs, with_prompts(reading, options, *scorers))


def _check_report(options: EvaluateOptions, corpus: Corpus, *models: Model) -> None:
    if options.report is not None:
        paths = listed(model.path for model in models)
        check_report(options.report, [*corpus.inputs, *paths, *listed(options.source)])


def _input_columns(inputs: Any, options: EvaluateOptions) -> Any:
    """A function that gives the input's columns, or None for standard input, which opens only once."""
    if "-" in (inputs if isinstance(inputs, Paths) else [inputs] if isinstance(inputs, str) else []):
        return None
    return functools.cache(lambda: open_corpus(inputs, ReadOptions.of(options)).columns)


def _of_model(model: Model, inputs: Any, options: EvaluateOptions) -> Evaluation:
    scorer = open_scorer(model.trained, options, unit="text", cut=options.cuts)
    questions = read_questions(model.trained, options, _input_columns(inputs, options))
    corpus = _open_for([scorer], inputs, questions, options)
    _check_report(options, corpus, model)
    with open_mapper(options) as mapper:
        evaluation = on_new_rows(
            scorer, corpus.batches(scorer.batch_bytes), questions, options.subgroup, options.group, mapper
        )
    if options.report is not None:
        from prosa.report.evaluation import evaluation_page

        write_page(evaluation_page(evaluation, scorer, model.path, corpus.inputs), options.report)
    return evaluation


def _options_of_each(models: Sequence[Model], options: EvaluateOptions) -> list[EvaluateOptions]:
    """A source or an encoder that only one of the models takes is for that one."""
    takes = {
        ("source", "source_column"): [
            model.trained.spec.has_source or bool(model.trained.theme) for model in models
        ],
        ("encoder",): [Encoded.name in model.trained.blocks for model in models],
    }
    dropped: list[dict[str, Any]] = [
        {name: None for names, taken in takes.items() for name in names if any(taken) and not taken[place]}
        for place in range(len(models))
    ]
    return [dataclasses.replace(options, **own) for own in dropped]


def _of_two_models(new: Model, inputs: Any, options: EvaluateOptions) -> Evaluation:
    old = load(options.against)
    if (ours := new.trained.spec.lang) != (theirs := old.trained.spec.lang):
        raise InputError(
            f"the model is for --lang {ours} and that of --against for {theirs}, so no text suits both"
        )
    labels, questions = optional_questions(new.trained, options, _input_columns(inputs, options))
    pairs = pair_labels(labels, new.trained, old.trained, all_wanted=bool(options.label))
    asked = {question.label: question for question in questions if question.label in pairs}
    scorers = [
        open_scorer(model.trained, own, unit="text", cut=options.cuts if model is new else ())
        for model, own in zip((new, old), _options_of_each([new, old], options), strict=True)
    ]
    corpus = _open_for(scorers, inputs, [*asked.values()], options)
    _check_report(options, corpus, new, old)
    with open_mapper(options) as mapper:
        batches = corpus.batches(min(scorer.batch_bytes for scorer in scorers))
        (by_new, by_old), writers = score_rows(scorers, batches, options.group, mapper)
    changes = []
    for label, other in pairs.items():
        scores, question = by_new[label], asked.get(label)
        frame = scores.rows.frame
        if (
            question
            and not options.label
            and all(frame[name].is_null().all() for name in question.options.columns)
        ):
            question = None  # A sheet that raters have yet to fill in.
        changes.append(
            Change(scores, by_old[other], question and ratings_of(frame, question, scores.has_classes))
        )
    evaluation = against_another(changes, writers, options.subgroup, bool(options.scale))
    _report_changes(evaluation, [new.path or "the new model", old.path or "the old model"], corpus, options)
    return evaluation


def _report_changes(
    evaluation: Evaluation, names: Sequence[str], corpus: Corpus, options: EvaluateOptions
) -> None:
    if options.report is not None:
        from prosa.report.changes import changes_page

        write_page(changes_page(evaluation, names, corpus.inputs), options.report)


def _of_columns(inputs: Any, options: EvaluateOptions) -> Evaluation:
    questions, is_rated = given_questions(options), bool(options.label or options.raters)
    against, groups = (
        listed(options.against),
        [*options.subgroup, *listed(options.group), *listed(options.by)],
    )
    columns = [*options.scores, *against, *(_rated_columns(questions, options) if is_rated else ())]
    keys = [*groups, *(columns if questions[0].options.holds_names else ())]
    corpus = open_corpus(
        inputs, ReadOptions.of(options, columns=[*columns, *groups], keys=keys, text_optional=True)
    )
    _check_report(options, corpus)
    frames = [*map(given.without_texts, corpus.batches())]
    rows, writers = given.read_rows(pl.concat(frames or [pl.DataFrame()]), options.group)
    rows = rows._replace(frame=with_one_spelling(rows.frame, options.by))
    if not corpus.options.chooses_by(options.by):
        check_scale_names([question.options for question in questions], split_by(rows.frame, options.by))
    asked, changes = [], []
    for column, question in zip(options.scores, questions, strict=True):
        has_classes = given.holds_classes(rows.frame, question.options, question.options.columns)
        ratings = ratings_of(rows.frame, question, has_classes) if is_rated else None
        scores, *others = (
            given.read_scores(rows, name, question, ratings, has_classes, options.by)
            for name in (column, *against)
        )
        changes += [Change(scores, other._replace(name=against[0]), ratings) for other in others]
        asked += [(scores, ratings)] if ratings else []
    if changes:
        evaluation = against_another(changes, writers, options.subgroup, bool(options.scale))
    else:
        evaluation = against_people(asked, writers, options.subgroup)
    for result, column in zip(evaluation.results, options.scores, strict=True):
        for each in filter(None, (result, result.get("people"))):
            each["scores"] = column
    if changes:
        _report_changes(evaluation, [*options.scores, *against], corpus, options)
    elif options.report is not None:
        from prosa.report.evaluation import given_scores_page

        write_page(given_scores_page(evaluation, corpus.inputs), options.report)
    return evaluation
