"""A label's scale, and how a predictor's outputs become scores on it."""

import math
from dataclasses import field
from typing import NamedTuple

import numpy as np

from prosa.stored import Stored, require
from prosa_kernels.jit import Array

MAX_LEVELS = 201
_DIGITS = 6


class Prediction(NamedTuple):
    predicted: Array  # Class numbers, or values on the scale's steps.
    raw: Array  # The least-squares estimate; for classes, the expected class number.
    probabilities: Array | None  # (rows, classes)

    def take(self, rows: Array) -> "Prediction":
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        return Prediction(self.predicted[rows], self.raw[rows], probabilities)


class Scale(Stored, eq=True):
    """Named classes, whose values are their numbers from 0; or numbers from `low` to `high`."""

    task: str  # "class", "ordinal" (ordered classes, or numbers in steps) or "regression"
    classes: list[str] = field(default_factory=list)
    low: float = 0.0
    high: float = 0.0
    step: float = 0.0  # 0 on a continuous scale

    def check(self) -> None:
        require(self.task in ("class", "ordinal", "regression"), "an unknown task")
        require(len(set(self.classes)) == len(self.classes) <= MAX_LEVELS, "wrong classes")
        if not self.classes:
            require(-1e15 < self.low < self.high < 1e15 and self.step >= 0, "a wrong scale")
            require(not self.step or self.high - self.low < MAX_LEVELS * self.step, "a wrong step")

    @property
    def levels(self) -> Array:
        """Every value that a label can take; none on a continuous scale."""
        if self.classes or not self.step:
            return np.arange(len(self.classes), dtype=np.float64)
        return self.rounded(self.low + self.step * np.arange(round((self.high - self.low) / self.step) + 1))

    @property
    def level_names(self) -> list[str]:
        return self.classes or [f"{level:g}" for level in self.levels]

    @property
    def whole_numbers(self) -> bool:
        return bool(self.step) and float(self.low).is_integer() and float(self.step).is_integer()

    def level_of(self, values: Array) -> Array:
        """The position in `levels` nearest to each value. Halves round up, as a teacher's do."""
        steps = values if self.classes else (values - self.low) / self.step
        return np.clip(np.floor(steps + 0.5), 0, len(self.levels) - 1).astype(np.int64)

    def rounded(self, values: Array) -> Array:
        """To a millionth of the range or so, which hides the last bits that depend on a batch's size."""
        span = self.high - self.low or 1
        return np.round(values, _DIGITS - min(0, math.floor(math.log10(span)))) + 0.0

    def predict(self, outputs: Array) -> Prediction:
        """From probabilities; or from an estimate and, if there is a second column, the value to round."""
        if self.classes:
            probabilities = np.round(outputs, 10)
            return Prediction(probabilities.argmax(axis=1), probabilities @ self.levels, probabilities)
        values = self.rounded(np.clip(outputs, self.low, self.high))
        predicted = self.levels[self.level_of(values[:, -1])] if self.step else values[:, 0]
        return Prediction(predicted, values[:, 0], None)

    def __str__(self) -> str:
        if self.classes:
            return f"{self.task}, " + (" < " if self.task == "ordinal" else ", ").join(self.classes)
        return f"{self.task}, {self.low:g} to {self.high:g}" + (
            f" in steps of {self.step:g}" if self.step else ""
        )
