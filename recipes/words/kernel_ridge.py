"""Ridge regression with a Gaussian kernel, for several targets at once."""

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import strtri

from prosa_kernels.jit import Array

_ROWS_AT_ONCE = 2000


class KernelRidge:
    """The kernel is exp(-|x - y|²), so features come scaled. `noise` is one number, or one for each row."""

    def __init__(self, features: Array, targets: Array, noise: float | Array) -> None:
        self._features, self._targets, self._mean = features, targets, targets.mean(axis=0)
        gram = self._kernel(features)
        gram[np.diag_indices_from(gram)] += noise
        self._factor = cholesky(gram.T, lower=True, overwrite_a=True)
        self._weights = cho_solve((self._factor, True), (targets - self._mean).astype(np.float32))

    def predict(self, features: Array) -> Array:
        blocks = np.array_split(features, 1 + len(features) // _ROWS_AT_ONCE)
        return self._mean + np.concatenate([self._kernel(block) @ self._weights for block in blocks])

    def leave_one_out(self) -> Array:
        """Each training row's estimate from all the others."""
        inverse = strtri(self._factor, lower=True)[0]
        return self._targets - self._weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]

    def _kernel(self, features: Array) -> Array:
        exponent = 2 * features @ self._features.T
        exponent -= (features**2).sum(axis=1)[:, None]
        exponent -= (self._features**2).sum(axis=1)
        return np.exp(exponent, out=exponent)
