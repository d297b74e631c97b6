"""The finder on real prints, against the model-labelled reference masks."""

import numpy as np
import pytest

import lsp
from lsp.fingerprint.finder.finding import find_print
from tests.helpers import iou, referenced, referenced_scenes

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("kind", "least"),
    [("card", 0.88), ("photo", 0.8), ("small", 0.9), ("text", 0.85), ("texture", 0.65)],
)
def test_prints_among_clutter(data_dir, kind, least):
    scenes = referenced_scenes(data_dir, kind)
    assert np.mean([iou(find_print(image).mask, mask) for image, _, mask in scenes]) >= least


def test_scenes_without_a_print(data_dir):
    scenes = referenced_scenes(data_dir, "none")
    assert max(find_print(image).mask.mean() for image, _, _ in scenes) <= 0.02


@pytest.mark.parametrize(("name", "least"), [("DB1_B", 0.94), ("DB2_B", 0.87)])
def test_plain_prints(data_dir, name, least):
    found = [(find_print(image), mask) for image, _, mask in referenced(data_dir, name)]
    assert np.mean([iou(finding.mask, mask) for finding, mask in found]) >= least
    assert all(7 < finding.period < 13 for finding, _ in found)


def test_a_slap_keeps_every_fingertip_and_loses_its_writing(data_dir):
    mask = find_print(lsp.read_image(data_dir / "formats/slap.png")).mask
    fingertips = [(780, 290), (320, 590), (150, 1030), (370, 1290)]
    writing = [(45, 300), (280, 130), (540, 300)]
    assert all(mask[point] for point in fingertips)
    assert not any(mask[point] for point in writing)


@pytest.mark.parametrize(
    ("name", "period", "degrees"), [("parallel-latent", 10, 29), ("narrow-swipe", 9, 34)]
)
def test_straight_ridges_get_their_field(data_dir, default_model, name, period, degrees):
    field = default_model.predict(lsp.read_image(data_dir / f"faults/{name}.png"))
    assert field.period == pytest.approx(period, rel=0.05)
    assert np.degrees(np.median(field.angle[field.mask])) == pytest.approx(degrees, abs=2)


def test_two_scales_and_a_caption(data_dir):
    found = find_print(lsp.read_image(data_dir / "faults/two-scales.png"))
    assert [round(scale.period) for scale in found.by_scale()] == [15, 9]
    assert not find_print(lsp.read_image(data_dir / "faults/card-caption.png")).mask[364:].any()
