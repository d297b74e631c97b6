"""The patch estimator as a careful user of NumPy and scikit-learn would write it, in float32."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline

from lsp.core.arrays import Array
from lsp.fingerprint.prints import Print

SIZE, STRIDE = 20, 5


def normalized(patches: Array) -> Array:
    rows = patches.reshape(-1, SIZE * SIZE)
    rows = rows - rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-3 * SIZE)
    return rows


def draw(prints: list[Print], m: int) -> tuple[Array, Array, Array]:
    """`m` patches centred on the foreground, their doubled-angle labels, and their images."""
    rng, inputs, angles = np.random.default_rng(0), [], []
    counts = rng.multinomial(m, np.full(len(prints), 1 / len(prints)))
    for item, count in zip(prints, counts, strict=True):
        centres = item.mask[SIZE // 2 : 1 - SIZE // 2, SIZE // 2 : 1 - SIZE // 2]
        corners = np.divmod(rng.choice(np.flatnonzero(centres), count), centres.shape[1])
        inputs.append(sliding_window_view(item.image, (SIZE, SIZE))[corners])
        angles.append(sliding_window_view(item.label, (SIZE, SIZE))[corners])
    doubled = 2 * np.concatenate(angles).reshape(m, -1)
    owners = np.repeat(np.arange(len(prints)), counts)
    return normalized(np.concatenate(inputs)), np.hstack([np.cos(doubled), np.sin(doubled)]), owners


def pipeline(m: int, centers: int, bandwidth: float = 0.8, lam: float = 1e-6) -> Pipeline:
    features = Nystroem(gamma=0.5 / bandwidth**2, n_components=centers, random_state=0)
    return make_pipeline(features, Ridge(m * lam, fit_intercept=False, copy_X=False))


def fit(prints: list[Print], m: int, centers: int) -> Pipeline:
    return pipeline(m, centers).fit(*draw(prints, m)[:2])


def predict(fitted: Pipeline, image: Array) -> Array:
    """Every patch at stride 5, added up in sixteen shifted blocks."""
    windows = sliding_window_view(image, (SIZE, SIZE))[::STRIDE, ::STRIDE]
    rows, columns, k = *windows.shape[:2], SIZE // STRIDE
    votes = fitted.predict(normalized(windows)).reshape(rows, columns, 2, k, STRIDE, k, STRIDE)
    total = np.zeros((rows + k - 1, columns + k - 1, 2, STRIDE, STRIDE), np.float32)
    for i, j in np.ndindex(k, k):
        total[i : i + rows, j : j + columns] += votes[:, :, :, i, :, j]
    cosine, sine = total.transpose(2, 0, 3, 1, 4).reshape(2, *image.shape)
    return np.arctan2(sine, cosine) / 2
