"""From what a user names or passes to a corpus, a table or a text."""

import os
from collections.abc import Iterator
from typing import Any

import polars as pl

from prosa.corpus.batches import ROW
from prosa.corpus.column_types import with_numbers
from prosa.corpus.corpus import Corpus
from prosa.corpus.discovery import Paths, find_file, find_files, is_spooled
from prosa.corpus.documents import document_text
from prosa.corpus.options import ReadOptions
from prosa.corpus.quarantine import Quarantine, catching
from prosa.corpus.tables.formats import open_table, settle_plain_text
from prosa.corpus.tables.memory import FrameTable, to_frame
from prosa.corpus.tables.table import Hints
from prosa.forks import refuse_forked
from prosa.options import Location


def open_corpus(
    inputs: Any, options: ReadOptions | None = None, quarantine: Quarantine | None = None
) -> Corpus:
    """Open texts on disk or in memory.

    `inputs` is a location (a file, folder, glob, zip, s3:// URL or "-"), several as `Paths` or as a list of
    `Path` objects, a list of texts, or a pandas, Polars or Arrow table or column. A corpus that is open
    already is returned as it is. With a `quarantine`, bad files and empty folders are noted there, and
    are no error.

    >>> corpus = open_corpus({"id": ["a", "b"], "text": ["Dogs bark.", "Cats purr."]})
    >>> corpus.read().select("id", "text").rows()
    [('a', 'Dogs bark.'), ('b', 'Cats purr.')]
    """
    refuse_forked()
    if isinstance(inputs, Corpus):
        return inputs
    options = options or ReadOptions()
    if isinstance(inputs, str | os.PathLike):
        inputs = Paths([inputs])
    elif isinstance(inputs, Iterator):
        inputs = list(inputs)
    if isinstance(inputs, list | tuple) and any(isinstance(item, os.PathLike) for item in inputs[:1]):
        inputs = Paths(inputs)
    labels = find_file(options.labels) if options.labels else None
    if isinstance(inputs, Paths):
        given = list(dict.fromkeys(os.fspath(item) for item in inputs))
        files = find_files(given, labels, options, quarantine)
        one_file = len(given) == len(files) == 1 and (
            is_spooled(files[0]) or given[0].endswith(files[0].name)
        )
        if one_file:
            with catching(quarantine.causes if quarantine else None, *files):
                files = [settle_plain_text(files[0], Hints(options.named), is_spooled(files[0]))]
        return Corpus(files, None, labels, options, one_file, quarantine)
    return Corpus([], FrameTable(to_frame(inputs)), labels, options)


def read_table(path: Location, header: bool = True) -> pl.DataFrame:
    """A whole table, with its columns of numbers parsed. Without a header they are column_1, column_2..."""
    refuse_forked()
    table = open_table(find_file(path), Hints(header=header))
    rows = table.read(table.columns)
    return with_numbers(table, rows, {name: name for name in table.columns}, None).drop(ROW)


def read_document(path: Location) -> str:
    """The text of one file. With a suffix that is not a document's, it is taken for plain text."""
    return document_text(find_file(path))
