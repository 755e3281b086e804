"""The options that several commands share, in groups."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from prosa.errors import InputError
from prosa.forks import refuse_forked
from prosa.options.declare import (
    Location,
    OptionGroup,
    Scales,
    listed,
    names,
    one_value,
    option,
    repeatable,
    scales,
    switch,
    values,
    written,
    written_scales,
)

UNITS = ("text", "paragraph", "sentence", "idea")
#: The text in each part of a dataset: enough work that one driver can feed some 500 workers.
SHARD_MEGABYTES = 16.0
_LARGEST_SHARD = 64
LEAVE_ONE_OUT = "loo"

#: A file, "-" for CSV on standard output, a dataset's folder, or a function that takes each batch of rows.
Output = Location | Callable[[Any], object]


@dataclass(frozen=True, kw_only=True)
class InputOptions(OptionGroup):
    """Where the texts are in the inputs. Column names match in any letter case."""

    text: str | None = option(
        "COL", "The column of texts. Default: 'text', else the only one of running text."
    )
    id: str | None = option("COL", "The column of ids. Default: 'id', else the path or the row number.")
    where: Sequence[str] = repeatable("COL=VALUE", "Use only these rows.")
    sheet: str | None = option("NAME", "The sheet of a workbook.")
    speaker: str | None = option(
        "CODE", "Whose turns of a CHAT transcript count. Default: the participant's."
    )
    labels: Location | None = option("FILE", "A table to join to documents by file name.")
    decimal: str | None = option(".|,", "The decimal mark, where a table leaves doubt.")
    strip: Sequence[str] = repeatable("REGEX", "Remove what matches from each text.")

    def check(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f'--decimal takes "." or ",", not "{self.decimal}".')
        for condition in self.where:
            if "=" not in condition:
                raise InputError(f'--where takes COLUMN=VALUE, not "{condition}".')
        for pattern in self.strip:
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(f"--strip {pattern!r} is not a regular expression: {error}.") from None


@dataclass(frozen=True, kw_only=True)
class KeepOptions(OptionGroup):
    keep: Sequence[str] = repeatable("COL", "Copy this column to the table of results.")


@dataclass(frozen=True, kw_only=True)
class LanguageOptions(OptionGroup):
    lang: str | None = option("CODE", "The texts' language, such as en. Default: the model's, else detected.")
    annotator: str | None = option("builtin|spacy:NAME", "What tags and parses. Default: builtin.")


@dataclass(frozen=True, kw_only=True)
class SourceOptions(OptionGroup):
    source: Location | None = option("FILE", "The passage that the writers read.")
    source_column: str | None = option("COL", "The column with each row's passage.")


@dataclass(frozen=True, kw_only=True)
class ByOptions(OptionGroup):
    by: Any = one_value(
        "VALUE|COL",
        "For a model trained --by prompt: the prompt of all the texts, or the column with each text's, "
        "such as folder. Default: the column that training used.",
    )

    def check(self) -> None:
        if self.by == "":
            raise InputError("--by is empty: give a value, such as a prompt, or a column")


@dataclass(frozen=True, kw_only=True)
class UnitOptions(OptionGroup):
    unit: str | None = option("|".join(UNITS), "What one row of results is.")


@dataclass(frozen=True, kw_only=True)
class IndexOptions(LanguageOptions, UnitOptions, SourceOptions):
    indices: Sequence[str] = names("NAME,...", "Families or single indices. Default: all that apply.")
    lexicon: Location | Sequence[Location] = repeatable("FILE", "Your own norms, word lists or LIWC .dic.")
    spoken: bool = switch("The plain texts are transcribed speech: add the fluency indices that they allow.")

    @property
    def files(self) -> tuple[str, ...]:
        """The source and the lexicons, which no output may replace."""
        return (*listed(self.source), *listed(self.lexicon))


@dataclass(frozen=True, kw_only=True)
class ProfileOptions(OptionGroup):
    profile: str | None = option(
        "NAME",
        "Another tool's indices, under its names: cohmetrix, taaco, nilcmetrix, l2sca or biber. "
        "--indices then chooses among them.",
    )


@dataclass(frozen=True, kw_only=True)
class EncoderOptions(OptionGroup):
    encoder: Location | None = option(
        "FOLDER", "Where the model's encoder is, if not where training found it."
    )


@dataclass(frozen=True, kw_only=True)
class CoreOptions(OptionGroup):
    workers: int | None = option("N", "Cores to use in all. Default: every one.", parsed_as=int)

    def check(self) -> None:
        refuse_forked()  # Every call that works on texts takes this group.
        if self.workers is not None and self.workers < 1:
            raise InputError(f"--workers must be 1 or more, not {self.workers}")


@dataclass(frozen=True, kw_only=True)
class RunOptions(CoreOptions):
    executor: str = option("auto|threads|ray", "Where it runs. auto takes Ray only where it pays.", "auto")
    address: str | None = option("ADDRESS", "The Ray cluster to run on.")

    def check(self) -> None:
        if self.executor not in ("auto", "threads", "ray"):
            raise InputError(f"unknown executor '{self.executor}': use auto, threads or ray")
        if self.address and self.executor == "threads":
            raise InputError("--address names a Ray cluster, so it cannot go with --executor threads")


@dataclass(frozen=True, kw_only=True)
class ReportOptions(OptionGroup):
    report: Location | None = option("FILE.html", "Write a self-contained page of results.")


@dataclass(frozen=True, kw_only=True)
class TranslatedReportOptions(ReportOptions):
    report_lang: str | None = option("en|pt", "The language of the report. Default: English.")

    def check(self) -> None:
        if self.report_lang is not None and self.report is None:
            raise InputError("--report-lang is the language of a report: give --report FILE.html too")


@dataclass(frozen=True, kw_only=True)
class FlagLimitOptions(OptionGroup):
    max_flagged: float | None = option(
        "SHARE", "Exit with status 1 if more than this share (0 to 1) is flagged.", parsed_as=float
    )

    def check(self) -> None:
        if self.max_flagged is not None and not 0 <= self.max_flagged <= 1:
            raise InputError(f"--max-flagged is a share from 0 to 1, such as 0.05, not {self.max_flagged:g}")


@dataclass(frozen=True, kw_only=True)
class DeliveryOptions(FlagLimitOptions, KeepOptions, ReportOptions):
    """Where the rows of `extract` and `score` go."""

    output: Output | None = option(
        "OUT",
        "A .parquet, .csv, .tsv, .jsonl, .xlsx or .arff file, or DIR/ for a resumable dataset. "
        "Default: a table in a terminal, CSV in a pipe, a frame in Python.",
    )
    prune: bool = switch("In a dataset, drop the rows of inputs that are gone.")
    redo: bool = switch("Start a dataset afresh, with this model and these options.")
    shard_size: float = option(
        "MB", f"The text in each part of a dataset. Default: {SHARD_MEGABYTES:g}.", SHARD_MEGABYTES, float
    )

    @property
    def is_dataset(self) -> bool:
        if isinstance(self.output, str):
            return self.output.endswith(("/", os.sep))
        # A Path cannot end in a slash.
        return isinstance(self.output, os.PathLike) and (
            os.path.isdir(self.output) or not os.path.splitext(self.output)[1]
        )

    def check(self) -> None:
        if not 0 < self.shard_size <= _LARGEST_SHARD:
            raise InputError(
                f"--shard-size must be above 0 and at most {_LARGEST_SHARD} MB, not {self.shard_size:g}"
            )
        if isinstance(self.output, str) and not self.is_dataset and os.path.isdir(self.output):
            raise InputError(f"{self.output} is a folder: name a file, or {self.output}/ for a dataset")
        if (self.prune or self.redo) and not self.is_dataset:
            raise InputError("--prune and --redo are for datasets: give -o DIR/, with the final slash")


@dataclass(frozen=True, kw_only=True)
class RatingOptions(OptionGroup):
    """Where people's labels are, and how to read them."""

    label: Sequence[str] = repeatable("COL", "What to predict.", positional=True)
    classes: Sequence[str] = repeatable(
        "CLASSES", 'Order, bin, merge or leave out: "ele,int,adv" or "low=1..4,high=5..8|top".'
    )
    raters: Sequence[str] = names("A,B", "The columns of several raters of one label.")
    resolve: str | None = option("mean|sum|first", "How to combine raters. Default: mean.")
    scale: Scales = scales(
        "MIN:MAX:STEP", "The label's scale, or NAME=SCALE for one label or --by value. Default: inferred."
    )
    group: str | None = option("COL", "Rows with one value, such as an author, stay together.")

    @property
    def scales(self) -> tuple[str, ...]:
        return written_scales(self.scale)


@dataclass(frozen=True, kw_only=True)
class CutOptions(OptionGroup):
    """A decision that is made from the scores, such as pass or fail."""

    cut: float | str | Sequence[str] | Mapping[str, Any] = values(
        "VALUE", "The lowest score that passes; or NAME=VALUE for one label or --by value."
    )

    @property
    def cuts(self) -> tuple[str, ...]:
        return written(self.cut)


@dataclass(frozen=True, kw_only=True)
class AuditOptions(OptionGroup):
    """What else to compare a model's scores with."""

    second_rater: Sequence[str] = repeatable(
        "COL", "Another person's ratings, on some rows or all. One for each label."
    )
    subgroup: Sequence[str] = repeatable("COL", "Compare the groups in this column.")


@dataclass(frozen=True, kw_only=True)
class ExampleOptions(RatingOptions, InputOptions, IndexOptions, RunOptions):
    """How texts and labels become the examples that `train`, `compare` and `describe` work on."""

    task: str = option("auto|class|ordinal|regression", "The kind of label. Default: inferred.", "auto")
    by: str | None = option("COL", "Treat each value, such as a prompt, on its own.")
    extra: Sequence[str] = repeatable("COL", "Use this column as a feature.")
    preset: str | None = option("literary|education|difficulty", "A study's features, pruning and learners.")
    unit: str | None = option("|".join(UNITS), "What each labelled row already is.")

    def check(self) -> None:
        if self.raters and len(self.label) > 1:
            raise InputError("--raters are the columns of one label: give --label once, as its name")
        if not self.label and not self.raters:
            raise InputError("say what to predict with --label COL, or with --raters A,B")


@dataclass(frozen=True, kw_only=True)
class FoldOptions(OptionGroup):
    """Which rows are held out in order to test what the others taught."""

    folds: int | str | None = option(
        "N|loo", "Folds, or loo to leave one out. Default: 5 in train, 10 in compare."
    )
    repeats: int = option("N", "Repeat the cross-validation on other folds.", 1, int)
    split: str | None = option("COL", "Train where it says 'train', and test on the other rows.")
    seed: int = option("N", "For the folds and the learners. Default: 0.", 0, int)

    def check(self) -> None:
        if self.split and (self.folds is not None or self.repeats != 1):
            raise InputError("--split replaces the folds: drop --folds and --repeats, or drop --split")
        if self.folds not in (None, LEAVE_ONE_OUT) and not (
            str(self.folds).isdecimal() and int(self.folds) > 1
        ):
            raise InputError(
                f"--folds must be 2 or more, or {LEAVE_ONE_OUT} to leave one out, not '{self.folds}'"
            )
        if self.repeats < 1:
            raise InputError(f"--repeats must be 1 or more, not {self.repeats}")
        if self.repeats > 1 and self.folds == LEAVE_ONE_OUT:
            raise InputError("leaving one out has only one outcome: drop --repeats")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"--seed must be from 0 to {2**31 - 1}, not {self.seed}")


@dataclass(frozen=True, kw_only=True)
class LearningOptions(EncoderOptions, FoldOptions, ExampleOptions, KeepOptions, ReportOptions):
    """What `train` and `compare` fit, and how they validate it."""

    features: Sequence[str] = repeatable(
        "BLOCK,...",
        "One set, from unigrams, linguistic, elaborative, ngrams, vectors, extra, encoder, "
        "and profiles such as cohmetrix.",
    )
    encoder: Location | None = option(
        "auto|NAME|FOLDER", "Add the features of a pretrained encoder. auto picks one for the language."
    )
    encoder_layers: int | None = option(
        "N", "How many of its layers to run. Default: a little over half.", parsed_as=int
    )
    learner: Sequence[str] = names(
        "NAME",
        "auto, svm-linear, svm-linear-ova, svm-rbf, svm-rbf-ova, forest, boosting, bagging, stacking, tree, "
        "maxent, neural, naive-bayes, lda, ripper, ridge or majority.",
    )
    select: Sequence[str] = repeatable(
        "METHOD",
        "none, prune[:R], infogain[:N], svm[:N], intersection[:N], cfs or manual:A,B; + joins steps.",
    )
    hierarchy: Sequence[str] = repeatable(
        "TREE", 'Such as "low,(middle,high)" or "low,lda:(middle,high)"; or auto.'
    )
    balance: bool = switch("Repeat the rows of small classes, within each training fold.")
    min_count: int = option("N", "How often a unigram must occur. Default: 10.", 10, int)
    padding: str = option(
        "auto|cut|keep",
        "Score texts without their off-topic and repeated sentences, or whole. auto cuts them from essays.",
        "auto",
    )
    predictions: Location | None = option("OUT", "Write out-of-fold scores and their folds.")

    def check(self) -> None:
        if self.encoder_layers is not None and (self.encoder_layers < 1 or not self.encoder):
            raise InputError("--encoder-layers takes a number from 1, and goes with --encoder")
        if self.padding not in ("auto", "cut", "keep"):
            raise InputError(f"--padding takes auto, cut or keep, not '{self.padding}'")
        if self.min_count < 1:
            raise InputError(f"--min-count must be 1 or more, not {self.min_count}")
