"""Agreement with published readability values, and time against length: python -m bench.indices DATA"""

import argparse
import time
from pathlib import Path

import polars as pl

from bench.tables import print_table
from prosa.annotation import MAX_TEXT_BYTES
from prosa.extraction import ExtractionSpec, Extractor

_PUBLISHED = {"flesch_reading_ease": "published_flesch", "l2_readability": "published_l2_readability"}


def print_agreement(corpus: pl.DataFrame) -> None:
    both = corpus.hstack(Extractor(ExtractionSpec(indices=tuple(_PUBLISHED)))(corpus["text"]).frame)
    rows = []
    for ours, theirs in _PUBLISHED.items():
        pair = both.select(ours, theirs).drop_nulls()
        figures = pair.select(pl.corr(ours, theirs).alias("r"), pl.all().mean()).row(0)
        rows.append([ours, len(pair), *(f"{figure:.3f}" for figure in figures)])
    print_table(
        "Agreement with the CLEAR corpus", ("Index", "Texts", "r", "Our mean", "Published mean"), rows
    )


def seconds(extractor: Extractor, text: str) -> float:
    """The least CPU time of three runs."""
    texts, times = pl.Series([text]), []
    for _ in range(3):
        start = time.process_time()
        extractor(texts).frame  # noqa: B018
        times.append(time.process_time() - start)
    return min(times)


def print_growth(corpus: pl.DataFrame, size: int) -> None:
    prose = "\n\n".join(corpus["text"]).encode("ascii", "ignore").decode()
    shapes = {
        "Prose": (prose, "text"),
        "Prose, by idea unit": (prose, "idea"),
        "One endless sentence": (
            " ".join(word for word in prose.lower().split() if word.isalpha()) + " ",
            "text",
        ),
        "One endless word": ("ab", "text"),
        "One endless compound": ("well-", "text"),
        "One repeated word": ("the ", "text"),
        "One repeated sentence": ("The dog ran. ", "text"),
    }
    rows = []
    for name, (piece, unit) in shapes.items():
        extractor = Extractor(ExtractionSpec(unit=unit, source=corpus["text"][0]))
        text = piece * (size // len(piece) + 1)
        short, long = seconds(extractor, text[: size // 10]), seconds(extractor, text[:size])
        rows.append([name, f"{short:.3f}", f"{long:.3f}", f"{long / short:.1f}"])
    rows.append(["Over the limit", "", f"{seconds(extractor, 'a' * (MAX_TEXT_BYTES + 1)):.3f}", ""])
    header = ("One text, all indices and a source", f"{size // 10:,} bytes", f"{size:,} bytes", "Ratio")
    print_table("CPU seconds against length", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of research data")
    parser.add_argument("--bytes", type=int, default=9_000_000, help="the length of the longer texts")
    arguments = parser.parse_args()
    corpus = pl.read_parquet(arguments.data / "corpora" / "clear.parquet")
    print_agreement(corpus)
    print_growth(corpus, arguments.bytes)


if __name__ == "__main__":
    main()
