"""What all generated clutter shares: its size, and how it draws sizes at random."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

SIDE = 640
"""Clutter is drawn on a square of this many pixels a side."""


def blank_sheet(tone: int = 0) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """A square of one `tone` from 0 to 255, and a pen that draws on it."""
    sheet = Image.new("L", (SIDE, SIDE), tone)
    return sheet, ImageDraw.Draw(sheet)


def log_uniform(low: float, high: float, rng: Generator) -> float:
    """A number between `low` and `high` whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
