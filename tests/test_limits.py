"""Bad input is refused with an InputError, in a process that has too little memory to try it."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import lsp
from lsp.imaging.filters import resize
from tests.helpers import ROOT, encode, stripes

IMAGE = stripes(30)


def huge_png(side):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side), 1))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def fit(*arguments, **settings):
    return lsp.OrientationModel(**{"n_samples": 200, "n_centers": 20} | settings).fit(*arguments)


VAST = np.broadcast_to(np.uint8(0), (20_000, 20_000))
CASES = {
    "is empty": lambda: lsp.read_image(b""),
    "truncated": lambda: lsp.read_image(encode(IMAGE)[:200]),
    "not an image": lambda: lsp.read_image(b"Dear reader,"),
    "limit of 64 megapixels": lambda: lsp.read_image(huge_png(20_000)),
    "9,000×9,000 pixels": lambda: lsp.read_image(huge_png(9000)),
    "20,000×20,000 pixels": lambda: lsp.sobel_orientation(VAST),
    "smaller than a patch": lambda: fit([IMAGE]).predict(IMAGE[:10]),
    "NaN": lambda: lsp.locality_map([IMAGE * np.nan]),
    "There are no images": lambda: fit([]),
    "blank": lambda: fit([np.ones((64, 64))]),
    "label has the shape": lambda: fit([IMAGE], [IMAGE[1:]]),
    "no angle in radians": lambda: fit([IMAGE], [90 * IMAGE]),
    "mask has the shape": lambda: fit([IMAGE]).predict(IMAGE, IMAGE[1:]),
    "λ": lambda: fit([IMAGE]).with_lam(-1),
    "γ": lambda: lsp.simulate([-1], [1]),
    "bandwidth": lambda: lsp.locality_map([IMAGE], bandwidth=0),
    "stride": lambda: lsp.OrientationModel(stride=21),
    "n_centers": lambda: lsp.OrientationModel(n_centers=10**6),
    "n_samples": lambda: lsp.OrientationModel(n_samples=10**9),
    "limit is 10,000": lambda: fit([IMAGE] * 10_001),
    "past the limit": lambda: lsp.simulate([1], [2000], dim=4000, n_train=1000),
    "number of runs": lambda: lsp.simulate([1], [1], runs=10**9),
    "1,200,000 patches": lambda: lsp.locality_map([np.ones((1500, 1500), "f")], stride=1),
    "not fitted": lambda: lsp.OrientationModel().predict(IMAGE),
    "window": lambda: lsp.SequenceModel(window=10**9),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("message", CASES)
def test_refused(message):
    with pytest.raises(lsp.InputError, match=message):
        CASES[message]()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.slow
def test_all_are_refused_under_a_cap_on_memory():
    script = """
import resource, psutil
from tests.test_limits import CASES, IMAGE, fit, test_refused
fit([IMAGE, IMAGE]).predict(IMAGE)
cap = psutil.Process().memory_info().data + 200_000_000
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for message in CASES:
    test_refused(message)
try:
    bytearray(400_000_000)
except MemoryError:
    print("capped")
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "capped\n", done.stderr


@pytest.mark.slow
def test_a_24_megapixel_photo_is_real_use(default_model, samples):
    photo = np.ones((4000, 6000), np.float32)
    photo[:, 1400:4600] = np.clip(resize(samples[1].image, (4000, 3200), sharp=True), 0, 1)
    field = default_model.predict(photo)
    assert field.period == pytest.approx(90, rel=0.15)
    assert lsp.score(field.angle[5::10, 1405:4600:10], samples[1].given).rmsd < 7
