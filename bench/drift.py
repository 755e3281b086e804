"""False alarms and detection of drift: python -m bench.drift DATA [--dev] [--old FOLDER]

Each case trains on a random part of a corpus and scores the rest, as it is and damaged. Nights are then drawn
from those texts and judged as `score` judges a run. The limits were chosen on the cases of --dev, which share
no corpus with the others. --old takes a folder with models of release 0.1.0, each named after its case and
trained on the first rows of `shuffled(corpus, 0)`.
"""

import argparse
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import prosa
from bench.tables import print_table
from prosa.model.drift.verdict import judge
from prosa.model.drift.watch import Observed, Watch
from prosa.model.scorer import Scorer
from prosa_kernels.jit import Array

NIGHT, MOST_HELD_OUT = 200, 1500
_TRAITS = ["cohesion", "syntax", "vocabulary", "phraseology", "grammar", "conventions"]


class Case(NamedTuple):
    name: str
    corpus: str
    rows: int
    #: How many models are trained, each on other rows. Small training sets differ the most.
    models: int
    options: dict[str, Any]


DEVELOPMENT = [
    Case("CLEAR", "clear", 150, 6, {"label": "easiness"}),
    Case("Essay-BR", "essay_br", 150, 6, {"label": "score"}),
    Case("School stages", "school_stages_pt", 150, 4, {"label": "level", "task": "class"}),
    Case("Summaries", "summaries", 600, 2, {"label": ["content", "wording"], "source_column": "source"}),
]
REPORTED = [
    Case("ELLIPSE", "ellipse", 150, 8, {"label": "cohesion"}),
    Case("ELLIPSE", "ellipse", 1000, 1, {"label": "cohesion"}),
    Case("ELLIPSE, six labels", "ellipse", 500, 1, {"label": _TRAITS}),
    Case("ELLIPSE, 20 groups", "ellipse", 1200, 1, {"label": "cohesion", "by": "group"}),
    Case("ASAP, by prompt", "asap", 450, 3, {"label": "score", "by": "prompt"}),
    Case("UOL", "uol_essays", 150, 8, {"label": "score"}),
    Case("UOL", "uol_essays", 1000, 1, {"label": "score"}),
    Case("UOL, three classes", "uol_essays", 300, 2, {"label": "band", "task": "class"}),
]
OLD = [
    Case("ELLIPSE, 0.1.0", "ellipse", 600, 1, {}),
    Case("ASAP, by prompt, 0.1.0", "asap", 900, 1, {}),
    Case("UOL, 0.1.0", "uol_essays", 600, 1, {}),
]


def shuffled(corpus: pl.DataFrame, seed: int) -> pl.DataFrame:
    return corpus.sample(fraction=1, shuffle=True, seed=seed)


def _read(data: Path, case: Case) -> pl.DataFrame:
    corpus = pl.read_parquet(data / "corpora" / f"{case.corpus}.parquet")
    if case.options.get("label") == "band":
        thirds = sum((pl.col("score") > pl.col("score").quantile(each)).cast(int) for each in (1 / 3, 2 / 3))
        return corpus.with_columns(band=thirds.replace_strict([0, 1, 2], ["weak", "fair", "good"]))
    return corpus.with_columns(group=pl.int_range(pl.len()) % 20)


def _damages(texts: pl.Series) -> dict[str, Callable[[str], str]]:
    """The milder cuts leave all but the longest quarter of the texts whole."""
    limit = int(np.quantile(texts.str.len_chars().to_numpy(), 0.75))
    damages: dict[str, Callable[[str], str]] = {
        "cut to 1,000": lambda text: text[:1000],
        "longest quarter cut": lambda text: text[:limit],
        "cut at a full stop": lambda text: (
            text[: text.rfind(".", 0, limit) + 1 or limit] if len(text) > limit else text
        ),
    }
    if texts.str.strip_chars().str.contains("\n").to_numpy().mean() > 0.5:
        damages["breaks lost"] = lambda text: re.sub(r"\s*\n\s*", " ", text)
    return damages


def _observe(watch: Watch, frame: pl.DataFrame) -> Observed:
    measured = watch.scorer.measure(frame)
    return watch.observe(frame, measured, watch.scorer.predict(measured))


def _weaker(watch: Watch, observed: Observed) -> Array:
    """Chances of being drawn under which the first score's mean is half an SD lower, within each baseline."""
    scores = observed.values[:, 0] / watch.usual["spread"][observed.places, 0]
    for place in np.unique(observed.places):
        scores[observed.places == place] -= np.nanmean(scores[observed.places == place])
    known, scores = np.isfinite(scores), np.nan_to_num(scores)
    tilted = [known * np.exp(-tilt * scores) for tilt in np.arange(0, 3, 0.01)]
    chances = min(tilted, key=lambda each: abs(np.average(scores, weights=each) + 0.5))
    return chances / chances.sum()


def _nights(watch: Watch, held: pl.DataFrame, nights: int, seed: int) -> Iterator[tuple[str, bool]]:
    """The kind of each night, and whether it raised an alarm."""
    random, clean = np.random.default_rng(seed), _observe(watch, held)

    def alarms(kind: str, observed: Observed, rows: Array) -> tuple[str, bool]:
        return kind, bool(judge(watch, watch.add_up(Observed(*(each[rows] for each in observed)))).moved)

    prompts = held["prompt"].value_counts().sort("prompt") if "prompt" in held.columns else None
    large = [] if prompts is None else prompts.filter(pl.col("count") >= NIGHT)["prompt"].to_list()
    chances = _weaker(watch, clean)
    for night in range(nights):
        yield alarms("200 texts", clean, random.choice(len(held), NIGHT, replace=False))
        yield alarms("20 to 30", clean, random.choice(len(held), random.integers(20, 31), replace=False))
        yield alarms("half an SD", clean, random.choice(len(held), NIGHT, p=chances))
        if large:
            own = np.flatnonzero(held["prompt"] == large[night % len(large)])
            yield alarms("one prompt", clean, random.choice(own, NIGHT, replace=False))
    yield alarms("all held out", clean, np.arange(len(held)))
    some = held[: 2 * NIGHT]
    for kind, damage in _damages(held["text"]).items():
        damaged = _observe(watch, some.with_columns(text=pl.Series(list(map(damage, some["text"])))))
        for _ in range(nights // 5):
            yield alarms(kind, damaged, random.choice(len(some), NIGHT, replace=False))


def measure(case: Case, data: Path, nights: int, old: Path | None) -> dict[str, list[bool]]:
    corpus, found = _read(data, case), defaultdict(list)
    for seed in range(case.models):
        rows = shuffled(corpus, seed)
        if case in OLD and old:
            model = prosa.load(old / f"{case.corpus}.prosa")
        else:
            model = prosa.train(rows[: case.rows], workers=1, **case.options)
        watch = Watch(Scorer(model.trained, quiet=True))
        for kind, alarm in _nights(watch, rows[case.rows :][:MOST_HELD_OUT], nights // case.models, seed):
            found[kind].append(alarm)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--old", type=Path)
    parser.add_argument("--nights", type=int, default=600)
    given = parser.parse_args()
    logging.getLogger("prosa").setLevel(logging.ERROR)
    cases = DEVELOPMENT if given.dev else REPORTED + OLD * bool(given.old)
    kinds = ["200 texts", "20 to 30", "one prompt", "all held out", "half an SD"]
    kinds += ["cut to 1,000", "longest quarter cut", "cut at a full stop", "breaks lost"]

    def row(case: Case) -> list[object]:
        found = measure(case, given.data, given.nights, given.old)
        shares = (f"{100 * np.mean(found[kind]):.1f}" if found[kind] else "–" for kind in kinds)
        return [case.name, f"{case.rows:,}", case.models, *shares]

    print_table("Nights with an alarm, in percent", ["Case", "Trained on", "Models", *kinds], map(row, cases))


if __name__ == "__main__":
    main()
