"""An image's corrections as a JSON file, which finds its image again by the pixels."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from lsp.errors import InputError
from lsp.fingerprint.corrections import Box, Corrections, Paint, Stroke
from lsp.fingerprint.prints import Print
from lsp.io.files import write_bytes
from lsp.io.pixels import as_image

SUFFIX = ".corrections.json"
_FORMAT, _VERSION = "lsp-explorer corrections", 1
_KINDS = {"stroke": Stroke, "paint": Paint, "box": Box}
_NAMES = {kind: name for name, kind in _KINDS.items()}
_JSON_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


@dataclass(frozen=True)
class CorrectionsFile:
    """`corrections` for the image that has this `image_digest`, and was then called `image`."""

    image: str
    image_digest: str
    corrections: Corrections

    def fits(self, item: Print) -> bool:
        height, width = item.image.shape
        boxes = self.corrections.boxes
        inside = all(box.right <= width and box.bottom <= height for box in boxes)
        return item.image_digest == self.image_digest and inside

    def problem(self, name: str) -> str:
        """What to say if this file, called `name`, fits no image."""
        return (
            f"{name}: These corrections were made on {self.image}, and no image here has its "
            "pixels. Give this file together with that image, as it was then."
        )


def corrections_bytes(item: Print, corrections: Corrections) -> bytes:
    """The file of the `corrections` of an uncropped image; docs/correcting.md describes it."""
    contents = {
        "format": _FORMAT,
        "version": _VERSION,
        "image": item.name,
        "image_digest": item.image_digest,
        "marks": [{"kind": _NAMES[type(mark)], **asdict(mark)} for mark in corrections.marks],
    }
    return json.dumps(contents).encode()


def save_corrections(path: str | Path, image: ArrayLike, corrections: Corrections) -> None:
    """Write a label file, which `lsp.read_prints`, the commands and the app read beside its image.

    Args:
        path: by custom, it ends in ".corrections.json".
        image: the image that the marks are on. The file holds a digest of it, and no pixels.
        corrections: the marks.

    Raises:
        InputError: if the file cannot be written.

    >>> import lsp, tempfile
    >>> image = lsp.read_prints("sample:arch")["sample:arch"].image
    >>> corrections = lsp.Corrections().with_box(left=60, top=100, right=260, bottom=250)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     lsp.save_corrections(f"{folder}/arch.corrections.json", image, corrections)
    ...     prints = lsp.read_prints("sample:arch", folder)
    >>> prints["sample:arch (box 1)"].image.shape
    (150, 200)
    """
    item = Print(name=Path(path).name.removesuffix(SUFFIX), image=as_image(image))
    write_bytes(path, corrections_bytes(item, corrections))


def is_corrections(data: bytes) -> bool:
    """Whether a file is JSON that calls itself corrections."""
    return bool(_JSON_OBJECT.match(data)) and _FORMAT.encode() in data


def read_corrections(data: bytes) -> CorrectionsFile:
    """What `corrections_bytes` wrote."""
    try:
        contents = json.loads(data)
        if contents["version"] > _VERSION:
            raise InputError("It is from a newer version of LSP Explorer. Upgrade lsp-explorer.")
        marks = [_KINDS[mark.pop("kind")](**mark) for mark in contents["marks"]]
        return CorrectionsFile(
            image=str(contents["image"]),
            image_digest=str(contents["image_digest"]),
            corrections=Corrections(tuple(marks)),
        )
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("The corrections file is cut short or damaged. Export it again.") from None


def apply_files(
    prints: Mapping[str, Print], files: Mapping[str, CorrectionsFile]
) -> tuple[dict[str, Print], list[str]]:
    """The corrected prints and crops by name, and a line for each file that could not be used."""
    chosen: dict[str, Corrections] = {}
    problems = []
    for name, file in files.items():
        if not any(file.fits(item) for item in prints.values()):
            problems.append(file.problem(name))
        elif chosen.setdefault(file.image_digest, file.corrections) != file.corrections:
            problems.append(f"{name}: Another file corrects {file.image} too. Keep one of the two.")
    corrected: dict[str, Print] = {}
    for item in prints.values():
        pieces = (
            item.corrected(chosen[item.image_digest]) if item.image_digest in chosen else [item]
        )
        corrected |= {piece.name: piece for piece in pieces}
    return corrected, problems
