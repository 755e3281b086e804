"""The scores of smaller units, summed back into one row per text."""

import polars as pl

from prosa.flags import REVIEW, SCREENED
from prosa.model.score_columns import ScoreColumns
from prosa_kernels.jit import Array

_COMMON = 1 / 3


def _sums(output: ScoreColumns) -> list[pl.Expr]:
    label, predicted = output.label, pl.col(f"predicted_{output.label}")
    above = [pl.col(f"p_above_{label}").mean().alias(f"share_above_{label}")] * output.has_cut
    if not output.classes:
        return [pl.col(f"raw_{label}").mean().alias(f"mean_{label}"), *above]
    hits = {name: predicted == value for name, value in zip(output.classes, output.values, strict=True)}
    counts = [
        pl.when(predicted.count() > 0).then(hit.sum().cast(pl.Int64)).alias(f"count_{label}_{name}")
        for name, hit in hits.items()
    ]
    return counts + [hit.mean().alias(f"share_{label}_{name}") for name, hit in hits.items()] + above


def per_text_schema(outputs: list[ScoreColumns]) -> list[pl.Schema]:
    return [
        pl.Schema({"units": pl.Int64}),
        *(output.schema.to_frame().select(_sums(output)).schema for output in outputs),
    ]


def sum_units(predictions: pl.DataFrame, rows: Array, outputs: list[ScoreColumns]) -> pl.DataFrame:
    """`units` counts those that were scored. A text has every flag of its units, but one of SCREENED only
    if it is raised for more than a third: among many short units, one is often odd.
    """
    scored = pl.any_horizontal(pl.col(f"predicted_{output.label}").is_not_null() for output in outputs)
    flags = (
        pl.col("flags").str.join(";").str.extract_all("[^;]+").list.unique(maintain_order=True).list.join(";")
    )
    sums = [expression for output in outputs for expression in _sums(output)]
    predictions, own = predictions.with_columns(_text=rows), pl.col("flags")
    for flag in (*SCREENED, REVIEW):
        is_common = own.str.contains(flag, literal=True).mean().over("_text") > _COMMON
        predictions = predictions.with_columns(
            pl.when(is_common).then(own).otherwise(own.str.replace(flag, "", literal=True))
        )
    grouped = predictions.group_by("_text", maintain_order=True)
    return grouped.agg(scored.sum().cast(pl.Int64).alias("units"), *sums, flags).drop("_text")
