"""The tables of `evaluate --against`, which the terminal and the report both show."""

from collections import Counter
from dataclasses import replace

from prosa.corpus.messages import counted
from prosa.metrics import FIGURES
from prosa.report.page import Cell, Table
from prosa.report.tables import Result, breakdown_table, figure_cells

_MOST_LEVELS = 13
_OF_BY_VALUES = ("qwk", "exact", "r", "smd", "mean_change")
_LEFT_OUT = {
    "in_training": "trained on",
    "only_model": "that only the new scores",
    "only_against": "that only the old scores",
    "not_scored": "that neither scores",
}
_PERCENTILES = {"0": "lowest", "50": "median", "100": "highest"}
_VERDICTS = {
    "better": "the new scores agree better with people",
    "worse": "the new scores agree worse with people",
    "no clear difference": "there is no clear difference",
    "untested": "no test is possible",
}


def _level(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def summary(result: Result) -> str:
    """Which rows were compared."""
    other = f" ('{result['against']}')" * (result["against"] != result["label"])
    text = f"new scores against old{other} on {counted(result['rows'], 'row')}"
    if len(result["parts"]) > 1:
        text += f", mean over {len(result['parts'])} --by values, by their rows"
    left_out = [f"{rows:,} {_LEFT_OUT[cause]}" for cause, rows in result["left_out"].items() if rows]
    return text + f"; left out {', '.join(left_out)}" * bool(left_out)


def agreement_table(result: Result) -> Table:
    rows = [[FIGURES[key].title, cell] for key, cell in figure_cells(result).items()]
    return Table(["", "new against old (95% interval)"], rows)


def by_value_tables(result: Result, heading: str, intervals: bool) -> list[Table]:
    parts = [([part["by"]], part) for part in result["parts"] if part["by"] is not None]
    return [breakdown_table([heading], parts, _OF_BY_VALUES, intervals)] if parts else []


def _transitions(transitions: Result, of: str) -> Table:
    counts = Counter({(cell["from"], cell["to"]): cell["rows"] for cell in transitions["cells"]})
    if max(len(transitions["from"]), len(transitions["to"])) > _MOST_LEVELS:
        rows = [[_level(old), _level(new), n] for (old, new), n in counts.most_common() if old != new]
        return Table(["old", "new", "rows"], rows[:_MOST_LEVELS], f"The commonest changes{of}")
    rows = [[_level(old), *(counts[old, new] for new in transitions["to"])] for old in transitions["from"]]
    return Table(
        ["old", *map(_level, transitions["to"])], rows, f"Rows by old score (down) and new (across){of}"
    )


def moves_tables(part: Result) -> list[Table]:
    """How far the scores of one --by value move, and between which levels."""
    of, found = f" [{part['by']}]" * (part["by"] is not None), []
    if percentiles := part.get("percentiles"):
        header = [_PERCENTILES.get(key, f"{key}%") for key in percentiles]
        scaled = ", with the old scores rescaled to the new ones' mean and SD" * (not part["one_scale"])
        caption = f"Change of the unrounded score, new minus old{scaled}{of}"
        found.append(Table(header, [[*map(Cell, percentiles.values())]], caption))
    if 0 < len(points := part.get("points", [])) <= _MOST_LEVELS:
        header = [f"{each['change']:+g}" if each["change"] else "same" for each in points]
        found.append(
            Table(header, [[each["rows"] for each in points]], f"Rows by change of reported score{of}")
        )
    if "transitions" in part and (table := _transitions(part["transitions"], of)).rows:
        found.append(table)
    if cut := part.get("cut"):
        counts = [cut[key] for key in ("passed_before", "pass_now", "gained", "lost")]
        header = ["passed before", "pass now", "newly pass", "newly fail"]
        found.append(Table(header, [counts], f"Rows at the cut of {_level(cut['value'])}{of}"))
    return found


def subgroup_tables(result: Result) -> list[Table]:
    groups = [([f"{group['column']} = {group['value']}"], group) for group in result["subgroups"]]
    return [replace(breakdown_table([""], groups), caption="Subgroups, new against old")] if groups else []


def largest_tables(result: Result) -> list[Table]:
    titles = {"id": "id", "by": "--by", "against": "old", "predicted": "new", "change": "unrounded change"}
    titles |= {"human": "human", "flags": "flags"}
    if "percentiles" not in result["parts"][0]:
        titles["change"] = "probability moved"
        if "scores" in result:  # A column of classes has no probabilities.
            del titles["change"]
    moves = result["largest_moves"]
    shown = [key for key in titles if any(move[key] not in (None, "") for move in moves)]
    rows = [[_move_cell(key, move[key]) for key in shown] for move in moves]
    return [Table([titles[key] for key in shown], rows, "The texts that move most")] if moves else []


def _move_cell(key: str, value: object) -> object:
    is_whole = key != "change" and isinstance(value, float) and value.is_integer()
    return int(value) if isinstance(value, float) and is_whole else value


def paired_table(test: Result) -> Table:
    rows = []
    for key, each in test["figures"].items():
        alert = test["past_limit"] and key == test["deciding"]
        difference = Cell(each["difference"], alert=alert, interval=(each["low"], each["high"]))
        p = "< 0.001" if each["p"] is not None and each["p"] < 0.001 else Cell(each["p"])
        rows.append([FIGURES[key].title, Cell(each["model"]), Cell(each["against"]), difference, p])
    caption = (
        f"Paired test on {counted(test['rows'], 'row')} in {counted(test['groups'], 'independent group')}: "
        f"by {FIGURES[test['deciding']].title}, {_VERDICTS[test['verdict']]}"
    )
    return Table(["with people", "new", "old", "new minus old (95% interval)", "p"], rows, caption)
