"""Small tasks with known answers, made from pictures that scikit-image ships."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.imaging.filters import smooth_noise
from lsp.imaging.labels import ClassStroke
from lsp.io.pixels import as_image

PREFIX = "example:"
NOISE = 0.1
TEXTURES = ("brick", "grass", "gravel")
_MOSAIC_SIDE = 384
_BLOB_SCALE = 24
_MEAN_GREY, _CONTRAST = 0.5, 0.15
_BRUSH = 9

Line = tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True)
class Shipped:
    """An example. Each dictionary is by the names of its `images`.

    Attributes:
        strokes: the classes that are painted already.
        targets: what a regressor is to learn.
        truth: the right answers, where they are known. They are only scored against.
        class_names: of the classes 1, 2 and so on.
    """

    images: dict[str, Array]
    strokes: dict[str, tuple[ClassStroke, ...]] = field(default_factory=dict)
    targets: dict[str, Array] = field(default_factory=dict)
    truth: dict[str, Array] = field(default_factory=dict)
    class_names: tuple[str, ...] = ()


def shipped(name: str) -> Array:
    """A picture from inside scikit-image's wheel, so nothing is downloaded."""
    from skimage import data

    return getattr(data, name)()


def mosaic(seed: int) -> tuple[Array, Array]:
    """Blobs of the `TEXTURES`, each at the same mean and contrast, and their classes 1 to 3."""
    rng = np.random.default_rng(seed)
    shape = _MOSAIC_SIDE, _MOSAIC_SIDE
    crops = []
    for name in TEXTURES:
        texture = shipped(name).astype(np.float32)
        top, left = rng.integers(np.subtract(texture.shape, shape))
        crop = texture[top : top + _MOSAIC_SIDE, left : left + _MOSAIC_SIDE]
        crops.append(_MEAN_GREY + _CONTRAST * (crop - crop.mean()) / crop.std())
    fields = np.array([smooth_noise(shape, _BLOB_SCALE, rng) for _ in TEXTURES])
    classes = (fields - fields.mean(axis=(1, 2), keepdims=True)).argmax(axis=0)
    return np.clip(np.choose(classes, crops), 0, 1), classes + 1


def coins() -> tuple[Array, Array]:
    """The coins, and the classes 1 for the table and 2 for a coin, as a watershed finds them."""
    from skimage import filters, segmentation

    image = shipped("coins")
    seeds = np.select([image < 30, image > 150], [1, 2])
    found = segmentation.watershed(filters.sobel(image), seeds) == 2
    whole = ndimage.binary_opening(ndimage.binary_fill_holes(found), iterations=3)
    return image.astype(np.float32) / 255, whole + 1


def noisy(clean: Array, seed: int) -> Array:
    """A grey photograph with Gaussian noise of the deviation `NOISE`, clipped to `[0, 1]`."""
    return np.clip(clean + np.random.default_rng(seed).normal(0, NOISE, clean.shape), 0, 1)


def _in_bytes(pixels: Array) -> Array:
    """`pixels` as a PNG file would give them back."""
    return np.rint(pixels * 255).astype(np.float32) / np.float32(255)


def _strokes(*by_class: list[Line]) -> tuple[ClassStroke, ...]:
    return tuple(
        ClassStroke(label=label, width=_BRUSH, points=line)
        for label, lines in enumerate(by_class, 1)
        for line in lines
    )


def _textures() -> Shipped:
    mosaics = {f"mosaic {seed + 1}": mosaic(seed) for seed in range(3)}
    brick: list[Line] = [((20, 180), (35, 255)), ((90, 65), (120, 130)), ((210, 255), (290, 283))]
    grass: list[Line] = [((95, 275), (190, 195)), ((245, 315), (290, 355)), ((15, 115), (62, 130))]
    gravel: list[Line] = [((252, 65), (250, 130)), ((352, 190), (358, 335)), ((15, 15), (25, 62))]
    return Shipped(
        images={name: _in_bytes(image) for name, (image, _) in mosaics.items()},
        strokes={"mosaic 1": _strokes(brick, grass, gravel)},
        truth={name: classes for name, (_, classes) in mosaics.items()},
        class_names=TEXTURES,
    )


def _coins() -> Shipped:
    table: list[Line] = [((12, 14), (280, 14)), ((72, 90), (72, 222)), ((100, 160), (305, 160))]
    coin: list[Line] = [((316, 45), (354, 45)), ((325, 187), (370, 187)), ((28, 260), (66, 260))]
    coin += [((198, 193), (228, 193)), ((90, 126), (112, 126))]
    return Shipped(
        images={"coins": as_image(shipped("coins"))},
        strokes={"coins": _strokes(table, coin)},
        class_names=("table", "coin"),
    )


def _tissue() -> Shipped:
    stained: list[Line] = [((40, 60), (110, 140)), ((230, 150), (320, 180))]
    clear: list[Line] = [((65, 212), (160, 215)), ((312, 262), (330, 350))]
    return Shipped(
        images={"tissue": shipped("immunohistochemistry")[64:448, 100:484] / np.float32(255)},
        strokes={"tissue": _strokes(clear, stained)},
        class_names=("clear", "stained"),
    )


def _noise() -> Shipped:
    photographs = {"camera": "camera", "astronaut": "astronaut", "cat": "chelsea"}
    clean = {
        name: _in_bytes(as_image(shipped(source))[20:300, 110:390])
        for name, source in photographs.items()
    }
    return Shipped(
        images={name: _in_bytes(noisy(clean[name], seed)) for seed, name in enumerate(clean)},
        targets={"cat": clean["cat"], "astronaut": clean["astronaut"]},
        truth=clean,
    )


EXAMPLES: dict[str, Callable[[], Shipped]] = {
    "textures": _textures,
    "coins": _coins,
    "tissue": _tissue,
    "noise": _noise,
}


@cache
def example(name: str) -> Shipped:
    """One of the `EXAMPLES`."""
    return EXAMPLES[name]()
