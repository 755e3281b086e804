"""How far the values move when a long source is searched in part. Its one argument is DATA."""

import sys
from pathlib import Path
from unittest import mock

import polars as pl

from bench.tables import print_table
from prosa.extraction import ExtractionSpec, Extractor
from prosa_kernels.indices import source_index

_INDICES = ("source_sentence_similarity", "source_sentence_overlap", "source_sentences_used")


def _row(source: str, texts: pl.Series) -> list[str]:
    spec = ExtractionSpec(indices=_INDICES, source=source)
    bounded = Extractor(spec)(texts).frame.select(_INDICES)
    with mock.patch.object(source_index, "MOST_SENTENCES_COMPARED", sys.maxsize):
        exact = Extractor(spec)(texts).frame.select(_INDICES)
    changes = bounded / exact - 1
    return [f"{len(source.split()):,}", *(f"{each.mean():+.1%} ({each.abs().max():.1%})" for each in changes)]


def main(data: Path) -> None:
    novels = pl.read_parquet(data / "text" / "en_novels.parquet")["text"]
    texts = novels[70:90].str.head(12_000)
    rows = (_row("\n\n".join(novels[20 : 20 + count]), texts) for count in (11, 22, 44))
    title = "Change from the exact value in 20 passages of other novels: the mean, and the largest"
    print_table(title, ("Words of the source", *(f"`{name}`" for name in _INDICES)), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
