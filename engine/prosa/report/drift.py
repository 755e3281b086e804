"""Drift in words, and the sections of `score`'s page about it. Both are made from a summary's `drift`."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from prosa.model.drift.measures import CLASS, FLAG, INDEX, SCORE, SHAPE, WORDS
from prosa.model.drift.verdict import LIMITS, Gap
from prosa.report.flags import flag_name
from prosa.report.names import Names
from prosa.report.page import Alert, Block, Cell, Plot, Section, Table, show, show_share
from prosa.report.wording import is_translated, joined, number, say, say_counted

#: The `drift` of a summary, or one of its comparisons, or the whole record of a run.
Record = Mapping[str, Any]

_MOST_SAID = 6
_MOST_OPEN = 14
_MOST_LINES = 7


def _subject(each: Record, names: Names) -> str:
    kind, name = each["kind"], each["name"]
    if kind == FLAG:
        return say("drift.flag", flag=flag_name(name) if is_translated() else name)
    if kind in (INDEX, SHAPE):
        return say(f"drift.of_texts.{name}")
    return say(f"drift.{kind}", label=names.label(name), level=names.level(each["level"] or ""))


def _placed(each: Record, names: Names) -> str:
    where = "" if each["by"] is None else say("drift.where", column=names.by, by=each["by"])
    return _subject(each, names) + where


def _value(each: Record, key: str) -> str:
    is_share = each["kind"] in (CLASS, SHAPE, FLAG) or (each["kind"] == INDEX and "_ratio" in each["name"])
    return show_share(each[key], 1) if is_share else show(each[key])


def describe_move(each: Record, names: Names) -> str:
    """Such as "Mean score fell by 1.20 SD (6.40, against 8.40 in training)."."""
    values = say("drift.on_scales")
    if each["run"] is not None:
        values = say("drift.values", run=_value(each, "run"), training=_value(each, "training"))
    what, size = _placed(each, names), number(abs(each["shift"]), ".2f")
    said = say("drift.higher" if each["shift"] > 0 else "drift.lower", what=what, size=size, values=values)
    return said[0].upper() + said[1:]


def describe_moves(drift: Record, names: Names, most: int = _MOST_SAID) -> list[str]:
    """Every measure has its turn before any has a second, for another --by value."""
    turns: dict[tuple[str, str, str | None], int] = {}
    ranked = []
    for each in drift["moved"]:
        key = (each["kind"], each["name"], each["level"])
        turns[key] = turns.get(key, 0) + 1
        ranked.append((turns[key], each))
    said = [describe_move(each, names) for _, each in sorted(ranked, key=lambda pair: pair[0])[:most]]
    return said + [say("drift.more", count=len(ranked) - most)] * (len(ranked) > most)


def describe_gap(gap: Gap, names: Names) -> str:
    return say(f"drift.gap.{gap.cause}", names=joined(gap.names), labels=joined(map(names.label, gap.names)))


def _shift(each: Record) -> Cell:
    return Cell(each["shift"], say("drift.moved") * each["moved"], alert=each["moved"])


def _table(first: list[str], rows: list[tuple[list[Any], Record]], names: Names, title: str) -> Table:
    header = [*first, *(say(f"drift.column.{name}") for name in ("measure", "run", "training", "shift"))]
    cells = [
        [*front, _subject(each, names), _value(each, "run"), _value(each, "training"), _shift(each)]
        for front, each in rows
    ]
    return Table(header, cells, say("drift.caption"), folded=title)


def drift_section(drift: Record, gaps: Sequence[Gap], names: Names, is_dataset: bool) -> Section:
    blocks: list[Block] = []
    texts = say_counted(drift["texts"], "text")
    if drift["measures"]:
        blocks.append(say("drift.about_new" if is_dataset else "drift.about", texts=texts))
        blocks.append(
            Alert(describe_moves(drift, names, 4 * _MOST_SAID)) if drift["alarm"] else say("drift.none")
        )
    blocks += [describe_gap(gap, names) for gap in gaps]
    if drift["measures"]:
        blocks.append(_table([], [([], each) for each in drift["measures"]], names, say("drift.all")))
    rows = [([group["by"], group["texts"]], each) for group in drift["groups"] for each in group["scores"]]
    if rows and len(drift["groups"]) > 1:
        first = [names.by or "", say("drift.column.texts")]
        blocks.append(_table(first, rows, names, say("drift.groups")))
    return Section(say("drift.title"), blocks)


def _first_scores(drift: Record) -> list[Record]:
    """The first label's comparison for each --by value that was judged."""
    return [group["scores"][0] for group in drift["groups"] if group["scores"]]


def _plot(runs: Sequence[Record], names: Names) -> Plot:
    from prosa.report import plots

    lines: dict[str, dict[int, float]] = {}
    for place, run in enumerate(runs):
        for each in run["drift"]["measures"]:
            if each["kind"] in (SCORE, CLASS) or (each["kind"], each["name"]) == WORDS[:2]:
                lines.setdefault(_subject(each, names), {})[place] = each["shift"]
    for place, run in enumerate(runs):
        for each in _first_scores(run["drift"]):
            lines.setdefault(_placed(each, names), {})[place] = each["shift"]
    days = [datetime.fromisoformat(run["started"]).strftime(say("format.date")) for run in runs]
    alarms = [place for place, run in enumerate(runs) if run["drift"]["alarm"]]
    shown = dict(list(lines.items())[:_MOST_LINES])
    svg = plots.control_chart(days, shown, alarms, LIMITS[SCORE], say("drift.column.shift"))
    return Plot(svg, say("drift.plot", limit=number(LIMITS[SCORE])), wide=True)


def _run_row(run: Record, names: Names) -> list[Any]:
    drift, started = run["drift"], datetime.fromisoformat(run["started"]).strftime(say("format.time"))
    score = next((each for each in drift["measures"] if each["kind"] in (SCORE, CLASS)), None)
    figures: list[Cell | None] = [None, None]
    if score:
        means = (
            f"{each['by']}:\N{NO-BREAK SPACE}{_value(each, 'run')}"
            for each in _first_scores(drift)[:_MOST_LINES]
        )
        figures = [Cell("; ".join(means) or _value(score, "run"), _subject(score, names)), _shift(score)]
    verdict: str | Cell = say("drift.nothing" if drift["measures"] else "drift.not_judged")
    if drift["alarm"]:
        verdict = Cell(say("drift.alarm"), " ".join(describe_moves(drift, names, 3)), alert=True)
    return [started, drift["texts"], *figures, verdict]


def history_section(records: Sequence[Record], names: Names) -> list[Section]:
    """From the records of a dataset's runs, oldest first. Those of release 0.1.0 have no drift."""
    if not (runs := [run for run in records if (run.get("drift") or {}).get("texts")]):
        return []
    judged = [run for run in runs if run["drift"]["measures"]]
    alarms = sum(run["drift"]["alarm"] for run in runs)
    header = [say(f"drift.column.{name}") for name in ("started", "texts", "scores", "shift", "verdict")]
    folded = say("drift.all_runs") if len(runs) > _MOST_OPEN else ""
    return [
        Section(
            say("drift.history"),
            [
                say("drift.runs", runs=number(len(runs), ","), alarms=number(alarms, ",")),
                *([_plot(judged, names)] if len(judged) > 1 else []),
                Table(header, [_run_row(run, names) for run in reversed(runs)], folded=folded),
            ],
        )
    ]
