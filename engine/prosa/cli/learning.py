"""The options that train, compare and describe share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from prosa.cli import options
from prosa.cli.options import option

Label = Annotated[list[str] | None, option("--label", "COL", "What to predict. Repeatable.")]
Task = Annotated[
    str, option("--task", "auto|class|ordinal|regression", "The kind of label. Default: inferred.")
]
Classes = Annotated[
    str | None,
    option(
        "--classes", "CLASSES", 'Order, bin, merge or leave out: "ele,int,adv" or "low=1..4,high=5..8|top".'
    ),
]
Raters = Annotated[list[str] | None, option("--raters", "A,B", "The columns of several raters of one label.")]
Resolve = Annotated[
    str | None, option("--resolve", "mean|sum|first", "How to combine raters. Default: mean.")
]
Scale = Annotated[str | None, option("--scale", "MIN:MAX:STEP", "The label's scale. Default: inferred.")]
By = Annotated[str | None, option("--by", "COL", "Treat each value, such as a prompt, on its own.")]
Group = Annotated[
    str | None, option("--group", "COL", "Rows with one value, such as an author, stay together.")
]
Extra = Annotated[list[str] | None, option("--extra", "COL", "Use this column as a feature. Repeatable.")]
Unit = Annotated[
    str | None, option("--unit", "text|paragraph|sentence|idea", "What each labelled row already is.")
]
Preset = Annotated[
    str | None,
    option("--preset", "literary|education|difficulty", "A study's features, pruning and learners."),
]

Features = Annotated[
    list[str] | None,
    option(
        "--features", "BLOCK,...", "One set, from unigrams, linguistic, elaborative, ngrams, vectors, extra."
    ),
]
Learner = Annotated[
    list[str] | None,
    option(
        "--learner",
        "NAME",
        "auto, svm-linear, svm-linear-ova, svm-rbf, svm-rbf-ova, forest, boosting, bagging, stacking, tree, "
        "maxent, neural, naive-bayes, lda, ripper, ridge or majority.",
    ),
]
Select = Annotated[
    list[str] | None,
    option(
        "--select",
        "METHOD",
        "none, prune[:R], infogain[:N], svm[:N], intersection[:N], cfs or manual:A,B; join steps with +.",
    ),
]
Hierarchy = Annotated[
    list[str] | None,
    option("--hierarchy", "TREE", 'Such as "low,(middle,high)" or "low,lda:(middle,high)"; or auto.'),
]
Balance = Annotated[
    bool, option("--balance", None, "Repeat the rows of small classes, within each training fold.")
]
MinCount = Annotated[int, option("--min-count", "N", "How often a unigram must occur. Default: 10.")]
Folds = Annotated[
    str | None,
    option("--folds", "N|loo", "Folds, or loo to leave one out. Default: 5 in train, 10 in compare."),
]
Repeats = Annotated[int, option("--repeats", "N", "Repeat the cross-validation on other folds.")]
Split = Annotated[
    str | None, option("--split", "COL", "Train where it says 'train', and test on the other rows.")
]
Seed = Annotated[int, option("--seed", "N", "For the folds and the learners. Default: 0.")]
Predictions = Annotated[
    str | None, option("--predictions", "OUT", "Write out-of-fold scores and their folds.")
]


def _study(
    label: Label = None,
    task: Task = "auto",
    classes: Classes = None,
    raters: Raters = None,
    resolve: Resolve = None,
    scale: Scale = None,
    by: By = None,
    group: Group = None,
    extra: Extra = None,
    preset: Preset = None,
    text: options.Text = None,
    id: options.Id = None,
    where: options.Where = None,
    sheet: options.Sheet = None,
    labels: options.Labels = None,
    decimal: options.Decimal = None,
    strip: options.Strip = None,
    lang: options.Lang = None,
    unit: Unit = None,
    source: options.Source = None,
    source_column: options.SourceColumn = None,
    indices: options.Indices = None,
    annotator: options.Annotator = None,
    lexicon: options.Lexicon = None,
    workers: options.Workers = None,
    executor: options.Executor = "auto",
    address: options.Address = None,
) -> None: ...


def _experiment(
    features: Features = None,
    learner: Learner = None,
    select: Select = None,
    hierarchy: Hierarchy = None,
    balance: Balance = False,
    min_count: MinCount = 10,
    folds: Folds = None,
    repeats: Repeats = 1,
    split: Split = None,
    seed: Seed = 0,
    predictions: Predictions = None,
    keep: options.Keep = None,
    report: options.Report = None,
) -> None: ...


def _adding(*templates: Callable[..., None]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A decorator that shows Typer the templates' parameters in place of a command's `**keywords`."""

    def decorate(command: Any) -> Callable[..., None]:
        found = {
            name: parameter.replace(kind=parameter.KEYWORD_ONLY)
            for function in (command, *templates)
            for name, parameter in inspect.signature(function).parameters.items()
            if parameter.kind != parameter.VAR_KEYWORD
        }
        command.__signature__ = inspect.Signature(list(found.values()))
        command.__annotations__ = {name: parameter.annotation for name, parameter in found.items()}
        return command

    return decorate


with_study_options = _adding(_study)
with_experiment_options = _adding(_experiment, _study)
