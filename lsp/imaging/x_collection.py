"""A user's images and label images, filled from files. A bad file is named and skipped."""

import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.imaging.channels import numbers
from lsp.imaging.x_names import is_label_name
from lsp.io.archives import is_clutter, is_zip, zip_members
from lsp.io.files import printable_name, read_bytes, read_npy, unique_name
from lsp.io.images import read_rasters
from lsp.io.pixels import MAX_IMAGES, check_size, digest
from lsp.io.rasters import Raster
from lsp.io.records import Record

MAX_TOTAL_VALUES = 1_000_000_000
_NPY_START, _JPEG_START = b"\x93NUMPY", b"\xff\xd8\xff"
_OWN_COMMANDS = ("segment", "regress")


def pixels_of(raster: Raster) -> Array:
    """`(H, W)` or `(H, W, 3)` float32, on a scale that is the same for all files of one type.

    White is 1 for 8 and 16 bits, and other numbers are as they are stored.
    """
    values = raster.values
    plain = raster.palette is None and not raster.white and not raster.negative
    if plain and values.dtype == np.uint16:
        raster = replace(raster, white=np.iinfo(np.uint16).max)
    elif plain and values.itemsize > 1 and values.shape[2:] in ((), (3,)):
        return values.astype(np.float32)
    return raster.pixels(colour=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class ImageFile:
    """An image, with the file, folder or ZIP that brought it."""

    pixels: Array
    digest: str
    origin: str

    @classmethod
    def of(cls, pixels: Array, origin: str) -> "ImageFile":
        return cls(pixels=pixels, digest=digest(pixels), origin=origin)


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelFile:
    """A label image as it is stored. Only the task tells whether it holds classes or a target.

    Attributes:
        form: "array" for a `.npy` file, "jpeg", or "image" for the other kinds.
        declared: whether it was given as a label, rather than known as one by its name.
    """

    raster: Raster
    digest: str
    origin: str
    form: str = "image"
    declared: bool = False


@dataclass
class ImageSet:
    """Images and labels by name. `problems` has a line for each file that was skipped."""

    images: dict[str, ImageFile] = field(default_factory=dict)
    labels: dict[str, LabelFile] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def key(self) -> tuple[Hashable, ...]:
        """Names all that the set holds."""
        return (
            *((name, file.digest) for name, file in self.images.items()),
            *((name, file.digest, file.form, file.declared) for name, file in self.labels.items()),
        )

    def add(
        self,
        name: str,
        read: Callable[[], bytes],
        *,
        as_label: bool = False,
        origin: str = "",
        admit: Callable[[int], None] = lambda n_bytes: None,
    ) -> None:
        """Take a file or a ZIP. It holds labels if `as_label` or its name says so.

        Args:
            admit: is told the bytes of each image before that is kept, and may raise.

        Raises:
            InputError: if the set is full.
        """
        for title, raster, form in self._rasters(name, read):
            self._check_room(raster.values.size)
            if as_label or is_label_name(title) or form == "array":
                admit(raster.values.nbytes)
                palette = [] if raster.palette is None else [raster.palette]
                self.labels[title] = LabelFile(
                    raster=raster,
                    digest=digest(raster.values, *palette),
                    origin=origin or name,
                    form=form,
                    declared=as_label,
                )
            else:
                pixels = pixels_of(raster)
                admit(pixels.nbytes)
                self._add_image(title, pixels, origin or name)

    def _rasters(
        self, name: str, read: Callable[[], bytes], *, unpack: bool = True
    ) -> Iterator[tuple[str, Raster, str]]:
        """The name, the numbers and the form of each image in a file that can be read."""
        name = printable_name(name)
        try:
            data = read()
            if data.startswith(_NPY_START):
                yield name, _array_raster(data), "array"
            elif not is_zip(data):
                form = "jpeg" if data.startswith(_JPEG_START) else "image"
                for raster, part in read_rasters(data):
                    yield f"{name} ({part})" if part else name, raster, form
            elif unpack:
                for member, read_member in zip_members(data):
                    yield from self._rasters(member, read_member, unpack=False)
            else:
                raise InputError("It is a ZIP inside a ZIP. Unpack it and add it on its own.")
        except InputError as error:
            self.problems.append(f"{name}: {error}")

    def _add_image(self, name: str, pixels: Array, origin: str) -> None:
        file = ImageFile.of(pixels, origin)
        if not np.isfinite(pixels).all():
            self.problems.append(f"{name}: It has NaN or infinite pixels. Fill them in.")
        elif name not in self.images or self.images[name].digest != file.digest:
            self.images[unique_name(name, taken=self.images)] = file

    def _check_room(self, values: int) -> None:
        held = sum(file.pixels.size for file in self.images.values())
        held += sum(file.raster.values.size for file in self.labels.values())
        if len(self.images) + len(self.labels) >= MAX_IMAGES or held + values > MAX_TOTAL_VALUES:
            raise InputError(
                f"A set holds at most {MAX_IMAGES:,} files and {MAX_TOTAL_VALUES // 10**6:,} "
                "million values. Work on fewer at a time."
            )

    def add_path(self, path: str | os.PathLike[str], *, as_label: bool = False) -> None:
        """Take a file, or a folder with its subfolders. Our own results there are passed over."""
        place = Path(path)
        if not place.is_dir():
            self.add(place.name, partial(read_bytes, place), as_label=as_label, origin=str(path))
            return
        files = sorted(file for file in place.rglob("*") if file.is_file())
        records = {folder: Record(folder) for folder in {file.parent for file in files}}
        wanted = [
            file
            for file in files
            if not is_clutter(file.relative_to(place).as_posix())
            and records[file.parent].writer_of(file.name) not in _OWN_COMMANDS
        ]
        for file in wanted:
            name = f"{place.resolve().name}/{file.relative_to(place).as_posix()}"
            self.add(name, partial(read_bytes, file), as_label=as_label, origin=str(path))
        if not wanted:
            self.problems.append(f"{path}: The folder holds no images.")


def _array_raster(data: bytes) -> Raster:
    values = numbers(read_npy(data), "label")
    if values.ndim not in (2, 3) or values.shape[2:] > (4,) or not values.size:
        raise InputError(f"A label needs the shape (height, width), not {values.shape}.")
    check_size(*values.shape[:2])
    return Raster(values)
