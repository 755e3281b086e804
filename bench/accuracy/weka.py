"""CFS beside Weka's, on the same ARFF: `python -m bench.accuracy.weka DATA` (needs Java and weka.jar)."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import prosa
from bench.tables import print_table
from prosa_kernels.learn.cfs import select_subset
from prosa_kernels.learn.discretise import discretise

LABELS = {
    "onestopenglish": "level",
    "porsimples": "level",
    "school_stages_pt": "level",
    "essay_br": "c1",
    "clear": "category",
    "ellipse": "cohesion",
}


def write_arff(path: Path, table: np.ndarray, labels: np.ndarray) -> None:
    header = ["@relation indices", *(f"@attribute a{column} numeric" for column in range(table.shape[1]))]
    header += [f"@attribute class {{{','.join(map(str, range(labels.max() + 1)))}}}", "@data"]
    np.savetxt(path, np.column_stack([table, labels]), "%.9g", ",", header="\n".join(header), comments="")


def run_weka(jar: str, arff: Path, *arguments: str) -> tuple[str, float]:
    started = time.perf_counter()
    done = subprocess.run(
        ["java", "-cp", jar, *arguments, str(arff)], capture_output=True, text=True, check=True
    )
    return done.stdout, time.perf_counter() - started


def measure(corpus: str, arguments: argparse.Namespace, arff: Path) -> list[str]:
    frame = pl.read_parquet(arguments.data / "corpora" / f"{corpus}.parquet")
    indices = prosa.extract(frame).drop("id", "flags")
    # Prosa fills nulls before it selects. Weka takes values within 1e-6 for equal, hence the rounding.
    table = (
        indices.select(pl.all().cast(pl.Float64).fill_null(pl.all().median()).fill_null(0))
        .to_numpy()
        .round(4)
    )
    labels = np.unique(frame[LABELS[corpus]].to_numpy(), return_inverse=True)[1]
    write_arff(arff, table, labels)
    search = ("weka.attributeSelection.CfsSubsetEval", "-s", "weka.attributeSelection.BestFirst", "-i")
    printed, whole = run_weka(arguments.jar, arff, *search)
    _, loading = run_weka(arguments.jar, arff, "weka.core.Instances")
    theirs = [
        int(number) - 1 for number in re.findall(r"Selected attributes: ([\d,]+)", printed)[0].split(",")
    ]
    select_subset(discretise(table[:, :20], labels), labels)  # Loads the kernels.
    started = time.perf_counter()
    ours = select_subset(discretise(table, labels), labels).tolist()
    seconds = time.perf_counter() - started
    sizes = map(str, (len(table), table.shape[1], len(theirs), len(ours)))
    return [
        corpus,
        *sizes,
        "yes" if ours == theirs else "no",
        f"{whole:.2f}",
        f"{whole - loading:.2f}",
        f"{seconds:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", nargs="+", choices=LABELS, default=list(LABELS))
    parser.add_argument("--jar", default="/usr/share/java/weka.jar")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(corpus, arguments, Path(folder, "indices.arff")) for corpus in arguments.only]
    header = [
        "Corpus",
        "Rows",
        "Indices",
        "Weka chose",
        "Prosa chose",
        "Same",
        "Weka, s",
        "Less loading, s",
        "Prosa, s",
    ]
    print_table("CFS", header, rows)


if __name__ == "__main__":
    main()
