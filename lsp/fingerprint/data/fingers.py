"""Which prints belong together: copies of one image, and impressions of one finger."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.errors import InputError
from lsp.evaluation.splits import group_by_keys
from lsp.fingerprint.data.prints import Print

BY_FINGER = Parameter(
    name="by_finger",
    title="Keep each finger on one side",
    default=False,
    help="No finger that is trained on is also tested. It needs file names such as 101_1.tif, "
    "which is impression 1 of finger 101.",
)


def fingers(prints: Sequence[Print]) -> list[str] | None:
    """Each print's finger, if all names follow FVC's `finger_impression`."""
    found = []
    for item in prints:
        path = PurePosixPath(item.name)
        match = re.fullmatch(r"(?P<finger>\d+)_\d+", path.stem)
        if match is None:
            return None
        found.append(f"{path.parent}/{match['finger']}")
    return found


def group_prints(prints: Sequence[Print], *, by_finger: bool = False) -> Array:
    """A number for each print. Copies of an image share one, as do a finger's prints if asked."""
    digests = [item.image_digest for item in prints]
    if not by_finger:
        return group_by_keys([[digest] for digest in digests])
    names = fingers(prints)
    if names is None:
        raise InputError(
            "Keeping fingers together needs names such as 101_1.tif (finger_impression). "
            "Rename the files, or split by image."
        )
    return group_by_keys(list(zip(names, digests, strict=True)))
