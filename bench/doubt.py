"""How well intervals, doubts and --review hold on new texts: `python -m bench.doubt DATA`.

The method's constants were chosen on the development third of each corpus. The other rows are halved, and
each half is scored by the default scorer, trained on everything else.
"""

import argparse
import dataclasses
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import prosa
from bench.accuracy.corpora import TASKS, Task
from bench.tables import print_table
from prosa.model.calibration import disagree
from prosa.model.trained import Head
from prosa.training.calibration import thirds

_BY_PROMPT = {"lang": "en", "by": "prompt"}
_TASKS = {
    "ELLIPSE": TASKS["ellipse"],
    "ASAP": Task("asap", ("score",), "qwk", _BY_PROMPT),
    "Essay-BR": TASKS["essay_br"],
    "CLEAR": TASKS["clear"],
    "Summaries": Task("summaries", ("content", "wording"), "rmse", _BY_PROMPT | {"source_column": "source"}),
}
_REVIEWED = 0.2
_BINS = 5


def _alone(model: prosa.Model, heads: list[Head]) -> prosa.Model:
    return prosa.Model(dataclasses.replace(model.trained, heads=heads))


def _score(
    model: prosa.Model, head: Head, rows: pl.DataFrame, cut: float, workers: int | None
) -> pl.DataFrame:
    """One head's columns, under names without the label's."""
    label, scale = head.label.name, head.scale
    rows = rows if head.by is None else rows.filter(pl.col("prompt").cast(pl.String) == head.by)
    scores = _alone(model, [head]).score(rows, workers=workers)
    decisions = _alone(model, [head]).score(rows, cut=cut, review=_REVIEWED, workers=workers)
    # A head without its calibration gives every text the same margins.
    fixed = _alone(model, [dataclasses.replace(head, calibration=None)]).score(rows, workers=workers)
    human, predicted = (column.to_numpy() for column in (rows[label], scores[f"predicted_{label}"]))
    found = {name: scores[f"{name}_{label}"] for name in ("raw", "lower", "upper", "doubt")}
    found |= {"fixed_lower": fixed[f"lower_{label}"], "fixed_upper": fixed[f"upper_{label}"]}
    frame = pl.DataFrame(found).with_columns(
        part=pl.lit(f"{label} {head.by}"),
        human=scale.rounded(human),
        low=scale.low,
        step=scale.step,
        words=rows["words"],
        disagrees=disagree(scale, human, predicted, None),
        wrong=disagree(scale, human, predicted, cut),
        cut_doubt=decisions[f"doubt_{label}"],
        reviewed=decisions["flags"].str.contains("review"),
    )
    return frame.drop_nulls("raw")


def scored_rows(task: Task, arguments: argparse.Namespace) -> pl.DataFrame:
    frame = pl.read_parquet(arguments.data / "corpora" / f"{task.corpus}.parquet")
    words = prosa.extract(frame, lang=task.options["lang"], indices="words", workers=arguments.workers)
    frame, found = frame.with_columns(words["words"]), []
    halves = pl.Series([zlib.crc32(f"half {key}".encode()) >> 8 & 1 for key in frame["id"]])
    for half in (0, 1):
        is_new = ~task.is_development(frame) & (halves == half)
        known = frame.filter(~is_new)
        known = known.sample(min(arguments.rows, len(known)), seed=half) if arguments.rows else known
        model = prosa.train(known, task.labels[: arguments.labels], workers=arguments.workers, **task.options)
        for head in model.trained.heads:
            own = frame if head.by is None else frame.filter(pl.col("prompt").cast(pl.String) == head.by)
            # The median of a small sample may be its lowest label, which divides nothing.
            cut = max(np.median(own[head.label.name]), head.scale.low + head.scale.step)
            found.append(_score(model, head, frame.filter(is_new), cut, arguments.workers))
    return pl.concat(found)


def _coverages(rows: pl.DataFrame, prefix: str) -> list[str]:
    """Overall, and the range over the six thirds. Thirds are taken within each label and prompt."""
    covered = pl.col("human").is_between(f"{prefix}lower", f"{prefix}upper")
    parts = rows.with_columns(covered=covered).partition_by("part")
    inside = np.concatenate([part["covered"] for part in parts])
    members = np.hstack(
        [np.r_[thirds(part["raw"].to_numpy()), thirds(part["words"].to_numpy())] for part in parts]
    )
    each = [inside[own].mean() for own in members]
    return [f"{inside.mean():.1%}", f"{100 * min(each):.1f} to {max(each):.1%}"]


def _sizes(rows: pl.DataFrame, prefix: str) -> tuple[float, float]:
    """The mean width of the intervals, and the mean number of levels in them."""
    lower, upper = (pl.col(f"{prefix}{end}") for end in ("lower", "upper"))
    first, last = (((end - pl.col("low")) / pl.col("step")).round(4) for end in (lower, upper))
    return rows.select(width=(upper - lower).mean(), levels=(last.floor() - first.ceil() + 1).mean()).row(0)


def interval_row(rows: pl.DataFrame) -> list[str]:
    (width, levels), (fixed_width, fixed_levels) = _sizes(rows, ""), _sizes(rows, "fixed_")
    return [
        *_coverages(rows, ""),
        _coverages(rows, "fixed_")[1],
        f"{width:.3g} ({fixed_width:.3g})",
        f"{levels:.2f} ({fixed_levels:.2f})" if rows["step"][0] else "",
    ]


def _calibration_error(doubts: pl.Series, happened: pl.Series) -> str:
    """The mean and the largest gap between doubt and outcome, in equal groups by doubt."""
    gaps = (doubts - happened.cast(pl.Float64)).to_numpy()[doubts.arg_sort()]
    sizes = [abs(group.mean()) for group in np.array_split(gaps, _BINS)]
    return f"{np.mean(sizes):.3f} ({max(sizes):.3f})"


def doubt_row(rows: pl.DataFrame) -> list[str]:
    shares = rows.select(
        "wrong", "reviewed", caught=(pl.col("reviewed") & pl.col("wrong")).sum() / pl.sum("wrong")
    )
    return [
        _calibration_error(rows["doubt"], rows["disagrees"]),
        _calibration_error(rows["cut_doubt"], rows["wrong"]),
        *(f"{share:.1%}" for share in shares.mean().row(0)),
    ]


def _titled(name: str, rows: pl.DataFrame, each_part: bool) -> Iterator[tuple[str, pl.DataFrame]]:
    yield name, rows
    if each_part and rows["part"].n_unique() > 1:
        for (part,), own in rows.group_by("part", maintain_order=True):
            yield f"{name}, {part.removesuffix(' None')}", own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--only", nargs="+", choices=_TASKS, default=list(_TASKS))
    parser.add_argument("--rows", type=int, help="train on a sample of so many rows")
    parser.add_argument("--labels", type=int, help="use only so many of each corpus's labels")
    parser.add_argument("--parts", action="store_true", help="add a line for each label and prompt")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    found = [
        titled
        for name in arguments.only
        for titled in _titled(name, scored_rows(_TASKS[name], arguments), arguments.parts)
    ]
    header = ["Covered", "In each third", "With fixed margins", "Width (fixed)", "Levels held (fixed)"]
    lines = [[name, len(rows), *interval_row(rows)] for name, rows in found]
    print_table("90% intervals", ["Corpus", "Scores", *header], lines)
    header = ["Error of doubt (largest)", "With the cut (largest)", "Wrong decisions", "Reviewed", "Caught"]
    print_table("Doubt", ["Corpus", *header], [[name, *doubt_row(rows)] for name, rows in found])


if __name__ == "__main__":
    main()
