"""A stand-in for a user, who draws along a known field where a prediction is most wrong."""

import numpy as np

from lsp.core.angles import angle_difference
from lsp.imaging.filters import blur

HALF_LENGTH, STEP = 40, 2  # In pixels.


def along_ridges(label, x, y, half_length=HALF_LENGTH):
    """The line through a pixel that follows `label`, until that is NaN or turns at a core."""

    def angle_at(place):
        column, row = round(place.real), round(place.imag)
        inside = 0 <= row < label.shape[0] and 0 <= column < label.shape[1]
        return label[row, column] if inside else np.nan

    def walk(heading):
        places = [complex(x, y)]
        for _ in range(half_length // STEP):
            turn = angle_difference(angle_at(places[-1]), heading)
            if not abs(turn) < np.radians(30):
                break
            heading += turn
            places.append(places[-1] + STEP * np.exp(-1j * heading))
        return places

    places = walk(label[y, x] + np.pi)[::-1] + walk(label[y, x])[1:]
    return np.column_stack([np.real(places), np.imag(places)])


def worst_place(field, label):
    """The `x` and `y` around which the field is farthest from the label."""
    scored = field.mask & ~np.isnan(label)
    squared = np.where(scored, angle_difference(field.angle, label) ** 2, 0)
    y, x = np.unravel_index(np.argmax(blur(squared, 12) * scored), label.shape)
    return int(x), int(y)
