"""Knowing the results of the first release, which kept no record, by what they hold."""

import zipfile
from pathlib import Path

from lsp.errors import InputError
from lsp.fingerprint.x_results import gt_of_npz, is_graded_gt, is_overlay
from lsp.io.files import read_bytes
from lsp.io.models import read_model
from lsp.paths import ASSETS

SET_ASIDE = ".lsp-earlier"
"""The subfolder that such results move to when new ones take their place."""

_PREDICTION_SCORES = b"name,scored_against,sin2,rmsd,period,scale\r\n"
_TABLE_STARTS = {
    "predict": (_PREDICTION_SCORES, b"x,y_down,angle_radians_ccw_from_x_axis,"),
    "compare": (b"split,method,sin2,rmsd,bandwidth,lam,on_edge,",),
    "locality": (b"top,left,c\r\n", b"radius,profile,low,high,ring_floor"),
    "simulate": (b"gamma,n_parts,run,method,mse,lam,",),
    "sequences": (b"input,truth,decoded\r\n",),
}
_FIGURES_START = b'<!doctype html><meta charset="utf-8"><title>LSP Explorer</title>'
_TABLE_BESIDE_FIGURES = {
    "compare": "scores.csv",
    "locality": "map.csv",
    "simulate": "simulation.csv",
}
_TELLING_ARRAY = {"predict": "convention.npy", "locality": "summary.npy"}


def looks_like_result(path: Path, command: str) -> bool:
    """Whether the first release's `command` could have written this file."""
    try:
        return _looks_like_result(path, command)
    except (InputError, OSError, zipfile.BadZipFile):
        return False


def _looks_like_result(path: Path, command: str) -> bool:
    if command == "train":
        return read_model(path).version == 1
    if command == "samples":
        shipped = (ASSETS / "samples").rglob(path.name)
        return any(sample.read_bytes() == path.read_bytes() for sample in shipped)
    match path.suffix:
        case ".csv":
            return _starts_with(path, *_TABLE_STARTS.get(command, ()))
        case ".html" if command in _TABLE_BESIDE_FIGURES:
            table = path.with_name(_TABLE_BESIDE_FIGURES[command])
            return _starts_with(path, _FIGURES_START) and _looks_like_result(table, command)
        case ".npz":
            with zipfile.ZipFile(path) as archive:
                return _TELLING_ARRAY.get(command) in archive.namelist()
        case ".png":
            return command == "predict" and is_overlay(read_bytes(path))
        case ".gt":
            return command == "predict" and _is_predicted_gt(path)
    return False


def _starts_with(path: Path, *starts: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(max(map(len, starts), default=0)).startswith(starts)


def _is_predicted_gt(path: Path) -> bool:
    """A `.gt` file has no room for a mark, so only the files around it can tell it from a label."""
    data, field = read_bytes(path), path.with_suffix(".npz")
    if field.is_file():
        return gt_of_npz(read_bytes(field)) == data
    scores = (path.parent / "scores.csv", path.parent / SET_ASIDE / "scores.csv")
    return is_graded_gt(data) and any(_starts_with(file, _PREDICTION_SCORES) for file in scores)
