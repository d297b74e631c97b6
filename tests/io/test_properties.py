"""Whatever is done to a file, a reader gives a valid result or an InputError."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lsp
from lsp.fingerprint.reading import PrintSet
from lsp.io.archives import zip_bytes
from lsp.io.files import output_stem
from lsp.io.labels import gt_bytes
from tests.helpers import FIXTURES, encode, npy, stripes

IMAGE = stripes(30, (40, 50))
GT = gt_bytes(IMAGE, IMAGE, IMAGE > 0.2)
KINDS = ("PNG", "TIFF", "BMP", "JPEG", "PPM", "GIF", "WEBP", "JPEG2000")


@st.composite
def mangled(draw, *originals):
    data = bytearray(draw(st.sampled_from(originals)))
    place = st.one_of(st.integers(0, min(len(data), 130) - 1), st.integers(0, len(data) - 1))
    for at, value in draw(st.lists(st.tuples(place, st.integers(0, 255)), max_size=4)):
        data[at] = value
    return bytes(data[: draw(st.none() | place)])


@pytest.mark.filterwarnings("ignore")
@given(mangled(*(encode(IMAGE, kind) for kind in KINDS)))
def test_images(data):
    with suppress(lsp.InputError):
        image = lsp.read_image(data)
        assert image.ndim == 2
        assert 0 <= image.min() <= image.max() <= 1


@pytest.mark.filterwarnings("ignore")
@given(mangled(GT, npy(3 * IMAGE)))
def test_labels(data):
    found = PrintSet(units="radians")
    found.add_files([("a.png", lambda: encode(IMAGE)), ("a.npy", lambda: data)])
    prints, problems = found.prints()
    angle = prints["a.png"].given
    if angle is None:
        assert problems or found.problems
    else:
        assert angle.shape == IMAGE.shape
        assert not ((angle < 0) | (angle > np.pi + 1e-6)).any()


@given(mangled(zip_bytes([("a.png", encode(IMAGE)), ("a.gt", GT)])))
def test_archives(data):
    found = PrintSet()
    found.add_files([("a.zip", lambda: data)])
    prints, problems = found.prints()
    assert prints or problems or found.problems


@given(mangled((FIXTURES / "model-v1-raw.npz").read_bytes()))
def test_models(data):
    with suppress(lsp.InputError):
        assert np.isfinite(lsp.OrientationModel.load(data).predict(IMAGE).angle).all()


@given(st.lists(st.text(), max_size=5))
@pytest.mark.slow
def test_output_names(names):
    taken = set()
    stems = [output_stem(name, taken) for name in names * 2]
    assert len({stem.casefold() for stem in stems}) == len(stems)
    assert all(stem.strip(".") and not set(stem) & set("/\\\0") for stem in stems)
