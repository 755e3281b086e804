"""The drift of one `score` run: its summary, its report, its warning and its limit."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from prosa.errors import DriftError
from prosa.model.drift.verdict import FEWEST_TEXTS, Comparison, Gap, Group, find_gaps, judge
from prosa.model.drift.watch import Watch
from prosa.options.commands import ScoreOptions
from prosa.run.summary import Summary

if TYPE_CHECKING:
    from prosa.report.names import Names
    from prosa.report.page import Section

_log = logging.getLogger("prosa")

#: A year of nights, and some reruns.
_RUNS_READ = 400


def _to_dict(comparison: Comparison) -> dict[str, Any]:
    """Six digits are more than any sample warrants."""
    return {
        key: float(f"{value:.6g}") if isinstance(value, float) else value
        for key, value in vars(comparison).items()
    }


def _size(comparisons: Sequence[Comparison]) -> float:
    return round(max((abs(each.shift) for each in comparisons if each.moved), default=0.0), 3)


def _group_to_dict(group: Group) -> dict[str, Any]:
    return {
        "by": group.by,
        "texts": group.texts,
        "alarm": any(each.moved for each in group.comparisons),
        "size": _size(group.comparisons),
        "scores": [_to_dict(each) for each in group.comparisons if each.is_of_scores],
    }


def _standing(earlier: Iterable[dict[str, Any]], texts: int) -> Iterator[dict[str, Any]]:
    """The `earlier` runs, newest first, whose drift counts against a run of so many `texts`.

    A retry must not turn a failure into a success. So a verdict stands until enough texts to be judged have
    followed it, and a run that was cut short is judged with the one that finishes its work.
    """
    for run in earlier:
        if drift := run.get("drift"):
            if texts >= FEWEST_TEXTS and drift.get("checked", True):
                return
            yield run
            texts += drift["texts"]
        is_redone = run.get("rows") and run.get("options", {}).get("redo")
        if is_redone or (run.get("inputs") or {}).get("pruned"):
            return


class RunDrift:
    """The words of reports are loaded only when there is something to say, which spares a small run."""

    def __init__(self, watch: Watch, options: ScoreOptions) -> None:
        self._watch, self._options = watch, options
        self._judged: tuple[int, int] | None = None
        self._drift: dict[str, Any] = {}
        self._gaps: list[Gap] = []
        self._is_checked = False

    @property
    def _names(self) -> "Names":
        from prosa.report.names import Names

        return Names(self._watch.scorer.model)

    def _runs(self) -> Iterable[dict[str, Any]]:
        """The dataset's latest runs, newest first."""
        if not self._options.is_dataset:
            return []
        from prosa.run.store import dataset_runs

        return itertools.islice(dataset_runs(self._options), _RUNS_READ)

    def _judge(self, summary: Summary) -> dict[str, Any]:
        if self._judged == (progress := (summary.done.rows, summary.failed_again)):
            return self._drift
        verdict = judge(self._watch, summary.done.sums, summary.failed_again)
        self._judged, self._gaps, moved = progress, find_gaps(self._watch, verdict), verdict.moved
        self._drift = {
            "alarm": bool(moved),
            "size": _size(moved),
            "texts": verdict.whole.texts,
            "moved": list(map(_to_dict, moved)),
            "measures": list(map(_to_dict, verdict.whole.comparisons)),
            "groups": list(map(_group_to_dict, verdict.groups)),
        }
        return self._drift

    def to_dict(self, summary: Summary) -> dict[str, Any]:
        drift: dict[str, Any] = self._judge(summary) | {"checked": self._is_checked}
        if (has_few := drift["texts"] < FEWEST_TEXTS) or not (drift["moved"] or self._gaps):
            return drift | {"not_compared": [f"A comparison takes {FEWEST_TEXTS} texts or more."] * has_few}
        from prosa.report.drift import describe_gap, describe_move

        names = self._names
        return drift | {
            "moved": [each | {"message": describe_move(each, names)} for each in drift["moved"]],
            "not_compared": [describe_gap(gap, names) for gap in self._gaps],
        }

    def check(self, summary: Summary) -> DriftError | None:
        drift, limit, whose = self._judge(summary), self._options.max_drift, "the run"
        self._warn(drift)
        self._is_checked = True
        if limit is None:
            return None
        if drift["size"] <= limit and not self._options.redo and not (summary.inputs or {}).get("pruned"):
            standing = _standing(self._runs(), drift["texts"])
            if run := next((run for run in standing if run["drift"]["size"] > limit), None):
                which = (
                    "the last run that was judged"
                    if run["drift"].get("checked", True)
                    else "an unfinished run"
                )
                drift, whose = run["drift"], f"{which} ({run['started']})"
        if drift["size"] <= limit:
            return None
        from prosa.report.drift import describe_move

        largest = describe_move(max(drift["moved"], key=lambda each: abs(each["shift"])), self._names)
        return DriftError(
            f"{whose} has drifted by {drift['size']:.2f} SD, over --max-drift {limit:g}. {largest}", summary
        )

    def _warn(self, drift: dict[str, Any]) -> None:
        """Whoever sets a limit is told what it does not cover."""
        gaps = self._gaps if self._options.max_drift is not None and drift["texts"] else []
        if not drift["alarm"] and not gaps:
            return
        from prosa.report.drift import describe_gap, describe_moves

        if drift["alarm"]:
            lines = [
                "These texts have drifted from the model's training texts.",
                *describe_moves(drift, self._names),
            ]
            _log.warning("\n  ".join(lines))
        for gap in gaps:
            _log.info(f"Drift: {describe_gap(gap, self._names)}")

    def sections(self) -> list["Section"]:
        """Once the run is over."""
        from prosa.report.drift import drift_section, history_section

        names, is_dataset = self._names, self._options.is_dataset
        own = [drift_section(self._drift, self._gaps, names, is_dataset)] if self._drift.get("texts") else []
        return own + history_section([*self._runs()][::-1], names)
