"""Images whose locality is known, and the natural images of the paper's Fig. 1."""

import math

import numpy as np
from scipy import fft

from lsp.core.arrays import Array
from lsp.errors import check_choice, check_float, check_int
from lsp.io.pixels import as_image

EXAMPLES = ("natural", "noise", "field", "identical")
_COUNT, _SIDE = 100, 180
_PHOTOGRAPHS = (
    "astronaut",
    "camera",
    "chelsea",
    "coffee",
    "rocket",
)  # Inside scikit-image's wheel.


def random_fields(gamma: float, count: int, side: int, seed: int = 0) -> Array:
    """`(count, side, side)` Gaussian, of unit variance and covariance `exp(−gamma · distance)`."""
    check_float("γ (gamma)", gamma, 0.01, 100)
    size = fft.next_fast_len(max(2 * side, math.ceil(6 / gamma)))  # A torus that large embeds it.
    line = np.minimum(np.arange(size), size - np.arange(size))
    spectrum = fft.fft2(np.exp(-gamma * np.hypot(line[:, None], line))).real
    root = (np.sqrt(np.maximum(spectrum, 0)) / size).astype(np.float32)
    rng = np.random.default_rng(seed)
    fields: list[Array] = []
    while len(fields) < count:
        noise = rng.standard_normal((size, 2 * size), np.float32).view(np.complex64)
        pair = fft.fft2(root * noise)[:side, :side]
        fields += [pair.real.copy(), pair.imag.copy()]
    return np.stack(fields[:count])


def example_images(kind: str, gamma: float = 0.1, stride: int = 5) -> list[Array]:
    """A hundred images of 180×180 pixels.

    Args:
        kind: "natural", random crops of five photographs; "noise", independent pixels; "field",
            with covariance `exp(−gamma · distance)`; or "identical", which repeats every `stride`
            pixels so that all the patches of an image are the same.
    """
    check_choice("The example", kind, EXAMPLES)
    rng = np.random.default_rng(0)
    if kind == "natural":
        from skimage import data

        photographs = [as_image(getattr(data, name)()) for name in _PHOTOGRAPHS]
        crops = []
        for photograph in photographs * (_COUNT // len(photographs)):
            top, left = rng.integers(np.subtract(photograph.shape, _SIDE))
            crops.append(photograph[top : top + _SIDE, left : left + _SIDE].copy())
        return crops
    if kind == "field":
        values = random_fields(gamma, _COUNT, _SIDE)
    else:
        period = _SIDE if kind == "noise" else check_int("The stride", stride, 1, _SIDE)
        repeat = np.arange(_SIDE) % period
        values = rng.standard_normal((_COUNT, period, period), np.float32)[:, repeat][..., repeat]
    return list(np.ascontiguousarray(np.clip(0.5 + 0.125 * values, 0, 1)))
