"""Masks, channels and names as other programs save them."""

import io
import warnings

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import measure

import lsp
from lsp.cli import main
from lsp.imaging.filters import blur
from lsp.imaging.labels import BLACK_CLASS
from lsp.io.tables import read_rows
from tests.helpers import iou
from tests.imaging.scenes import in_bytes, some_rows


def discs(seed):
    """Nine bright discs on a noisy ground, and their numbers."""
    rng, (y, x) = np.random.default_rng(seed), np.indices((150, 150))
    centres = 25 + 50 * np.indices((3, 3)).reshape(2, -1).T + rng.integers(-9, 9, (9, 2))
    numbers = measure.label(sum(np.hypot(y - cy, x - cx) < 9 for cy, cx in centres) > 0)
    return (0.2 + 0.5 * blur(numbers > 0, 0.7) + rng.normal(0, 0.04, x.shape)).clip(0, 1), numbers


(IMAGE, NUMBERS), (OTHER, OTHER_NUMBERS) = discs(0), discs(1)
INSIDE = NUMBERS > 0
TWO_KINDS = np.uint8(np.where(INSIDE, 1 + NUMBERS % 2, 0))


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    picture.save(path, **options)


def read(folder, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        examples = lsp.read_examples(folder, **options)
    by_file = {name.rpartition("/")[2]: example for name, example in examples.items()}
    return by_file, " ".join(str(warning.message) for warning in caught)


def label_from(folder, mask, name="a_mask.png", **options):
    save(folder / "a.png", in_bytes(IMAGE))
    save(folder / name, mask)
    examples, said = read(folder, **options)
    return examples["a.png"].label, said


def test_the_background_of_a_dense_mask_is_a_class_but_not_that_of_strokes(tmp_path):
    label, _ = label_from(tmp_path, TWO_KINDS)
    np.testing.assert_array_equal(label, np.where(INSIDE, TWO_KINDS, np.int32(BLACK_CLASS)))
    strokes = np.uint8(some_rows(INSIDE + 1))
    label, said = label_from(tmp_path, strokes)
    np.testing.assert_array_equal(label, strokes)
    assert "taken to be unlabelled" in said


@pytest.mark.parametrize("with_palette", [False, True])
def test_255_beside_small_numbers_is_ignored(tmp_path, with_palette):
    mask = np.uint8(INSIDE)
    mask[:10] = 255
    picture = Image.fromarray(mask)
    if with_palette:
        picture.putpalette([0, 0, 0, 128, 0, 0, *[0] * 3 * 253, 224, 224, 192])
    label, _ = label_from(tmp_path, picture)
    assert not label[:10].any()
    assert len(np.unique(label[10:])) == 2
    assert label[10:].all()
    assert label_from(tmp_path, picture, values="classes")[0][:10].all()


def test_many_small_classes_beside_255_are_no_blurred_edges(tmp_path):
    mask = np.uint8(np.where(INSIDE, 1 + NUMBERS % 4, 0))
    mask[:6] = 255
    label, _ = label_from(tmp_path, mask)
    assert np.unique(label).tolist() == [0, 1, 2, 3, 4, BLACK_CLASS]


@pytest.mark.parametrize("how", ["resized", "jpeg", "red jpeg", "numbered", "numbered in colour"])
def test_objects_against_background(tmp_path, how):
    white = np.uint8(255 * INSIDE)
    mask = {
        "resized": Image.fromarray(white).resize((75, 75)).resize((150, 150)),
        "jpeg": white,
        "red jpeg": np.dstack([white, 0 * white, 0 * white]),
        "numbered": np.uint16(NUMBERS),
        "numbered in colour": np.uint8(NUMBERS[..., None] * [25, 101, 57] % 256),
    }[how]
    label, _ = label_from(tmp_path, mask, "a_mask.jpg" if "jpeg" in how else "a_mask.png")
    assert len(np.unique(label)) == 2
    assert iou(label != BLACK_CLASS, INSIDE) > 0.9


def test_classes_are_renamed_merged_and_ignored(tmp_path):
    label, _ = label_from(tmp_path, TWO_KINDS, classes={"1": "cell", "2": "cell", "black": None})
    np.testing.assert_array_equal(label, INSIDE)
    with pytest.raises(lsp.InputError, match="No class is called 7"):
        read(tmp_path, classes={"7": "x"})
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "segment",
                str(tmp_path),
                f"--out={tmp_path}/out",
                *["--rename", "1", "cell", "--rename", "2", "cell"],
            ]
        )
    (row,) = read_rows((tmp_path / "out/scores.csv").read_bytes())
    assert float(row["iou_cell"]) > 0.85
    with Image.open(next((tmp_path / "out").glob("*-classes.png"))) as picture:
        assert np.unique(picture).tolist() == [0, 1]
        assert np.ptp(np.asarray(picture.convert("RGB"))) > 150


@pytest.mark.parametrize(
    ("image", "label"),
    [
        ("images/{}_training.tif", "1st_manual/{}_manual1.gif"),
        ("cells {}.png", "cells {}_Simple Segmentation.png"),
        ("images/{}.png", "ground_truth/{}.png"),
    ],
)
def test_labels_find_their_images(tmp_path, image, label):
    for number, (pixels, numbers) in {2: (IMAGE, NUMBERS), 21: (OTHER, OTHER_NUMBERS)}.items():
        save(tmp_path / image.format(number), in_bytes(pixels))
        save(tmp_path / label.format(number), np.uint8(255 * (numbers > 0)))
    examples, said = read(tmp_path)
    assert not said
    assert len(examples) == 2
    assert all(iou(x.label == 255, x.image > 0.45) > 0.9 for x in examples.values())


def test_of_two_masks_the_user_chooses_and_an_image_can_be_declared(tmp_path):
    save(tmp_path / "a_truth.png", np.uint8(255 * ~INSIDE))
    save(tmp_path / "wine label.jpg", in_bytes(OTHER))
    label, said = label_from(tmp_path, np.uint8(255 * INSIDE))
    assert not label.any()
    assert "Choose one" in said
    examples, said = read(tmp_path, pairs={"a.png": "a_mask.png", "wine label.jpg": None})
    assert not said
    assert set(examples) == {"a.png", "wine label.jpg"}
    np.testing.assert_array_equal(examples["a.png"].label == 255, INSIDE)


@pytest.mark.parametrize("count", [2, 3, 4, 5])
@pytest.mark.parametrize("layout", ["interleaved", "ImageJ", "OME"])
def test_the_last_channel_is_learned_from(tmp_path, count, layout):
    for seed, (name, pixels) in enumerate({"a.tif": IMAGE, "b.tif": OTHER}.items()):
        noise = np.random.default_rng(seed).random((count - 1, *pixels.shape))
        stack = np.uint16(3000 * np.concatenate([noise, pixels[None]]))
        if layout == "interleaved":
            tifffile.imwrite(
                tmp_path / name,
                np.moveaxis(stack, 0, 2),
                photometric="minisblack",
                planarconfig="contig",
            )
        else:
            kind = (
                {"imagej": True}
                if layout == "ImageJ"
                else {"ome": True, "photometric": "minisblack"}
            )
            tifffile.imwrite(tmp_path / name, stack, metadata={"axes": "CYX"}, **kind)
    save(tmp_path / "a_mask.png", np.uint8(255 * INSIDE))
    examples, _ = read(tmp_path)
    assert set(examples) == {"a.tif", "b.tif"}
    file = io.BytesIO()
    lsp.Segmenter().fit(*zip(examples["a.tif"], strict=True)).save(file)
    model = lsp.Segmenter.load(file.getvalue())
    assert iou(model.predict(examples["b.tif"].image) == 255, OTHER_NUMBERS > 0) > 0.85
    if count != 3:
        with pytest.raises(lsp.InputError, match="same channels"):
            model.predict(OTHER)


def test_exposure_changes_nothing_and_a_strange_image_is_not_sure():
    model = lsp.Segmenter().fit([IMAGE], [INSIDE + 1])
    usual = model.decode(OTHER)
    for exposure in (0.1, 0.4, 1.3):
        assert np.mean(model.predict(exposure * OTHER) != usual.value) < 0.003
    background = 0.2 + np.random.default_rng(0).normal(0, 0.04, OTHER.shape)
    assert (model.predict(background) == 1).all()
    assert usual.confidence.mean() > 0.9
    for strange in (1 - OTHER, np.random.default_rng(0).random(OTHER.shape)):
        assert model.confidence(strange).mean() < 0.3


@pytest.mark.real_data
def test_membranes_with_dense_labels(data_dir):
    examples, _ = read(data_dir / "membranes")
    model = lsp.Segmenter().fit(*zip(*(examples[f"{k}.png"] for k in (0, 4, 8)), strict=True))
    tested = [examples[f"{k}.png"] for k in range(20, 29, 2)]
    found = [iou(model.predict(x) == BLACK_CLASS, y == BLACK_CLASS) for x, y in tested]
    assert np.mean(found) > 0.56


@pytest.mark.real_data
@pytest.mark.parametrize(
    "folder",
    [
        "two-channels",
        "imagej-composite",
        "darker-exposure",
        "palette-three-classes",
        "ignore-255",
        "smoothed-mask",
        "jpeg-mask",
        "instance-ids",
        "numbered-names",
    ],
)
def test_the_objects_of_the_second_image_are_found(data_dir, folder):
    first, second = read(data_dir / "faults" / folder)[0].values()
    found = lsp.Segmenter().fit([first.image], [first.label]).predict(second.image)
    assert iou(found != BLACK_CLASS, lsp.read_image(data_dir / "faults/b-truth.png") > 0.5) > 0.85
