"""The model file: a NumPy `.npz` archive with a JSON header, and no pickle.

docs/formats.md describes it. A change to the layout, or to what the features of stored centres
mean, needs a new `VERSION`, a migration in the model's `load` and a fixture in `tests/fixtures`.
"""

import io
import json
import zipfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from lsp.core.estimator import Fit
from lsp.core.solvers import Solution
from lsp.errors import InputError
from lsp.io.arrays import read_npy
from lsp.io.files import Source, atomic_write, read_bytes

FORMAT = "lsp-explorer orientation model"
VERSION = 2
_MAX_BYTES = 4_000_000_000
_ARRAYS = ("centers", "factors", "bands", "targets")


class StoredModel(NamedTuple):
    """A model file's contents. The `settings` are as that `version` of the format has them."""

    version: int
    settings: dict[str, Any]
    fit: Fit[Any]


def write_model(target: str | Path | IO[bytes], settings: dict[str, Any], fit: Fit[Any]) -> None:
    """Write a fitted model to a path, atomically, or to an open file."""
    solution = fit.solution
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "channels": fit.channels,
        "n_samples": solution.n_samples,
        "least_shift": solution.least_shift,
        "exact": solution.exact,
    }
    arrays = {name: getattr(solution, name) for name in _ARRAYS}
    with atomic_write(target) if isinstance(target, str | Path) else nullcontext(target) as file:
        np.savez(file, header=json.dumps(header), coefficients=fit.coefficients, **arrays)


def read_model(source: Source) -> StoredModel:
    """The settings and the fit that `write_model` stored."""
    data = read_bytes(source, _MAX_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
                raise ValueError("it unpacks to more than any model")
            header = json.loads(read_npy(archive.read("header.npy")).item())
            if header["format"] != FORMAT:
                raise ValueError("another program wrote it")
            if header["version"] <= VERSION:
                return StoredModel(
                    version=header["version"],
                    settings=dict(header["settings"]),
                    fit=_fit(header, archive),
                )
    except Exception as error:  # A broken ZIP raises almost anything.
        raise InputError(
            f"The file is damaged or is not an LSP Explorer model ({error}). "
            "Copy it again, or train and save the model anew."
        ) from None
    raise InputError(
        f"The model is in format {header['version']}, from a newer version of LSP Explorer; "
        f"this one reads formats up to {VERSION}. Upgrade lsp-explorer."
    )


def _fit(header: dict[str, Any], archive: zipfile.ZipFile) -> Fit[Any]:
    arrays = {name: read_npy(archive.read(f"{name}.npy")) for name in (*_ARRAYS, "coefficients")}
    size, outputs = arrays["coefficients"].shape
    expected = {
        "centers": ((size, arrays["centers"].shape[1]), np.float32),
        "factors": ((size, size), np.float64),
        "bands": ((3, size), np.float64),
        "targets": ((size, outputs), np.float64),
        "coefficients": ((size, outputs), np.float32),
    }
    for name, (shape, dtype) in expected.items():
        array = arrays[name]
        if array.shape != shape or array.dtype != dtype or not np.isfinite(array).all():
            raise ValueError("its arrays do not fit together")
    coefficients = arrays.pop("coefficients")
    solution = Solution(
        **arrays,
        n_samples=int(header["n_samples"]),
        least_shift=float(header["least_shift"]),
        exact=bool(header["exact"]),
    )
    return Fit(solution, coefficients, channels=int(header["channels"]), auxiliary=None)
