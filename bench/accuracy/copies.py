"""How many drafts are found, and how many other texts pass for them: `python -m bench.accuracy.copies DATA`.

The limits were chosen on the even-numbered rows, with words replaced, texts halved and a word appended. This
measures the odd-numbered rows.
"""

import argparse
import random
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import prosa
from bench.tables import print_table

_TRAINED, _DRAFTED = 600, 200
_CORPORA = {
    "ELLIPSE": ("ellipse", "cohesion", {}),
    "ASAP": ("asap", "score", {}),
    "UOL (pt)": ("uol_essays", "score", {}),
    "Summaries": ("summaries", "content", {"source_column": "source"}),
    "Summaries, no source": ("summaries", "content", {}),
    "Short answers": ("short_answers", "label", {}),
}
Revision = Callable[[str, str, random.Random], str]


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def _edited(share: float) -> Revision:
    """That share of the words is dropped, replaced, or followed by another."""

    def revise(text: str, other: str, generator: random.Random) -> str:
        words, pool = text.split(), other.split()
        for place in generator.sample(range(len(words)), round(share * len(words))):
            new = generator.choice(pool)
            words[place] = generator.choice(["", new, f"{words[place]} {new}"])
        return " ".join(words)

    return revise


def _with_typos(text: str, _: str, generator: random.Random) -> str:
    return " ".join(word[1::-1] + word[2:] if generator.random() < 0.05 else word for word in text.split())


def _reordered(text: str, _: str, generator: random.Random) -> str:
    return " ".join(generator.sample(_sentences(text), len(_sentences(text))))


def _third_rewritten(text: str, other: str, _: random.Random) -> str:
    words = text.split()
    third = len(words) // 3
    return " ".join([*words[:third], *other.split()[:third], *words[2 * third :]])


_REVISIONS: dict[str, Revision] = {
    "a word appended": lambda text, *_: f"{text} Thanks.",
    "typos in 5% of words": _with_typos,
    "10% of words edited": _edited(0.1),
    "25% edited": _edited(0.25),
    "40% edited": _edited(0.4),
    "sentences reordered": _reordered,
    "a third rewritten": _third_rewritten,
    "every other sentence": lambda text, *_: " ".join(_sentences(text)[::2]),
    "another text appended": lambda text, other, _: f"{text} {other}",
}


def _train(frame: pl.DataFrame, label: str, options: dict[str, str]) -> tuple[prosa.Model, np.ndarray]:
    """A cheap model, and each row's group."""
    model = prosa.train(frame, label, learner="majority", features="linguistic", indices="words", **options)
    assert model.training
    return model, model.training.examples.copies.families


def _share_seen(model: prosa.Model, frame: pl.DataFrame) -> float:
    return model.score(frame)["flags"].str.contains("in_training").to_numpy().mean()


def measure(frame: pl.DataFrame, label: str, options: dict[str, str]) -> dict[str, str]:
    frame = (
        frame.drop("id").unique("text", maintain_order=True)[1::2].sample(fraction=1, shuffle=True, seed=0)
    )
    trained, new = frame[:_TRAINED], frame[_TRAINED:]
    model, families = _train(trained, label, options)
    cells = {}
    for name, revise in _REVISIONS.items():
        generator, pairs = random.Random(0), zip(trained["text"][:_DRAFTED], new["text"], strict=False)
        drafts = trained[:_DRAFTED].with_columns(text=pl.Series([revise(*pair, generator) for pair in pairs]))
        joined = _train(pl.concat([trained, drafts]), label, options)[1]
        cells[name] = (
            f"{(joined[:_DRAFTED] == joined[_TRAINED:]).mean():.0%} / {_share_seen(model, drafts):.0%}"
        )
    sizes = np.bincount(families)
    cells["**other writers' texts**"] = f"{(sizes[families] > 1).mean():.1%} / {_share_seen(model, new):.1%}"
    cells["their largest group"] = str(sizes.max())
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    corpora = parser.parse_args().data / "corpora"
    columns = {
        title: measure(pl.read_parquet(corpora / f"{name}.parquet"), label, options)
        for title, (name, label, options) in _CORPORA.items()
    }
    rows = [[case, *(cells[case] for cells in columns.values())] for case in next(iter(columns.values()))]
    print_table("Near-copies: in one group / flagged in_training", ["", *columns], rows)


if __name__ == "__main__":
    main()
