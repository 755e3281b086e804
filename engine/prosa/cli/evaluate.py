from typing import Annotated

import prosa
from prosa.cli import learning, options
from prosa.cli.evaluation import SecondRater, Subgroup, print_evaluation
from prosa.cli.printing import print_json

_LABEL = "People's labels, if not in the column that the model was trained on; or LABEL=COL. Repeatable."
Label = Annotated[list[str] | None, options.option("--label", "COL", _LABEL)]
Scale = Annotated[
    str | None,
    options.option("--scale", "MIN:MAX", "Count labels in this range, whatever the model's scale."),
]


def command(
    model: options.ModelName,
    inputs: options.Inputs,
    label: Label = None,
    second_rater: SecondRater = None,
    subgroup: Subgroup = None,
    raters: learning.Raters = None,
    resolve: learning.Resolve = None,
    classes: learning.Classes = None,
    scale: Scale = None,
    group: learning.Group = None,
    text: options.Text = None,
    id: options.Id = None,
    where: options.Where = None,
    sheet: options.Sheet = None,
    labels: options.Labels = None,
    decimal: options.Decimal = None,
    strip: options.Strip = None,
    lang: options.Lang = None,
    source: options.Source = None,
    source_column: options.SourceColumn = None,
    annotator: options.Annotator = None,
    report: options.Report = None,
    workers: options.Workers = None,
    executor: options.Executor = "auto",
    address: options.Address = None,
    json: options.Json = False,
) -> None:
    """Measure how well a model agrees with people's labels.

    Rows that it was trained on are left out. A figure that is past its usual limit is marked with "!".
    """
    given = {name: value for name, value in locals().items() if name not in ("inputs", "json")}
    from prosa.corpus import Paths

    (print_json if json else print_evaluation)(prosa.evaluate(inputs=Paths(inputs), **given).results)
