import prosa
from prosa.cli import options
from prosa.cli.printing import print_json, print_table


def command(json: options.Json = False) -> None:
    """List the ready-made models, with their data and cross-validated accuracy."""
    table = prosa.models()
    if json:
        print_json(table.to_dicts())
    else:
        print_table(table.columns, table.iter_rows())
