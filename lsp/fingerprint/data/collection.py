"""A user's set of prints, filled from files of any kind. A bad file is named and skipped."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lsp.core.arrays import Array
from lsp.errors import InputError, check_choice
from lsp.fingerprint.data.labels import UNITS, Label, PixelLabel, is_label, read_label
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.samples import generated_prints, sample_prints
from lsp.io.archives import is_clutter, is_zip, zip_members
from lsp.io.files import read_bytes, unique_name
from lsp.io.images import read_pages
from lsp.io.pixels import MAX_IMAGES

MAX_TOTAL_PIXELS = 1_000_000_000


class _Full(InputError):
    """No more fits, so the rest of a ZIP need not be tried."""


class _Match(NamedTuple):
    """The names of an image and of its label, and the units that the label was read in."""

    image: str
    label: str
    units: str


@dataclass
class Collection:
    """Images and label files by name, matched to each other whichever comes first.

    Attributes:
        problems: a line for each file that was skipped.
        origins: for each image and label, the file or folder that brought it.
        units: of the `.npy` labels whose values leave a doubt.
    """

    images: dict[str, Print] = field(default_factory=dict)
    labels: dict[str, Label] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    units: str = "auto"
    _matched: dict[_Match, Print] = field(default_factory=dict)
    _pixels: int = 0

    def add(
        self, name: str, read: Callable[[], bytes], origin: str | None = None, unpack: bool = True
    ) -> list[str]:
        """Take an image, a label or a ZIP of them, and return the names of the new images."""
        name = _printable(name)
        origin = origin or name
        added: list[str] = []
        try:
            data = read()
            if is_label(data):
                self._add_label(name, read_label(data), origin)
            elif not is_zip(data):
                for page, (image, pages) in enumerate(read_pages(data), 1):
                    title = name if pages == 1 else f"{name} (page {page})"
                    added.append(self._add_image(title, image, origin))
            elif unpack:
                for member, read_member in zip_members(data):
                    added += self.add(member, read_member, origin=origin, unpack=False)
            else:
                raise InputError("It is a ZIP inside a ZIP. Unpack it and add it on its own.")
        except InputError as error:
            if isinstance(error, _Full) and not unpack:
                raise
            self.problems.append(f"{name}: {error}")
        return added

    def _add_label(self, name: str, label: Label, origin: str) -> None:
        self._reserve(count=len(self.labels), pixels=_weight(label))
        self._forget_label(name)
        self.labels[name] = label
        self.origins[name] = origin

    def _add_image(self, name: str, image: Array, origin: str) -> str:
        self._reserve(count=len(self.images), pixels=image.size)
        name = unique_name(name, taken=self.images.keys() | sample_prints().keys())
        self.images[name] = Print(name=name, image=image)
        self.origins[name] = origin
        return name

    def _reserve(self, count: int, pixels: int) -> None:
        if count >= MAX_IMAGES or self._pixels + pixels > MAX_TOTAL_PIXELS:
            raise _Full(
                f"A set holds at most {MAX_IMAGES:,} images and {MAX_TOTAL_PIXELS // 10**6:,} "
                "megapixels, so the rest was left out. Work on fewer at a time."
            )
        self._pixels += pixels

    def add_path(self, path: str | os.PathLike[str], avoid: Path | None = None) -> None:
        """Take a file, a folder with its subfolders, "samples", "sample:NAME" or "generated".

        A subfolder `avoid`, where results go, is passed over.
        """
        place, samples = Path(path), sample_prints()
        if place.is_dir():
            self._add_folder(place, origin=str(path), avoid=avoid)
        elif str(path) in samples:
            self.images[str(path)] = samples[str(path)]
        elif path == "samples" and not place.exists():
            self.images |= samples
        elif path == "generated" and not place.exists():
            self.images |= generated_prints()
        else:
            self.add(place.name, partial(read_bytes, place), origin=str(path))

    def _add_folder(self, folder: Path, *, origin: str, avoid: Path | None) -> None:
        files = [file for file in folder.rglob("*") if file.is_file()]
        if avoid and avoid.resolve().is_relative_to(folder.resolve()):
            files = [file for file in files if avoid.resolve() not in file.resolve().parents]
        by_name = {file.relative_to(folder).as_posix(): file for file in files}
        names = sorted(name for name in by_name if not is_clutter(name))
        for name in names:
            self.add(name, partial(read_bytes, by_name[name]), origin=origin)
        if not names:
            self.problems.append(f"{origin}: The folder holds no images.")

    def remove(self, name: str) -> None:
        """Forget an image or a label."""
        if name in self.images:
            self._pixels -= self.images.pop(name).image.size
        self._forget_label(name)
        self.origins.pop(name, None)

    def _forget_label(self, name: str) -> None:
        if name in self.labels:
            self._pixels -= _weight(self.labels.pop(name))
        self._matched = {
            match: item
            for match, item in self._matched.items()
            if name not in (match.image, match.label)
        }

    def labels_of(self, images: Iterable[str]) -> list[str]:
        """The label files that `prints` has matched to these images."""
        wanted = set(images)
        return [match.label for match in self._matched if match.image in wanted]

    @property
    def ambiguous(self) -> bool:
        """Whether some label needs `units`."""
        return any(
            isinstance(label, PixelLabel) and not label.unit for label in self.labels.values()
        )

    def prints(self) -> tuple[dict[str, Print], list[str]]:
        """The images with their labels, and a line for each label that could not be used."""
        check_choice("The labels' unit", self.units, UNITS)
        prints, problems = dict(self.images), list[str]()
        if not self.labels:
            return prints, problems
        by_stem = defaultdict(list)
        for name in self.images:
            by_stem[_stem(name)].append(name)
        for name, label in self.labels.items():
            try:
                owner = _owner(name, by_stem[_stem(name)])
                if prints[owner] is not self.images[owner]:
                    raise InputError(f"{owner} has a label already. Keep one of the two.")
                match = _Match(image=owner, label=name, units=self.units)
                if match not in self._matched:
                    image = self.images[owner].image
                    angles = label.angles(image.shape, self.units)
                    self._matched[match] = Print(owner, image, given=angles, label_source="file")
                prints[owner] = self._matched[match]
            except InputError as error:
                problems.append(f"{name}: {error}")
        return prints, problems


def _printable(name: str) -> str:
    composed = unicodedata.normalize("NFC", name)
    return "".join(letter if letter.isprintable() else " " for letter in composed)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.casefold()


def _weight(label: Label) -> int:
    """What a label counts for against the limit on pixels."""
    return label.values.size if isinstance(label, PixelLabel) else label.angle.size


def _owner(label: str, namesakes: list[str]) -> str:
    """The one image with the label's name; among several, the one in its folder."""
    if not namesakes:
        raise InputError("No image has this label's name. Add the image, or rename the label.")
    beside = [
        name for name in namesakes if PurePosixPath(name).parent == PurePosixPath(label).parent
    ]
    if len(beside or namesakes) > 1:
        raise InputError(
            f"It could label any of {', '.join(namesakes)}. Give them different names."
        )
    return (beside or namesakes)[0]
