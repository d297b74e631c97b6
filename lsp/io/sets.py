"""The one reader of sets: files, folders and ZIPs in, named images and labels out.

A file that cannot be used is named and skipped. The content decides a file's format, and the
results record tells our own output from data.
"""

import hashlib
import os
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import ClassVar, Self

from lsp.errors import InputError
from lsp.io.archives import is_clutter, is_zip, zip_members
from lsp.io.catalogue import CORRECTIONS, IMAGE, LABEL, NOBODY, Catalogue, Origin
from lsp.io.files import printable_name, read_bytes, read_npy, unique_name
from lsp.io.images import declared_pixels, read_rasters
from lsp.io.labels import (
    GridLabel,
    StoredCorrections,
    is_corrections,
    is_grid,
    read_corrections,
    read_grid,
)
from lsp.io.pixels import MAX_IMAGES, check_size, digest
from lsp.io.rasters import PassedOver, Raster
from lsp.io.records import RECORD_NAME, Record
from lsp.io.workspaces import is_workspace

Reader = Callable[[], bytes]
Label = Raster | GridLabel

MAX_TOTAL_VALUES = 1_000_000_000
_BYTES_PER_PIXEL = 4
_NAMES_SHOWN = 3
_NPY_START, _JPEG_START = b"\x93NUMPY", b"\xff\xd8\xff"
_FOREGROUND_SUFFIX = ".fg"  # FVC-onGoing's, which repeats what the .gt file beside it holds.
_NEVER_DATA = ("-overlay.png", ".npz", ".csv")  # Other results may be given by name.
_DUPLICATES = "Skipped as exact duplicates"
_RESULTS = "Passed over as results of LSP Explorer, and not images or labels"


_Found = tuple[Origin, Label | StoredCorrections | PassedOver | InputError]


@dataclass
class FileSet(ABC):
    """Images and labels by name, matched to each other whichever comes first.

    Attributes:
        brought: all that the given files hold, whether it was kept or not.
        problems: a line for each file that could not be used.
        passed_over: the titles of the other files that were left out, by the reason.
        predictions: the paths of the labels that a command has predicted.
    """

    images: dict[str, Raster] = field(default_factory=dict)
    labels: dict[str, Label] = field(default_factory=dict)
    catalogue: Catalogue = field(default_factory=Catalogue)
    brought: list[Origin] = field(default_factory=list)
    corrections: dict[str, StoredCorrections] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    passed_over: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    predictions: list[str] = field(default_factory=list)

    names_folders: ClassVar[bool]
    """Whether the name of an image in a given folder starts with that folder's own."""
    keeps_channels: ClassVar[bool] = False
    """Whether an image may have channels that are no colours."""

    def __post_init__(self) -> None:
        self._n_values = sum(map(_size, (*self.images.values(), *self.labels.values())))

    @abstractmethod
    def _sorted(self, origin: Origin, raster: Raster) -> tuple[str, Raster] | PassedOver:
        """Whether a picture is an `IMAGE` or a `LABEL` here, and the numbers to keep of it."""

    def continued(self) -> Self:
        """A copy to add more files to, without the messages about the earlier ones."""
        return replace(
            self,
            images=dict(self.images),
            labels=dict(self.labels),
            catalogue=Catalogue(dict(self.catalogue.images), dict(self.catalogue.labels)),
            brought=list(self.brought),
            corrections={},
            problems=[],
            passed_over=defaultdict(list),
            predictions=[],
        )

    def add_files(
        self,
        files: Iterable[tuple[str, Reader]],
        *,
        place: str = "",
        as_labels: bool = False,
        admit: Callable[[int], None] | None = None,
    ) -> None:
        """Take named files, which may be ZIPs. A fault goes into `problems`.

        Args:
            place: tells the files that came together from the others.
            as_labels: whether they hold labels, whatever their names.
            admit: is told how many bytes the images will take before any is decoded. It may raise.

        Raises:
            InputError: if the set grows too large. A part of it would pass for the whole.
        """
        files = list(files)
        n_pixels = _check_declared_size(files)
        if admit:
            admit(_BYTES_PER_PIXEL * n_pixels)
        for name, read in files:
            title = printable_name(name)
            origin = Origin(title=title, path=name, given=name, place=place, declared=as_labels)
            self._take(self._in_file(origin, read))

    def add_path(
        self, path: str | os.PathLike[str], *, as_labels: bool = False, avoid: Path | None = None
    ) -> None:
        """Take a file, or a folder with its subfolders but for `avoid`, where results go."""
        file, given = Path(path), os.fspath(path)
        origin = Origin(title=given, path=given, given=given, place=given, declared=as_labels)
        if file.is_dir():
            prefix = f"{file.resolve().name}/" if self.names_folders else ""
            found = list_folder(file, avoid=avoid)
            if not any(_is_data(name) for name, _ in found):
                self.problems.append(f"{given}: The folder holds no images.")
            self._take(self._in_listing(found, origin, prefix=prefix))
            return
        origin = replace(origin, title=printable_name(file.name), place=str(file.parent))
        writer = Record(file.parent).writer_of(file.name)
        if writer and file.name.endswith(_NEVER_DATA):
            self.passed_over[_RESULTS].append(origin.title)
            return
        n_labels = len(self.labels)
        self._take(self._in_file(origin, partial(read_bytes, file)))
        if writer not in (None, "samples") and len(self.labels) > n_labels:
            self.predictions.append(given)

    def _in_listing(
        self,
        files: list[tuple[str, Reader]],
        container: Origin,
        *,
        prefix: str = "",
        in_zip: bool = False,
    ) -> Iterator[_Found]:
        records = _records_in(files)
        for name, read in files:
            if _is_data(name):
                path = f"{container.path.rstrip('/')}/{name}"
                origin = replace(container, title=printable_name(prefix + name), path=path)
                record = records.get(PurePosixPath(name).parent)
                yield from self._in_file(origin, read, record=record, in_zip=in_zip)

    def _in_file(
        self, origin: Origin, read: Reader, *, record: Record | None = None, in_zip: bool = False
    ) -> Iterator[_Found]:
        if origin.title.lower().endswith(_FOREGROUND_SUFFIX):
            return
        try:
            data = read()
            writer = record and record.writer_of(PurePosixPath(origin.path).name, data)
            if writer and writer != "samples":
                yield origin, PassedOver(_RESULTS)
            else:
                yield from self._in_data(origin, data, in_zip=in_zip)
        except InputError as error:
            yield origin, error

    def _in_data(self, origin: Origin, data: bytes, *, in_zip: bool) -> Iterator[_Found]:
        origin = replace(origin, digest=hashlib.sha256(data).hexdigest()[:20])
        if origin.path == origin.given:
            origin = replace(origin, given_digest=origin.digest)
        if is_workspace(data):
            raise InputError("This is a workspace. Open it on the Workspace page.")
        if is_grid(data):
            yield replace(origin, kind=LABEL), read_grid(data)
        elif is_corrections(data):
            yield replace(origin, kind=CORRECTIONS), read_corrections(data)
        elif data.startswith(_NPY_START):
            yield replace(origin, form="array"), _array_raster(data)
        elif not is_zip(data):
            form = "jpeg" if data.startswith(_JPEG_START) else "image"
            for raster, part in read_rasters(data, channels=self.keeps_channels):
                title = printable_name(f"{origin.title} ({part})") if part else origin.title
                yield replace(origin, title=title, form=form), raster
        elif origin.title.lower().endswith(".npz"):
            raise InputError(
                "It is an archive of arrays, such as a field or a model. Give a label as a .npy "
                "file."
            )
        elif in_zip:
            raise InputError("It is a ZIP inside a ZIP. Unpack it and add it on its own.")
        else:
            archive = replace(origin, place=origin.digest)
            yield from self._in_listing(list(zip_members(data)), archive, in_zip=True)

    def _take(self, found: Iterable[_Found]) -> None:
        for origin, content in found:
            if isinstance(content, Raster):
                origin, content = self._as_kept(origin, content)
            if isinstance(content, PassedOver):
                self.passed_over[content.why].append(origin.title)
                continue
            if isinstance(content, InputError):
                self.problems.append(f"{origin.title}: {content}")
                continue
            self.brought.append(origin)
            if isinstance(content, StoredCorrections):
                self.corrections[unique_name(origin.title, self.corrections)] = content
            elif origin.kind == IMAGE and self.catalogue.holds(origin):
                self.passed_over[_DUPLICATES].append(origin.title)
            else:
                self.keep(origin, content)

    def _as_kept(self, origin: Origin, raster: Raster) -> _Found:
        try:
            kept = self._sorted(origin, raster)
        except InputError as error:
            return origin, error
        if isinstance(kept, PassedOver):
            return origin, kept
        kind, raster = kept
        arrays = [raster.values] if raster.palette is None else [raster.values, raster.palette]
        return replace(origin, kind=kind, digest=digest(*arrays)), raster

    def keep(self, origin: Origin, content: Label, name: str = "") -> None:
        """Enter an image or a label that is read already."""
        name = self.catalogue.enter(origin, name)
        if origin.kind == IMAGE and isinstance(content, Raster):
            self.images[name] = content
        else:
            self.labels[name] = content
        self._n_values += _size(content)
        _check_limits(n_images=len(self.images), n_values=self._n_values)

    def declare(self, name: str, kind: str) -> None:
        """Say that a picture is an `IMAGE` or a `LABEL`, whatever its name suggests."""
        origin = (self.catalogue.images | self.catalogue.labels)[name]
        content = (self.images | self.labels)[name]
        if origin.kind != kind and isinstance(content, Raster):
            self._forget(name)
            self.keep(replace(origin, kind=kind, declared=kind == LABEL, owner=""), content, name)

    def pair(self, image: str, label: str | None) -> None:
        """Give an image this label, or none. The one that it had is set aside."""
        self.declare(image, IMAGE)
        if label is not None:
            self.declare(label, LABEL)
        labels, matching = self.catalogue.labels, self.catalogue.match()
        for other in {*matching.rivals.get(image, ()), matching.labels.get(image)} - {None, label}:
            assert other is not None
            labels[other] = replace(labels[other], owner=NOBODY)
        if label is not None:
            labels[label] = replace(labels[label], owner=image)

    def _forget(self, name: str) -> None:
        self._n_values -= _size((self.images if name in self.images else self.labels).pop(name))
        self.catalogue.remove(name)

    def remove(self, *names: str) -> None:
        """Forget these labels, these images with their labels, and any label that was replaced."""
        matching = self.catalogue.match()
        labels = [
            own[name] for own in (matching.labels, matching.masks) for name in names if name in own
        ]
        for name in (*names, *labels, *matching.replaced):
            if name in self.catalogue:
                self._forget(name)
        kept = (*self.catalogue.images.values(), *self.catalogue.labels.values())
        in_use = {(origin.given, origin.given_digest) for origin in kept}
        self.brought = [
            origin
            for origin in dict.fromkeys(self.brought)
            if (origin.given, origin.given_digest) in in_use
        ]

    @property
    def notes(self) -> list[str]:
        """What the user should know, though nothing is wrong."""
        return [
            *(f"{why}: {some_of(titles)}." for why, titles in self.passed_over.items()),
            *(
                f"{path} is a prediction, so scores against it show agreement and not accuracy."
                for path in self.predictions
            ),
        ]

    def refuse_if_empty(self) -> None:
        """Refuse a set without images, with the first reason why it has none."""
        if not self.images:
            general = "There are no images, apart from any labels. Give at least one."
            raise InputError(
                self.problems[0] if self.problems else " ".join([*self.notes, general])
            )


def _check_limits(*, n_images: int = 0, n_values: int) -> None:
    limits = {
        f"{MAX_IMAGES:,} images": n_images > MAX_IMAGES,
        f"{MAX_TOTAL_VALUES // 10**6:,} megapixels": n_values > MAX_TOTAL_VALUES,
    }
    for limit, is_passed in limits.items():
        if is_passed:
            raise InputError(f"The set is over the limit of {limit}. Work on fewer at a time.")


def check_paths(paths: Iterable[str | os.PathLike[str]], *, avoid: Path | None = None) -> None:
    """Refuse files and folders whose headers say that they hold too much, before any is decoded."""
    files: list[tuple[str, Reader]] = []
    for path in map(Path, paths):
        if path.is_dir():
            files += _without_results(list_folder(path, avoid=avoid))
        elif path.is_file():
            files.append((path.name, partial(read_bytes, path)))
    _check_declared_size(files)


def _without_results(files: list[tuple[str, Reader]]) -> list[tuple[str, Reader]]:
    records = _records_in(files)
    return [
        (name, read)
        for name, read in files
        if PurePosixPath(name).name not in records.get(PurePosixPath(name).parent, ())
    ]


def _check_declared_size(files: Iterable[tuple[str, Reader]]) -> int:
    """The pixels of the images in these files and ZIPs. Exact duplicates count once."""
    seen: set[tuple[str, int]] = set()
    total = 0

    def count(name: str, read: Reader, *, in_zip: bool) -> None:
        nonlocal total
        members = []
        with suppress(InputError):  # Reading it in earnest will name the fault.
            data = read()
            if is_zip(data) and not in_zip:
                members = _without_results(list(zip_members(data)))
            elif (key := (name, zlib.crc32(data))) not in seen:
                seen.add(key)
                total += declared_pixels(data)
        _check_limits(n_values=total)
        for member in members:
            count(*member, in_zip=True)

    for file in files:
        count(*file, in_zip=False)
    return total


def some_of(names: list[str]) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _size(content: Label) -> int:
    return content.values.size if isinstance(content, Raster) else content.angle.size


def _is_data(name: str) -> bool:
    return PurePosixPath(name).name != RECORD_NAME


def list_folder(folder: Path, *, avoid: Path | None) -> list[tuple[str, Reader]]:
    """The files in a folder by their paths within it, as `zip_members` lists those in a ZIP."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    if avoid and avoid.resolve().is_relative_to(folder.resolve()):
        paths = [path for path in paths if avoid.resolve() not in path.resolve().parents]
    by_name = {path.relative_to(folder).as_posix(): path for path in paths}
    names = sorted(name for name in by_name if not is_clutter(name))
    return [(name, partial(read_bytes, by_name[name])) for name in names]


def _records_in(files: list[tuple[str, Reader]]) -> dict[PurePosixPath, Record]:
    return {
        PurePosixPath(name).parent: Record(Path(name).parent, read)
        for name, read in files
        if not _is_data(name)
    }


def _array_raster(data: bytes) -> Raster:
    values = read_npy(data)
    is_picture = values.ndim in (2, 3) and values.shape[2:] <= (4,) and values.size
    if not is_picture or values.dtype.kind not in "buif":
        raise InputError(
            "A label must be an array of numbers with the shape (height, width), not "
            f"{values.dtype} of shape {values.shape}."
        )
    check_size(*values.shape[:2])
    return Raster(values)
