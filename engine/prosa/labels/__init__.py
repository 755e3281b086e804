"""Label columns, read as their authors meant them, and their scales.

In `reading`, `read_labels` turns the columns that a `LabelSpec` names into `Labels`, and `infer_scale` finds
their `Scale`. That is in `scale`, and turns a predictor's outputs into a `Prediction`. `cells` reads single
columns, and `strays` finds values that do not belong with the others. `given_scales` reads --scale,
and `by_values` says which spellings are one prompt.
"""
