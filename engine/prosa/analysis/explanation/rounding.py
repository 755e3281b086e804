"""How a raw estimate becomes the score, in plain words."""

from prosa.model.predictors import Chain, Linear, Narrowed
from prosa.model.trained import Head
from prosa_kernels.jit import Array

_WHY = "so that scores spread as widely as the raters' did"


def find_spreading(head: Head) -> tuple[float, float] | None:
    """The training mean, and the factor by which the default scorer moves its estimates away from it."""
    predictor = head.predictor.inner if isinstance(head.predictor, Narrowed) else head.predictor
    match predictor:
        case Chain(Chain(_, Linear(factors)), Linear(_, means)) if factors.shape == (1, 2):
            return float(means[0]), float(factors[0, 1])
    return None


def explain_rounding(head: Head, outputs: Array) -> list[str | None]:
    """For each text, from its predictor's outputs."""
    scale = head.scale
    if scale.classes and not head.parts:
        likeliest = "The score is the likeliest level, which need not be the nearest to that."
        return [likeliest if scale.task == "ordinal" else None] * len(outputs)
    scores = [f"{score:g}" for score in scale.predict(outputs).predicted.tolist()]
    if head.parts:
        parts = ", ".join(head.parts)
        return [f"The score is the sum of the scores of {parts}, which is {total}." for total in scores]
    if not scale.step or outputs.shape[1] == 1:
        return [
            f"The nearest value on the scale is {score}."
            if scale.step or not scale.low <= raw <= scale.high
            else None
            for score, raw in zip(scores, outputs[:, 0].tolist(), strict=True)
        ]
    if spreading := find_spreading(head):
        mean, factor = spreading
        moved = f"The score lies {factor:.2f} times as far from the training mean of {mean:.4g}, {_WHY}"
        return [
            f"{moved}: that gives {spread:.2f}, and the nearest value on the scale is {score}."
            for score, spread in zip(scores, outputs[:, 1].tolist(), strict=True)
        ]
    return [f"The score is the likeliest step, {score}, which need not be the nearest." for score in scores]
