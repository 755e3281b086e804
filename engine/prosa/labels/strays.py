"""Values that do not belong with the others: codes for a missing value, slipped digits and misspelt names."""

import math
import re
from collections import Counter

import numpy as np

from prosa.labels.cells import Place
from prosa_kernels.jit import Array

#: What statistics packages and their users write for "no value": 9, -99, 999, 888 and the like.
_CODE = re.compile(r"-?(9+|99+[78]|7{2,}|8{2,})")
_MOST_STRAY = 0.2  # The share of rows on either side, besides codes.
#: A gap is wide when it is this many times the range of the usual values, which few rows understate.
_WIDE, _WIDE_AMONG_FEW = 0.95, 30
_FEWEST_STEPS = 4
#: A code needs this share of the gap. A large one is no part of any tail.
_FOR_CODES, _LARGE_CODE = 0.5, 99
#: A 0 or -1 this many steps from the others counts as a code.
_STEPS_FROM_ZERO = 25
_TAIL_ROWS = 20
#: A tail is long when it is this many times the other half of the values, or their middle half.
_LONG = 2.5
#: On a logarithmic scale, how many times longer than the tail so far a gap may be.
_AFTER_RATINGS, _AFTER_SHORT_TAIL, _AFTER_LONG_TAIL = 2.4, 6, 12
#: Values that fill this share of a few steps are ratings. Skewed ones need many rows to differ from counts.
_FILLED, _MOST_RATING_STEPS, _SKEWED_RATING_ROWS = 0.55, 12, 50
_MOST_NAMED = 5
_MISSPELT_SHARE = 0.1


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:g}"))


def _tail_allowance(usual: Array, step: float) -> float:
    low, first, middle, third, high = np.quantile(usual, [0, 0.25, 0.5, 0.75, 1])
    steps = (high - low) / step
    if steps <= _MOST_RATING_STEPS and np.count_nonzero(np.diff(usual)) >= _FILLED * steps:
        if middle > low:
            return _AFTER_RATINGS
        return _AFTER_LONG_TAIL if len(usual) < _SKEWED_RATING_ROWS else 2 * _AFTER_RATINGS
    is_long = high - middle > _LONG * (middle - low) or high - third > _LONG * (third - first)
    return _AFTER_LONG_TAIL if is_long else _AFTER_SHORT_TAIL


def _lies_apart(usual: Array, value: float, written: float) -> bool:
    """Whether `value` is too far above the ascending `usual` ones, which are not all equal.

    For a low value all are mirrored, and `written` is the value as it was.
    """
    gap, span = value - usual[-1], usual[-1] - usual[0]
    width = _WIDE + _WIDE_AMONG_FEW / len(usual)
    if gap <= _FOR_CODES * width * span:
        return False
    gaps = np.diff(usual)
    step = gaps[gaps > 0].min()
    is_code = _is_code(written) or (written in (0, -1) and gap > _STEPS_FROM_ZERO * step)
    leeway = _FOR_CODES if is_code else 1
    if gap <= max(leeway * width * span, max(leeway * width, _WIDE) * _FEWEST_STEPS * step):
        return False
    allowance = _tail_allowance(usual, step)
    if is_code and (abs(written) >= _LARGE_CODE or allowance == _AFTER_SHORT_TAIL):
        return True
    # Counts and times thin out towards their largest values. Hill's estimate says how fast.
    origin = usual[0] - max(step, (np.median(usual) - usual[0]) / 2)
    tail = np.log(usual[-min(_TAIL_ROWS, (len(usual) + 1) // 2) - 1 :] - origin)
    return math.log(value - origin) - tail[-1] > leeway * allowance * (tail[1:] - tail[0]).mean()


def find_wild(values: Array) -> Array:
    """Whether a wide gap parts each value from the rest, unless a long tail leads to it.

    The usual values grow outwards from the middle ones, so that a wild value cannot hide another.
    """
    ordered = np.sort(values[~np.isnan(values)])
    distinct, starts = np.unique(ordered, return_index=True)
    if len(distinct) < 3:
        return np.zeros(len(values), bool)
    edges = [*starts.tolist(), len(ordered)]
    plain = ordered[~np.isin(ordered, [end for end in (*distinct[:2], *distinct[-2:]) if _is_code(end)])]
    plain = plain if len(plain) else ordered
    margin = min(math.ceil(_MOST_STRAY * len(plain)), (len(plain) - 1) // 2)
    low, high = np.searchsorted(distinct, plain[[margin, -1 - margin]]).tolist()
    mirrored = -ordered[::-1]

    def admits(position: int) -> bool:
        value, start, end = distinct[position], edges[low], edges[high + 1]
        if low == high:
            return True
        if position > high:
            return not _lies_apart(ordered[start:end], value, value)
        if value <= -_LARGE_CODE and _is_code(value) and distinct[low] >= 0:
            return False
        return not _lies_apart(mirrored[len(ordered) - end : len(ordered) - start], -value, value)

    while True:
        sides = [(distinct[low] - distinct[low - 1], low - 1)] if low else []
        sides += [(distinct[high + 1] - distinct[high], high + 1)] if high + 1 < len(distinct) else []
        nearest = next((position for _, position in sorted(sides) if admits(position)), None)
        if nearest is None:
            return (values < distinct[low]) | (values > distinct[high])
        low, high = min(low, nearest), max(high, nearest)


def name_rows(chosen: Array, place: Place, values: Array | None = None) -> str:
    """The places of the first few chosen rows, each with its value."""
    rows = np.flatnonzero(chosen)
    named = [place(row) + ("" if values is None else f" ({values[row]:g})") for row in rows[:_MOST_NAMED]]
    return "; ".join(named) + (f" and {len(rows) - _MOST_NAMED:,} more" if len(rows) > _MOST_NAMED else "")


def describe_wild(values: Array, wild: Array, column: str, place: Place) -> str:
    usual = values[~wild & ~np.isnan(values)]
    others = f"the other values, {usual.min():g} to {usual.max():g}" if len(usual) else "the model's scale"
    return f"{name_rows(wild, place, values)}: in '{column}', far from {others}"


def _is_slip(name: str, other: str) -> bool:
    """One letter of a word is added, dropped, changed, or swapped with the next. B1 is no slip for B2."""
    words = [pair for pair in zip(name.split(), other.split(), strict=False) if pair[0] != pair[1]]
    if name.count(" ") != other.count(" ") or len(words) != 1:
        return False
    written, meant = words[0]
    if len(meant) < 3:
        return False
    while written and written[0] == meant[:1]:
        written, meant = written[1:], meant[1:]
    while written and written[-1] == meant[-1:]:
        written, meant = written[:-1], meant[:-1]
    is_one_edit = max(len(written), len(meant)) == 1 or (len(written) == 2 and written == meant[::-1])
    return is_one_edit and (written + meant).isalpha()


def find_misspelt(counts: Counter[str]) -> tuple[str, str] | None:
    """A rare name, and the common one for which it is a slip of the keyboard."""
    pairs = ((name, other) for name in counts for other in counts)
    rare = (
        pair
        for pair in pairs
        if counts[pair[0]] <= max(_MISSPELT_SHARE * counts[pair[1]], 1) < counts[pair[1]]
    )
    return next((pair for pair in rare if _is_slip(*pair)), None)
