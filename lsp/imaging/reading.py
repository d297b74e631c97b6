"""From a set of files to the examples of one task."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress
from lsp.errors import InputError
from lsp.imaging.examples import EXAMPLES, PREFIX, example
from lsp.imaging.labels import BLACK, Sheet, black_is_class
from lsp.imaging.model import ImageModel
from lsp.imaging.regressor import ImageRegressor, known_in_target
from lsp.imaging.segmenter import Segmenter
from lsp.imaging.x_collection import ImageSet, LabelFile, pixels_of
from lsp.imaging.x_names import Owners

Paths = Iterable[str | os.PathLike[str]]

SEGMENT, REGRESS = "segment", "regress"
MODELS: dict[str, type[Segmenter | ImageRegressor]] = {SEGMENT: Segmenter, REGRESS: ImageRegressor}
TASK = Parameter(
    name="task",
    title="Task",
    default=SEGMENT,
    help="To segment is to give each pixel a class. To regress is to predict another picture, such "
    "as a clean one from a noisy one.",
    choices={SEGMENT: "Segment", REGRESS: "Regress"},
)


class Example(NamedTuple):
    """An image and its label. Unlabelled pixels are 0 among classes, and NaN in a target."""

    image: Array
    label: Array

    @classmethod
    def unlabelled(cls, image: Array, task: str) -> "Example":
        """An image with a label that says nothing, and takes no memory."""
        nothing = np.int32(0) if task == SEGMENT else np.float32(np.nan)
        return cls(image, np.broadcast_to(nothing, image.shape[:2]))

    @property
    def known(self) -> Array:
        """`(H, W)` which pixels are labelled."""
        if self.label.dtype.kind != "f":
            return self.label != 0
        return known_in_target(self.label)


@dataclass(frozen=True, kw_only=True)
class Matched:
    """Every image of a set with its label, which is empty if it has none.

    Attributes:
        label_of: for each image that has a label file, its name.
        unusable: for each label file that could not be used, why.
        notes: what was assumed.
    """

    examples: dict[str, Example]
    label_of: dict[str, str]
    unusable: dict[str, str]
    notes: list[str]

    @property
    def problems(self) -> list[str]:
        """A line for each label file that could not be used."""
        return [f"{name}: {cause}" for name, cause in self.unusable.items()]


def match(files: ImageSet, *, task: str, black: str = BLACK.default) -> Matched:
    """Give each image its label, read as classes or as a target."""
    sheets: dict[str, Sheet] = {}
    labels: dict[str, Array] = {}
    label_of: dict[str, str] = {}
    unusable, notes = {}, []
    owners = Owners(files.images)
    for name, file in files.labels.items():
        try:
            owner = _owner(name, files, owners)
            if owner in label_of:
                raise InputError(f"{owner} has a label already. Keep one of the two.")
            if task == SEGMENT:
                sheets[owner] = _sheet(file)
            else:
                labels[owner] = _target(file)
            label_of[owner] = name
        except InputError as error:
            unusable[name] = str(error)
    if sheets:
        is_class = black_is_class(list(sheets.values()), black)
        labels = {name: sheet.labels(black_is_class=is_class) for name, sheet in sheets.items()}
        has_black = any((sheet.opaque & (sheet.classes == 0)).any() for sheet in sheets.values())
        in_pictures = any(file.form != "array" for file in files.labels.values())
        if black == "auto" and has_black and in_pictures and not is_class:
            notes.append(
                "Black in the label images is taken to be unlabelled. If it is the background, "
                "say that black is a class."
            )
    if task == REGRESS:
        labels = _with_equal_channels(labels)
    examples = {name: Example.unlabelled(file.pixels, task) for name, file in files.images.items()}
    examples |= {name: Example(files.images[name].pixels, label) for name, label in labels.items()}
    return Matched(examples=examples, label_of=label_of, unusable=unusable, notes=notes)


def _owner(name: str, files: ImageSet, owners: Owners) -> str:
    """The image that the label file of this name belongs to, and has the size of."""
    file = files.labels[name]
    if file.declared and len(files.images) == len(files.labels) == 1:
        (owner,) = files.images
    else:
        owner = owners.of(name)
    height, width = file.raster.values.shape[:2]
    image_height, image_width = files.images[owner].pixels.shape[:2]
    if (height, width) != (image_height, image_width):
        raise InputError(
            f"It is {width}×{height} pixels, but its image {owner} is {image_width}×"
            f"{image_height}. Save the two at the same size."
        )
    return owner


def _sheet(file: LabelFile) -> Sheet:
    sheet = Sheet.of(file.raster)  # Its message suits a JPEG that is meant as a target.
    if file.form == "jpeg":
        raise InputError("JPEG blurs one class into the next. Save the label image as a PNG.")
    return sheet


def _target(file: LabelFile) -> Array:
    raster = file.raster
    target = raster.values.astype(np.float32) if file.form == "array" else pixels_of(raster)
    if np.isinf(target).any():
        raise InputError("It has infinite values. Use NaN where the target is not known.")
    return target


def _with_equal_channels(targets: dict[str, Array]) -> dict[str, Array]:
    """Among colour targets, one that happens to be grey is a colour target too."""
    if not any(target.shape[2:] == (3,) for target in targets.values()):
        return targets
    return {
        name: np.dstack([target] * 3) if target.ndim == 2 else target
        for name, target in targets.items()
    }


def gather(paths: Paths, labels: Paths = ()) -> ImageSet:
    """The files under `paths`, or a shipped example, and the label files under `labels`."""
    files = ImageSet()
    for path in paths:
        if str(path).startswith(PREFIX) and str(path).removeprefix(PREFIX) in EXAMPLES:
            shipped = example(str(path).removeprefix(PREFIX)).files(with_strokes=True)
            files.images |= shipped.images
            files.labels |= shipped.labels
        else:
            files.add_path(path)
    for path in labels:
        files.add_path(path, as_label=True)
    if not files.images:
        raise InputError(
            files.problems[0]
            if files.problems
            else "There are no images, apart from any that are named as labels. Give at least one."
        )
    return files


def fit_to(model: ImageModel, examples: Iterable[Example], progress: Progress) -> ImageModel:
    """Fit `model` to the examples that have labels, and return it."""
    labelled = [example for example in examples if example.known.any()]
    if not labelled:
        raise InputError("No image has a usable label, so there is nothing to learn. Add one.")
    images, labels = zip(*labelled, strict=True)
    return model.fit(images, labels, progress=progress)


def read_examples(
    *paths: str | os.PathLike[str],
    labels: Paths | str | os.PathLike[str] = (),
    task: str = TASK.default,
    black: str = BLACK.default,
) -> dict[str, Example]:
    """Read images with their label images or targets. An unusable file is skipped with a warning.

    Args:
        paths: files, folders and ZIPs, or "example:textures", "example:coins", "example:tissue" or
            "example:noise". A file named like `cells_mask.png` or `masks/cells.png` is a label.
        labels: more files, folders and ZIPs, which hold labels whatever their names.
        task: "segment" reads labels as classes, and "regress" as targets.
        black: whether black in a label image is a "class" or "unlabelled". With "auto" it is a
            class if there is only one other, or if the unlabelled pixels are transparent.

    Returns:
        For each image's name, the pair `(image, label)`, whose items have those names too. An image
        without a label file has a label that is unlabelled throughout.

    Raises:
        InputError: if there is no usable image.

    >>> import lsp
    >>> images, labels = zip(*lsp.read_examples("example:textures").values())
    >>> lsp.Segmenter().fit(images, labels).classes_.tolist()
    [1, 2, 3]
    """
    files = gather(paths, [labels] if isinstance(labels, str | os.PathLike) else labels)
    matched = match(files, task=TASK.check(task), black=BLACK.check(black))
    for line in (*files.problems, *matched.problems, *matched.notes):
        warnings.warn(line, stacklevel=2)
    return matched.examples
