"""The names of the figures, and their usual limits."""

from typing import Any

from prosa.metrics.agreement import interval
from prosa_kernels.jit import Array

#: Each figure's title, in the order shown. Those of agreement also come prefixed `human_` and `length_`.
TITLES = {
    "qwk": "QWK",
    "exact": "exact agreement",
    "adjacent": "adjacent agreement",
    "kappa": "kappa",
    "f1_macro": "macro F",
    "r": "r",
    "rmse": "RMSE",
    "smd": "SMD",
    "smd_rounded": "SMD of rounded scores",
    "coverage": "90% intervals cover",
    "degradation_qwk": "degradation of QWK",
    "degradation_r": "degradation of r",
    "degradation_kappa": "degradation of kappa",
    "prmse": "PRMSE",
    "difference": "standardised difference",
}

_AT_LEAST = {"qwk": 0.70}
_AT_MOST = {"degradation_qwk": 0.10, "degradation_r": 0.10, "degradation_kappa": 0.10}
_WITHIN = {"smd": 0.15, "smd_rounded": 0.15, "difference": 0.10}
_SLACK = 1e-9  # A figure that is exactly on its limit passes, whatever its last bits.


def report_figure(name: str, values: Array) -> dict[str, Any]:
    """From a figure's value followed by its bootstrap values."""
    value, limit, past = values[0], None, False
    if name in _AT_LEAST:
        limit = _AT_LEAST[name]
        past = value < limit - _SLACK
    elif limit := _AT_MOST.get(name) or _WITHIN.get(name):
        past = (abs(value) if name in _WITHIN else value) > limit + _SLACK
    low, high = interval(values[1:])
    # Some of many subgroups always differ by chance.
    past = past and not (name == "difference" and low <= 0 <= high)
    return {"value": value, "low": low, "high": high, "limit": limit, "past_limit": past}


def limit_notes(subject: str, figures: dict[str, dict[str, Any]]) -> list[str]:
    """A sentence for each figure that is past its limit."""
    notes = []
    for name, figure in figures.items():
        if figure["past_limit"]:
            side = "under " if name in _AT_LEAST else "beyond ±" if name in _WITHIN else "over "
            chance = figure["low"] <= figure["limit"] <= figure["high"] or (
                name in _WITHIN and figure["low"] <= -figure["limit"] <= figure["high"]
            )
            notes.append(
                f"{subject}: {TITLES[name]} is {figure['value']:.3f}, {side}{figure['limit']:.2f}"
                + ", though its 95% interval reaches the limit" * bool(chance)
                + "."
            )
    return notes
