"""A user's set of prints, filled from files of any kind. A bad file is named and skipped."""

import hashlib
import os
import unicodedata
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsp.core.arrays import Array
from lsp.errors import InputError, check_choice
from lsp.fingerprint.data import folders
from lsp.fingerprint.data.catalogue import CORRECTIONS, LABEL, Catalogue, Origin
from lsp.fingerprint.data.correction_files import CorrectionsFile, is_corrections, read_corrections
from lsp.fingerprint.data.folders import Listing, Reader
from lsp.fingerprint.data.labels import UNITS, Label, PixelLabel, is_label, read_label
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.results import is_enhanced, is_overlay, is_result_archive
from lsp.fingerprint.data.samples import generated_prints, sample_prints
from lsp.io.archives import is_zip
from lsp.io.files import read_bytes, unique_name
from lsp.io.images import read_pictures
from lsp.io.pixels import MAX_IMAGES, digest

MAX_TOTAL_PIXELS = 1_000_000_000
_FOREGROUND_SUFFIX = ".fg"  # FVC-onGoing's, which repeats what the .gt file beside it holds.
_NAMES_SHOWN = 3


class SetTooLarge(InputError):
    """No more fits. The whole set is refused, because a part of it would pass for the whole."""


class _Match(NamedTuple):
    """The names of an image and of its label, and the units that the label was read in."""

    image: str
    label: str
    units: str


@dataclass
class Collection:
    """Images and label files by name, matched to each other whichever comes first.

    Attributes:
        brought: all that the given files hold, whether it was kept or not.
        problems: a line for each file that could not be used.
        duplicates, results: the titles of the repeated images, and of the product's own results,
            that were passed over.
        units: of the `.npy` labels whose values leave a doubt.
        pixels: of the images and the labels together.
    """

    images: dict[str, Print] = field(default_factory=dict)
    labels: dict[str, Label] = field(default_factory=dict)
    corrections: dict[str, CorrectionsFile] = field(default_factory=dict)
    catalogue: Catalogue = field(default_factory=Catalogue)
    brought: list[Origin] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    units: str = "auto"
    pixels: int = 0
    _matched: dict[_Match, Print] = field(default_factory=dict, init=False, repr=False)

    def continued(self) -> "Collection":
        """A copy to add more files to, without the messages about the earlier ones."""
        other = Collection(
            images=dict(self.images),
            labels=dict(self.labels),
            catalogue=self.catalogue.copy(),
            brought=list(self.brought),
            units=self.units,
            pixels=self.pixels,
        )
        other._matched = dict(self._matched)
        return other

    def add(self, name: str, read: Reader, *, path: str | None = None, place: str = "") -> None:
        """Take an image, a label, corrections or a ZIP of them.

        Args:
            path: where the file is, if that is more than its `name`.
            place: tells the files that lay together from the others.

        Raises:
            SetTooLarge: if it does not fit. Any other fault goes into `problems`.
        """
        given = path or name
        self._add_file(Origin(title=_printable(name), path=given, given=given, place=place), read)

    def add_path(self, path: str | os.PathLike[str], avoid: Path | None = None) -> None:
        """Take a file, a folder with its subfolders, "samples", "sample:NAME" or "generated".

        A subfolder `avoid`, where results go, is passed over.
        """
        file, given, samples = Path(path), os.fspath(path), sample_prints()
        if file.is_dir():
            listing = folders.list_folder(file, avoid=avoid)
            self._add_all(listing, Origin(title=given, path=given, given=given, place=given))
            if not any(listing):
                self.problems.append(f"{given}: The folder holds no images.")
        elif given in samples:
            self._add_own({given: samples[given]})
        elif given == "samples" and not file.exists():
            self._add_own(samples)
        elif given == "generated" and not file.exists():
            self._add_own(generated_prints())
        else:
            self.add(file.name, partial(read_bytes, file), path=given, place=str(file.parent))

    def _add_own(self, prints: dict[str, Print]) -> None:
        for name, item in prints.items():
            if name not in self.images:
                self.images[name] = item
                self.catalogue.enter_as(name, Origin(title=name, path=name, given=name))

    def _add_all(self, listing: Listing, container: Origin, *, in_zip: bool = False) -> None:
        self.results += map(_printable, listing.results)
        for name, read in listing.files:
            path = f"{container.path.rstrip('/')}/{name}"
            self._add_file(replace(container, title=_printable(name), path=path), read, in_zip)

    def _add_file(self, origin: Origin, read: Reader, in_zip: bool = False) -> None:
        if origin.title.lower().endswith(_FOREGROUND_SUFFIX):
            return
        try:
            self._add_data(origin, read(), in_zip)
        except SetTooLarge:
            raise
        except InputError as error:
            self.problems.append(f"{origin.title}: {error}")

    def _add_data(self, origin: Origin, data: bytes, in_zip: bool) -> None:
        origin = replace(origin, digest=hashlib.sha256(data).hexdigest()[:20])
        was_given = origin.path == origin.given
        if was_given:
            origin = replace(origin, given_digest=origin.digest)
        if is_overlay(data) or is_result_archive(data) or (is_enhanced(data) and not was_given):
            self.results.append(origin.title)
        elif is_label(data):
            self._add_label(replace(origin, kind=LABEL), read_label(data))
        elif is_corrections(data):
            self.corrections[unique_name(origin.title, self.corrections)] = read_corrections(data)
            self.brought.append(replace(origin, kind=CORRECTIONS))
        elif not is_zip(data):
            for picture in read_pictures(data):
                self._add_image(replace(origin, title=picture.title(origin.title)), picture.pixels)
        elif in_zip:
            raise InputError("It is a ZIP inside a ZIP. Unpack it and add it on its own.")
        else:
            archive = replace(origin, place=origin.digest)
            self._add_all(folders.list_zip(data), archive, in_zip=True)

    def _add_label(self, origin: Origin, label: Label) -> None:
        self._reserve("labels", count=len(self.labels), pixels=_weight(label))
        self.labels[self.catalogue.enter(origin)] = label
        self.brought.append(origin)

    def _add_image(self, origin: Origin, image: Array) -> None:
        origin = replace(origin, digest=digest(image))
        self.brought.append(origin)
        if self.catalogue.holds(origin):
            self.duplicates.append(origin.title)
            return
        self._reserve("images", count=len(self.images), pixels=image.size)
        name = self.catalogue.enter(origin)
        self.images[name] = Print(name=name, image=image)

    def _reserve(self, what: str, *, count: int, pixels: int) -> None:
        if count >= MAX_IMAGES:
            excess = f"{MAX_IMAGES:,} {what}"
        elif self.pixels + pixels > MAX_TOTAL_PIXELS:
            excess = f"{MAX_TOTAL_PIXELS // 10**6:,} megapixels"
        else:
            self.pixels += pixels
            return
        raise SetTooLarge(f"The set is over the limit of {excess}. Work on fewer at a time.")

    def remove(self, *names: str) -> None:
        """Forget these labels, these images with their labels, and any label that was replaced."""
        matching = self.catalogue.match()
        labels = [matching.labels[name] for name in names if name in matching.labels]
        for name in (*names, *labels, *matching.replaced):
            if name in self.images:
                self.pixels -= self.images.pop(name).image.size
            if name in self.labels:
                self.pixels -= _weight(self.labels.pop(name))
            self.catalogue.remove(name)
        self._matched = {
            match: item
            for match, item in self._matched.items()
            if match.image in self.images and match.label in self.labels
        }
        kept = (*self.catalogue.images.values(), *self.catalogue.labels.values())
        in_use = {(origin.given, origin.given_digest) for origin in kept}
        self.brought = [
            origin
            for origin in dict.fromkeys(self.brought)
            if (origin.given, origin.given_digest) in in_use
        ]

    @property
    def ambiguous(self) -> bool:
        """Whether some label needs `units`."""
        return any(
            isinstance(label, PixelLabel) and not label.unit for label in self.labels.values()
        )

    @property
    def notes(self) -> list[str]:
        """What was passed over, though nothing is wrong with it."""
        passed_over = {
            "Skipped as exact duplicates": self.duplicates,
            "Passed over as results of LSP Explorer, and not prints or labels": self.results,
        }
        return [f"{why}: {some_of(titles)}." for why, titles in passed_over.items() if titles]

    def prints(self) -> tuple[dict[str, Print], list[str]]:
        """The images with their labels, and a line for each label that could not be used."""
        check_choice("The labels' unit", self.units, UNITS)
        prints, matching = dict(self.images), self.catalogue.match()
        problems = dict(matching.problems)
        for image, label in matching.labels.items():
            try:
                prints[image] = self._labelled(_Match(image=image, label=label, units=self.units))
            except InputError as error:
                problems[label] = str(error)
        labels = self.catalogue.labels
        return prints, [f"{labels[name].title}: {problems[name]}" for name in sorted(problems)]

    def _labelled(self, match: _Match) -> Print:
        if match not in self._matched:
            image = self.images[match.image].image
            angles = self.labels[match.label].angles(image.shape, match.units)
            self._matched[match] = Print(match.image, image, given=angles, label_source="file")
        return self._matched[match]


def some_of(names: list[str]) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _printable(name: str) -> str:
    composed = unicodedata.normalize("NFC", name)
    return "".join(letter if letter.isprintable() else " " for letter in composed)


def _weight(label: Label) -> int:
    """What a label counts for against the limit on pixels."""
    return label.values.size if isinstance(label, PixelLabel) else label.angle.size
