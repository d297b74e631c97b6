import numpy as np
import pytest
from PIL import Image

import lsp
from lsp.fingerprint.data import collection
from lsp.fingerprint.data.collection import Collection
from lsp.fingerprint.data.labels import gt_bytes
from lsp.io import archives
from lsp.io.archives import zip_bytes
from tests.helpers import encode, iou, npy, rmsd, stripes

PNG = encode(stripes(30, (40, 50)))


def collect(files, units="auto"):
    found = Collection(units=units)
    for name, data in files:
        found.add(name, lambda data=data: data)
    prints, problems = found.prints()
    return prints, found.problems + problems


def test_a_zip_as_people_make_it():
    members = {
        "set/a/1.png": PNG,
        "set/b/1.png": PNG,
        "set/指紋 2.TIF": PNG,
        "set/broken.png": PNG[:60],
        "set/Thumbs.db": b"x",
        "set/README.txt": b"x",
        "set/.DS_Store": b"x",
        "__MACOSX/set/a/._1.png": b"x",
    }
    prints, problems = collect([("set.zip", zip_bytes(members.items()))])
    assert list(prints) == ["set/a/1.png", "set/b/1.png", "set/指紋 2.TIF"]
    assert [line.split(":")[0] for line in problems] == ["set/broken.png"]


def test_two_files_with_one_name_are_both_kept():
    assert list(collect([("a.png", PNG), ("a.png", PNG)])[0]) == ["a.png", "a.png (2)"]


def test_every_page_of_a_tiff_is_taken():
    data = encode(stripes(0), "TIFF", save_all=True, append_images=[Image.new("L", (30, 20))])
    prints, _ = collect([("a.tif", data)])
    assert [p.image.shape for p in prints.values()] == [(128, 128), (20, 30)]


@pytest.mark.parametrize("value", [np.radians(100), 100.0])
def test_npy_labels_in_either_unit_with_nan_as_background(value):
    label = np.full((40, 50), value)
    label[:10] = np.nan
    prints, problems = collect([("A.npy", npy(label)), ("a.png", PNG)])
    assert not problems
    assert rmsd(prints["a.png"].label, np.radians(100)) < 0.01
    np.testing.assert_array_equal(prints["a.png"].mask, ~np.isnan(label))


def test_an_ambiguous_unit_is_asked_for():
    files = [("a.npy", npy(np.full((40, 50), 3.0))), ("a.png", PNG)]
    assert "radians or degrees" in collect(files)[1][0]
    assert rmsd(collect(files, "degrees")[0]["a.png"].label, np.radians(3)) < 0.01
    assert rmsd(collect(files, "radians")[0]["a.png"].label, 3) < 0.01


def test_a_gt_file_written_by_hand():
    header = b"DIRIMG00" + np.array([14, 10, 8, 9, 3, 3], "<i4").tobytes()
    nodes = bytes([64, 255] * 8 + [0, 0])
    item = collect([("a.gt", header + nodes), ("a.png", PNG)])[0]["a.png"]
    assert item.label[10, 14] == pytest.approx(np.pi / 4)
    assert item.mask[28, 22]
    assert not item.mask[28, 30]
    assert not item.mask[0, 0]


def test_an_exported_gt_file_reads_back(samples):
    item = samples[1]
    data = gt_bytes(np.nan_to_num(item.given), item.mask * 0.5, item.mask)
    back = collect([("a.gt", data), ("a.png", encode(item.image))])[0]["a.png"]
    assert rmsd(back.label, item.given) < 3
    assert iou(back.mask, item.mask) > 0.93


def test_unusable_labels_are_named():
    wrong = npy(np.full((5, 5), 1.2))
    prints, problems = collect([("a.png", PNG), ("a.npy", wrong), ("orphan.npy", wrong)])
    assert prints["a.png"].label_source == "Sobel"
    assert problems[0].startswith("a.npy: The label has the shape (5, 5)")
    assert problems[1].startswith("orphan.npy: No image")


def test_a_set_stops_at_its_limit_and_keeps_what_fitted(monkeypatch):
    monkeypatch.setattr(collection, "MAX_TOTAL_PIXELS", 5000)
    prints, problems = collect([("s.zip", zip_bytes((f"{i}.png", PNG) for i in range(9)))])
    assert len(prints) == 2
    assert len(problems) == 1


def test_a_zip_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10**6)
    prints, problems = collect([("s.zip", zip_bytes([("a.png", bytes(2 * 10**6))]))])
    assert not prints
    assert "unpacked" in problems[0]


def test_read_prints_warns_of_a_bad_file_and_goes_on(tmp_path):
    (tmp_path / "good.png").write_bytes(PNG)
    (tmp_path / "bad.png").write_bytes(b"")
    with pytest.warns(UserWarning, match="bad.png: The file is empty"):
        assert list(lsp.read_prints(tmp_path)) == ["good.png"]
