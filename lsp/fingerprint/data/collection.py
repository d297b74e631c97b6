"""A user's set of prints, filled from files of any kind. A bad file is named and skipped."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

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
    _matched: dict[tuple[str, str, str], Print] = field(default_factory=dict)
    _pixels: int = 0

    def add(
        self, name: str, read: Callable[[], bytes], origin: str | None = None, unpack: bool = True
    ) -> list[str]:
        """Take an image, a label or a ZIP of them, and return the names of the new images."""
        name = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", name))
        origin, added = origin or name, list[str]()
        try:
            data = read()
            if is_label(data):
                label = read_label(data)
                self._reserve(len(self.labels), _weight(label))
                self._forget_label(name)
                self.labels[name], self.origins[name] = label, origin
            elif not is_zip(data):
                for page, (image, pages) in enumerate(read_pages(data), 1):
                    self._reserve(len(self.images), image.size)
                    title = name if pages == 1 else f"{name} (page {page})"
                    title = unique_name(title, self.images.keys() | sample_prints().keys())
                    self.images[title], self.origins[title] = Print(title, image), origin
                    added.append(title)
            elif unpack:
                for member, read_member in zip_members(data):
                    added += self.add(member, read_member, origin, unpack=False)
            else:
                raise InputError("It is a ZIP inside a ZIP. Unpack it and add it on its own.")
        except InputError as error:
            if isinstance(error, _Full) and not unpack:
                raise
            self.problems.append(f"{name}: {error}")
        return added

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
            files = {p.relative_to(place).as_posix(): p for p in place.rglob("*") if p.is_file()}
            if avoid and avoid.resolve().is_relative_to(place.resolve()):
                files = {
                    k: p for k, p in files.items() if avoid.resolve() not in p.resolve().parents
                }
            names = sorted(name for name in files if not is_clutter(name))
            for name in names:
                self.add(name, partial(read_bytes, files[name]), str(path))
            if not names:
                self.problems.append(f"{path}: The folder holds no images.")
        elif path in samples or (path == "samples" and not place.exists()):
            self.images |= {
                name: item for name, item in samples.items() if path in (name, "samples")
            }
        elif path == "generated" and not place.exists():
            self.images |= generated_prints()
        else:
            self.add(place.name, partial(read_bytes, place), str(path))

    def remove(self, name: str) -> None:
        """Forget an image or a label."""
        if name in self.images:
            self._pixels -= self.images.pop(name).image.size
        self._forget_label(name)
        self.origins.pop(name, None)

    def _forget_label(self, name: str) -> None:
        if name in self.labels:
            self._pixels -= _weight(self.labels.pop(name))
        self._matched = {key: item for key, item in self._matched.items() if name not in key[:2]}

    def labels_of(self, images: Iterable[str]) -> list[str]:
        """The label files that `prints` has matched to these images."""
        wanted = set(images)
        return [label for image, label, _ in self._matched if image in wanted]

    @property
    def ambiguous(self) -> bool:
        """Whether some label needs `units`."""
        return any(
            isinstance(label, PixelLabel) and not label.unit for label in self.labels.values()
        )

    def prints(self) -> tuple[dict[str, Print], list[str]]:
        """The images with their labels, and a line for each label that could not be used."""
        check_choice("The labels' unit", self.units, UNITS)
        prints, problems = dict(self.images), []
        by_stem = defaultdict(list)
        for name in self.images if self.labels else ():
            by_stem[PurePosixPath(name).stem.casefold()].append(name)
        for name, label in self.labels.items():
            try:
                owner = _owner(name, by_stem[PurePosixPath(name).stem.casefold()])
                if prints[owner] is not self.images[owner]:
                    raise InputError(f"{owner} has a label already. Keep one of the two.")
                key, image = (owner, name, self.units), self.images[owner].image
                if key not in self._matched:
                    self._matched[key] = Print(
                        owner, image, label.angles(image.shape, self.units), "file"
                    )
                prints[owner] = self._matched[key]
            except InputError as error:
                problems.append(f"{name}: {error}")
        return prints, problems


def _weight(label: Label) -> int:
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
