"""Images whose locality is known, and the natural images of the paper's Fig. 1."""

import math

import numpy as np
from scipy import fft

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.errors import check_choice, check_int
from lsp.io.pixels import as_image

FIELD_GAMMA = Parameter(
    name="field_gamma",
    title="The field's γ",
    default=0.1,
    help="Two pixels of the random field that lie d apart have the correlation exp(−γd).",
    limits=(0.002, 100.0),
    offered=(0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0),
)

EXAMPLES = ("natural", "noise", "field", "identical")
_COUNT, _SIDE = 100, 180
_MEAN_GREY, _CONTRAST = 0.5, 0.125
# These are inside scikit-image's wheel, so nothing is downloaded.
_PHOTOGRAPHS = ("astronaut", "camera", "chelsea", "coffee", "rocket")


def random_fields(gamma: float, count: int, side: int, seed: int = 0) -> Array:
    """`(count, side, side)` Gaussian, of unit variance and covariance `exp(−gamma · distance)`."""
    FIELD_GAMMA.check(gamma)
    size = fft.next_fast_len(max(2 * side, math.ceil(6 / gamma)))  # A torus that large embeds it.
    line = np.minimum(np.arange(size), size - np.arange(size))
    spectrum = fft.fft2(np.exp(-gamma * np.hypot(line[:, None], line))).real
    root = (np.sqrt(np.maximum(spectrum, 0)) / size).astype(np.float32)
    rng = np.random.default_rng(seed)
    fields: list[Array] = []
    while len(fields) < count:
        # The real and the imaginary part of one transform are two independent fields.
        noise = rng.standard_normal((size, 2 * size), np.float32).view(np.complex64)
        pair = fft.fft2(root * noise)[:side, :side]
        fields += [pair.real.copy(), pair.imag.copy()]
    return np.stack(fields[:count])


def example_images(kind: str, gamma: float = FIELD_GAMMA.default, stride: int = 5) -> list[Array]:
    """A hundred images of 180×180 pixels, to try `locality_map` on.

    Args:
        kind: "natural" for random crops of five photographs, "noise" for independent pixels,
            "field" for pixels with the correlation `exp(−gamma · distance)`, or "identical" for
            images whose patches are all the same.
        gamma: the field's decay rate per pixel. The inner product of raw pixels has this rate.
        stride: the identical images repeat every this many pixels.

    Returns:
        A list of `(180, 180)` float32 arrays in `[0, 1]`. They are the same on every call.

    Raises:
        InputError: if `kind` is unknown, or `gamma` or `stride` is out of its range.

    >>> import lsp
    >>> images = lsp.example_images("noise")
    >>> len(images), images[0].shape
    (100, (180, 180))
    """
    check_choice("The example", kind, EXAMPLES)
    rng = np.random.default_rng(0)
    if kind == "natural":
        return _natural_crops(rng)
    if kind == "field":
        values = random_fields(gamma, _COUNT, _SIDE)
    else:
        period = _SIDE if kind == "noise" else check_int("The stride", stride, 1, _SIDE)
        tiles = rng.standard_normal((_COUNT, period, period), np.float32)
        place_in_tile = np.arange(_SIDE) % period
        values = tiles[:, place_in_tile][:, :, place_in_tile]
    return list(np.ascontiguousarray(np.clip(_MEAN_GREY + _CONTRAST * values, 0, 1)))


def _natural_crops(rng: np.random.Generator) -> list[Array]:
    from skimage import data

    photographs = [as_image(getattr(data, name)()) for name in _PHOTOGRAPHS]
    crops = []
    for photograph in photographs * (_COUNT // len(photographs)):
        top, left = rng.integers(np.subtract(photograph.shape, _SIDE))
        crops.append(photograph[top : top + _SIDE, left : left + _SIDE].copy())
    return crops
