"""The distance between feature vectors that a Gaussian kernel sees, and how it is learned.

A Gaussian kernel counts every feature alike, so many weak features drown the few that matter.
The mean outer product `G = E ∇g ∇gᵀ` of a fitted function's gradient says along which directions
the answer changes. Measuring distances by `G`, and fitting again, spends the centres on those.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lsp.core import LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.threads import single_blas

_LEAST_SPREAD = 1e-6  # A feature that varies less is constant.
_STRETCH = 0.35  # Axes are scaled by this power of G. Its full root, 0.5, collapses the weak ones.


@dataclass(frozen=True)
class Metric:
    """The map `x ↦ (x − origin) @ axes`, after which distances are Euclidean."""

    origin: Array
    axes: Array

    @classmethod
    def standardizing(cls, sample: Array) -> "Metric":
        """The metric under which all features of `sample (n, d)` vary alike."""
        spread = sample.std(axis=0, dtype=np.float64)
        weights = (spread > _LEAST_SPREAD) / np.maximum(spread, _LEAST_SPREAD)
        return cls._with_unit_variance(np.diag(weights), sample)

    @classmethod
    def _with_unit_variance(cls, axes: Array, sample: Array) -> "Metric":
        spread = np.sqrt((sample @ axes).var(axis=0).sum())
        origin = sample.mean(axis=0, dtype=np.float64)
        return cls(origin.astype(np.float32), (axes / (spread or 1)).astype(np.float32))

    def apply(self, features: Array) -> Array:
        """`(n, d)` features in the metric's coordinates."""
        return (features - self.origin) @ self.axes

    def learned_from(self, fitted: LocalizedEstimator[Any], sample: Array) -> "Metric":
        """The next metric, from an estimator `fitted` under this one with a Gaussian kernel."""
        with single_blas():
            standard = Metric.standardizing(sample).axes.astype(np.float64)
            to_standard = np.linalg.pinv(standard) @ self.axes
            products = _gradient_products(fitted, self.apply(sample))
            strengths, directions = np.linalg.eigh(to_standard @ products @ to_standard.T)
            stretch = (directions * np.maximum(strengths, 0) ** _STRETCH) @ directions.T
            return Metric._with_unit_variance(standard @ stretch, sample)


def _gradient_products(fitted: LocalizedEstimator[Any], points: Array) -> Array:
    """`Σ ∇g ∇gᵀ` over `points` and channels, with `∇g(x) ∝ Σ_j w_j k(x, c_j)(c_j − x)`."""
    fit = fitted.fitted
    centers = fit.solution.centers
    similarities = fitted.kernel(points, centers).astype(np.float64)
    per_channel = fit.coefficients.reshape(len(centers), fit.channels, -1).mean(axis=2)
    products = np.zeros((points.shape[1],) * 2)
    for weights in per_channel.T:
        terms = similarities * weights
        gradients = terms @ centers - terms.sum(axis=1, keepdims=True) * points
        products += gradients.T @ gradients
    return products
