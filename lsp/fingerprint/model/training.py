"""From the caller's images, labels and masks to examples that the estimator can take."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.data.labels import as_label
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.foreground import foreground_mask
from lsp.io.pixels import as_image, as_list, as_mask, check_patch_fits

Arrays = Iterable[ArrayLike] | Array
OptionalArrays = Iterable[ArrayLike | None] | Array | None


class Examples(NamedTuple):
    """The estimator's inputs, and for each its `(H, W)` angles, known at every pixel."""

    pictures: list[Picture]
    labels: list[Array]

    def subset(self, numbers: Iterable[int]) -> "Examples":
        chosen = list(numbers)
        return Examples([self.pictures[i] for i in chosen], [self.labels[i] for i in chosen])


def fill_label(angle: Array) -> Array:
    """Replace NaN by the nearest known angle: a part on the outline needs a label throughout."""
    unknown = np.isnan(angle)
    nearest = ndimage.distance_transform_edt(unknown, return_distances=False, return_indices=True)
    return np.nan_to_num(angle[tuple(nearest)])


def _one_per_image(arrays: OptionalArrays, count: int, what: str) -> list[Array | None]:
    items = [None] * count if arrays is None else as_list(arrays, what)
    if len(items) != count:
        raise InputError(f"There are {count} images but {len(items)} {what}. Give one per image.")
    return list(items)


def prepare_examples(
    images: Arrays,
    labels: OptionalArrays,
    masks: OptionalArrays,
    *,
    patch_size: int,
    features: str,
    find_mask: Callable[[Array], Array] = foreground_mask,
    progress: Progress = silent,
) -> Examples:
    """Check the examples, and fill in Sobel labels and found masks where there are none."""
    listed = as_list(images, "images")
    if not listed:
        raise InputError("There are no images to train on. Give at least one.")
    given_labels = _one_per_image(labels, len(listed), "labels")
    given_masks = _one_per_image(masks, len(listed), "masks")

    def prepare(image: Array, label: Array | None, mask: Array | None) -> tuple[Picture, Array]:
        pixels = as_image(image)
        check_patch_fits(pixels.shape, patch_size)
        angle = sobel_orientation(pixels) if label is None else as_label(label, pixels.shape)
        known = ~np.isnan(angle)
        if mask is not None:
            region = as_mask(mask, pixels.shape) & known
        else:
            region = find_mask(pixels) if known.all() else known
        picture = FEATURE_KINDS[features].picture(pixels, region)
        return picture, angle if known.all() else fill_label(angle)

    def prepare_numbered(i: int) -> tuple[Picture, Array]:
        try:
            return prepare(listed[i], given_labels[i], given_masks[i])
        except InputError as error:
            raise InputError(f"Training image {i + 1}: {error}") from None

    pairs = list(map_blocks(prepare_numbered, range(len(listed)), progress, "Preparing the prints"))
    pictures = [picture for picture, _ in pairs]
    if not any(picture.mask.any() and np.ptp(picture.pixels) > 0 for picture in pictures):
        raise InputError("The training images are blank or wholly masked. Give one with ridges.")
    return Examples(pictures, labels=[label for _, label in pairs])


def labelled(
    prints: Sequence[Print], patch_size: int, progress: Progress = silent
) -> tuple[list[Array], list[Array], list[Array]]:
    """The images, labels and masks of `prints`, as `OrientationModel.fit` takes them."""

    def label_and_mask(item: Print) -> tuple[Array, Array]:
        try:
            check_patch_fits(item.image.shape, patch_size)
            return item.label, item.mask
        except InputError as error:
            raise InputError(f"{item.name}: {error}") from None

    found = list(map_blocks(label_and_mask, prints, progress, "Labelling the prints"))
    images = [item.image for item in prints]
    return images, [label for label, _ in found], [mask for _, mask in found]


def examples_of(
    prints: Sequence[Print], *, patch_size: int, features: str, progress: Progress = silent
) -> Examples:
    """`prints` as the estimator takes them."""
    return prepare_examples(
        *labelled(prints, patch_size, portion(progress, 0, 0.5)),
        patch_size=patch_size,
        features=features,
        progress=portion(progress, 0.5, 1),
    )
