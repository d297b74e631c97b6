"""A named print, with what is derived from it computed once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.features import Picture
from lsp.fingerprint.foreground import foreground_mask
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.sobel import sobel_orientation
from lsp.fingerprint.training import prepare_examples
from lsp.images import as_image, as_list, check_patch_fits, digest

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Print:
    """An image with its name.

    Attributes:
        image: `(H, W)` float32 in `[0, 1]`.
        given: `(H, W)` the label that came with it, in radians with NaN for background.
        label_source: "exact", "file" or "Sobel".
    """

    name: str
    image: Array
    given: Array | None = None
    label_source: str = "Sobel"
    _derived: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def _once(self, key: str, compute: Callable[[], T]) -> T:
        # Python 3.11's cached_property has one lock for all instances, which would stall the pool.
        if key not in self._derived:
            self._derived[key] = compute()
        return self._derived[key]

    @property
    def image_digest(self) -> str:
        """Names the pixels."""
        return self._once("image digest", lambda: digest(self.image))

    @property
    def digest(self) -> str:
        """Names the pixels and the given label."""
        given = self.given
        return self.image_digest + ("" if given is None else self._once("", lambda: digest(given)))

    @property
    def label(self) -> Array:
        """`(H, W)` the given label, or else Sobel's."""
        if self.given is not None:
            return self.given
        return self._once("label", lambda: sobel_orientation(self.image))

    @property
    def mask(self) -> Array:
        """`(H, W)` the foreground: the given label's if it marks one, or else our own."""

        def find() -> Array:
            if self.given is not None and np.isnan(self.given).any():
                return ~np.isnan(self.given)
            return foreground_mask(self.image)

        return self._once("mask", find)


def as_prints(prints: Mapping[str, Print] | Iterable[Print | Array]) -> list[Print]:
    """A list of one or more prints, from those of `read_prints` or from plain images."""
    items = as_list(prints.values() if isinstance(prints, Mapping) else prints, "images")
    if not items:
        raise InputError("There are no images. Give at least one.")
    return [
        item if isinstance(item, Print) else Print(f"image {i}", as_image(item))
        for i, item in enumerate(items, 1)
    ]


def labelled(
    prints: Sequence[Print], patch_size: int, progress: Progress = silent
) -> tuple[list[Array], list[Array], list[Array]]:
    """The images, labels and masks of `prints`, as `OrientationModel.fit` takes them."""

    def derive(item: Print) -> tuple[Array, Array]:
        try:
            check_patch_fits(item.image.shape, patch_size)
            return item.label, item.mask
        except InputError as error:
            raise InputError(f"{item.name}: {error}") from None

    derived = list(map_blocks(derive, prints, progress, "Labelling the prints"))
    return [item.image for item in prints], [d[0] for d in derived], [d[1] for d in derived]


def examples_of(
    prints: Sequence[Print], model: OrientationModel, progress: Progress = silent
) -> list[tuple[Picture, Array]]:
    """`prints` as `model.estimator` takes them."""
    arrays = labelled(prints, model.patch_size, portion(progress, 0, 0.5))
    xs, ys = prepare_examples(*arrays, model.patch_size, model.features, portion(progress, 0.5, 1))
    return list(zip(xs, ys, strict=True))


def fit_to_prints(
    model: OrientationModel, prints: Sequence[Print], progress: Progress = silent
) -> OrientationModel:
    """Fit `model` to `prints` and return it."""
    examples = labelled(prints, model.patch_size, portion(progress, 0, 0.1))
    return model.fit(*examples, progress=portion(progress, 0.1, 1))
