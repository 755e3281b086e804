"""Plots as inline SVG, through Matplotlib. Their size does not depend on the number of rows."""

import functools
import io
import math
import textwrap
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Concatenate, ParamSpec

import numpy as np

from prosa.report.page import PALETTE, show
from prosa.report.wording import number, say
from prosa_kernels.jit import Array

P = ParamSpec("P")

_BLUE, _ORANGE, _RED, _GREY, _INK = PALETTE[0], PALETTE[1], PALETTE[5], "#aab3bd", "#1d2733"
#: In inches, for a column of the page and for its whole width.
_HALF, _WIDE = 4.8, 9.8
_MOST_TICKS = 13
_SQUARE = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j, 1 + 1j]) / 2
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "prosa",
    "text.parse_math": False,  # A class may be called $5-$10.
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.axisbelow": True,
    "grid.color": "#e8ecf0",
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], _INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], _GREY),
}
#: Matplotlib's settings belong to the whole process.
_SETTINGS = threading.Lock()


def _as_svg(draw: Callable[Concatenate[Any, P], None]) -> Callable[P, str]:
    """Give `draw` a new figure, and return what it drew."""

    @functools.wraps(draw)
    def plot(*arguments: P.args, **keywords: P.kwargs) -> str:
        import matplotlib.style
        from matplotlib.figure import Figure

        with _SETTINGS, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The browser draws the letters, in its own fonts.
            figure = Figure((_HALF, 3.4), layout="constrained")
            draw(figure, *arguments, **keywords)
            figure.savefig(
                svg := io.StringIO(),
                format="svg",
                metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
            )
        return svg.getvalue()[svg.getvalue().index("<svg") :]

    return plot


def _short(name: object, most: int = 22) -> str:
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in str(name)).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def _name_ticks(axis: Any, names: Sequence[object], room: int | None = None) -> None:
    """Name each place, or every few. `room` is how many letters fit along the axis unturned."""
    step = math.ceil(len(names) / _MOST_TICKS) or 1
    labels = [_short(name) for name in names[::step]]
    turned = {}
    if room is not None and labels:
        width = room // len(labels)
        if max(len(word) for label in labels for word in [*label.split(), ""]) <= width:
            labels = [textwrap.fill(label, max(1, width)) for label in labels]
        else:
            turned = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(range(0, len(names), step), labels, **turned)


def _tick(value: float, _: object) -> str:
    return number(round(value, 12) + 0.0, ",.10g")


def bins(values: Array, count: int = 24) -> tuple[Array, Array]:
    """Counts and edges. Whole numbers get whole bins, which would otherwise look like a comb."""
    if not len(values):
        return np.zeros(count), np.linspace(0, 1, count + 1)
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-9 * max(1, abs(high)):
        return np.histogram(values, count + 1, (low - max(1, abs(low)), high + max(1, abs(low))))
    if (values == np.round(values)).all():
        width = math.ceil((high - low + 1) / count)
        return np.histogram(values, np.arange(low - 0.5, high + width, width))
    return np.histogram(values, count)


@_as_svg
def histograms(figure: Any, columns: Mapping[str, Array], wide: bool = True) -> None:
    across = min(3, len(columns)) if wide else 1
    down = math.ceil(len(columns) / across)
    if wide:
        figure.set_size_inches(_WIDE, 2.2 * down)
        figure.get_layout_engine().set(hspace=0.1, wspace=0.05)
    for place, (name, values) in enumerate(columns.items(), 1):
        axes = figure.add_subplot(down, across, place, title=_short(name, 40))
        counts, edges = bins(values, int(np.clip(2 * len(values) ** 0.4, 6, 30)))
        shares = 100 * counts / max(1, len(values))
        axes.bar(
            edges[:-1], shares, np.diff(edges), align="edge", color=_BLUE, edgecolor="white", linewidth=0.5
        )
        axes.yaxis.set_major_formatter(lambda share, _: f"{number(share)}%")
        axes.xaxis.set_major_formatter(_tick)
        axes.locator_params(nbins=5)
        axes.grid(axis="y")


@_as_svg
def distribution(figure: Any, levels: Sequence[str], series: Mapping[str, Sequence[int]], label: str) -> None:
    """How many rows have each level, for one or two kinds of rater."""
    axes = figure.add_subplot(xlabel=_short(label, 50), ylabel=say("column.rows"))
    width = 0.8 / len(series)
    for place, (name, counts) in enumerate(series.items()):
        centres = np.arange(len(levels)) - 0.4 + width * (place + 0.5)
        bars = axes.bar(
            centres, counts, width, label=name, color=_BLUE if place == len(series) - 1 else _GREY
        )
        if len(levels) * len(series) <= 12:
            axes.bar_label(bars, [number(count, ",") for count in counts], fontsize=8.5, padding=2)
    _name_ticks(axes.xaxis, levels, 55)
    axes.yaxis.get_major_locator().set_params(integer=True, nbins=5)
    axes.yaxis.set_major_formatter(_tick)
    axes.margins(y=0.1)
    axes.grid(axis="y")
    if len(series) > 1:
        figure.legend(loc="outside upper right", ncols=len(series))


@_as_svg
def control_chart(
    figure: Any,
    runs: Sequence[str],
    lines: Mapping[str, Mapping[int, float]],
    alarms: Sequence[int],
    limit: float,
    label: str,
) -> None:
    """A line for each measure, through its value at the place of each run that has one."""
    figure.set_size_inches(_WIDE, 3.4)
    axes = figure.add_subplot(ylabel=label, xlim=(-0.5, len(runs) - 0.5))
    spans = [(place - 0.5, 1) for place in alarms]
    axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), color=_RED, alpha=0.15, linewidth=0)
    for height in (-limit, limit):
        axes.axhline(height, color=_GREY, linestyle="--", linewidth=1)
    for colour, (name, line) in zip(PALETTE, lines.items(), strict=False):
        axes.plot([*line], [*line.values()], ".-", color=colour, linewidth=1, label=_short(name, 45))
    _name_ticks(axes.xaxis, runs, 110)
    axes.yaxis.set_major_formatter(_tick)
    axes.grid(axis="y")
    if lines:
        figure.legend(loc="outside upper right", ncols=min(3, len(lines)))


def _shade(axes: Any, shades: Array, texts: Callable[[int, int], str]) -> None:
    """A grid of cells from white (0) to blue (1). NaN is a cell that does not exist."""
    from matplotlib import colormaps
    from matplotlib.patches import Rectangle

    labelled = shades.shape[1] <= _MOST_TICKS
    for row, column in np.argwhere(np.isfinite(shades)):
        shade = shades[row, column]
        colour = colormaps["Blues"](0.03 + 0.85 * shade)
        axes.add_artist(Rectangle((column - 0.5, row - 0.5), 1, 1, fc=colour, ec="white", lw=1.5 * labelled))
        if labelled:
            ink = "white" if shade > 0.6 else _INK
            size = 9.5 if shades.shape[1] < 8 else 8
            axes.text(column, row, texts(row, column), ha="center", va="center", color=ink, fontsize=size)
    axes.set(xlim=(-0.5, shades.shape[1] - 0.5), ylim=(len(shades) - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


@_as_svg
def confusion(figure: Any, levels: Sequence[str], counts: Array) -> None:
    axes = figure.add_subplot(xlabel="model", ylabel="human")
    shares = np.sqrt(counts / max(1, counts.max()))
    if len(levels) > _MOST_TICKS:
        shares[counts == 0] = np.nan
    _shade(axes, shares, lambda row, column: f"{counts[row, column]:,.0f}" if counts[row, column] else "")
    for level in range(len(levels)):
        axes.plot(level + _SQUARE.real, level + _SQUARE.imag, color=_INK, linewidth=0.7, clip_on=False)
    _name_ticks(axes.xaxis, levels, 45)
    _name_ticks(axes.yaxis, levels)


@_as_svg
def grid(
    figure: Any, rows: Sequence[str], columns: Sequence[str], values: Array, higher_is_better: bool
) -> None:
    figure.set_size_inches(_WIDE, 0.9 + 0.36 * len(rows))
    axes = figure.add_subplot()
    merit = values if higher_is_better else -values
    shades = (merit - np.nanmin(merit)) / (np.nanmax(merit) - np.nanmin(merit) or 1)
    _shade(axes, 0.05 + 0.95 * shades, lambda row, column: show(float(values[row, column])))
    axes.set_yticks(range(len(rows)), [_short(name, 40) for name in rows])
    most = max(12, 120 // len(columns))
    headings = ["\n".join(_short(line, most) for line in name.split("\n")) for name in columns]
    axes.set_xticks(range(len(columns)), headings)
    axes.xaxis.tick_top()


@_as_svg
def calibration(figure: Any, predicted: Array, observed: Array, names: tuple[str, str]) -> None:
    """The mean of `observed`, with its 95% interval, in up to ten equal groups by `predicted`."""
    axes = figure.add_subplot(xlabel=names[0], ylabel=names[1])
    cuts = np.quantile(predicted, np.linspace(0, 1, int(np.clip(len(predicted) // 10, 2, 10)) + 1)[1:-1])
    group_of = np.searchsorted(cuts, predicted)
    groups = [np.flatnonzero(group_of == group) for group in np.unique(group_of)]
    across, up = ([values[rows].mean() for rows in groups] for values in (predicted, observed))
    errors = [1.96 * observed[rows].std() / math.sqrt(max(1, len(rows) - 1)) for rows in groups]
    axes.errorbar(across, up, errors, fmt="o-", color=_BLUE, markersize=5, linewidth=1.2)
    ends = (*axes.get_xlim(), *axes.get_ylim())
    axes.set(xlim=(min(ends), max(ends)), ylim=(min(ends), max(ends)))
    axes.axline((min(ends), min(ends)), slope=1, color=_GREY, linestyle="--", linewidth=1, zorder=1)
    axes.grid()


@_as_svg
def review(figure: Any, shares: Sequence[float], agreements: Sequence[float]) -> None:
    """Agreement against the share that is reviewed, beside what a review of random rows would give."""
    axes = figure.add_subplot(xlabel="share of rows that people review", ylabel="agreement")
    at_random = 1 - (1 - agreements[0]) * (1 - np.array(shares))
    axes.plot(shares, agreements, "o-", color=_BLUE, markersize=5, linewidth=1.2, label="most doubtful first")
    axes.plot(shares, at_random, color=_GREY, linestyle="--", linewidth=1, label="at random")
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.grid()
    figure.legend(loc="outside upper right", ncols=2)


@_as_svg
def intervals(
    figure: Any,
    names: Sequence[str],
    estimates: Sequence[tuple[float | None, float | None, float | None]],
    label: str,
    limit: float | None = None,
) -> None:
    """Each (value, low, high) as a dot on a line. With a `limit`, those further from zero stand out."""
    figure.set_size_inches(_WIDE, 0.8 + 0.27 * len(names))
    axes = figure.add_subplot(xlabel=label)
    if limit is not None:
        axes.axvspan(-limit, limit, color="#eef2f6", zorder=0)
        axes.axvline(0, color=_GREY, linewidth=1)
    for row, (value, low, high) in enumerate(np.array(estimates, float)):
        colour = _RED if limit is not None and abs(value) > limit else _BLUE
        axes.plot([low, high], [row, row], color=colour, linewidth=1.5)
        axes.plot(value, row, "o", color=colour, markersize=5.5)
    _name_rows(axes, names, 70)


@_as_svg
def importance(
    figure: Any, names: Sequence[str], weights: Sequence[float], signs: Sequence[int], wide: bool
) -> None:
    """Bars by weight, coloured by whether more of the feature raises the score, lowers it, or neither."""
    figure.set_size_inches(_WIDE if wide else _HALF, 3.4)
    axes = figure.add_subplot(xlabel=say("drivers.effect"))
    kinds = {1: (_BLUE, "raises"), -1: (_ORANGE, "lowers"), 0: (_GREY, "either")}
    for sign, (colour, meaning) in kinds.items():
        if len(rows := np.flatnonzero(np.equal(signs, sign))):
            axes.barh(rows, np.take(weights, rows), 0.7, color=colour, label=say(f"drivers.{meaning}"))
    if any(signs):
        figure.legend(loc="outside upper right", ncols=3, columnspacing=1, handlelength=1)
    axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(_tick)
    _name_rows(axes, names, 64 if wide else 24)


def _name_rows(axes: Any, names: Sequence[str], most: int) -> None:
    axes.set_yticks(range(len(names)), [_short(name, most) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
