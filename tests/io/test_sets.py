"""Prints and other images are read by one reader, on one scale."""

import numpy as np
import pytest
import tifffile

import lsp
from lsp.io.archives import zip_bytes
from tests.helpers import encode, read_csv, stripes
from tests.imaging.scenes import bright_blobs

IMAGE, CLASSES = bright_blobs(0, shape=(48, 64))
IMAGE = (IMAGE - IMAGE.min()) / np.ptp(IMAGE)
OBJECTS = CLASSES.max() == CLASSES


@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_a_16_bit_file_has_one_scale_for_every_reader(tmp_path, white):
    file = tmp_path / "cells.tif"
    tifffile.imwrite(file, np.rint(IMAGE * white).astype(np.uint16))
    image = lsp.read_image(file)
    assert image == pytest.approx(IMAGE, abs=1 / white)
    assert np.array_equal(lsp.read_examples(file)["cells.tif"].image, image)
    assert np.array_equal(lsp.read_prints(file)["cells.tif"].image, image)


def test_a_segmenter_takes_raw_12_bit_numbers_as_it_takes_their_file(tmp_path):
    raw = np.rint(IMAGE * 4095).astype(np.uint16)
    tifffile.imwrite(tmp_path / "cells.tif", raw)
    image = lsp.read_image(tmp_path / "cells.tif")
    model = lsp.Segmenter(n_samples=800, n_centers=50).fit([image], [CLASSES])
    assert np.array_equal(model.predict(raw), model.predict(image))


def test_a_dim_image_of_a_set_stays_dimmer_than_a_bright_one(tmp_path):
    tifffile.imwrite(tmp_path / "bright.tif", np.rint(IMAGE * 4000).astype(np.uint16))
    tifffile.imwrite(tmp_path / "dim.tif", np.rint(IMAGE * 200).astype(np.uint16))
    bright, dim = (example.image for example in lsp.read_examples(tmp_path).values())
    assert dim.max() / bright.max() == pytest.approx(200 / 4000)


def test_namesakes_in_two_zips_keep_their_own_masks(tmp_path):
    for name, flip in (("a", 1), ("b", -1)):
        files = [("001.png", encode(IMAGE[::flip])), ("001_mask.png", encode(OBJECTS[::flip]))]
        (tmp_path / f"{name}.zip").write_bytes(zip_bytes(files))
    first, second = lsp.read_examples(tmp_path / "a.zip", tmp_path / "b.zip").values()
    assert np.array_equal(first.label == 255, OBJECTS)
    assert np.array_equal(second.label == 255, OBJECTS[::-1])


@pytest.mark.parametrize(("kind", "level"), [(np.uint8, 255), (np.uint16, 65535), (np.uint16, 1)])
def test_a_min_is_white_mask_reads_as_the_same_picture_does(tmp_path, kind, level):
    def label(folder, mask, photometric):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "cells.png").write_bytes(encode(IMAGE))
        tifffile.imwrite(tmp_path / folder / "cells_mask.tif", mask, photometric=photometric)
        ((_, found),) = lsp.read_examples(tmp_path / folder).values()
        return found

    mask = (OBJECTS * level).astype(kind)
    plain = label("plain", mask, "minisblack")
    assert np.array_equal(plain == level, OBJECTS)
    assert np.array_equal(label("inverted", np.iinfo(kind).max - mask, "miniswhite"), plain)


def test_a_faint_min_is_white_image_is_as_faint_as_its_picture(tmp_path):
    faint = np.rint(65535 - 3000 * IMAGE).astype(np.uint16)
    tifffile.imwrite(tmp_path / "faint.tif", ~faint, photometric="miniswhite")
    assert lsp.read_image(tmp_path / "faint.tif") == pytest.approx(faint / 65535, abs=1e-6)


def test_the_written_samples_read_as_ten_labelled_prints(lsp_command, samples):
    assert lsp_command("lsp samples --out written")[0] == 0
    written = {item.image_digest: item for item in lsp.read_prints("written").values()}
    assert len(written) == len(samples) == 10
    for item in samples:
        assert np.array_equal(written[item.image_digest].given, item.given, equal_nan=True)


def test_a_print_without_a_label_has_no_error(lsp_command, tmp_path):
    (tmp_path / "a.png").write_bytes(encode(stripes(30)))
    assert lsp_command("lsp predict a.png sample:arch --out fields")[0] == 0
    unlabelled, labelled = read_csv(tmp_path / "fields" / "scores.csv")
    assert (unlabelled["sin2"], unlabelled["rmsd"], unlabelled["scored_against"]) == ("", "", "")
    assert 0 < float(labelled["rmsd"]) < 5
