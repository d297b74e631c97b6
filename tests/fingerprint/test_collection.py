import warnings
import zipfile

import numpy as np
import pytest
from PIL import Image

import lsp
from lsp.fingerprint.reading import LabelledPrint, PrintSet
from lsp.io import archives, sets
from lsp.io.archives import zip_bytes
from lsp.io.labels import gt_bytes
from tests.helpers import encode, iou, npy, rmsd, stripes

PNG = encode(stripes(30, (40, 50)))
OTHER = encode(stripes(100, (40, 50)))


def collect(files, units="auto"):
    found = PrintSet(units=units)
    found.add_files((name, lambda data=data: data) for name, data in files)
    prints, problems = found.prints()
    return {
        name: LabelledPrint.of(item) for name, item in prints.items()
    }, found.problems + problems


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
    files = [("a.png", PNG), ("a.png", OTHER), ("a.png", PNG), ("a.png", OTHER)]
    assert list(collect(files)[0]) == ["a.png", "a.png (2)"]


def label_of(degrees):
    return npy(np.full((40, 50), float(degrees)))


def degrees_of(prints):
    return [round(np.degrees(item.given[0, 0])) for item in prints.values()]


def test_sets_with_the_same_names_keep_their_own_labels(tmp_path):
    for name, image, degrees in (("DB1", PNG, 30), ("DB2", OTHER, 100)):
        members = {"1.png": image, "1.npy": label_of(degrees)}
        (tmp_path / f"{name}.zip").write_bytes(zip_bytes(members.items()))
        (tmp_path / name).mkdir()
        for member, data in members.items():
            (tmp_path / name / member).write_bytes(data)
    for pattern in ("DB?", "DB?.zip", "DB?/*"):
        assert degrees_of(lsp.read_prints(*sorted(tmp_path.glob(pattern)))) == [30, 100]


def test_a_label_of_the_whole_name_settles_a_doubt_and_a_later_one_replaces_it():
    files = [("a.png", PNG), ("a.png", OTHER), ("a.npy", label_of(20))]
    assert '"a.png (2).npy"' in collect(files)[1][0]
    labels = [("a.png.npy", 30), ("a.png (2).npy", 40), ("a.png (2).npy", 50)]
    prints, problems = collect([*files[:2], *((name, label_of(x)) for name, x in labels)])
    assert (degrees_of(prints), problems) == ([30, 50], [])


def test_a_folder_of_fvc_ongoing(tmp_path):
    everywhere = np.ones((40, 50), bool)
    (tmp_path / "110.bmp").write_bytes(encode(stripes(30, (40, 50)), "BMP"))
    (tmp_path / "110.gt").write_bytes(gt_bytes(everywhere * 0.5, everywhere, everywhere))
    (tmp_path / "110.fg").write_text("2 3\n1 1 1\n1 1 1\n")
    (tmp_path / "index.txt").write_text("1\n110.bmp 8 14\n")
    with warnings.catch_warnings(action="error"):
        for paths in ([tmp_path], tmp_path.glob("110.*")):
            assert lsp.read_prints(*paths)["110.bmp"].label_source == "file"


@pytest.mark.parametrize(("file", "count"), [("type-4-slaps.an2", 4), ("twofingers.fir", 2)])
def test_each_finger_image_of_a_container_is_a_print(data_dir, file, count):
    prints = lsp.read_prints(data_dir / "formats" / file)
    assert len(prints) == count
    assert all(name.startswith(f"{file} (") for name in prints)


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
    assert prints["a.png"].given is None
    assert problems[0].startswith("a.npy: The label has the shape (5, 5)")
    assert problems[1].startswith("orphan.npy: No image")


@pytest.mark.parametrize(("limit", "most"), [("MAX_TOTAL_VALUES", 5000), ("MAX_IMAGES", 2)])
def test_a_set_past_its_limit_is_refused_whole(monkeypatch, tmp_path, limit, most):
    monkeypatch.setattr(sets, limit, most)
    members = [(f"{i}.png", PNG) for i in range(3)]
    (tmp_path / "set.zip").write_bytes(zip_bytes(members))
    zipfile.ZipFile(tmp_path / "set.zip").extractall(tmp_path / "set")
    assert len(collect(members[:2])[0]) == 2
    for path in ("set.zip", "set"):
        with pytest.raises(lsp.InputError, match="over the limit"):
            lsp.read_prints(tmp_path / path)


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
