"""Figures as users get them: with their intervals, beside their usual limits, and ready for JSON."""

import math
from collections.abc import Container
from typing import Any

import numpy as np

from prosa.metrics.figures import FIGURES, Limit
from prosa.metrics.resampling import interval
from prosa_kernels.jit import Array

_SLACK = 1e-9  # A figure that is exactly on its limit passes, whatever its last bits.
_PAST = {"at least": "under ", "at most": "over ", "within": "beyond ±"}


def defined(value: Any) -> Any:
    """Make `value` fit for JSON, at any depth: numbers become Python's own, and NaN becomes None."""
    if isinstance(value, dict):
        return {key: defined(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [defined(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _excess(value: float, limit: Limit) -> float:
    if limit.side == "at least":
        return limit.value - value
    return (abs(value) if limit.side == "within" else value) - limit.value


def judge(key: str, values: Array, beside: Container[str] = ()) -> dict[str, Any]:
    """Return a figure's entry in an evaluation, from its value followed by its bootstrap values.

    Only the model's figures have limits, and not those whose keys start with `human_` or `length_`.
    `beside` holds the keys of the figures that are given with it.
    """
    low, high = interval(values)
    entry = {"value": values[0], "low": low, "high": high, "limit": None, "past_limit": False}
    if key in FIGURES and (limit := FIGURES[key].limit) and (limit.yields_to or "") not in beside:
        is_chance = limit.beyond_chance and low <= 0 <= high
        entry |= {"limit": limit.value, "past_limit": _excess(values[0], limit) > _SLACK and not is_chance}
    return entry


def limit_notes(subject: str, entries: dict[str, dict[str, Any]]) -> list[str]:
    """Write a sentence about `subject` for each of the entries from `judge` that is past its limit."""
    notes = []
    for key, entry in entries.items():
        if entry["past_limit"] and (limit := FIGURES[key].limit):
            ends = [limit.value, -limit.value] if limit.side == "within" else [limit.value]
            reaches = any(entry["low"] <= end <= entry["high"] for end in ends)
            doubt = ", though its 95% interval reaches the limit" if reaches else ""
            past = f"{_PAST[limit.side]}{limit.value:.2f}"
            notes.append(f"{subject}: {FIGURES[key].title} is {entry['value']:.3f}, {past}{doubt}.")
    return notes


def ranking_figure(estimate: Container[str]) -> str:
    """The key of the figure by which candidates are ranked: RMSE for numbers, and accuracy for classes."""
    return "rmse" if "rmse" in estimate else "accuracy"
