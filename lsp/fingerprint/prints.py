"""A print with its name, and which prints belong together."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, TypeVar

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress, silent
from lsp.errors import InputError
from lsp.evaluation.splits import group_by_keys
from lsp.fingerprint.corrections import UNCORRECTED, Box, Corrections
from lsp.fingerprint.finder.finding import Finding, find_period, find_print
from lsp.fingerprint.sobel import sobel_orientation
from lsp.fingerprint.x_sparse import is_sparse
from lsp.imaging.foreground import foreground_mask
from lsp.io.pixels import as_image, as_list, digest

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

SOBEL, DEFAULT_MODEL = "Sobel", "default model"
REFERENCES = {
    "exact": "the exact label",
    "file": "the label file",
    SOBEL: "Sobel's field",
    DEFAULT_MODEL: "the default model's field",
}
"""How a sentence names each source of labels."""

BY_FINGER = Parameter(
    name="by_finger",
    title="Keep each finger on one side",
    default=False,
    help="No finger that is trained on is also tested. It needs file names such as 101_1.tif, "
    "which is impression 1 of finger 101.",
)


@dataclass(frozen=True, eq=False)
class Print:
    """An image with its name.

    Attributes:
        image: `(H, W)` float32 in `[0, 1]`.
        given: `(H, W)` the label that came with it, in radians. NaN marks the background or,
            in a sparse label, what is unlabelled.
        label_source: one of `REFERENCES`.
        masks: where the print is taken to be: the "gradient" mask, the "finder"'s, or the "whole"
            image. With the last two its ridge period is measured, and Sobel's label allows for it.
        labeller: makes the label in Sobel's place, if none is given.
        corrections: the user's strokes and paint, in this print's own pixels.
        whole, box: for a crop, the uncorrected print that it was cut from, and where.
    """

    name: str
    image: Array
    given: Array | None = None
    label_source: str = SOBEL
    masks: str = "gradient"
    labeller: Callable[["Print"], Array] | None = field(default=None, repr=False)
    corrections: Corrections = UNCORRECTED
    whole: "Print | None" = field(default=None, repr=False)
    box: Box | None = None
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False, init=False)

    def read_as(self, **changes: Any) -> "Print":
        """This print with other `masks` or another source of labels. The two share their work."""
        other = replace(self, **changes)
        object.__setattr__(other, "_derived", self._derived)
        return other

    def once(self, what: Hashable, compute: Callable[[], T]) -> T:
        """Keep the result of `compute` with the print, for as long as it is read this way."""
        key = what, self.masks, self.label_source
        if not self.corrections:
            return self._shared(key, compute)
        stage = "stroked" if self.corrections.strokes else "painted"
        results: dict[Hashable, T] = self._latest(stage, [self.corrections], lambda _: {})[0]
        if key not in results:
            results[key] = compute()
        return results[key]

    def corrected(self, corrections: Corrections) -> list["Print"]:
        """This print with `corrections`; or, if they have boxes, a corrected crop for each."""
        crops = self._latest("crops", corrections.boxes, self._crop)
        pairs = zip(crops, corrections.boxes, strict=True)
        pieces = [crop.read_as(corrections=corrections.within(box)) for crop, box in pairs]
        return pieces or [self.read_as(corrections=corrections)]

    def _crop(self, box: Box) -> "Print":
        return replace(
            self,
            name=f"{self.name} (box {box.number})",
            image=self.image[box.pixels].copy(),
            given=None if self.given is None else self.given[box.pixels].copy(),
            whole=self,
            box=box,
        )

    @property
    def unstroked(self) -> "Print":
        """This print with its paint alone. What is kept with that outlasts a new stroke."""
        return self.read_as(corrections=self.corrections.without(self.corrections.strokes))

    @property
    def whole_name(self) -> str:
        """The name of the image that this print is, or was cut from."""
        return (self.whole or self).name

    def _latest(self, what: str, keys: Sequence[Key], make: Callable[[Key], T]) -> list[T]:
        """What `make` gives for each key. It is kept until a call that leaves that key out."""
        kept = self._derived.get(what, {})
        kept = self._derived[what] = {key: kept[key] if key in kept else make(key) for key in keys}
        return [kept[key] for key in keys]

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
        """Names the pixels, the label, the mask and the corrections."""
        given, name = self.given, self.image_digest
        if given is not None:
            name += self._shared("label digest", lambda: digest(given))
        if self.masks != "gradient":
            name += f" {self.masks}"
        if self.label_source == DEFAULT_MODEL:
            name += " model-labelled"
        if self.corrections:
            name += f" {self.corrections.digest}"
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
        key = "sobel", self.masks, self.period
        return self._shared(key, lambda: sobel_orientation(self.image, period=self.period))

    @property
    def has_own_mask(self) -> bool:
        """Whether the given label marks a background. A sparse one does not."""

        def marks_background() -> bool:
            known = ~np.isnan(self.label)
            may_be_sparse = self.label_source != "exact"
            return not known.all() and not (may_be_sparse and is_sparse(known, self.image))

        return self.given is not None and self._shared("own mask", marks_background)

    @property
    def mask(self) -> Array:
        """`(H, W)` the foreground: the given label's if it marks one, or else as `masks` says.

        It takes in all of a sparse label, and the corrections' paint has the last word.
        """

        def draw() -> Array:
            if self.has_own_mask:
                return ~np.isnan(self.label)
            if self.masks == "gradient":
                mask = self._shared("gradient mask", lambda: foreground_mask(self.image))
            else:
                mask = self.finding().mask
            is_partial = self.given is not None and np.isnan(self.given).any()
            return mask | ~np.isnan(self.label) if is_partial else mask

        return self.once("mask", lambda: self.corrections.painted(draw()))

    def finding(self, period: float | None = None, progress: Progress = silent) -> Finding:
        """Where the finder sees ridges, of this `period` or of any; or else the whole image.

        The corrections' paint is applied to its mask.
        """
        whole = self.masks == "whole"

        def find() -> Finding:
            if not whole:
                return find_print(self.image, period=period, progress=progress)
            mask = np.ones(self.image.shape, bool)
            return Finding(mask, period or find_period(self.image, mask, progress=progress))

        found = self._shared(("finding", whole, period), find)

        def paint() -> Finding:
            mask = self.corrections.painted(found.mask)
            known_period = found.period or period
            return Finding(mask, known_period or find_period(self.image, mask, progress=progress))

        return self.unstroked.once(("finding", period), paint) if self.corrections.paints else found


def without_box(name: str) -> str:
    """The name of the image that a crop of this name is cut from."""
    return re.sub(r" \(box \d+\)$", "", name)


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


def fingers(prints: Sequence[Print]) -> list[str] | None:
    """Each print's finger, if all names follow FVC's `finger_impression`."""
    found = []
    for item in prints:
        path = PurePosixPath(item.name)
        match = re.fullmatch(r"(?P<finger>\d+)_\d+", path.stem)
        if match is None:
            return None
        found.append(f"{path.parent}/{match['finger']}")
    return found


def group_prints(prints: Sequence[Print], *, by_finger: bool = False) -> Array:
    """A number for each print. Copies of an image share one, as do a finger's prints if asked."""
    digests = [item.image_digest for item in prints]
    if not by_finger:
        return group_by_keys([[digest] for digest in digests])
    names = fingers(prints)
    if names is None:
        raise InputError(
            "Keeping fingers together needs names such as 101_1.tif (finger_impression). "
            "Rename the files, or split by image."
        )
    return group_by_keys(list(zip(names, digests, strict=True)))
