"""`python -m bench.scale.units DATA`: the peak memory of one text of 10 MB, split into smaller units."""

import argparse
import itertools
import os
import random
import sys
import tempfile
from pathlib import Path

import polars as pl

import prosa
from bench.tables import print_table
from bench.throughput.workbench import time_process

_BYTES = 9_990_000
_SHORT_SENTENCES = 1_000_000


def long_texts(data: Path) -> dict[str, str]:
    essays = [pl.read_parquet(data / f"corpora/{name}.parquet")["text"] for name in ("clear", "ellipse")]
    book = pl.concat(essays).str.join("\n\n").item().encode()[:_BYTES].decode(errors="ignore")
    words = [word for word in book.split() if word.isascii() and word.isalpha() and len(word) in (3, 4)]
    pick = random.Random(0).choice
    short = (f"{pick(words).capitalize()} {pick(words).lower()}." for _ in range(_SHORT_SENTENCES))
    return {"Essays, end to end": book, "A million two-word sentences": " ".join(short)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the research data folder")
    parser.add_argument("--units", nargs="+", default=["paragraph", "sentence", "idea"])
    parser.add_argument("--model", type=Path, help="by default, one is trained on ELLIPSE")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        if not (model := options.model):
            trained = prosa.train(options.data / "corpora/ellipse.parquet", label="cohesion")
            trained.save(model := Path(folder, "model.prosa"))
        for number, (name, text) in enumerate(long_texts(options.data).items()):
            pl.DataFrame({"text": [text]}).write_parquet(table := f"{folder}/{number}.parquet")
            for unit in options.units:
                cells = []
                for command, ending in itertools.product(
                    (["extract"], ["score", model]), (".parquet", os.sep)
                ):
                    output = f"{folder}/{number}-{unit}-{command[0]}{ending}"
                    run = time_process(
                        sys.executable, "-m", "prosa", *command, table, "--unit", unit, "-o", output
                    )
                    cells.append(f"{run.megabytes:,.0f}")
                rows.append([name, unit, *cells])
    columns = ["`extract` to a file", "to a dataset", "`score` to a file", "to a dataset"]
    print_table("Peak MB for one text of 10 MB", ["Text", "Unit", *columns], rows)


if __name__ == "__main__":
    main()
