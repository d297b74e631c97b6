"""A user's set of prints, filled from files of any kind. A bad file is named and skipped."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError, check_choice
from lsp.fingerprint import x_intake as intake
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import generated_prints, sample_prints
from lsp.fingerprint.x_catalogue import Catalogue, Origin
from lsp.fingerprint.x_correction_files import CorrectionsFile
from lsp.fingerprint.x_folders import Reader
from lsp.io.angles import UNITS, Label, PixelLabel
from lsp.io.files import read_bytes, unique_name
from lsp.io.pixels import MAX_IMAGES

MAX_TOTAL_PIXELS = 1_000_000_000
_BYTES_PER_PIXEL = 4
_NAMES_SHOWN = 3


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

    def add(
        self,
        name: str,
        read: Reader,
        *,
        place: str = "",
        admit: Callable[[int], None] | None = None,
    ) -> None:
        """Take an image, a label, corrections or a ZIP of them. A fault goes into `problems`.

        Args:
            place: tells the files that came together from the others.
            admit: is told the bytes of each image or label before it is kept, and may raise.

        Raises:
            InputError: if the set grows too large. A part of it would pass for the whole.
        """
        self._take(intake.in_file(name, read, path=name, place=place), admit)

    def add_path(self, path: str | os.PathLike[str], avoid: Path | None = None) -> None:
        """`add` a file, a folder with its subfolders, "samples", "sample:NAME" or "generated".

        A subfolder `avoid`, where results go, is passed over.
        """
        file, given, samples = Path(path), os.fspath(path), sample_prints()
        if file.is_dir():
            self._take(intake.in_folder(given, avoid=avoid))
        elif given in samples:
            self._add_own({given: samples[given]})
        elif given == "samples" and not file.exists():
            self._add_own(samples)
        elif given == "generated" and not file.exists():
            self._add_own(generated_prints())
        else:
            read = partial(read_bytes, file)
            self._take(intake.in_file(file.name, read, path=given, place=str(file.parent)))

    def _add_own(self, prints: dict[str, Print]) -> None:
        for name, item in prints.items():
            if name not in self.images:
                self.images[name] = item
                self.catalogue.enter_as(name, Origin(title=name, path=name, given=name))

    def _take(
        self, found: Iterable[intake.Found], admit: Callable[[int], None] | None = None
    ) -> None:
        for origin, content in found:
            if content is None:
                self.results.append(origin.title)
                continue
            if isinstance(content, InputError):
                self.problems.append(f"{origin.title}: {content}")
                continue
            self.brought.append(origin)
            if isinstance(content, CorrectionsFile):
                self.corrections[unique_name(origin.title, self.corrections)] = content
            elif isinstance(content, np.ndarray) and self.catalogue.holds(origin):
                self.duplicates.append(origin.title)
            else:
                if admit:
                    admit(_BYTES_PER_PIXEL * _weight(content))
                self._keep(origin, content)

    def _keep(self, origin: Origin, content: Array | Label) -> None:
        name = self.catalogue.enter(origin)
        if isinstance(content, np.ndarray):
            self.images[name] = Print(name=name, image=content)
        else:
            self.labels[name] = content
        self.pixels += _weight(content)
        limits = {
            f"{MAX_IMAGES:,} images": len(self.images) > MAX_IMAGES,
            f"{MAX_TOTAL_PIXELS // 10**6:,} megapixels": self.pixels > MAX_TOTAL_PIXELS,
        }
        for limit, is_passed in limits.items():
            if is_passed:
                raise InputError(f"The set is over the limit of {limit}. Work on fewer at a time.")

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


def _weight(content: Array | Label) -> int:
    """What an image or a label counts for against the limit on pixels."""
    if isinstance(content, np.ndarray):
        return content.size
    return content.values.size if isinstance(content, PixelLabel) else content.angle.size
