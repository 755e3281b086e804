"""Users' files in, tables out. This package knows nothing of language.

On the way in, `opening` makes a `Corpus` through these steps:

1. `discovery` and `folders` find the files, and `storage` opens their bytes, with `buckets` for the cloud.
2. The readers in `tables` and `documents` give rows, whose texts are decoded and repaired by `text`.
3. `columns` finds the text and the id, `labels` joins a table of ratings, and `conditions` serves --where.
   `column_types` gives each column one type, with the parser in `numbers`.
4. A `Piece` is a part of the corpus that a worker can read alone, and it yields rows as `batches` describes.

For a dataset, `quarantine` notes the files that cannot be read, so that the run can go on without them.

On the way out, `writers` has a writer for each format.
"""

from prosa.corpus.batches import BATCH_BYTES, FILE, FLAGS, ROW, ROW_BYTES, place, speech_of
from prosa.corpus.corpus import Corpus
from prosa.corpus.discovery import Paths
from prosa.corpus.ids import RepeatedIds
from prosa.corpus.opening import open_corpus, read_document, read_table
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
    "speech_of",
    "write_table",
]
