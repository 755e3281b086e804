"""What `evaluate --against` prints for people."""

from collections.abc import Sequence

from prosa.cli.figures import print_evaluation
from prosa.cli.printing import print_paragraph, print_titled_table
from prosa.report import change_tables
from prosa.report.tables import Result


def print_changes(results: Sequence[Result]) -> None:
    for result in results:
        print_titled_table(
            change_tables.agreement_table(result), f"{result['label']}: {change_tables.summary(result)}"
        )
        for table in change_tables.by_value_tables(result, "", intervals=False):
            print_titled_table(table, "Each --by value")
        shown = [table for part in result["parts"] for table in change_tables.moves_tables(part)]
        for table in [*shown, *change_tables.subgroup_tables(result), *change_tables.largest_tables(result)]:
            print_titled_table(table, table.caption)
        if people := result["people"]:
            print_evaluation([{**people, "notes": [], "review": None}], with_confusion=False)
            table = change_tables.paired_table(result["paired_test"])
            print_titled_table(table, table.caption)
        for note in result["notes"]:
            print_paragraph(f"! {note}")
