"""False alarms on edited text, and agreement with raters: python -m bench.mechanics DATA

The rules were developed on the even rows and articles of these corpora, so only the odd ones are measured.
"""

import argparse
from pathlib import Path

import polars as pl

from bench.tables import print_table
from prosa.extraction import ExtractionSpec, Extractor

#: For each language: a corpus of edited text, a corpus of essays, and the essays' ratings.
_CORPORA = {
    "en": ("onestopenglish", "ellipse", ("grammar", "conventions")),
    "pt": ("porsimples", "essay_br", ("c1",)),
}


def read_odd_rows(data: Path, name: str, limit: int | None) -> pl.DataFrame:
    corpus = pl.read_parquet(data / "corpora" / f"{name}.parquet")
    number = pl.col("article").rank("dense") if "article" in corpus.columns else pl.int_range(pl.len())
    return corpus.filter(number % 2 == 1).slice(0, limit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--texts", type=int, help="use only this many of each corpus")
    arguments = parser.parse_args()
    for language, (edited_name, essays_name, ratings) in _CORPORA.items():
        extractor = Extractor(ExtractionSpec(lang=language, indices=("mechanics",)))
        edited, essays = (
            corpus.hstack(extractor(corpus["text"]).frame)
            for corpus in (
                read_odd_rows(arguments.data, name, arguments.texts) for name in (edited_name, essays_name)
            )
        )
        rows = []
        for name in extractor.names:
            means = (f"{corpus.select(pl.mean(name)).item():.3f}" for corpus in (edited, essays))
            agreement = (f"{essays.select(pl.corr(name, rating)).item():.2f}" for rating in ratings)
            rows.append([f"`{name}`", *means, *agreement])
        title = f"{len(edited)} edited texts ({edited_name}) and {len(essays)} essays ({essays_name})"
        print_table(title, ("Index", "Edited", "Essays", *(f"r, {rating}" for rating in ratings)), rows)


if __name__ == "__main__":
    main()
