"""A set of files as the examples of one task: images with their classes or their targets."""

import math
import os
import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress, silent
from lsp.errors import InputError
from lsp.imaging.channels import check_planes
from lsp.imaging.examples import EXAMPLES, PREFIX, Shipped, example
from lsp.imaging.labels import Renaming, class_name, painted
from lsp.imaging.masks import BLACK, STROKES, VALUES, Sheet, as_classes
from lsp.imaging.model import ImageModel, white_of_type
from lsp.imaging.regressor import ImageRegressor, known_in_target
from lsp.imaging.segmenter import Segmenter, classes_of
from lsp.imaging.tiles import LARGEST_WHOLE
from lsp.io.catalogue import IMAGE, LABEL, LABEL_WORDS, Origin, is_named_as
from lsp.io.pixels import digest
from lsp.io.rasters import Raster
from lsp.io.sets import FileSet, check_paths, some_of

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
        unusable: for each label file that could not be used, why.
        notes: what was assumed.
        label_of: the name of the label file that each image got.
    """

    examples: dict[str, Example]
    unusable: dict[str, str]
    notes: list[str]
    label_of: dict[str, str]

    @property
    def problems(self) -> list[str]:
        """A line for each label file that could not be used."""
        return [f"{name}: {cause}" for name, cause in self.unusable.items()]


@dataclass
class ImageSet(FileSet):
    """Grey or colour images, with labels that only the task tells to be classes or targets."""

    names_folders = keeps_channels = True

    def _sorted(self, origin: Origin, raster: Raster) -> tuple[str, Raster]:
        if origin.declared or origin.form == "array" or is_named_as(origin.title, LABEL_WORDS):
            return LABEL, raster
        raster.white_level()  # It refuses pixels that are not finite.
        check_planes(raster.values)
        return IMAGE, raster

    def add_path(
        self, path: str | os.PathLike[str], *, as_labels: bool = False, avoid: Path | None = None
    ) -> None:
        """Besides files and folders, take "example:textures" and the other `EXAMPLES`."""
        name = str(path).removeprefix(PREFIX)
        if name == str(path) or name not in EXAMPLES:
            super().add_path(path, as_labels=as_labels, avoid=avoid)
        elif self.images.keys().isdisjoint(example(name).images):
            self.add_example(example(name), with_strokes=True)

    def add_example(self, shipped: Shipped, *, with_strokes: bool) -> None:
        """Take an example as if it had been read from files."""
        labels = dict(shipped.targets)
        for name, strokes in shipped.strokes.items() if with_strokes else ():
            labels[name] = painted(np.zeros(shipped.images[name].shape[:2]), strokes)
        labels = {f"{name} label": label for name, label in labels.items()}
        for kind, arrays in ((IMAGE, shipped.images), (LABEL, labels)):
            for name, array in arrays.items():
                origin = Origin(
                    kind=kind, title=name, digest=digest(array), path="", given="", form="array"
                )
                self.keep(origin, Raster(array))

    @property
    def key(self) -> Hashable:
        """Names all that the set holds."""
        return *self.catalogue.images.items(), *self.catalogue.labels.items()

    def pixels(self) -> dict[str, Array]:
        """Each image as `(H, W)` or `(H, W, channels)` float32."""
        return _on_one_scale(self.images)

    def image_digests(self) -> list[str]:
        """What a results record knows the images by. Each is independent of the other images."""
        return [
            digest(_on_one_scale({name: raster}, by_type=True)[name])
            for name, raster in self.images.items()
        ]


def _on_one_scale(rasters: dict[str, Raster], *, by_type: bool = False) -> dict[str, Array]:
    """The pixels of each. Those of one number type share the highest of their white levels.

    Args:
        by_type: read them as the images of a model of format 1 were.
    """
    levels = {name: raster.white_level() for name, raster in rasters.items()}
    shared: dict[str, float] = {}

    def number_type(name: str) -> str | None:
        raster = rasters[name]
        is_plain = raster.palette is None and not raster.white
        is_scaled_already = raster.values.dtype.kind == "f" and levels[name] == 1
        return raster.values.dtype.str[1:] if is_plain and not is_scaled_already else None

    for name in rasters:
        if kind := number_type(name):
            shared[kind] = max(shared.get(kind, 1), levels[name])
    pixels = {}
    for name, raster in rasters.items():
        kind = number_type(name)
        white = shared[kind] if kind else levels[name]
        if by_type and kind:
            white = white_of_type(raster.values)
        # Floats may have units, or noise that passes black and white, and so are not stretched.
        stretch = raster.values.dtype.kind != "f" and not by_type
        pixels[name] = raster.pixels(colour=True, white=white, stretch=stretch)
    return pixels


def match(
    files: ImageSet,
    *,
    task: str,
    black: str = BLACK.default,
    values: str = VALUES.default,
    by_type: bool = False,
) -> Matched:
    """Give each image its label, read as classes or as a target. `by_type` is for format 1.

    A large colour photo to segment stays in bytes, which take a quarter of the memory.
    """
    matching = files.catalogue.match()
    unusable, notes = dict(matching.problems), list[str]()
    sheets: dict[str, Sheet] = {}
    labels: dict[str, Array] = {}
    pictures: dict[str, Raster] = {}
    for owner, name in matching.labels.items():
        try:
            raster, form = _label_raster(files, name, owner), files.catalogue.labels[name].form
            if task == SEGMENT:
                image = files.images[owner].shown
                sheets[owner] = Sheet.of(raster, image, is_jpeg=form == "jpeg", values=values)
            elif (
                form != "array" and raster.values.dtype.kind in "bu" and raster.values.itemsize <= 2
            ):
                pictures[name] = raster
            else:
                labels[owner] = _target_in_its_units(raster, form)
        except InputError as error:
            unusable[name] = str(error)
    label_of = {owner: name for owner, name in matching.labels.items() if name not in unusable}
    compact = {
        name: x.values for name, x in files.images.items() if task == SEGMENT and _is_photo(x)
    }
    scaled = {name: raster for name, raster in files.images.items() if name not in compact}
    pixels = compact | _on_one_scale(scaled | pictures, by_type=by_type)
    labels |= {owner: pixels[name] for owner, name in label_of.items() if name in pictures}
    if sheets:
        labels, notes = as_classes(sheets, pixels, black=black, values=values)
        if all(origin.form == "array" for origin in files.catalogue.labels.values()):
            notes = [note for note in notes if note != STROKES]  # In an array, 0 means just that.
    if task == REGRESS:
        labels = _with_equal_channels(labels)
    examples = {name: Example.unlabelled(pixels[name], task) for name in files.images}
    examples |= {name: Example(pixels[name], label) for name, label in labels.items()}
    return Matched(examples=examples, unusable=unusable, notes=notes, label_of=label_of)


def _is_photo(raster: Raster) -> bool:
    """Whether it is large and of plain bytes, which a model scales just as we would."""
    values = raster.values
    is_plain = values.dtype == np.uint8 and values.shape[2:] == (3,) and not raster.white
    return is_plain and math.prod(values.shape[:2]) > LARGEST_WHOLE


def _label_raster(files: ImageSet, name: str, owner: str) -> Raster:
    """The label of this name, if it has the size of its image."""
    label = files.labels[name]
    if not isinstance(label, Raster):
        raise InputError("It holds a print's ridge directions. Give it with the prints.")
    height, width = label.values.shape[:2]
    image_height, image_width = files.images[owner].values.shape[:2]
    if (height, width) != (image_height, image_width):
        raise InputError(
            f"It is {width}×{height} pixels, but its image {owner} is {image_width}×"
            f"{image_height}. Save the two at the same size."
        )
    return label


def _target_in_its_units(raster: Raster, form: str) -> Array:
    target = raster.values.astype(np.float32)
    if form != "array" and not raster.separate and target.shape[2:] in ((2,), (4,)):
        target = target[..., 0] if target.shape[2] == 2 else target[..., :3]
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


def gather(
    paths: Paths, labels: Paths = (), pairs: Mapping[str, str | None] | None = None
) -> ImageSet:
    """The files under `paths`, or a shipped example, and the label files under `labels`.

    `pairs` gives some images their labels, or none, whatever their names.
    """
    files = ImageSet()
    check_paths([*paths, *labels])
    for path in paths:
        files.add_path(path)
    for path in labels:
        files.add_path(path, as_labels=True)
    for image, label in (pairs or {}).items():
        files.pair(_name_in(files, image), None if label is None else _name_in(files, label))
    files.refuse_if_empty()
    return files


def _name_in(files: ImageSet, given: str | os.PathLike[str]) -> str:
    """The name of the one picture that has this name or path, or whose path ends so."""
    wanted, origins = Path(given).as_posix(), files.catalogue.images | files.catalogue.labels
    found = [
        name for name, origin in origins.items() if wanted in (name, Path(origin.path).as_posix())
    ]
    found = found or [name for name in origins if name.endswith(f"/{wanted}")]
    if len(found) != 1:
        raise InputError(
            f"{'Several files are' if found else 'No file is'} called {wanted}. Give one of "
            f"{some_of(found or list(origins))}."
        )
    return found[0]


def renamed(
    examples: Mapping[str, Example], classes: Mapping[str, str | None], *, strict: bool = True
) -> tuple[dict[str, Example], dict[int, str]]:
    """The examples with some `classes` renamed, merged or ignored, and each class's name."""
    labels = [item.label for item in examples.values() if item.label.dtype.kind != "f"]
    present = classes_of(labels).tolist() if labels else []
    known = list(map(class_name, present))
    if strict and (unknown := set(classes) - set(known)):
        raise InputError(f"No class is called {min(unknown)}. The labels have: {', '.join(known)}.")
    renaming = Renaming.of(present, classes)
    changed = {
        name: item._replace(label=renaming.apply(item.label)) for name, item in examples.items()
    }
    return changed, renaming.names


def without_label(examples: Mapping[str, Example], name: str, task: str) -> dict[str, Example]:
    """The examples, with the label of one of them held out."""
    return {**examples, name: Example.unlabelled(examples[name].image, task)}


def can_learn_from(examples: Mapping[str, Example]) -> bool:
    """Whether they have a target, or two classes."""
    labels = [example.label for example in examples.values() if example.known.any()]
    return bool(labels) and (labels[0].dtype.kind == "f" or len(classes_of(labels)) > 1)


def fit_to(
    model: ImageModel, examples: Mapping[str, Example], progress: Progress = silent
) -> ImageModel:
    """Fit `model` to the examples that have labels, and return it."""
    labelled = [example for example in examples.values() if example.known.any()]
    if not labelled:
        raise InputError("No image has a usable label, so there is nothing to learn. Add one.")
    images, labels = zip(*labelled, strict=True)
    return model.fit(images, labels, progress=progress)


def read_examples(
    *paths: str | os.PathLike[str],
    labels: Paths | str | os.PathLike[str] = (),
    task: str = TASK.default,
    black: str = BLACK.default,
    values: str = VALUES.default,
    pairs: Mapping[str, str | None] | None = None,
    classes: Mapping[str, str | None] | None = None,
) -> dict[str, Example]:
    """Read images with their label images or targets. An unusable file is skipped with a warning.

    Args:
        paths: files, folders and ZIPs, or "example:textures", "example:coins", "example:tissue" or
            "example:noise". A file named like `cells_mask.png` or `masks/cells.png` is a label.
        labels: more files, folders and ZIPs, which hold labels whatever their names.
        task: "segment" reads labels as classes, and "regress" as targets.
        black: whether black in a label image is a "class" or "unlabelled". With "auto" it is a
            class unless the other classes look like strokes.
        values: whether its other values are "classes" or numbered "objects". With "auto", numbered
            objects make one class, blurred edges none, and 255 beside small numbers is unlabelled.
        pairs: for some images by name, the name of the label, or `None` for none. A file that is
            named here is an image or a label as it stands here, whatever its name suggests.
        classes: a new name for some classes, such as "2", "black" or "#ff0000". Classes that get
            one name are merged, and one that gets `None` is unlabelled.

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
    files = gather(paths, [labels] if isinstance(labels, str | os.PathLike) else labels, pairs)
    matched = match(
        files, task=TASK.check(task), black=BLACK.check(black), values=VALUES.check(values)
    )
    examples, _ = renamed(
        matched.examples, {str(old): new and str(new) for old, new in (classes or {}).items()}
    )
    for line in (*files.problems, *matched.problems, *files.notes, *matched.notes):
        warnings.warn(line, stacklevel=2)
    return {
        name: item._replace(image=files.images[name].pixels(colour=True))
        if item.image.dtype == np.uint8
        else item
        for name, item in examples.items()
    }
