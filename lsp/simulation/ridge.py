"""Linear ridge regression with λ chosen by hold-out, in the primal or the dual form."""

from dataclasses import dataclass

import numpy as np

from lsp.core.arrays import Array

LAMS = np.geomspace(1e-6, 10, 15)


@dataclass(frozen=True)
class Ridge:
    """`B` regressions on `x (B, m, d)`: weights `(B, d, c)`, or if `dual` `(B, m, c)` on `xᵀ`."""

    x: Array
    coefficients: Array
    dual: bool
    lam: float

    def weights(self) -> Array:
        """`(B, d, c)`."""
        return self.x.mT @ self.coefficients if self.dual else self.coefficients

    def predict(self, new: Array) -> Array:
        """`(B, t, c)` for `new (B, t, d)`, without forming weights that are larger than `x`."""
        if self.dual and self.coefficients.shape[2] > 1:
            return new @ self.x.mT @ self.coefficients
        return new @ self.weights()


def fit_ridge(x: Array, y: Array, held: int, lams: Array = LAMS) -> Ridge:
    """Minimise `‖xW − y‖² + mλ‖W‖²` for `x (B, m, d)` and `y (B, m, c)`.

    One λ serves the `B` regressions: the one that, fitted to the other rows, best predicts the
    last `held`. One eigendecomposition gives all of `lams`.
    """
    _, m, d = x.shape
    first, dual = m - held, m < d
    if dual:
        gram, target = (x @ x.mT).astype(np.float64), y
        early, early_target, late = gram[:, :first, :first], y[:, :first], gram[:, first:, :first]
    else:
        head, late = x[:, :first], x[:, first:]
        early, early_target = (head.mT @ head).astype(np.float64), head.mT @ y[:, :first]
        gram, target = early + late.mT @ late, early_target + late.mT @ y[:, first:]
    values, vectors = np.linalg.eigh(early)
    least = 2e-6 * values.max()  # A smaller shift would drown in the rounding of float32 products.
    shrunk = (vectors.mT @ early_target) / (
        values[..., None] + np.maximum(first * lams, least)[:, None, None, None]
    )
    path = np.concatenate(list(shrunk), axis=2)
    predicted = late @ (vectors @ path).astype(late.dtype)
    errors = predicted.reshape(len(x), held, len(lams), -1) - y[:, first:, None]
    lam = float(lams[np.square(errors).sum(axis=(0, 1, 3)).argmin()])
    diagonal = np.arange(gram.shape[1])
    gram[:, diagonal, diagonal] += max(m * lam, least)
    return Ridge(x, np.linalg.solve(gram, target).astype(np.float32), dual, lam)
