"""`prosa.count_ngrams`."""

from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from prosa import progress
from prosa.annotation import Stage, open_annotator
from prosa.api.settings import index_options
from prosa.corpus import ReadOptions, open_corpus
from prosa.errors import InputError
from prosa.features import ngrams as counting
from prosa.features.matrix import to_scipy
from prosa.run.executors import open_mapper

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LONGEST = 8


class NgramMatrix(NamedTuple):
    matrix: "csr_array"  # float32 (texts, columns)
    columns: pl.Series
    ids: pl.Series


def count_ngrams(
    inputs: Any,
    ngrams: int | tuple[int, int] = 1,
    *,
    min_count: int = 1,
    content_words: bool = False,
    lang: str | None = None,
    annotator: str | None = None,
    workers: int | None = None,
    **reading: Any,
) -> NgramMatrix:
    """How often each text has each n-gram of lower-cased words, for `ngrams` = n or (shortest, longest).

    Columns are in the order in which they first occur. `reading` takes `text`, `id`, `where` and the like.

    >>> count_ngrams(["The cat saw the dog."], (1, 2), min_count=2, lang="en").columns.to_list()
    ['the']
    """
    shortest, longest = (ngrams, ngrams) if isinstance(ngrams, int) else ngrams
    if not 1 <= shortest <= longest <= _LONGEST:
        raise InputError(f"n-grams are from 1 to {_LONGEST} words long, the shortest first, not {ngrams}")
    corpus = open_corpus(inputs, ReadOptions(**reading))
    options = index_options(corpus, lang, annotator)
    annotate = open_annotator(options.annotator, options.lang).annotate
    kind = counting.Kind(counting.content_words if content_words else counting.words, shortest, longest)

    def count(batch: pl.DataFrame) -> tuple[pl.Series, counting.Counted]:
        return batch["id"], kind.count_all(
            annotate(batch["text"], Stage.TAGS if content_words else Stage.WORDS)
        )

    collector, ids = counting.Collector(kind), [pl.Series("id", dtype=pl.String)]
    with open_mapper(workers, "threads") as mapper, progress.task("Counting") as advance:
        for batch_ids, counted in mapper(count, corpus.batches()):
            collector.add(counted)
            ids.append(batch_ids)
            advance(len(batch_ids))
    counts, keys, names = collector.finish(min_count=min_count)
    for array in counts:
        array.flags.writeable = True  # They are the caller's now.
    return NgramMatrix(to_scipy(counts, len(keys)), names.alias("ngram"), pl.concat(ids))
