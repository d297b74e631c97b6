"""The workspace file: a ZIP of one JSON record and the arrays and files that it refers to.

The dataclasses here are its schema, and nothing else uses them. A new field needs a default, and
any other change a new `VERSION` with a migration. The file holds no pickle, and can bring about no
other kind of object. docs/formats.md describes it.
"""

import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, get_origin

import numpy as np

from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.io.files import damage_reported, read_npy
from lsp.paths import PAGES

Marks = list[dict[str, Any]]
"""Corrections, as `labels.MARK_FIELDS` describes them."""

FORMAT, VERSION = "lsp-explorer workspace", 2
SUFFIX = ".lspw"
_RECORD = "lsp-workspace.json"
_FIRST_NAME_AT = 30  # The length of a member's header in a ZIP.
_FASTEST = 1  # The compression level.
_VERSION_1_MODEL = "00000001"  # The tag of its one loaded model.
_VERSION_1_UNDO_STEPS = 200
_VERSION_1_PIN = (
    "patch_size:20,stride:5,lam:1e-06,bandwidth:0.8,features:normalized,m:10000,centres:500,"
    "weighting:uniform,hold_out:false"
)
_VERSION_1_RUNS = {
    "Simulating-outcomes": "simulation",
    "Comparing-outcomes": "comparison",
    "parts runs-outcomes": "parts",
}


@dataclass(kw_only=True)
class StoredOrigin:
    """Where a file came from; `catalogue.Origin` describes the fields."""

    kind: str
    title: str
    digest: str
    path: str
    given: str
    given_digest: str = ""
    place: str = ""
    form: str = "image"
    declared: bool = False
    owner: str = ""


@dataclass(kw_only=True)
class StoredRaster:
    """The numbers of an image or a label; `rasters.Raster` describes the fields."""

    values: Array
    palette: Array | None = None
    white: int | None = None
    negative: bool = False
    separate: bool = False
    dpi: float | None = None


@dataclass(kw_only=True)
class StoredGrid:
    """A `.gt` label; `labels.GridLabel` describes the fields."""

    angle: Array
    known: Array
    border: tuple[int, int]
    step: tuple[int, int]


@dataclass(kw_only=True)
class StoredFile:
    """An image or a label, which has either a `raster` or a `grid`."""

    name: str
    origin: StoredOrigin
    raster: StoredRaster | None = None
    grid: StoredGrid | None = None


@dataclass(kw_only=True)
class StoredSet:
    """The `files` that are kept, all that was `brought` with them, and the count of `uploads`."""

    files: list[StoredFile]
    brought: list[StoredOrigin]
    uploads: int


@dataclass(kw_only=True)
class StoredHistory:
    """By the digest of each image: its marks, its undo steps, and what the model learned from."""

    current: dict[str, Marks]
    earlier: dict[str, list[Marks]]
    lessons: dict[str, Marks]


@dataclass(kw_only=True)
class StoredStroke:
    """A class that is painted on the Images page."""

    label: int
    width: int
    points: tuple[tuple[float, float], ...]


@dataclass(kw_only=True)
class StoredImages:
    """The Images page's uploads, and its `strokes` and undo steps by the digest of their image."""

    files: StoredSet
    strokes: dict[str, list[StoredStroke]]
    earlier: dict[str, list[list[StoredStroke]]]
    edited: bool
    classes: dict[str, str | None] = field(default_factory=dict)
    model_name: str = ""
    model: bytes | None = None


@dataclass(kw_only=True)
class StoredDecay:
    """A radial profile of `C` with its fit; `locality.decay.Decay` describes the fields."""

    radius: Array
    profile: Array
    negative: Array
    band: Array
    ring_floor: Array
    floor: float
    oscillates: bool
    fitted: int
    gamma: float
    interval: tuple[float, float]
    amplitude: float
    s: float
    s_interval: tuple[float, float]
    s_with_tail: float
    r_squared: float
    misfit: float


@dataclass(kw_only=True)
class StoredPin:
    number: int
    images: str
    description: str
    decay: StoredDecay


@dataclass(kw_only=True)
class StoredPairs:
    """The Sequences page's own pairs, as they were pasted or as their file was."""

    pasted: str
    file: bytes | None
    file_name: str
    encoding: str
    uploads: int


@dataclass(kw_only=True)
class StoredModelFile:
    """A loaded model. Addresses know it by its `tag`."""

    name: str
    tag: str
    file: bytes


@dataclass(kw_only=True)
class StoredResult:
    job: tuple[Any, ...]
    outcome: dict[str, Any]
    shown: bool


@dataclass(kw_only=True)
class StoredRun:
    """The finished jobs of one `experiment`, for the `settings` that this text names."""

    experiment: Literal["simulation", "comparison", "parts", "between"]
    settings: str
    results: list[StoredResult]


@dataclass(kw_only=True)
class Workspace:
    """All of a tab's work that cannot be computed again at once.

    Attributes:
        addresses: for each page, its settings as a link writes them.
        shown: for a page, the name of the print or image that it shows, if its address lacks that.
        whole: whether all of each upload counts as a print.
        label_units: the answer about labels that could be radians or degrees.
    """

    addresses: dict[str, dict[str, str]]
    shown: dict[str, str] = field(default_factory=dict)
    whole: bool
    prints: StoredSet
    label_units: str
    corrections: StoredHistory
    models: list[StoredModelFile]
    pins: list[StoredPin]
    pairs: StoredPairs
    images: StoredImages
    runs: list[StoredRun]


def _converter(**options: Any) -> Any:
    import cattrs  # It is slow to import, and most callers only ask `is_workspace`.

    return cattrs.Converter(**options)


def _is_array(kind: Any) -> bool:
    return kind is Array or np.ndarray in (kind, get_origin(kind))


def _plain(value: Any) -> Any:
    return value.item()  # A NumPy scalar, which is all else that a record may hold.


def is_workspace(data: bytes) -> bool:
    """Whether a file starts like a workspace, whose first member is its record."""
    return data.startswith(b"PK") and data.startswith(_RECORD.encode(), _FIRST_NAME_AT)


def workspace_bytes(workspace: Workspace) -> bytes:
    """The file of a workspace."""
    members: dict[str, Array | bytes] = {}

    def put_aside(value: Array | bytes) -> str:
        name = f"data/{len(members)}"
        members[name] = value
        return name

    converter = _converter()
    converter.register_unstructure_hook_func(_is_array, put_aside)
    converter.register_unstructure_hook(bytes, put_aside)
    header = {"format": FORMAT, "version": VERSION, "contents": converter.unstructure(workspace)}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as archive:
        archive.writestr(_RECORD, json.dumps(header, default=_plain))
        for name, value in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                if isinstance(value, bytes):
                    member.write(value)
                else:
                    np.save(member, value, allow_pickle=False)
    return file.getvalue()


def read_workspace(data: bytes, *, admit: Callable[[int], None]) -> Workspace:
    """The workspace in a file of this version or an earlier one.

    Args:
        admit: is told how many bytes the file unpacks to, and may raise to refuse them.

    Raises:
        InputError: if the file is damaged, is no workspace, or is from a newer version.
    """
    with damage_reported("The file is damaged or is not a workspace", "Copy it again."):
        archive = zipfile.ZipFile(io.BytesIO(data))
        unread = {member.filename: member for member in archive.infolist()}
        if _RECORD not in unread:
            raise InputError("This is not a workspace. Add prints and models on their own pages.")
        admit(sum(member.file_size for member in unread.values()))

        def take(name: str) -> bytes:  # Each member is read once, so no more is made than admitted.
            with archive.open(member := unread.pop(name)) as file:
                return file.read(member.file_size + 1)

        header = json.loads(take(_RECORD))
        if header["version"] > VERSION:
            raise InputError(
                f"The workspace is in format {header['version']}, from a newer version of LSP "
                f"Explorer; this one reads formats up to {VERSION}. Upgrade lsp-explorer."
            )
        converter = _converter(detailed_validation=False, forbid_extra_keys=True)
        converter.register_structure_hook_func(_is_array, lambda name, _: read_npy(take(name)))
        converter.register_structure_hook(bytes, lambda name, _: take(name))
        if header["version"] == VERSION:
            return converter.structure(header["contents"], Workspace)
        workspace = converter.structure(_from_version_1(header["contents"]), Workspace)
        _keep_version_1_scale(workspace)
        return workspace


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """The contents of a file of version 1, as version 2 has them."""
    prints, page, history = old["prints"], old["images"], old["corrections"]
    print_files = [
        {"name": name, "origin": origin, "raster": {"values": prints["images"][name]}}
        for name, origin in prints["catalogue"]["images"].items()
    ]
    for name, origin in prints["catalogue"]["labels"].items():
        label = prints["labels"][name]
        if "values" in label:
            print_files.append(
                {"name": name, "origin": origin | {"form": "array"}, "raster": label}
            )
        else:
            print_files.append({"name": name, "origin": origin, "grid": label})

    def image_file(name: str, file: dict[str, Any], **more: Any) -> dict[str, Any]:
        given = file["origin"]
        origin = {"title": name, "digest": file["digest"], "path": given, "given": given, **more}
        # Its images are pixels already.
        raster = file.get("raster") or {"values": file["pixels"], "white": 1}
        return {"name": name, "origin": origin, "raster": raster}

    image_files = [
        image_file(name, file, kind="image") for name, file in page["files"]["images"].items()
    ] + [
        image_file(name, file, kind="label", form=file["form"], declared=file["declared"])
        for name, file in page["files"]["labels"].items()
    ]

    def marks(corrections: dict[str, Any]) -> Marks:
        return [
            {"kind": "box" if "left" in mark else "paint" if "radius" in mark else "stroke", **mark}
            for mark in corrections["marks"]
        ]

    earlier = {  # Its Undo took back one stroke at a time.
        key: [strokes[:count] for count in range(len(strokes))][-_VERSION_1_UNDO_STEPS:]
        for key, strokes in page["strokes"].items()
    }
    # All pages shared their settings, and Compare had the Orientation page's choice of labels.
    words = old["settings"] | {"compare_labels": old["settings"].get("labels", "model")}
    words["paint_with"] = str(page["brush"])
    if old["model"] and words.get("train_on") == "saved":
        words["model"] = _VERSION_1_MODEL
    if "train_on:saved" in words.get("pinned", ""):
        words["pinned"] += f",model:{_VERSION_1_MODEL}"
    if pin := words.get("pinned"):  # It names what differs from the defaults of its time.
        words["pinned"] = ",".join([_VERSION_1_PIN, *re.findall(r"(?!borrow)\b\w+:[^,]+", pin)])
    # The Orientation page offers ridges in place of gradient.
    own_words = {key: re.sub(r"\bgradient\b", "ridges", word) for key, word in words.items()}
    own_pages = {"orientation": own_words, "simulation": {"simulation_view": "curves"} | words}
    return {
        "addresses": dict.fromkeys(PAGES, words) | own_pages,
        "shown": {"start": old["shown"], "orientation": old["shown"], "images": page["shown"]},
        "whole": words.get("whole") == "true",
        "models": [old["model"] | {"tag": _VERSION_1_MODEL}] if old["model"] else [],
        "pairs": old["pairs"],
        "prints": {"files": print_files, "brought": prints["brought"], "uploads": prints["batch"]},
        "label_units": prints["units"],
        "corrections": {
            "current": {key: marks(own) for key, own in history["current"].items()},
            "earlier": {key: list(map(marks, own)) for key, own in history["earlier"].items()},
            "lessons": {key: marks(own) for key, own in history["lessons"].items()},
        },
        "pins": [
            dict(zip(("number", "images", "description", "decay"), pin, strict=True))
            for pin in old["pins"]
        ],
        "images": {"strokes": page["strokes"], "earlier": earlier, "edited": page["edited"]}
        | {"files": {"files": image_files, "brought": [], "uploads": page["batch"]}},
        "runs": [{"experiment": _VERSION_1_RUNS[run.pop("shelf")], **run} for run in old["runs"]],
    }


def _keep_version_1_scale(workspace: Workspace) -> None:
    """Its images of 16 bits were divided by 65535, and their targets must be on the same scale."""
    for file in workspace.images.files.files:
        raster = file.raster
        if raster and raster.values.dtype == np.uint16 and raster.palette is None:
            raster.white = raster.white or np.iinfo(np.uint16).max
