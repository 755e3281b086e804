"""What changes when one model takes another's place: their agreement, and who moves by how much."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from prosa import metrics
from prosa.analysis.evaluation import judging
from prosa.analysis.evaluation.alignment import Aligned, align
from prosa.analysis.evaluation.judging import ROWS, Measured, Result, Subgroup
from prosa.analysis.evaluation.moves import describe_moves, largest_moves, moves_frame
from prosa.analysis.evaluation.paired_test import decide, describe_failure, labels_of, paired_test
from prosa.analysis.evaluation.ratings import Ratings
from prosa.analysis.evaluation.results import Evaluation, RatedLabel, label_result, subgroup_members
from prosa.analysis.evaluation.scores import Scores, Writers, account_for, rate
from prosa.corpus.messages import counted
from prosa.labels.cells import sample
from prosa.labels.groups import title_of
from prosa.metrics import Figures, Paired
from prosa_kernels.jit import Array

_OF_REPORTED = {"qwk", "exact", "adjacent", "kappa", "smd_rounded", "higher", "lower"}
_OF_UNROUNDED = {"r", "smd", "mean_change", "mean_distance", "sd_ratio"}
_OF_SUBGROUP_REPORTED = {"exact_gap", "exact", "higher", "lower"}
_OF_SUBGROUP_UNROUNDED = {"difference", "mean_change"}
#: Only these mean something when the two scales differ.
_SCALE_FREE = {"r", "difference"}
_MOST_IDS = 100


class Change(NamedTuple):
    """One label, as the new and the old model score it, with people's ratings if there are any."""

    new: Scores
    old: Scores
    ratings: Ratings | None


def _figures(part: Aligned, pairs: Sequence[Paired], *keys: set[str]) -> Figures:
    figures = {ROWS: pairs[0].samples.size}
    for paired, own in zip(pairs, keys, strict=True):
        figures |= metrics.measure_only(paired, own if part.is_one_scale else own & _SCALE_FREE)
    return {key: figures[key] for key in (ROWS, *metrics.FIGURES) if key in figures}


def _of_samples(part: Aligned, subgroups: dict[Subgroup, Array], counts: Array) -> list[Figures]:
    pairs = part.pairs(counts)
    groups = ([paired.subgroup(rows) for paired in pairs] for rows in subgroups.values())
    return [
        _figures(part, pairs, _OF_REPORTED, _OF_UNROUNDED),
        *(_figures(part, group, _OF_SUBGROUP_REPORTED, _OF_SUBGROUP_UNROUNDED) for group in groups),
    ]


def _measure(parts: list[Aligned], members: dict[Subgroup, Array], writers: Writers) -> list[Measured]:
    found = [judging.subgroups_among(members, part.rows) for part in parts]
    measures = [functools.partial(_of_samples, *each) for each in zip(parts, found, strict=True)]
    groups = writers.resampled(np.concatenate([part.rows for part in parts]))
    return [
        *map(
            Measured.of, metrics.bootstrap_parts(measures, [len(part.rows) for part in parts], groups), found
        )
    ]


def _left_out(change: Change, any_left: bool) -> Result:
    new, old = change.new, change.old
    by_new, by_old = new.is_scored, old.is_scored
    rows = {
        "in_training": by_new & by_old & (new.is_seen | old.is_seen),
        "only_model": by_new & ~by_old,
        "only_against": by_old & ~by_new,
        "not_scored": ~by_new & ~by_old,
    }
    said = {
        "in_training": "that one or both of the models were trained on, word for word or nearly",
        "only_model": f"that only the new model scores ({old.why_unscored(rows['only_model'])})",
        "only_against": f"that only the old model scores ({new.why_unscored(rows['only_against'])})",
        "not_scored": f"that neither scores ({new.why_unscored(rows['not_scored'])})",
    }
    counts = {cause: int(own.sum()) for cause, own in rows.items()}
    causes = [f"{counted(count, 'row')} {said[cause]}" for cause, count in counts.items() if count]
    account_for(new.name, causes, any_left, bool(counts["in_training"]))
    ids = new.rows.frame["id"]
    alone = {cause: ids.filter(rows[cause])[:_MOST_IDS].to_list() for cause in ("only_model", "only_against")}
    return {"left_out": counts, "scored_by_one": alone}


def _scale_notes(name: str, parts: list[Aligned]) -> tuple[list[str], list[str]]:
    """Notes of scales that differ, and of those that differ too much for any limit to be judged."""
    slight, wholly = [], []
    for part in parts:
        new, old = (str(scale).partition(", ")[2] for scale in part.scales)
        differ = f"{title_of(name, part.by)}: the new scale is {new}, and the old one {old}"
        if not part.is_one_scale:
            hint = " If they are one scale, give it with --scale." * (not part.scales[0].classes)
            wholly.append(f"{differ}, so only standardised scores are compared, and no QWK or SMD.{hint}")
        elif new.casefold() != old.casefold() and part.new.scale.task != "regression":
            slight.append(f"{differ}. A score is taken to mean the same on both.")
    return slight, wholly


def _compare(
    change: Change, writers: Writers, members: dict[Subgroup, Array], scale_is_given: bool
) -> tuple[Result, pl.DataFrame]:
    new, old, ratings = change
    usable = new.is_scored & old.is_scored & ~new.is_seen & ~old.is_seen
    parts = [
        part
        for ours in new.parts
        for theirs in old.parts
        if (part := align(title_of(new.name, ours.by), ours, theirs, usable, scale_is_given))
    ]
    result: Result = {"label": new.name, "against": old.name, **_left_out(change, bool(parts))}
    whole, each = judging.judge_parts(_measure(parts, members, writers), members)
    result |= whole
    described = [describe_moves(part) | entries for part, entries in zip(parts, each, strict=True)]
    verdict = judging.verdict(f"{new.name}, new against old", result, described, members)
    slight, notes = _scale_notes(new.name, parts)
    if lost := result["left_out"]["only_against"]:
        ids = sample([str(name) for name in result["scored_by_one"]["only_against"]])
        notes.append(
            f"{new.name}: the new model gives no score to {counted(lost, 'row')} that had one: {ids}."
        )
    missed = judging.unscored(new.name, result["rows"], result["left_out"]["not_scored"])
    result |= {"notes": slight + notes + verdict.past, "failures": notes + verdict.failures + missed}
    result |= {"not_judged": verdict.too_small, "people": None, "paired_test": None}
    label = rate(new, ratings, writers, ~usable) if ratings else RatedLabel([], {})
    if rated := label.parts:
        unlabelled = result["rows"] - sum(len(each.rows) for each in rated)
        label = label._replace(left_out={"unlabelled": unlabelled, "not_scored": 0})
        result["people"] = label_result(label, new.rows, members, ", new against people") | {
            "out_of_fold": False
        }
        result["paired_test"] = paired_test(parts, rated, writers)
        for key in ("notes", "failures", "not_judged"):
            result[key] += result["people"][key]
    elif ratings:
        result["notes"].append(
            f"{new.name}: none of the compared rows has a label, so there is no paired test."
        )
        result["failures"].append(result["notes"][-1])
    frames = [moves_frame(new, part, *labels_of(part, rated, len(usable))) for part in parts]
    result |= {"largest_moves": largest_moves(parts, frames), "parts": described}
    return result, pl.concat(frames, how="vertical_relaxed")


def against_another(
    changes: list[Change], writers: Writers, subgroups: Sequence[str], scale_is_given: bool
) -> Evaluation:
    """Compare two models on the rows that both scored and neither was trained on."""
    members = subgroup_members(changes[0].new.rows.frame, subgroups)
    results, frames = zip(
        *(_compare(each, writers, members, scale_is_given) for each in changes), strict=True
    )
    tested = [result for result in results if result["paired_test"]]
    decide([result["paired_test"] for result in tested])
    for result in tested:
        if failure := describe_failure(result["label"], result["paired_test"]):
            result["notes"].append(failure)
            result["failures"].append(failure)
    return Evaluation(metrics.defined(results), pl.concat(frames, how="vertical_relaxed"))
