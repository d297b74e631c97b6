"""A damaged file of any format that we parse ourselves gives a result or an `InputError`."""

import io
import os
import random
from contextlib import suppress
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

import lsp
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import PrintSet, corrections_bytes
from lsp.io import fragile
from lsp.io.archives import zip_bytes
from lsp.io.labels import gt_bytes
from lsp.io.records import RECORD_NAME, Record, with_record
from lsp.io.workspaces import read_workspace
from lsp.runs.jobs import run_jobs
from lsp.runs.journal import Journal
from tests.helpers import FIXTURES, encode, npy, saved, stripes
from tests.io.test_containers import FIRST, iso_2005, iso_2011, nist, packed, type_4, type_14

IMAGE = stripes(30, (40, 48))
PNG, RAW = encode(IMAGE), FIRST.tobytes()
JOBS = [(number,) for number in range(6)]


def damaged(data, count):
    """Copies that are cut short, or have bytes changed, lost or added; half near the start."""
    rng = random.Random(len(data))
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(rng.choice([1, 1, 3])):
            at = rng.randrange(min(len(copy), rng.choice([200, len(data)])) or 1)
            new = rng.choice([b"", b"\0", b"\xff", b"9", b"-", rng.randbytes(1), rng.randbytes(4)])
            copy[at : at + rng.choice([1, 1, 1, len(new), len(new), len(data)])] = new
        yield bytes(copy)


def as_prints(name):
    def read(data):
        files = PrintSet(units="radians")
        files.add_files([("a.png", lambda: PNG), (name, lambda: data)])
        assert all(0 <= item.image.min() <= 1 for item in files.prints()[0].values())
        lsp.fingerprint.reading.find_corrected(files.corrections, files.prints()[0].values())

    return read


def squares(job):
    return {"square": job[0] ** 2}


def journal():
    run_jobs(squares, JOBS, journal=Journal(Path("whole"), {"x": 1}))
    return Path("whole").read_bytes()


def resume(data):
    Path("journal").write_bytes(data)
    done = run_jobs(squares, JOBS, journal=Journal(Path("journal"), {"x": 1}))
    assert done == {job: squares(job) for job in JOBS}


def model():
    return saved(lsp.OrientationModel(8, 4, n_samples=50, n_centers=5).fit([IMAGE], [0 * IMAGE]))


def corrections():
    marks = (
        lsp.Corrections().with_stroke([(5, 5), (30, 9)]).with_paint([(9, 9)], radius=3, inside=True)
    )
    return corrections_bytes(Print("a.png", lsp.read_image(PNG)), marks)


def tiff():
    import tifffile

    file = io.BytesIO()
    tifffile.imwrite(file, np.stack([FIRST, FIRST]), compression="zlib")
    return file.getvalue()


FORMATS = {
    "ANSI/NIST": (lambda: nist(type_14(1, RAW), type_4(2, RAW)), as_prints("b.an2")),
    "ISO 2005": (lambda: iso_2005([(1, RAW), (2, RAW)]), as_prints("b.fir")),
    "ISO 2011": (lambda: iso_2011([(1, RAW), (2, RAW)]), as_prints("b.fir")),
    "WSQ": (lambda: packed(FIRST, "WSQ"), as_prints("b.wsq")),
    "lossless JPEG": (lambda: imagecodecs.ljpeg_encode(FIRST), as_prints("b.jpg")),
    "TIFF": (tiff, as_prints("b.tif")),
    "gt": (lambda: gt_bytes(IMAGE, IMAGE, IMAGE > 0), as_prints("a.gt")),
    "npy": (lambda: npy(IMAGE), as_prints("a.npy")),
    "corrections": (corrections, as_prints("a.corrections.json")),
    "ZIP": (lambda: zip_bytes(with_record([("b.png", PNG)], "samples")), as_prints("b.zip")),
    "pairs": (lambda: 'input;output\n"aé";xy\r\nba;yx\n'.encode(), lsp.read_pairs),
    "model": (model, lsp.OrientationModel.load),
    "workspace": (
        (FIXTURES / "workspace-v1.lspw").read_bytes,
        lambda data: read_workspace(data, admit=int),
    ),
    "journal": (journal, resume),
    "record": (
        lambda: dict(with_record([("b.png", PNG)], "predict"))[RECORD_NAME],
        lambda data: Record(Path(), lambda: data).writer_of("b.png", PNG),
    ),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", FORMATS)
def test_any_damage_gives_a_result_or_an_input_error(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make, read = FORMATS[kind]
    data = make()
    read(data)
    count = int(os.environ.get("LSP_DAMAGED_COPIES", 200))
    # After each fault of these two, their decoder's process starts anew.
    for copy in damaged(data, count // 8 if kind in ("WSQ", "lossless JPEG") else count):
        with suppress(lsp.InputError):
            read(copy)


def test_a_decoder_that_crashes_takes_only_its_own_file_with_it():
    with pytest.raises(ValueError, match="broke down"):
        fragile.decode_apart(lambda _: os.abort(), b"")
    assert lsp.read_image(packed(FIRST, "WSQ")).shape == FIRST.shape


@pytest.mark.real_data
def test_the_wsq_file_that_crashes_its_decoder_is_refused(data_dir):
    with pytest.raises(lsp.InputError, match="damaged"):
        lsp.read_image(data_dir / "faults" / "damaged.wsq")
