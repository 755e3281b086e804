"""Statistics of many bootstrap samples at once, as RSMTool defines them. An undefined one is NaN."""

import numpy as np

from prosa_kernels.jit import Array

_NOISE = 1e-12  # The relative variance that rounding leaves in equal values.


class Samples:
    """`counts` is (samples, rows): how often each sample holds each row.

    Each method takes arrays with an entry for each row, and returns one with an entry for each sample.
    """

    def __init__(self, counts: Array) -> None:
        self.counts = counts
        self.size = counts.sum(axis=1)

    def mean(self, values: Array) -> Array:
        # Unlike a matrix product, this gives the same last bits on any number of threads.
        return np.einsum("ij,j->i", self.counts, np.asarray(values, np.float64)) / self.size

    def covariance(self, first: Array, second: Array) -> Array:
        first, second = first - first[:1].sum(), second - second[:1].sum()  # Shifted, to keep their digits.
        product = self.mean(first * second)
        covariance = product - self.mean(first) * self.mean(second)
        return np.where(np.abs(covariance) <= _NOISE * np.abs(product), 0, covariance)

    def deviation(self, values: Array) -> Array:
        """The sample standard deviation, or NaN in place of 0, since it only ever divides."""
        variance = self.covariance(values, values) * self.size / (self.size - 1)
        return np.sqrt(np.where(variance > 0, variance, np.nan))

    def qwk(self, first: Array, second: Array) -> Array:
        """2 cov / (var + var + (difference of means)²): Cohen's on equal steps, and defined off them."""
        # That denominator equals 2 cov + the mean squared difference, which takes fewer sums.
        twice = 2 * self.covariance(first, second)
        return twice / (twice + self.mean((first - second) ** 2))

    def correlation(self, first: Array, second: Array) -> Array:
        covariance = self.covariance(first, second) * self.size / (self.size - 1)
        return covariance / (self.deviation(first) * self.deviation(second))

    def smd(self, human: Array, other: Array, pooled: bool = False) -> Array:
        """The difference of means, in the human scores' deviations; between two raters, in those of both."""
        deviation = self.deviation(human)
        if pooled:
            deviation = np.sqrt((deviation**2 + self.deviation(other) ** 2) / 2)
        return self.mean(other - human) / deviation

    def prmse(self, ratings: Array, machine: Array) -> Array:
        """1 - MSE against the true score / the true score's variance. `ratings`: (rows, raters) or NaN."""
        raters, mean = np.isfinite(ratings).sum(axis=1), np.nanmean(ratings, axis=1)
        mean, machine = mean - mean[0], machine - mean[0]
        disagreement = np.nanvar(ratings, axis=1) * raters
        error = (self.counts @ disagreement) / (self.counts @ (raters - 1))
        total = self.counts @ raters
        between = self.counts @ (raters * mean**2) - (self.counts @ (raters * mean)) ** 2 / total
        variance = (between - (self.size - 1) * error) / (total - self.counts @ raters**2 / total)
        squared_error = (self.counts @ (raters * (mean - machine) ** 2) - self.size * error) / total
        return 1 - squared_error / np.where(variance > 0, variance, np.nan)
