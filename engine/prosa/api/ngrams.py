"""`prosa.count_ngrams`."""

from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from prosa import progress
from prosa.annotation import Stage, open_annotator
from prosa.corpus import ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.extraction.from_options import settle_language
from prosa.features import ngrams as counting
from prosa.features.matrix import to_scipy
from prosa.options import takes
from prosa.options.commands import NgramOptions
from prosa.run.executors import open_mapper
from prosa_kernels.learn.sparse import Sparse

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LONGEST = 8


class NgramMatrix(NamedTuple):
    matrix: "csr_array"  # float32 (texts, columns)
    columns: pl.Series
    ids: pl.Series


@takes(NgramOptions)
def count_ngrams(inputs: Any, options: NgramOptions) -> NgramMatrix:
    """Count how often each text has each n-gram of lower-cased words.

    Returns
    -------
    (matrix, columns, ids)
        A SciPy array of shape (texts, n-grams), the n-grams in the order in which they first occur, and the
        texts' ids.

    Examples
    --------
    >>> count_ngrams(["The cat saw the dog."], (1, 2), min_count=2, lang="en").columns.to_list()
    ['the']
    """
    ngrams, content_words = options.ngrams, options.content_words
    shortest, longest = (ngrams, ngrams) if isinstance(ngrams, int) else ngrams
    if not 1 <= shortest <= longest <= _LONGEST:
        raise InputError(f"n-grams are from 1 to {_LONGEST} words long, the shortest first, not {ngrams}")
    corpus = open_corpus(inputs, ReadOptions.of(options))
    annotate = open_annotator(options.annotator or "builtin", settle_language(corpus, options)).annotate
    kind = counting.Kind(counting.content_words if content_words else counting.words, shortest, longest)

    def count(batch: pl.DataFrame) -> tuple[pl.Series, counting.Counted]:
        return batch["id"], kind.count_all(
            annotate(batch["text"], Stage.TAGS if content_words else Stage.WORDS)
        )

    collector, ids = counting.Collector(kind), [pl.Series("id", dtype=pl.String)]
    with open_mapper(options) as mapper, progress.task("Counting") as advance:
        for batch_ids, counted in mapper(count, corpus.batches()):
            collector.add(counted)
            ids.append(batch_ids)
            advance(len(batch_ids))
    counts, keys, names = collector.finish(min_count=options.min_count)
    assert isinstance(counts, Sparse)
    for array in counts:
        array.flags.writeable = True  # They are the caller's now.
    return NgramMatrix(to_scipy(counts, len(keys)), names.alias("ngram"), pl.concat(ids))
