"""A named print, with what is derived from it computed once."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.errors import InputError
from lsp.fingerprint.finder.finding import Finding, find_period, find_print
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.foreground import foreground_mask
from lsp.io.pixels import as_image, as_list, digest

T = TypeVar("T")

SOBEL, DEFAULT_MODEL = "Sobel", "default model"
REFERENCES = {
    "exact": "the exact label",
    "file": "the label file",
    SOBEL: "Sobel's field",
    DEFAULT_MODEL: "the default model's field",
}
"""How a sentence names each source of labels."""


@dataclass(frozen=True, eq=False)
class Print:
    """An image with its name.

    Attributes:
        image: `(H, W)` float32 in `[0, 1]`.
        given: `(H, W)` the label that came with it, in radians with NaN for background.
        label_source: one of `REFERENCES`.
        masks: where the print is taken to be: the "gradient" mask, the "finder"'s, or the "whole"
            image. With the last two its ridge period is measured, and Sobel's label allows for it.
        labeller: makes the label in Sobel's place, if none is given.
    """

    name: str
    image: Array
    given: Array | None = None
    label_source: str = SOBEL
    masks: str = "gradient"
    labeller: Callable[["Print"], Array] | None = field(default=None, repr=False)
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False, init=False)

    def read_as(self, **changes: Any) -> "Print":
        """This print with other `masks` or another source of labels. The two share their work."""
        other = replace(self, **changes)
        object.__setattr__(other, "_derived", self._derived)
        return other

    def once(self, what: Hashable, compute: Callable[[], T]) -> T:
        """Keep the result of `compute` with the print, for as long as it is read this way."""
        return self._shared((what, self.masks, self.label_source), compute)

    def _shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        # Python 3.11's cached_property has one lock for all instances, which would stall the pool.
        if key not in self._derived:
            self._derived[key] = compute()
        return self._derived[key]

    @property
    def image_digest(self) -> str:
        """Names the pixels."""
        return self._shared("image digest", lambda: digest(self.image))

    @property
    def digest(self) -> str:
        """Names the pixels, the label and the mask."""
        given, name = self.given, self.image_digest
        if given is not None:
            name += self._shared("label digest", lambda: digest(given))
        if self.masks != "gradient":
            name += f" {self.masks}"
        if self.label_source == DEFAULT_MODEL:
            name += " model-labelled"
        return name

    @property
    def label(self) -> Array:
        """`(H, W)` the given label, or else the one from the `label_source`."""
        if self.given is not None:
            return self.given
        labeller = self.labeller
        return self.sobel if labeller is None else self.once("label", lambda: labeller(self))

    @property
    def period(self) -> float | None:
        """The ridge period in pixels, if the print is read in a way that measures it."""
        return None if self.masks == "gradient" else self.finding().period

    @property
    def sobel(self) -> Array:
        """`(H, W)` Sobel's field."""
        key = "sobel", self.masks
        return self._shared(key, lambda: sobel_orientation(self.image, period=self.period))

    @property
    def has_own_mask(self) -> bool:
        """Whether the given label marks a background."""
        given = self.given
        return given is not None and self._shared("own mask", lambda: bool(np.isnan(given).any()))

    @property
    def mask(self) -> Array:
        """`(H, W)` the foreground: the given label's if it marks one, or else as `masks` says."""
        if self.has_own_mask:
            return self._shared("label's mask", lambda: ~np.isnan(self.label))
        if self.masks == "gradient":
            return self._shared("gradient mask", lambda: foreground_mask(self.image))
        return self.finding().mask

    def finding(self, period: float | None = None, progress: Progress = silent) -> Finding:
        """Where the finder sees ridges, of this `period` or of any; or else the whole image."""
        whole = self.masks == "whole"

        def find() -> Finding:
            if not whole:
                return find_print(self.image, period=period, progress=progress)
            mask = np.ones(self.image.shape, bool)
            return Finding(mask, period or find_period(self.image, mask, progress=progress))

        return self._shared(("finding", whole, period), find)


def as_prints(prints: Mapping[str, Print] | Iterable[Print | Array]) -> list[Print]:
    """A list of one or more prints, from those of `read_prints` or from plain images."""
    items = as_list(prints.values() if isinstance(prints, Mapping) else prints, "images")
    if not items:
        raise InputError("There are no images. Give at least one.")
    return [
        item if isinstance(item, Print) else Print(name=f"image {number}", image=as_image(item))
        for number, item in enumerate(items, 1)
    ]


def name_references(prints: Iterable[Print]) -> str:
    """What these prints are scored against, for a sentence that says so."""
    sources = {item.label_source for item in prints}
    named = " or ".join(words for source, words in REFERENCES.items() if source in sources)
    if sources & {SOBEL, DEFAULT_MODEL}:
        return f"{named}, which is another estimate and not the truth"
    return named
