"""A box around each print that the finder has seen in a picture."""

from skimage import measure

from lsp.core.arrays import Array
from lsp.fingerprint.finder.finding import Finding
from lsp.fingerprint.finder.period import USUAL_PERIOD

# Lengths are in ridge periods.
_MARGIN = 1.5
_SMALLEST_SIDE = 6

Edges = tuple[int, int, int, int]
"""A box's top, left, bottom and right. It ends before the last two."""


def print_regions(found: Finding) -> list[Edges]:
    """A box for each piece of the mask that is large enough to be a print, in reading order."""
    period = found.period or USUAL_PERIOD
    pieces = measure.regionprops(measure.label(found.mask))
    large = [piece for piece in pieces if piece.area >= (_SMALLEST_SIDE * period) ** 2]
    return _in_reading_order([_widened(p.bbox, round(_MARGIN * period), found.mask) for p in large])


def _widened(edges: Edges, margin: int, mask: Array) -> Edges:
    top, left, bottom, right = edges
    height, width = mask.shape
    return (
        max(top - margin, 0),
        max(left - margin, 0),
        min(bottom + margin, height),
        min(right + margin, width),
    )


def _in_reading_order(boxes: list[Edges]) -> list[Edges]:
    """A row is the highest box that is left, and all whose middle is above its bottom."""
    ordered: list[Edges] = []
    while left_over := sorted(box for box in boxes if box not in ordered):
        _, _, row_bottom, _ = left_over[0]
        row = [box for box in left_over if (box[0] + box[2]) / 2 < row_bottom]
        ordered += sorted(row, key=lambda box: box[1])
    return ordered
