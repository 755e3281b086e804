"""The options that several commands share. A command names its parameter like the Python keyword."""

import os
from typing import Annotated, Any

import typer

from prosa.run import SHARD_MEGABYTES
from prosa.run.cores import available_cores, count_workers, thread_limits


def option(name: str, metavar: str | None, help: str, *aliases: str, **settings: Any) -> Any:
    return typer.Option(*aliases, name, metavar=metavar, help=help, show_default=False, **settings)


def _limit_libraries(workers: int | None) -> int | None:
    if workers is not None:
        os.environ.update(thread_limits(min(count_workers(workers), available_cores())))
    return workers


_INPUTS = "Tables, documents, folders, globs or zips; - is standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=_INPUTS, show_default=False)]
ModelName = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model file, or the name of a ready-made model.")
]

Text = Annotated[
    str | None,
    option("--text", "COL", "The column of texts. Default: 'text', else the only column of running text."),
]
Id = Annotated[
    str | None, option("--id", "COL", "The column of ids. Default: 'id', else the path or the row number.")
]
Keep = Annotated[list[str] | None, option("--keep", "COL", "Copy this column to the output. Repeatable.")]
Where = Annotated[list[str] | None, option("--where", "COL=VALUE", "Use only these rows. Repeatable.")]
Sheet = Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")]
Labels = Annotated[str | None, option("--labels", "FILE", "A table to join to documents by file name.")]
Decimal = Annotated[str | None, option("--decimal", ".|,", "The decimal mark, where a table leaves doubt.")]
Strip = Annotated[
    list[str] | None, option("--strip", "REGEX", "Remove what matches from each text. Repeatable.")
]

Lang = Annotated[
    str | None, option("--lang", "en|pt", "The texts' language. Default: the model's, else detected.")
]
Unit = Annotated[str | None, option("--unit", "text|paragraph|sentence|idea", "What one row is.")]
Source = Annotated[str | None, option("--source", "FILE", "The passage that the writers read.")]
SourceColumn = Annotated[str | None, option("--source-column", "COL", "The column with each row's passage.")]
Indices = Annotated[
    list[str] | None, option("--indices", "NAME,...", "Families or single indices. Default: all that apply.")
]
Annotator = Annotated[
    str | None, option("--annotator", "builtin|spacy:NAME", "What tags and parses. Default: builtin.")
]
Lexicon = Annotated[
    list[str] | None, option("--lexicon", "FILE", "Your own norms, word lists or LIWC .dic. Repeatable.")
]

Withhold = Annotated[
    list[str] | None, option("--withhold", "FLAG,...", "Give no score to rows with these flags.")
]
MaxFlagged = Annotated[
    float | None,
    option("--max-flagged", "SHARE", "Exit with status 1 if more than this share (0 to 1) is flagged."),
]

Workers = Annotated[
    int | None,
    option("--workers", "N", "Cores to use in all. Default: every one.", callback=_limit_libraries),
]
Executor = Annotated[
    str, option("--executor", "auto|threads|ray", "Where it runs. auto takes Ray only where it pays.")
]
Address = Annotated[str | None, option("--address", "ADDRESS", "The Ray cluster to run on.")]

_OUTPUT = (
    "A .parquet, .csv, .tsv, .jsonl, .xlsx or .arff file, or DIR/ for a resumable dataset. "
    "Default: a table in a terminal, CSV in a pipe."
)
Output = Annotated[str | None, option("--output", "OUT", _OUTPUT, "-o")]
Prune = Annotated[bool, option("--prune", None, "In a dataset, drop the rows of inputs that are gone.")]
Redo = Annotated[bool, option("--redo", None, "Start a dataset afresh, with this model and these options.")]
ShardSize = Annotated[
    float, option("--shard-size", "MB", f"The text in each part of a dataset. Default: {SHARD_MEGABYTES:g}.")
]
Json = Annotated[bool, option("--json", None, "Print the results as JSON.")]
Report = Annotated[str | None, option("--report", "FILE.html", "Write a self-contained page of results.")]
