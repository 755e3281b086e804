"""Label columns, read as their authors meant them, and their scales.

`read_labels` turns the columns that a `LabelSpec` names into `Labels`. `infer_scale` finds their `Scale`,
which turns a predictor's outputs into a `Prediction`. The module `cells` reads single columns, and `strays`
finds values that do not belong with the others.
"""

from prosa.labels.reading import Labels, LabelSpec, infer_scale, key_columns, label_specs, read_labels
from prosa.labels.scale import Prediction, Scale

__all__ = [
    "LabelSpec",
    "Labels",
    "Prediction",
    "Scale",
    "infer_scale",
    "key_columns",
    "label_specs",
    "read_labels",
]
