"""Large images are worked on in pieces, so that the memory needed does not grow with them."""

import math
from typing import NamedTuple

LARGEST_WHOLE = 4_200_000
"""An image of up to this many pixels is one tile."""

_SIDE = 1024

Window = tuple[slice, slice]


class Tile(NamedTuple):
    """The pixels `own` of an image, which are `within` a wider window of it that is `read`."""

    read: Window
    own: Window
    within: Window


def tiles(shape: tuple[int, ...], *, reach: int, period: int) -> list[Tile]:
    """Tiles that see `reach` pixels around their own, and are read from multiples of `period`."""
    is_small = shape[0] * shape[1] <= LARGEST_WHOLE
    side = max(shape[:2]) if is_small else math.ceil(_SIDE / period) * period
    margin = math.ceil(reach / period) * period

    def spans(length: int) -> list[tuple[slice, slice, slice]]:
        found = []
        for start in range(0, length, side):
            first, stop = max(start - margin, 0), min(start + side, length)
            read = slice(first, min(stop + margin, length))
            found.append((read, slice(start, stop), slice(start - first, stop - first)))
        return found

    return [
        Tile(*zip(down, across, strict=True))
        for down in spans(shape[0])
        for across in spans(shape[1])
    ]
