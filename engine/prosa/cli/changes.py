"""What `evaluate --against` prints for people."""

from collections.abc import Sequence

from prosa.cli.figures import print_evaluation
from prosa.cli.printing import print_paragraph, print_titled_table
from prosa.report import change_tables, tables
from prosa.report.tables import Result

_OF_BY_VALUES = ("qwk", "exact", "r", "smd", "mean_change")


def print_changes(results: Sequence[Result]) -> None:
    for result in results:
        print_titled_table(
            change_tables.agreement_table(result), f"{result['label']}: {change_tables.summary(result)}"
        )
        if result["parts"][0]["by"] is not None:
            parts = [([part["by"]], part) for part in result["parts"]]
            print_titled_table(tables.breakdown_table([""], parts, _OF_BY_VALUES, False), "Each --by value")
        shown = [table for part in result["parts"] for table in change_tables.moves_tables(part)]
        for table in [*shown, *change_tables.subgroup_tables(result), *change_tables.largest_tables(result)]:
            print_titled_table(table, table.caption)
        if people := result["people"]:
            print_evaluation([{**people, "notes": [], "review": None}], with_confusion=False)
            table = change_tables.paired_table(result["paired_test"])
            print_titled_table(table, table.caption)
        for note in result["notes"]:
            print_paragraph(f"! {note}")
