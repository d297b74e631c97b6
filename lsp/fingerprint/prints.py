"""A print as a plain record, and which prints belong together.

Its mask comes from `locating.mask_of`, and a label that it lacks from `model.label_of`.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, TypeVar

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import map_blocks
from lsp.errors import InputError
from lsp.evaluation.splits import group_by_keys
from lsp.fingerprint.corrections import UNCORRECTED, Box, Corrections
from lsp.io.labels import as_label
from lsp.io.pixels import Arrays, OptionalArrays, as_image, as_list, as_mask, digest, one_per_image

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

FINDER, GRADIENT, WHOLE = "finder", "gradient", "whole"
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
        label_source: one of `REFERENCES`: where that label is from, or what would make one.
        source_is_chosen: whether the user asked for that source.
        given_mask: `(H, W)` where the print is, if the user has said.
        masks: how that is found otherwise: by the `FINDER`, by the `GRADIENT`, or as the `WHOLE`.
        dpi: the resolution that its file gives, if any.
        corrections: the user's strokes and paint, in this print's own pixels.
        whole, box: for a crop, the uncorrected print that it was cut from, and where.
    """

    name: str
    image: Array
    given: Array | None = None
    label_source: str = DEFAULT_MODEL
    _: KW_ONLY
    source_is_chosen: bool = False
    given_mask: Array | None = None
    masks: str = FINDER
    dpi: float | None = None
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
            return self.shared(key, compute)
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
            given_mask=None if self.given_mask is None else self.given_mask[box.pixels].copy(),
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

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep the result of `compute` with the print, however that is read or corrected."""
        # Python 3.11's cached_property has one lock for all instances, which would stall the pool.
        try:
            return self._derived[key]
        except KeyError:
            pass
        return self._derived.setdefault(key, compute())

    def forget_derived(self) -> None:
        """Free what is kept with the print. All of it is made again when it is next wanted."""
        self._derived.clear()

    @property
    def image_digest(self) -> str:
        """Names the pixels."""
        return self.shared("image digest", lambda: digest(self.image))

    @property
    def digest(self) -> str:
        """Names the pixels, the label, the mask and the corrections. Journals store it."""
        given, name = self.given, self.image_digest
        if given is not None:
            name += self.shared("label digest", lambda: digest(given))
        if (mask := self.given_mask) is not None:
            name += self.shared("mask digest", lambda: digest(mask))
        if self.masks != GRADIENT:
            name += f" {self.masks}"
        if self.label_source == DEFAULT_MODEL:
            name += " model-labelled"
        if self.corrections:
            name += f" {self.corrections.digest}"
        return name


Prints = Mapping[str, Print] | Sequence[Print]
"""A list of prints, or what `read_prints` gives."""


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


def labelled_prints(
    images: Arrays, labels: OptionalArrays, masks: OptionalArrays, *, way: str, called: str
) -> list[Print]:
    """A caller's arrays as prints, which errors name as `called` and a number."""
    listed = as_list(images, "images")
    if not listed:
        raise InputError("There are no images. Give at least one.")
    given_labels = one_per_image(labels, len(listed), "labels")
    given_masks = one_per_image(masks, len(listed), "masks")

    def as_print(number: int) -> Print:
        name, label, mask = f"{called} {number + 1}", given_labels[number], given_masks[number]
        try:
            pixels = as_image(listed[number])
            return Print(
                name,
                pixels,
                given=None if label is None else as_label(label, pixels.shape),
                label_source=DEFAULT_MODEL if label is None else "file",
                given_mask=None if mask is None else as_mask(mask, pixels.shape),
                masks=way,
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    return list(map_blocks(as_print, range(len(listed))))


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


def group_prints(prints: Sequence[Print]) -> Array:
    """A number for each print. Copies of an image share one."""
    return group_by_keys([[item.image_digest] for item in prints])


def fingers_or_error(prints: Sequence[Print]) -> list[str]:
    """Each print's finger."""
    names = fingers(prints)
    if names is None:
        raise InputError(
            "Keeping fingers together needs names such as 101_1.tif (finger_impression). "
            "Rename the files, or split by image."
        )
    return names
