"""How often the tests of `evaluate` find a difference in simulated scores: `python -m bench.paired_test`."""

import argparse
import logging
from collections.abc import Iterator

import numpy as np
import polars as pl

import prosa
from bench.tables import print_table

#: The title of each case, its writers, the texts of each, the new engine's noise, and whether to group.
CASES = [
    ("equal engines, 30 writers", 30, 1, 0.5, True),
    ("equal engines, 200 writers", 200, 1, 0.5, True),
    ("equal engines, 15 writers of 8 texts", 15, 8, 0.5, True),
    ("equal engines, 40 writers of 5 texts", 40, 5, 0.5, True),
    ("the same without --group", 40, 5, 0.5, False),
    ("a worse engine, 200 writers", 200, 1, 0.75, True),
]


def simulate(generator: np.random.Generator, writers: int, texts: int, noise: float) -> pl.DataFrame:
    """Scores from 1 to 5. Half of the variance of each scorer's error is shared by a writer's texts."""
    writer = np.repeat(np.arange(writers), texts)

    def draw(deviation: float) -> np.ndarray:
        return (
            deviation * (generator.normal(size=writers)[writer] + generator.normal(size=len(writer))) / 2**0.5
        )

    true = 3 + draw(1)
    scorers = {"human": 0.5, "old": 0.5, "new": noise}
    return pl.DataFrame(
        {name: (true + draw(sd)).round().clip(1, 5) for name, sd in scorers.items()} | {"writer": writer}
    )


def measure(generator: np.random.Generator, runs: int) -> Iterator[tuple[str, str, str]]:
    for title, writers, texts, noise, is_grouped in CASES:
        options = {"label": "human", "scale": "1:5:1", "group": "writer" if is_grouped else None}
        tables = (simulate(generator, writers, texts, noise) for _ in range(runs))
        evaluations = (prosa.evaluate(each, scores="new", against="old", **options) for each in tables)
        tests = [each.results[0]["paired_test"]["figures"]["qwk"] for each in evaluations]
        difference, found = np.mean([(test["difference"], test["p"] < 0.05) for test in tests], axis=0)
        yield title, f"{difference:.3f}", f"{found:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    logging.getLogger("prosa").setLevel(logging.ERROR)
    rows = measure(np.random.default_rng(0), parser.parse_args().runs)
    print_table("The paired test", ["Case", "Mean difference in QWK", "A difference is found"], rows)


if __name__ == "__main__":
    main()
