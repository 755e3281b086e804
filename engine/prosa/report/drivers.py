"""What drives a model: its weightiest indices and words."""

from collections.abc import Iterable, Sequence

from prosa.analysis.explanation import overview
from prosa.model.trained import Head
from prosa.report import plots
from prosa.report.agreement import MOST_PLOTTED
from prosa.report.page import Block, Cell, Plot, Section, Table
from prosa.report.tables import Result, direction

_MOST_BARS = 12


def _bars(features: Sequence[Result], key: str, caption: str, wide: bool = False) -> list[Block]:
    if not (shown := features[:_MOST_BARS]):
        return []
    weights = [feature["importance"] for feature in shown]
    svg = plots.importance([feature[key] for feature in shown], weights, list(map(direction, shown)), wide)
    return [Plot(svg, caption, wide)]


def _blocks(driver: Result) -> list[Block]:
    blocks: list[Block] = [
        f"How far each feature moves {driver['target']}, on average over training texts. "
        "This is what the model goes by, not what makes a text good.",
        *_bars(driver["indices"], "feature", "The weightiest indices.", wide=True),
        *_bars(driver["groups"], "name", "Each kind of feature as a whole."),
        *_bars(driver["words"], "description", "The weightiest words."),
        *_bars(driver["patterns"], "description", "The weightiest patterns of word classes.", wide=True),
    ]
    rows = [[Cell(each["feature"], each["description"]), each["importance"]] for each in driver["indices"]]
    return (
        [*blocks, Table(["index", "mean effect"], rows, folded="What these indices are")] if rows else blocks
    )


def driver_sections(heads: Iterable[Head]) -> list[Section]:
    drivers = [found for head in heads if head.profile for found in overview.drivers(head, _MOST_BARS)]
    sections = []
    for driver in [driver for driver in drivers if driver["groups"]][:MOST_PLOTTED]:
        about = driver["label"] if driver["target"] in ("the score", "the level") else driver["target"]
        part = "" if driver["by"] is None else f" ({driver['by']})"
        sections.append(Section(f"What drives {about}{part}", _blocks(driver)))
    return sections
