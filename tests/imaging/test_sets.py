"""Images and labels as people save them, and the commands that read them."""

import csv
import io

import numpy as np
import pytest
import tifffile
from PIL import Image

import lsp
from lsp.cli import main
from lsp.imaging.examples import NOISE, example
from lsp.imaging.labels import BLACK_CLASS, COLOURED, ERASER, ClassStroke, class_picture, painted
from lsp.imaging.reading import ImageSet
from lsp.io.archives import zip_bytes
from tests.imaging.scenes import bright_blobs, encoded, in_bytes, some_rows
from tests.test_docs import run_examples

IMAGE, CLASSES = bright_blobs(0, shape=(48, 64))
MASK = (255 * (CLASSES - 1)).astype(np.uint8)
RED, BLUE = COLOURED + 0xFF0000, COLOURED + 0x0000FF


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cells.png").write_bytes(encoded(in_bytes(IMAGE)))
    return tmp_path


def label_from(folder, data, name="cells_mask.png", **options):
    (folder / name).write_bytes(data)
    return lsp.read_examples("cells.png", name, **options)["cells.png"].label


def with_palette(classes, palette):
    picture = Image.fromarray(classes.astype(np.uint8), "P")
    picture.putpalette(palette)
    return encoded(picture)


@pytest.mark.parametrize(
    "data",
    [
        encoded(MASK),
        encoded(np.dstack([MASK] * 3)),
        encoded(np.dstack([MASK] * 3 + [np.full_like(MASK, 255)])),
        encoded(MASK > 0),
        encoded(MASK, "TIFF"),
        with_palette(2 - CLASSES, [255, 255, 255, 0, 0, 0]),
    ],
)
def test_a_black_and_white_mask_has_two_classes_however_it_is_saved(folder, data):
    label = label_from(folder, data)
    np.testing.assert_array_equal(label, np.where(MASK, 255, BLACK_CLASS))
    np.testing.assert_array_equal(class_picture(label), MASK)


def test_strokes_in_colour_on_black_or_on_nothing(folder):
    strokes = some_rows(CLASSES, every=16)
    colours = np.array([[0, 0, 0], [255, 0, 0], [0, 0, 255]], np.uint8)[strokes]
    expected = np.array([0, RED, BLUE])[strokes]
    with pytest.warns(UserWarning, match="Black in the label images is taken to be unlabelled"):
        np.testing.assert_array_equal(label_from(folder, encoded(colours)), expected)
    clear = np.dstack([colours, in_bytes(strokes > 0)])
    np.testing.assert_array_equal(label_from(folder, encoded(clear)), expected)
    assert label_from(folder, encoded(colours), black="class").all()
    np.testing.assert_array_equal(class_picture(expected), colours)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (encoded(MASK[:20]), "64×20 pixels, but its image cells.png is 64×48"),
        (encoded(in_bytes(IMAGE)), r"It has 1\d\d colours"),
        (encoded(np.full((48, 64), 9, np.uint8), "JPEG"), "JPEG blurs"),
        (b"no picture", "not an image"),
    ],
)
def test_a_bad_label_image_is_named_and_its_image_is_kept(folder, data, message):
    with pytest.warns(UserWarning, match=f"cells_mask.png: .*{message}"):
        assert not label_from(folder, data).any()


def test_16_bit_images_are_read_on_one_scale(folder):
    for name, level in {"dim.png": 200, "bright.png": 5000}.items():
        (folder / name).write_bytes(encoded(np.full((8, 8), level, np.uint16)))
    dim, bright = (item.image for item in lsp.read_examples("dim.png", "bright.png").values())
    np.testing.assert_allclose(bright / dim, 25, rtol=1e-5)


def test_a_target_keeps_its_units_and_its_gaps(folder):
    depth = some_rows(900 * IMAGE - 50, every=8, unlabelled=np.nan).astype(np.float32)
    np.save("cells.npy", depth)
    tifffile.imwrite("cells_target.tif", depth)
    for name in ("cells.npy", "cells_target.tif"):
        read = lsp.read_examples("cells.png", name, task="regress")
        np.testing.assert_array_equal(read["cells.png"].label, depth)


def matching(*names):
    files = ImageSet()
    files.add_files((name, lambda: encoded(MASK)) for name in names)
    return files.catalogue.match()


@pytest.mark.parametrize(
    ("label", "image"),
    [
        ("a1_mask.png", "a1.tif"),
        ("A10-GT.png", "a10.tif"),
        ("set/train/masks/b.png", "set/train/images/b.png"),
        ("cat_clean.png", "cat_noisy.png"),
        ("stack_labels.tif (page 2)", "stack.tif (page 2)"),
        ("masks/stack.tif (page 2)", "stack.tif (page 2)"),
    ],
)
def test_a_label_finds_its_image_by_name(label, image):
    others = ["a11.tif", "set/test/images/b.png", "stack.tif (page 1)"]
    assert matching(*others, image, label).labels == {image: label}


def test_a_lone_mask_goes_with_a_lone_image_but_a_namesake_is_not_guessed():
    assert matching("photo.jpg", "mask.png").labels == {"photo.jpg": "mask.png"}
    for label, images in [("mask.png", ["a.png", "b.png"]), ("b_mask.png", ["a.png"])]:
        assert "No image has this label's name" in matching(*images, label).problems[label]
    assert "any of" in matching("a.png", "a.tif", "a_mask.png").problems["a_mask.png"]


def test_a_stroke_has_its_width_and_the_eraser_takes_it_away():
    line = ClassStroke(label=RED, width=5, points=((10, 20), (40, 20)))
    rubbed = ClassStroke(label=ERASER, width=1, points=((30, 20),))
    labels = painted(np.zeros((40, 50), int), [line, rubbed])
    assert np.flatnonzero(labels[:, 25] == RED).tolist() == [18, 19, 20, 21, 22]
    assert np.flatnonzero(labels[20] == 0).tolist() == [*range(8), 30, *range(43, 50)]


def test_the_shipped_strokes_lie_on_their_textures():
    label = lsp.read_examples("example:textures")["mosaic 1"].label
    truth = example("textures").truth["mosaic 1"]
    assert np.mean(label[label > 0] == truth[label > 0]) > 0.99


def run(*words):
    with pytest.raises(SystemExit) as stop:
        main(list(words))
    return stop.value.code


def test_the_command_learns_from_one_mask_and_segments_the_other_images(folder, capsys):
    other, truth = bright_blobs(1, shape=(40, 40))
    files = {"images/a.png": in_bytes(IMAGE), "masks/a.png": MASK, "images/b.png": in_bytes(other)}
    (folder / "set.zip").write_bytes(zip_bytes((k, encoded(v)) for k, v in files.items()))
    assert run("segment", "set.zip", "--out", "out") == 0
    found = np.asarray(Image.open("out/b-classes.png"))
    assert np.mean(found == 255 * (truth - 1)) > 0.95
    assert "which it was trained on" in capsys.readouterr().out

    (folder / "b.png").write_bytes(encoded(in_bytes(other)))
    (folder / "truth.png").write_bytes(encoded(in_bytes(truth - 1)))
    applying = ["segment", "b.png", "--labels", "truth.png", "--model", "out/model.npz"]
    assert run(*applying, "--out", "applied") == 0
    (row,) = csv.DictReader(io.StringIO((folder / "applied/scores.csv").read_text()))
    assert float(row["accuracy"]) == pytest.approx(np.mean(found == 255 * (truth - 1)))
    assert row["trained_on"] == "False"
    assert run(*applying, "--out", "applied", "--patch-size", "9") == 1
    assert "keeps its own --patch-size" in capsys.readouterr().err


def test_the_command_can_run_again_in_its_folder_but_overwrites_no_other_file(folder, capsys):
    (folder / "cells_clean.png").write_bytes(encoded(MASK))
    quick = ["regress", ".", "--n-centers", "30"]
    assert [run(*quick, "--out", ".") for _ in range(2)] == [0, 0]
    assert len((folder / "scores.csv").read_text().splitlines()) == 2
    assert np.sqrt(np.mean((np.load("cells-prediction.npy") - MASK / 255) ** 2)) < 0.15
    (folder / "mine").mkdir()
    (folder / "mine/scores.csv").write_text("my own")
    assert run(*quick, "--out", "mine") == 1
    assert [path.read_text() for path in (folder / "mine").iterdir()] == ["my own"]
    assert run("segment", "cells.png", "--out", "none") == 1
    assert "No image has a usable label" in capsys.readouterr().err


@pytest.mark.slow
def test_the_examples_in_the_manual_run():
    made = run_examples("docs/images.md") | run_examples("docs/library.md")
    assert np.mean(made["classes"] == example("textures").truth["mosaic 2"]) > 0.85
    assert made["search"].errors.max() < NOISE**2 / 3
    assert made["grid"].best_params_ == {"bandwidth": 0.8}
