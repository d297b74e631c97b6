"""A set of files as prints, with their labels and their corrections."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter, check_all
from lsp.errors import InputError, check_choice
from lsp.fingerprint.corrections import Corrections
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import DEFAULT_MODEL, FINDER, GRADIENT, SOBEL, WHOLE, Print
from lsp.fingerprint.samples import generated_prints, sample_prints
from lsp.io.catalogue import IMAGE, LABEL, MASK, MASK_WORDS, Origin, is_named_as
from lsp.io.files import unique_name, write_bytes
from lsp.io.labels import (
    CORRECTIONS_SUFFIX,
    UNITS,
    GridLabel,
    StoredCorrections,
    angles_in_picture,
    in_radians,
    is_angle_picture,
    two_levels,
    unit_of,
)
from lsp.io.pixels import as_image
from lsp.io.rasters import PassedOver, Raster
from lsp.io.sets import FileSet, Label, check_paths

LABEL_UNITS = Parameter(
    name="label_units",
    title="Label units",
    default="auto",
    help="Say whether the angles are radians or degrees in .npy labels that could hold either.",
    choices=UNITS,
)
MASKS = Parameter(
    name="masks",
    title="Masks",
    default=FINDER,
    help="This says where the print is in an image: where the learned finder sees ridges, where "
    "its gradients are strong, or in the whole image, as for fibres or wood grain.",
    choices=(FINDER, GRADIENT, WHOLE),
)
LABELS: Parameter[str | None] = Parameter(
    name="labels",
    title="Label the uploads with",
    default=None,
    help="An image without a label file is learned from by the default model's field, or by "
    "Sobel's as in the paper. The default model's is better, but neither is the truth.",
    choices={"model": "the default model", "sobel": "Sobel's filter"},
)

_MOST_LEVELS_OF_A_MASK = 32


class _Labelled(NamedTuple):
    """A print, with what it was made from."""

    item: Print
    image: Raster
    label: Label | None
    units: str
    mask: Array | None = None


@dataclass
class PrintSet(FileSet):
    """Grey images with labels of angles. `units` settles the labels whose values leave a doubt."""

    units: str = LABEL_UNITS.default
    _made: dict[str, _Labelled] = field(default_factory=dict, repr=False)

    names_folders = False

    def _sorted(self, origin: Origin, raster: Raster) -> tuple[str, Raster] | PassedOver:
        values = raster.values
        if origin.form == "array":
            if values.ndim != 2 or values.dtype == bool:
                raise InputError(
                    f"A label must be a 2-D array of angles, not {values.dtype} of shape "
                    f"{values.shape}."
                )
            return LABEL, Raster(values.astype(np.float32))
        if is_named_as(origin.path, MASK_WORDS):
            if Path(origin.path).parent.name == "labels" and is_angle_picture(values):
                return LABEL, Raster(angles_in_picture(values))
            if (
                is_named_as(origin.title, MASK_WORDS)
                and (mask := _as_mask(raster, is_jpeg=origin.form == "jpeg")) is not None
            ):
                return MASK, Raster(mask)
        return IMAGE, Raster(raster.pixels(colour=False), dpi=raster.dpi)

    def continued(self) -> Self:
        other = super().continued()
        other._made = dict(self._made)  # noqa: SLF001
        return other

    def add_path(
        self, path: str | os.PathLike[str], *, as_labels: bool = False, avoid: Path | None = None
    ) -> None:
        """Besides files and folders, take "samples", "sample:NAME" and "generated"."""
        given = os.fspath(path)
        if given in sample_prints():
            own = {given: sample_prints()[given]}
        elif given in ("samples", "generated") and not os.path.exists(given):
            own = sample_prints() if given == "samples" else generated_prints()
        else:
            return super().add_path(path, as_labels=as_labels, avoid=avoid)
        for name, item in own.items():
            if name not in self.images:
                image = Raster(item.image)
                super().keep(Origin(title=name, path=name, given=name), image)
                self._made[name] = _Labelled(item, image, label=None, units="")

    def keep(self, origin: Origin, content: Label, name: str = "") -> None:
        """The samples' names are always taken."""
        name = name or origin.title
        if name.startswith("sample:"):
            name = unique_name(name, taken={*sample_prints(), *self.images, *self.labels})
        super().keep(origin, content, name)

    def remove(self, *names: str) -> None:
        super().remove(*names)
        self.prints()  # It lets go of those that were made from what is gone.

    def made(self) -> list[Print]:
        """What `prints` gave last. Any thread may ask."""
        return [labelled.item for labelled in list(self._made.values())]

    @property
    def ambiguous(self) -> bool:
        """Whether some label needs `units`."""
        return any(
            isinstance(label, Raster)
            and self.catalogue.labels[name].form == "array"
            and not unit_of(label.values)
            for name, label in self.labels.items()
        )

    def prints(self) -> tuple[dict[str, Print], list[str]]:
        """The images with their labels, and a line for each label that could not be used."""
        check_choice("The labels' unit", self.units, UNITS)
        matching = self.catalogue.match()
        problems, made = dict(matching.problems), {}
        for name, image in self.images.items():
            mask = self.labels[matching.masks[name]] if name in matching.masks else None
            where = mask.values if isinstance(mask, Raster) else None
            if where is not None and where.shape != image.values.shape:
                problems[matching.masks[name]] = (
                    f"The mask has the shape {where.shape} but its image {image.values.shape}."
                )
                where = None
            try:
                made[name] = self._labelled(name, matching.labels.get(name), where)
            except InputError as error:
                problems[matching.labels[name]] = str(error)
                made[name] = self._labelled(name, None, where)
        self._made = made
        origins = self.catalogue.labels
        lines = [f"{origins[name].title}: {problems[name]}" for name in sorted(problems)]
        return {name: labelled.item for name, labelled in made.items()}, lines

    def _labelled(self, name: str, label_name: str | None, mask: Array | None) -> _Labelled:
        """The same print is given for as long as it holds, so that what it keeps is not lost."""
        image, label = self.images[name], self.labels.get(label_name or "")
        units = self.units if label else ""
        made = self._made.get(name)
        same = made and made.image is image and made.label is label and made.mask is mask
        if made and same and made.units == units:
            return made
        item = Print(name, image.values, given_mask=mask, dpi=image.dpi)
        if label_name is None or label is None:
            return _Labelled(item, image, label, units, mask)
        if isinstance(label, GridLabel):
            angles = label.angles(image.values.shape)
        else:
            is_array = self.catalogue.labels[label_name].form == "array"
            unit = (unit_of(label.values) or units) if is_array else "radians"
            angles = in_radians(label.values, image.values.shape, unit)
        return _Labelled(
            replace(item, given=angles, label_source="file"), image, label, units, mask
        )


def _as_mask(raster: Raster, *, is_jpeg: bool) -> Array | None:
    """Where a picture of a few levels is brighter than its darkest. One level marks all or none."""
    grey = raster.pixels(colour=False)
    levels = np.unique(grey)
    if levels.size > (1 if is_jpeg else _MOST_LEVELS_OF_A_MASK):
        return two_levels(grey)
    return grey > (levels[0] if levels.size > 1 else 0)


def corrections_bytes(item: Print, corrections: Corrections) -> bytes:
    """The file of the `corrections` of an uncropped image."""
    return StoredCorrections(item.name, item.image_digest, corrections.stored()).to_bytes()


def save_corrections(path: str | Path, image: ArrayLike, corrections: Corrections) -> None:
    """Write a label file, which `lsp.read_prints`, the commands and the app read beside its image.

    Args:
        path: by custom, it ends in ".corrections.json".
        image: the image that the marks are on. The file holds a digest of it, and no pixels.
        corrections: the marks.

    Raises:
        InputError: if the file cannot be written.

    >>> import lsp, tempfile
    >>> image = lsp.read_prints("sample:arch")["sample:arch"].image
    >>> corrections = lsp.Corrections().with_box(left=60, top=100, right=260, bottom=250)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     lsp.save_corrections(f"{folder}/arch.corrections.json", image, corrections)
    ...     prints = lsp.read_prints("sample:arch", folder)
    >>> prints["sample:arch (box 1)"].image.shape
    (150, 200)
    """
    item = Print(name=Path(path).name.removesuffix(CORRECTIONS_SUFFIX), image=as_image(image))
    write_bytes(path, corrections_bytes(item, corrections))


def find_corrected(
    files: Mapping[str, StoredCorrections], prints: Iterable[Print]
) -> tuple[dict[str, Corrections], list[str]]:
    """The corrections by their images' digests, and a line for each file that cannot be used."""
    by_digest = {item.image_digest: item for item in prints} if files else {}
    chosen: dict[str, Corrections] = {}
    problems = []
    for name, file in files.items():
        try:
            corrections = Corrections.from_stored(file.marks)
            item = by_digest.get(file.image_digest)
            if item is None or not corrections.fits(item.image.shape):
                raise InputError(
                    f"These corrections were made on {file.image}, and no image here has its "
                    "pixels. Give this file together with that image, as it was then."
                )
            if chosen.setdefault(file.image_digest, corrections) != corrections:
                raise InputError(f"Another file corrects {file.image} too. Keep one of the two.")
        except InputError as error:
            problems.append(f"{name}: {error}")
    return chosen, problems


class Gathered(NamedTuple):
    """The `prints` by name, the `files` that they are from, and a line for each unusable file."""

    prints: dict[str, Print]
    files: PrintSet
    problems: list[str]

    def origin_of(self, item: Print) -> Origin:
        return self.files.catalogue.images[item.whole_name]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How prints are read; `read_prints` describes the attributes."""

    label_units: str = LABEL_UNITS.default
    masks: str = MASKS.default
    labels: str | None = LABELS.default

    def __post_init__(self) -> None:
        check_all(self, [LABEL_UNITS, MASKS, *([] if self.labels is None else [LABELS])])

    def apply(self, item: Print) -> Print:
        """The print with these masks and, unless it brings its own, these labels."""
        if item.label_source == "exact" and self.masks != WHOLE:  # Its label says where it is.
            return item
        if item.given is not None or self.labels is None:
            return item.read_as(masks=self.masks)
        source = SOBEL if self.labels == "sobel" else DEFAULT_MODEL
        return item.read_as(masks=self.masks, label_source=source, source_is_chosen=True)

    def gather(
        self, paths: Iterable[str | os.PathLike[str]], *, avoid: Path | None = None
    ) -> Gathered:
        """Read the prints under `paths`, passing over a subfolder `avoid`."""
        files, paths = PrintSet(units=self.label_units), list(paths)
        check_paths(paths, avoid=avoid)
        for path in paths:
            files.add_path(path, avoid=avoid)
        wholes, label_problems = files.prints()
        corrections, correction_problems = find_corrected(files.corrections, wholes.values())
        prints = {}
        for whole in wholes.values():
            marks = corrections.get(whole.image_digest) if corrections else None
            for item in whole.corrected(marks) if marks else [whole]:
                prints[item.name] = self.apply(item)
        return Gathered(prints, files, files.problems + label_problems + correction_problems)


class LabelledPrint(Print):
    """A print as `read_prints` gives it. A label or a mask that it lacks is made on demand."""

    @classmethod
    def of(cls, item: Print) -> Self:
        return cls(
            **{field.name: getattr(item, field.name) for field in fields(item) if field.init}
        )

    @property
    def label(self) -> Array:
        """`(H, W)` radians: the label that came with it, or else that of its `label_source`."""
        return label_of(self)

    @property
    def mask(self) -> Array:
        """`(H, W)` where the print is."""
        return mask_of(self)


def read_prints(
    *paths: str | os.PathLike[str],
    label_units: str = LABEL_UNITS.default,
    masks: str = MASKS.default,
    labels: str | None = LABELS.default,
) -> dict[str, LabelledPrint]:
    """Read images and their label files. A file that cannot be used is skipped with a warning.

    Each page of a TIFF and each finger image of an `.an2`, `.eft` or `.fir` file is one print.
    A picture such as `a_mask.png` or `masks/a.png` is white where the print of `a.png` is.
    Exact duplicates and the results of the commands are passed over, also with a warning.

    Args:
        paths: files, folders and ZIPs; or "samples", "sample:whorl" and the like, or "generated".
        label_units: "radians" or "degrees" settles `.npy` labels whose values leave a doubt.
        masks: "finder" is the learned finder. "gradient" is `foreground_mask`, which needs a plain
            background, and "whole" takes all of the image. A label that marks a background
            overrides it.
        labels: what labels an image that has no label file: the default "model", or "sobel". It
            is the model unless you say, but `compare` then takes Sobel's, as the paper does.

    Returns:
        The prints by name. Each has `.name`, `.image`, `.label`, `.label_source` and `.mask`; the
        label and the mask are worked out when first read.

    Raises:
        InputError: if there is no usable image, or there are over 10,000 or 1,000 megapixels.

    >>> import lsp
    >>> prints = lsp.read_prints("samples")
    >>> len(prints), prints["sample:whorl"].image.shape, prints["sample:whorl"].label_source
    (10, (400, 320), 'exact')
    """
    found = Reading(label_units=label_units, masks=masks, labels=labels).gather(paths)
    found.files.refuse_if_empty()
    for message in found.problems + found.files.notes:
        warnings.warn(message, stacklevel=2)
    return {name: LabelledPrint.of(item) for name, item in found.prints.items()}
