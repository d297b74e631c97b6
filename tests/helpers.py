import csv
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

import lsp
from lsp.io.images import read_rasters
from lsp.io.rasters import Raster

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"


def stripes(degrees, shape=(128, 128), period=9):
    """Ridges that run at `degrees` counter-clockwise from the x axis as displayed."""
    down, right = np.indices(shape)
    angle = np.radians(degrees)
    return 0.5 + 0.5 * np.cos(2 * np.pi * (right * np.sin(angle) + down * np.cos(angle)) / period)


def rmsd(a, b, mask=None):
    return lsp.score(a, np.broadcast_to(b, a.shape), mask).rmsd


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def encode(image, kind="PNG", **options):
    """The file of a Pillow image, or of floats in [0, 1] as 8 bits."""
    if isinstance(image, np.ndarray):
        image = Image.fromarray(np.rint(image * 255).astype(np.uint8))
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def referenced(data_dir, name):
    """Each print of a set with its model-labelled reference angle and mask."""
    for path in sorted((data_dir / "fvc2004" / name).glob("*.tif")):
        coded = np.asarray(Image.open(data_dir / "reference" / name / f"{path.stem}.png"))
        yield lsp.read_image(path), coded * (np.pi / 240), coded < 240


def referenced_scenes(data_dir, kind):
    """The same for each cluttered scene of one kind."""
    for path in sorted((data_dir / "scenes").glob(f"{kind}-*")):
        coded = np.asarray(Image.open(data_dir / "scenes/reference" / f"{path.stem}.png"))
        yield lsp.read_image(path), coded * (np.pi / 240), coded < 240


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def count_matches(found, known, *, within):
    """The most pairs of one kind, at most `within` pixels apart, that use no point twice."""
    close = np.zeros((len(found), len(known)), bool)
    for i, point in enumerate(found):
        close[i] = [point.kind == other.kind and point.distance(other) <= within for other in known]
    return int(close[linear_sum_assignment(close, maximize=True)].sum())


class Page(NamedTuple):
    pixels: np.ndarray
    part: str


def pages_in(data):
    """Each image of a file in grey, with the name of its page or finger."""
    found = ((raster, part) for raster, part in read_rasters(data) if isinstance(raster, Raster))
    return (Page(raster.pixels(colour=False), part) for raster, part in found)
