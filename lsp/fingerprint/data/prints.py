"""A named print, with what is derived from it computed once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.foreground import foreground_mask
from lsp.io.pixels import as_image, as_list, digest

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
        if given is None:
            return self.image_digest
        return self.image_digest + self._once("label digest", lambda: digest(given))

    @property
    def label(self) -> Array:
        """`(H, W)` the given label, or else Sobel's."""
        if self.given is not None:
            return self.given
        return self._once("label", lambda: sobel_orientation(self.image))

    @property
    def has_own_mask(self) -> bool:
        """Whether the given label marks a background."""
        given = self.given
        return given is not None and self._once("own mask", lambda: bool(np.isnan(given).any()))

    @property
    def mask(self) -> Array:
        """`(H, W)` the foreground: the given label's if it marks one, or else the gradient mask."""
        if self.has_own_mask:
            return self._once("mask", lambda: ~np.isnan(self.label))
        return self._once("mask", lambda: foreground_mask(self.image))


def as_prints(prints: Mapping[str, Print] | Iterable[Print | Array]) -> list[Print]:
    """A list of one or more prints, from those of `read_prints` or from plain images."""
    items = as_list(prints.values() if isinstance(prints, Mapping) else prints, "images")
    if not items:
        raise InputError("There are no images. Give at least one.")
    return [
        item if isinstance(item, Print) else Print(f"image {i}", as_image(item))
        for i, item in enumerate(items, 1)
    ]
