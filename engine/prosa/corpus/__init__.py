"""Users' files in, tables out. This package knows nothing of language."""

from prosa.corpus.batches import BATCH_BYTES, FILE, FLAGS, ROW, ROW_BYTES, place
from prosa.corpus.corpus import Corpus, open_corpus, read_document, read_table
from prosa.corpus.discovery import Paths
from prosa.corpus.ids import RepeatedIds
from prosa.corpus.options import ReadOptions
from prosa.corpus.piece import Piece
from prosa.corpus.storage import InputFile, filesystem
from prosa.corpus.writers import TABLE_SUFFIXES, open_writer, write_table
from prosa.corpus.writers.destination import check_output, replacing

__all__ = [
    "BATCH_BYTES",
    "FILE",
    "FLAGS",
    "ROW",
    "ROW_BYTES",
    "TABLE_SUFFIXES",
    "Corpus",
    "InputFile",
    "Paths",
    "Piece",
    "ReadOptions",
    "RepeatedIds",
    "check_output",
    "filesystem",
    "open_corpus",
    "open_writer",
    "place",
    "read_document",
    "read_table",
    "replacing",
    "write_table",
]
