"""Reading files into prints, with a label and a mask for those that bring none."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter, check_all
from lsp.errors import InputError
from lsp.fingerprint.field import OrientationField
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import DEFAULT_MODEL, Print
from lsp.fingerprint.strokes import follow_strokes
from lsp.fingerprint.x_catalogue import Origin
from lsp.fingerprint.x_collection import Collection
from lsp.fingerprint.x_correction_files import apply_files
from lsp.fingerprint.x_folders import is_recorded_prediction
from lsp.io.angles import UNITS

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
    default="gradient",
    help="This says where the print is in an image: where its gradients are strong, where the "
    "learned finder sees ridges, or in the whole image, as for fibres or wood grain.",
    choices=("gradient", "finder", "whole"),
)
LABELS = Parameter(
    name="labels",
    title="Label the uploads with",
    default="sobel",
    help="An image without a label file gets its label from the default model, or from Sobel's "
    "filter as in the paper. The default model's is better, but neither is the truth.",
    choices={"model": "the default model", "sobel": "Sobel's filter"},
)


def _default_models_field(item: Print) -> Array:
    def predict() -> OrientationField:
        found = item.finding()
        return OrientationModel.default().predict(item.image, found.mask, period=found.period)

    if not item.corrections.strokes:
        return predict().angle
    field = item.unstroked.once("default model's field", predict)  # Kept for the next stroke.
    return follow_strokes(field, item.corrections.strokes).angle


class Gathered(NamedTuple):
    """The `prints` and their `origins` by name.

    Attributes:
        problems: a line for each file that could not be used.
        notes: what else the user should know.
    """

    prints: dict[str, Print]
    origins: dict[str, Origin]
    problems: list[str]
    notes: list[str]

    def check_has_prints(self) -> None:
        """Refuse an empty set, with the first reason why it is empty."""
        if not self.prints:
            general = " ".join([*self.notes, "There are no images. Give at least one."])
            raise InputError(self.problems[0] if self.problems else general)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How prints are read; `read_prints` describes the attributes."""

    label_units: str = LABEL_UNITS.default
    masks: str = MASKS.default
    labels: str = LABELS.default

    def __post_init__(self) -> None:
        check_all(self, [LABEL_UNITS, MASKS, LABELS])

    def apply(self, item: Print) -> Print:
        """The print with these masks and, unless it brings its own, these labels."""
        if item.given is not None or self.labels == "sobel":
            return item.read_as(masks=self.masks)
        return item.read_as(
            masks=self.masks, label_source=DEFAULT_MODEL, labeller=_default_models_field
        )

    def gather(
        self, paths: Iterable[str | os.PathLike[str]], *, avoid: Path | None = None
    ) -> Gathered:
        """Read the prints under `paths`, passing over a subfolder `avoid`."""
        collection, notes = Collection(units=self.label_units), []
        for path in paths:
            collection.add_path(path, avoid=avoid)
            if is_recorded_prediction(Path(path)):
                notes.append(
                    f"{path} is a prediction, so scores against it show agreement and not accuracy."
                )
        whole, label_problems = collection.prints()
        prints, correction_problems = apply_files(whole, collection.corrections)
        origins = collection.catalogue.images
        return Gathered(
            prints={name: self.apply(item) for name, item in prints.items()},
            origins={name: origins[item.whole_name] for name, item in prints.items()},
            problems=collection.problems + label_problems + correction_problems,
            notes=collection.notes + notes,
        )


def read_prints(
    *paths: str | os.PathLike[str],
    label_units: str = LABEL_UNITS.default,
    masks: str = MASKS.default,
    labels: str = LABELS.default,
) -> dict[str, Print]:
    """Read images and their label files. A file that cannot be used is skipped with a warning.

    Each page of a TIFF and each finger image of an `.an2`, `.eft` or `.fir` file is one print.
    Exact duplicates and the results of the commands are passed over, also with a warning.

    Args:
        paths: files, folders and ZIPs; or "samples", "sample:whorl" and the like, or "generated".
        label_units: "radians" or "degrees" settles `.npy` labels whose values leave a doubt.
        masks: "gradient" is `foreground_mask`, for a print on a plain background. "finder" is the
            learned finder, which the app uses, and "whole" takes all of the image. With these two,
            Sobel's labels allow for the ridge period. A label that marks a background overrides it.
        labels: what labels an image that has no label file: "sobel", or the default "model".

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
    found.check_has_prints()
    for message in found.problems + found.notes:
        warnings.warn(message, stacklevel=2)
    return found.prints
