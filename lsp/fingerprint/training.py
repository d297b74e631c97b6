"""From the caller's images, labels and masks to examples that the estimator can take."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.errors import InputError
from lsp.fingerprint.features import Picture
from lsp.fingerprint.foreground import foreground_mask
from lsp.fingerprint.sobel import sobel_orientation
from lsp.images import as_image, as_label, as_list, as_mask, check_patch_fits

Arrays = Iterable[ArrayLike] | Array
OptionalArrays = Iterable[ArrayLike | None] | Array | None


def _per_image(arrays: OptionalArrays, count: int, what: str) -> list[Array | None]:
    items: list[Array | None] = [None] * count
    if arrays is not None:
        items = as_list(arrays, what)
    if len(items) != count:
        raise InputError(f"There are {count} images but {len(items)} {what}. Give one per image.")
    return items


def _example(
    image: Array, label: Array | None, mask: Array | None, patch_size: int, features: str
) -> tuple[Picture, Array]:
    pixels = as_image(image)
    check_patch_fits(pixels.shape, patch_size)
    angle = sobel_orientation(pixels) if label is None else as_label(label, pixels.shape)
    unknown = np.isnan(angle)
    if not unknown.any():
        region = foreground_mask(pixels) if mask is None else as_mask(mask, pixels.shape)
        return Picture.of(pixels, region, features), angle
    region = ~unknown if mask is None else as_mask(mask, pixels.shape) & ~unknown
    return Picture.of(pixels, region, features), fill_label(angle)


def fill_label(angle: Array) -> Array:
    """Replace NaN by the nearest known angle: a part on the outline needs a label throughout."""
    unknown = np.isnan(angle)
    nearest = ndimage.distance_transform_edt(unknown, return_distances=False, return_indices=True)
    return np.nan_to_num(angle[tuple(nearest)])


def prepare_examples(
    images: Arrays,
    labels: OptionalArrays,
    masks: OptionalArrays,
    patch_size: int,
    features: str,
    progress: Progress = silent,
) -> tuple[list[Picture], list[Array]]:
    """Check the examples, and fill in Sobel labels and our own masks where there are none."""
    items = as_list(images, "images")
    if not items:
        raise InputError("There are no images to train on. Give at least one.")
    angles, regions = (
        _per_image(labels, len(items), "labels"),
        _per_image(masks, len(items), "masks"),
    )

    def prepare(i: int) -> tuple[Picture, Array]:
        try:
            return _example(items[i], angles[i], regions[i], patch_size, features)
        except InputError as error:
            raise InputError(f"Training image {i + 1}: {error}") from None

    examples = list(map_blocks(prepare, range(len(items)), progress, "Preparing the prints"))
    if not any(x.mask.any() and np.ptp(x.pixels) > 0 for x, _ in examples):
        raise InputError("The training images are blank or wholly masked. Give one with ridges.")
    return [x for x, _ in examples], [y for _, y in examples]
