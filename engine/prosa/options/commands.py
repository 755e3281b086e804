"""The options of each command: the groups that it takes, and those that are its alone."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from prosa.errors import InputError
from prosa.flags import ALL_FLAGS, REVIEW
from prosa.options.declare import Location, Scales, names, one_value, option, repeatable, scales, switch
from prosa.options.groups import (
    AuditOptions,
    ByOptions,
    CoreOptions,
    CutOptions,
    DeliveryOptions,
    EncoderOptions,
    ExampleOptions,
    FlagLimitOptions,
    IndexOptions,
    InputOptions,
    KeepOptions,
    LanguageOptions,
    LearningOptions,
    Output,
    ProfileOptions,
    RatingOptions,
    ReportOptions,
    RunOptions,
    SourceOptions,
    TranslatedReportOptions,
    UnitOptions,
)


def _check_withheld(flags: Sequence[str]) -> None:
    if unknown := sorted(set(flags) - ALL_FLAGS.keys()):
        raise InputError(f"--withhold: there is no flag '{unknown[0]}'. The flags are {', '.join(ALL_FLAGS)}")


@dataclass(frozen=True, kw_only=True)
class ExtractOptions(DeliveryOptions, InputOptions, ProfileOptions, IndexOptions, RunOptions):
    ngrams: int | tuple[int, int] | str | None = option(
        "N[-M]", "With -o FILE.npz or .mtx: the lengths of n-grams to count. Default: 1."
    )
    min_count: int | None = option("N", "How often such an n-gram must occur. Default: 2.", parsed_as=int)


@dataclass(frozen=True, kw_only=True)
class MarkOptions(
    FlagLimitOptions,
    KeepOptions,
    TranslatedReportOptions,
    InputOptions,
    ProfileOptions,
    IndexOptions,
    RunOptions,
):
    indices: Sequence[str] = names("NAME,...", "Families or single indices. Default: the errors.")
    output: Output | None = option(
        "OUT",
        "A .parquet, .csv, .tsv, .jsonl, .xlsx or .arff file. "
        "Default: a table in a terminal, CSV in a pipe, a frame in Python.",
    )

    def check(self) -> None:
        name = os.fspath(self.output) if isinstance(self.output, str | os.PathLike) else None
        if name and (name.endswith(("/", os.sep)) or os.path.isdir(name)):
            raise InputError(f"{name} is a folder, and marks are not kept as a dataset: name a .parquet file")


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(
    CutOptions,
    DeliveryOptions,
    TranslatedReportOptions,
    InputOptions,
    LanguageOptions,
    UnitOptions,
    ByOptions,
    SourceOptions,
    EncoderOptions,
    RunOptions,
):
    per_text: bool = switch("Sum the classes of each text's units.")
    withhold: Sequence[str] = names("FLAG,...", "Give no score to rows with these flags.")
    review: float | None = option(
        "SHARE", "Flag about this share of texts, the most doubtful, as review.", parsed_as=float
    )
    max_drift: float | None = option(
        "SD",
        "Exit with status 1 if texts or scores have drifted from the training ones by more than this. "
        "0 fails on any alarm.",
        parsed_as=float,
    )

    def check(self) -> None:
        _check_withheld(self.withhold)
        if self.max_drift is not None and not (isinstance(self.max_drift, Real) and self.max_drift >= 0):
            raise InputError(f"--max-drift is a number of SDs from 0 up, such as 0.5, not {self.max_drift!r}")
        if self.review is None and REVIEW in self.withhold:
            raise InputError("--withhold review needs --review SHARE, which raises that flag")
        if self.review is not None and not (isinstance(self.review, Real) and 0 <= self.review <= 1):
            raise InputError(f"--review must be a share from 0 to 1, such as 0.2, not {self.review!r}")


@dataclass(frozen=True, kw_only=True)
class AnnotateOptions(InputOptions, LanguageOptions, CoreOptions):
    output: Location | None = option("OUT.conllu", "Default: standard output, or a string in Python.")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(LearningOptions, AuditOptions):
    output: Location | None = option("MODEL", "The model file to write.")
    total: str | None = option("NAME", "Also give the sum of the labels, under this name.")

    def check(self) -> None:
        if self.total is not None and (len(self.label) < 2 or not self.total.strip()):
            raise InputError("--total NAME adds up labels: give it a name, and --label for each part")
        if self.total and self.total.casefold() in map(str.casefold, self.label):
            raise InputError(f"--total {self.total} is the sum of the labels: drop --label {self.total}")


@dataclass(frozen=True, kw_only=True)
class DescribeOptions(ExampleOptions):
    output: Location | None = option(
        "OUT", "A table to write. Default: a table in a terminal, CSV in a pipe."
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(
    RatingOptions,
    AuditOptions,
    CutOptions,
    InputOptions,
    LanguageOptions,
    ByOptions,
    SourceOptions,
    EncoderOptions,
    ReportOptions,
    RunOptions,
):
    label: Sequence[str] = repeatable(
        "COL", "People's labels, if not in the column that the model was trained on; or LABEL=COL."
    )
    scale: Scales = scales(
        "MIN:MAX", "Count labels in this range, whatever the model's scale; or NAME=MIN:MAX, as in train."
    )
    against: Any = option(
        "MODEL", "The earlier model, to see what changes; with --scores, its column. Labels are optional."
    )
    scores: Sequence[str] = repeatable(
        "COL", "Judge the scores in this column, with no model. One for each label."
    )
    by: Any = one_value(
        "VALUE|COL",
        "For a model trained --by prompt: the prompt of all the texts, or the column with each text's. "
        "With --scores: a column whose values are each judged on their own.",
    )
    task: str = option(
        "auto|class|regression", "With --scores: the kind of label. Default: inferred.", "auto"
    )
    strict: bool = switch("Exit with status 1 if a figure is past its limit, or cannot be judged.")

    def check(self) -> None:
        if not self.scores:
            if self.task != "auto":
                raise InputError("--task goes with --scores: a model knows the kind of its labels")
            return
        for name in ("cut", "lang", "annotator", "source", "source_column", "encoder"):
            if getattr(self, name):
                raise InputError(
                    f"--{name.replace('_', '-')} is for a model, and --scores needs none: drop it"
                )
        if self.against is not None and (len(self.scores) > 1 or not isinstance(self.against, str)):
            raise InputError("with --scores, --against names another column of scores: give one of each")
        if not (self.label or self.raters or self.against):
            raise InputError("--scores needs people's labels: name them with --label COL or --raters A,B")
        if len(self.scores) != max(1, len(self.label)) or (self.raters and len(self.scores) > 1):
            raise InputError(
                "give one --scores for each --label, in the same order; or compare two columns with "
                "--scores NEW --against OLD"
            )
        others = {
            name.casefold() for name in (*(self.raters or self.label), *self.second_rater, self.against or "")
        }
        if twice := [name for name in self.scores if name.casefold() in others]:
            raise InputError(f"--scores {twice[0]} would be compared with itself: name another column")


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(
    InputOptions,
    LanguageOptions,
    UnitOptions,
    ByOptions,
    SourceOptions,
    EncoderOptions,
    TranslatedReportOptions,
    RunOptions,
):
    label: Sequence[str] = repeatable("NAME", "Only this label.")
    top: int | None = option("N", "Features to list. Default: 10 of a model, 5 of a text.", parsed_as=int)
    output: Location | None = option("OUT", "A table with a row for each text's contribution.")
    advice: str = option(
        "auto|always|never",
        "The report's strengths and things to work on. auto gives them for a model of pupils' texts.",
        "auto",
    )
    withhold: Sequence[str] = names("FLAG,...", "In the report, give no score to texts with these flags.")

    def check(self) -> None:
        if self.advice not in ("auto", "always", "never"):
            raise InputError(f"--advice takes auto, always or never, not '{self.advice}'")
        if self.report is None and (self.withhold or self.advice != "auto"):
            raise InputError(
                "--advice and --withhold are for the writers' pages: give --report FILE.html too"
            )
        _check_withheld(self.withhold)
        if REVIEW in self.withhold:
            raise InputError("--withhold review is for `score`, whose --review raises that flag")
        if self.top is not None and self.top < 1:
            raise InputError(f"--top must be 1 or more, not {self.top}")


@dataclass(frozen=True, kw_only=True)
class NgramOptions(InputOptions, LanguageOptions, CoreOptions):
    ngrams: int | tuple[int, int] = option(
        "N", "A length, or the shortest and the longest.", 1, positional=True
    )
    min_count: int = option("N", "How often an n-gram must occur.", 1, int)
    content_words: bool = switch("Count only nouns, names, lexical verbs, adjectives and adverbs.")
