"""Fields of what is no print, and the local ridge period, where the truth is known."""

import io

import numpy as np
import pytest
from PIL import Image

import lsp
from lsp.cli import main
from lsp.io.tables import read_rows
from tests.helpers import rmsd


def test_wavy_fibres_are_followed(default_model):
    y, x = np.indices((200, 200))
    image = 0.5 + 0.4 * np.cos(2 * np.pi * (y + 6 * np.sin(2 * np.pi * x / 50)) / 11)
    truth = np.arctan(6 * 2 * np.pi / 50 * np.cos(2 * np.pi * x / 50))
    whole = np.ones(image.shape)
    assert rmsd(default_model.predict(image, whole).angle, truth) < 4
    flattening = default_model.with_learned(default_model.learned, revision=2)
    assert rmsd(flattening.predict(image, whole).angle, truth) > 15


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_favoured_direction(default_model, seed):
    noise = np.random.default_rng(seed).random((256, 256))
    field = default_model.predict(noise, np.ones(noise.shape))
    counts, _ = np.histogram((field.angle + np.pi / 12) % np.pi, bins=6, range=(0, np.pi))
    assert counts.max() < 1.5 * counts.min()
    assert field.confidence.mean() < 0.4


def test_the_local_period_follows_widening_ridges(default_model):
    truth = np.linspace(7, 12, 400)[:, None] + np.zeros(300)
    image = 0.5 + 0.4 * np.cos(2 * np.pi * np.cumsum(1 / truth, axis=0))
    mask = np.zeros(truth.shape, bool)
    mask[:, 20:] = True
    field = default_model.predict(image, mask)
    image[:] = 0  # The field has its own copy.
    assert np.isnan(field.periods[~mask]).all()
    np.testing.assert_allclose(field.periods[30:-30, 40:], truth[30:-30, 40:], rtol=0.04)


def predict(*arguments):
    with pytest.raises(SystemExit, match="0"):
        main(["predict", *map(str, arguments)])


def save(path, pixels, **options):
    Image.fromarray(np.uint8(255 * pixels)).save(path, **options)


def test_a_matcher_gets_each_print_cropped_and_at_500_dpi(tmp_path, default_model):
    big = lsp.generate_print("whorl", (800, 640), period=18).image
    scan, out = tmp_path / "photo.png", tmp_path / "out"
    save(scan, np.pad(np.hstack([big, big]), 100, constant_values=1), dpi=(72, 72))
    predict(scan, "--out", out, "--format", "matcher")
    files = sorted(out.glob("*.png"))
    assert [file.name for file in files] == ["photo-matcher-2.png", "photo-matcher.png"]
    for file in files:
        with Image.open(file) as picture:
            assert picture.info["dpi"] == pytest.approx((500, 500), abs=0.1)
            assert picture.width < 360
        assert default_model.predict(lsp.read_image(file)).period == pytest.approx(9, rel=0.08)
    save(scan, big)
    predict(scan, "--out", out, "--format", "matcher")
    assert [file.name for file in out.glob("*.png")] == ["photo-matcher.png"]


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg", "bmp"])
def test_pictures_keep_their_resolution(tmp_path, samples, suffix):
    save(tmp_path / f"a.{suffix}", samples[0].image, dpi=(500, 500))
    predict(
        tmp_path / f"a.{suffix}", "--out", tmp_path / "out", "--format=png", "--format=enhanced"
    )
    for name in ("a-overlay.png", "a-enhanced.png"):
        with Image.open(tmp_path / "out" / name) as picture:
            assert picture.info["dpi"] == pytest.approx((500, 500), abs=0.1)
            assert picture.size == samples[0].image.shape[::-1]


@pytest.mark.parametrize("name", ["a_mask.png", "a_mask.jpg"])
def test_the_command_takes_a_mask_file_beside_a_label(tmp_path, samples, name):
    mask = np.zeros(samples[0].image.shape, bool)
    mask[100:250, 90:200] = True
    save(tmp_path / "a.png", samples[0].image)
    save(tmp_path / name, mask)
    np.save(tmp_path / "a.npy", samples[0].given)
    predict(tmp_path, "--out", tmp_path / "out", "--format=npz", "--format=periods")
    np.testing.assert_array_equal(np.load(tmp_path / "out/a.npz")["mask"], mask)
    (row,) = read_rows((tmp_path / "out/scores.csv").read_bytes())
    assert float(row["rmsd"]) < 8
    periods = np.loadtxt(
        io.BytesIO((tmp_path / "out/a-periods.csv").read_bytes()), delimiter=",", skiprows=1
    )
    assert np.median(periods[:, 2]) == pytest.approx(9, rel=0.1)
