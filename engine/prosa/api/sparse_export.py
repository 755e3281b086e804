"""`extract` to a sparse matrix: the indices, then the counts of n-grams."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from prosa.corpus import Corpus, check_output
from prosa.corpus.writers.sparse_export import SPARSE_SUFFIXES, sparse_export_files, write_sparse_export
from prosa.errors import InputError
from prosa.extraction import Extractor
from prosa.options import Location
from prosa.options.commands import ExtractOptions

_MIN_COUNT = 2


def sparse_export(options: ExtractOptions) -> "SparseExport | None":
    """None unless the output names a .npz or .mtx file."""
    output, ngrams, min_count = options.output, options.ngrams, options.min_count
    if not isinstance(output, str | os.PathLike) or not os.fspath(output).lower().endswith(SPARSE_SUFFIXES):
        if ngrams is not None or min_count is not None:
            raise InputError("--ngrams and --min-count are for a sparse matrix: give -o FILE.npz or FILE.mtx")
        return None
    written = (
        "-".join(map(str, ngrams)) if isinstance(ngrams, tuple) else str(1 if ngrams is None else ngrams)
    )
    found = re.fullmatch(r"([1-8])(?:-([1-8]))?", written)
    if not found or (lengths := (int(found[1]), int(found[2] or found[1])))[0] > lengths[1]:
        raise InputError(f"--ngrams is a length from 1 to 8, or a range such as 1-3, not {written}")
    return SparseExport(os.fspath(output), lengths, _MIN_COUNT if min_count is None else min_count)


@dataclass(frozen=True)
class SparseExport:
    path: str
    lengths: tuple[int, int]
    min_count: int

    @contextlib.contextmanager
    def open(
        self, corpus: Corpus, extractor: Extractor, workers: int | None, inputs: Sequence[Location]
    ) -> Iterator[Callable[[pl.DataFrame], object]]:
        """Takes the batches of rows. They are held, since the n-grams are known only after the last text."""
        for file in sparse_export_files(self.path):
            check_output(file, inputs)
        frames: list[pl.DataFrame] = []
        yield frames.append
        if not frames:
            raise InputError("there are no texts to make a matrix of")
        from scipy import sparse

        from prosa.api.ngrams import count_ngrams

        rows, options = pl.concat(frames), extractor.spec
        counts = count_ngrams(
            corpus if options.unit == "text" else rows["unit_text"],
            ngrams=self.lengths,
            min_count=self.min_count,
            lang=options.lang,
            annotator=options.annotator,
            workers=workers,
        )
        # A sparse matrix has no null, and 0 would be a wrong value.
        indices = sparse.csr_array(rows.select(extractor.names).cast(pl.Float64).to_numpy())
        columns = pl.DataFrame(
            {
                "column": [*extractor.names, *("ngram:" + counts.columns)],
                "family": [index.family for index in extractor.indices] + ["ngrams"] * len(counts.columns),
            }
        )
        matrix = sparse.hstack([indices, counts.matrix], format="csr")
        write_sparse_export(matrix, rows.drop(extractor.names), columns, self.path)
