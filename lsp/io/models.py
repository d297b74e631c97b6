"""The model file: a NumPy `.npz` archive with a JSON header, and no pickle.

docs/formats.md describes it. A change to the layout, or to what the features of stored centres
mean, needs a new number in `VERSIONS`, a step in the model's `_migrated` and a fixture in
`tests/fixtures`.
"""

import io
import json
import zipfile
from abc import abstractmethod
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, Self

import numpy as np

from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.model import Learned, Model
from lsp.core.solvers import Solution
from lsp.errors import InputError
from lsp.io.files import Source, atomic_write, damage_reported, read_bytes, read_npy

VERSIONS = {"orientation model": 3, "segmenter": 3, "image regressor": 3, "sequence model": 1}
"""The newest format of each kind of model."""

_MAKER = "lsp-explorer "
_MAX_BYTES = 4_000_000_000
_ARRAYS = ("centers", "factors", "bands", "targets")
_DAMAGED = "The file is damaged or is not an LSP Explorer model"
_REMEDY = "Copy it again, or train and save the model anew."


class StoredModel(NamedTuple):
    """A model file's contents, as that `version` of the format has them."""

    version: int
    settings: dict[str, Any]
    learned: Learned


class Saveable(Model):
    """A model that has a file."""

    kind: ClassVar[str]
    """What the file calls it: one of `VERSIONS`."""

    def save(self, path: str | Path | IO[bytes]) -> None:
        """Write the fitted model. It holds pieces of the examples that it was trained on."""
        write_model(path, self.settings, self.learned, kind=self.kind)

    @classmethod
    def load(cls, path: Source) -> Self:
        """Read a model that `save` wrote. It predicts exactly as the saved one did.

        Raises:
            InputError: if the file is missing, damaged, of another kind or from a newer version.
        """
        stored = read_model(path, kind=cls.kind)
        try:
            _, settings, learned = cls._migrated(stored)
            model = cls(**settings).with_learned(learned)
            model._try_out()  # noqa: SLF001
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(
                f"The model file is damaged: its settings do not fit its arrays ({error}). "
                "Train and save the model again."
            ) from None
        return model

    @classmethod
    def _migrated(cls, stored: StoredModel) -> StoredModel:
        """The contents as the newest version of the format has them."""
        return stored

    @abstractmethod
    def _try_out(self) -> None:
        """Predict something small, which fails if the settings and the arrays do not agree."""


def model_bytes(model: Saveable) -> bytes:
    """The file that `save` writes."""
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def write_model(
    target: str | Path | IO[bytes], settings: dict[str, Any], learned: Learned, *, kind: str
) -> None:
    """Write a fitted model to a path, atomically, or to an open file."""
    fit, arrays = learned
    solution = fit.solution
    header = {
        "format": _MAKER + kind,
        "version": VERSIONS[kind],
        "settings": settings,
        "channels": fit.channels,
        "n_samples": solution.n_samples,
        "least_shift": solution.least_shift,
        "exact": solution.exact,
    }
    members = {name: getattr(solution, name) for name in _ARRAYS}
    if arrays:
        header["arrays"] = list(arrays)
        members |= arrays
    with atomic_write(target) if isinstance(target, str | Path) else nullcontext(target) as file:
        np.savez(file, header=json.dumps(header), coefficients=fit.coefficients, **members)


def read_model(source: Source, *, kind: str) -> StoredModel:
    """What `write_model` stored, if it is a model of this `kind`."""
    data = read_bytes(source, _MAX_BYTES)
    with damage_reported(_DAMAGED, _REMEDY), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
            raise ValueError("it unpacks to more than any model")
        header = json.loads(_member(archive, "header").item())
        _check_format(header, kind)
        arrays = {name: _numbers(archive, name) for name in header.get("arrays", ())}
        return StoredModel(
            version=header["version"],
            settings=dict(header["settings"]),
            learned=Learned(_fit(header, archive), arrays),
        )


def kind_of_model(data: bytes) -> str | None:
    """The kind of model that a file says it holds, or `None` if it is no model file."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return json.loads(_member(archive, "header").item())["format"].removeprefix(_MAKER)
    return None


def _check_format(header: dict[str, Any], kind: str) -> None:
    kinds = {_MAKER + known: known for known in VERSIONS}
    if header["format"] not in kinds:
        raise ValueError("another program wrote it")
    if kinds[header["format"]] != kind:
        raise InputError(
            f"The file holds a model of the kind “{kinds[header['format']]}”, where “{kind}” is "
            "needed. Choose another file."
        )
    if header["version"] > VERSIONS[kind]:
        raise InputError(
            f"The model is in format {header['version']}, from a newer version of LSP Explorer; "
            f"this one reads formats up to {VERSIONS[kind]}. Upgrade lsp-explorer."
        )


def _member(archive: zipfile.ZipFile, name: str) -> Array:
    try:
        return read_npy(archive.read(f"{name}.npy"))
    except InputError:  # Its advice is for a file that the user saved with NumPy.
        raise ValueError(f"its {name} cannot be read") from None


def _numbers(archive: zipfile.ZipFile, name: str) -> Array:
    array = _member(archive, name)
    if not np.isfinite(array).all():
        raise ValueError(f"its {name} are not finite")
    return array


def _fit(header: dict[str, Any], archive: zipfile.ZipFile) -> Fit[Any]:
    arrays = {name: _numbers(archive, name) for name in (*_ARRAYS, "coefficients")}
    size, outputs = arrays["coefficients"].shape
    precision = np.float64 if arrays["centers"].dtype == np.float64 else np.float32
    expected = {
        "centers": ((size, arrays["centers"].shape[1]), precision),
        "factors": ((size, size), np.float64),
        "bands": ((3, size), np.float64),
        "targets": ((size, outputs), np.float64),
        "coefficients": ((size, outputs), precision),
    }
    for name, (shape, dtype) in expected.items():
        array = arrays[name]
        if array.shape != shape or array.dtype != dtype:
            raise ValueError("its arrays do not fit together")
    coefficients = arrays.pop("coefficients")
    solution = Solution(
        **arrays,
        n_samples=int(header["n_samples"]),
        least_shift=float(header["least_shift"]),
        exact=bool(header["exact"]),
    )
    return Fit(solution, coefficients, channels=int(header["channels"]), auxiliary=None)
