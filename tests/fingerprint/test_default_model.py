import numpy as np
import pytest

import lsp
from lsp.core.angles import angle_difference
from lsp.fingerprint.field import READABLE
from lsp.fingerprint.locating import has_own_mask, mask_of
from lsp.fingerprint.model import DEFAULT_FILE, RECIPE
from lsp.fingerprint.samples import generated_prints
from lsp.fingerprint.synthetic import degradations
from lsp.fingerprint.synthetic.training_set import CONDITIONS, training_prints
from tests.helpers import rmsd


def field_of(model, image, mask):
    return model.predict(image, mask, period=9)


@pytest.mark.slow
def test_a_refit_agrees_with_the_shipped_model(lsp_command, default_model, samples):
    status, output, _ = lsp_command("lsp refit --out fitted --only orientation")
    assert status == 0 and "orientation.npz" in output
    refitted = lsp.OrientationModel.load(f"fitted/{DEFAULT_FILE.name}")
    # The revision says how a model predicts, and has no bearing on what it has learned.
    in_file = lsp.OrientationModel.load(DEFAULT_FILE).settings | {"revision": RECIPE.revision}
    assert refitted.settings == in_file == RECIPE.settings == default_model.settings
    # Another processor rounds differently, and may then draw other centres. Those move a field
    # by about a quarter of a degree.
    for item in samples:
        ours, shipped = (field_of(m, item.image, item.mask) for m in (refitted, default_model))
        change = np.degrees(np.abs(angle_difference(ours.angle, shipped.angle)))
        assert change[item.mask].mean() < 0.3
        assert np.abs(ours.confidence - shipped.confidence)[item.mask].mean() < 0.02


def test_refit_refuses_a_bad_folder_at_once(lsp_command, tmp_path):
    (tmp_path / "file").touch()
    status, _, error = lsp_command("lsp refit --out file/fitted")
    assert status == 1 and "Choose another --out" in error


def test_the_shipped_models_are_small():
    assert sum(file.stat().st_size for file in DEFAULT_FILE.parent.glob("*.npz")) <= 12_000_000


def test_the_training_set_starts_with_every_condition_and_marks_its_masks():
    assert len(CONDITIONS) <= 24  # The page drafts a fit from this many prints.
    prints = generated_prints(count=len(CONDITIONS))
    for item, made in zip(prints.values(), training_prints(count=len(CONDITIONS)), strict=True):
        assert has_own_mask(item)
        np.testing.assert_array_equal(mask_of(item), made.mask)
        assert item.image.min() >= 0 and item.image.max() <= 1


@pytest.mark.parametrize(
    "degradation",
    [
        degradations.LostRegions(),
        degradations.Wrinkles(),
        degradations.Writing(),
        degradations.Surface(),
        degradations.CapacitiveSensor(),
    ],
    ids=lambda degradation: type(degradation).__name__,
)
def test_it_beats_well_smoothed_sobel_and_doubts_its_errors(default_model, samples, degradation):
    rng = np.random.default_rng(1)
    ours, sobel, errors, confidences = [], [], [], []
    for item in samples[3:9]:
        image = np.clip(degradation(item.image, rng), 0, 1)
        field = field_of(default_model, image, item.mask)
        ours.append(rmsd(field.angle, item.given))
        sobel.append([rmsd(lsp.sobel_orientation(image, s), item.given) for s in (10, 14)])
        errors.append(np.abs(angle_difference(field.angle, item.given))[item.mask])
        confidences.append(field.confidence[item.mask])
    assert np.mean(ours) < 0.8 * np.mean(sobel, axis=0).min()
    wrong, confidence = np.concatenate(errors) > np.radians(20), np.concatenate(confidences)
    assert np.median(confidence[wrong]) < READABLE < np.median(confidence[~wrong])


@pytest.mark.parametrize("noise", [0, 0.01, 1])
def test_an_image_without_ridges_is_not_readable(default_model, noise):
    image = 1 - noise * np.random.default_rng(0).random((160, 160))
    field = field_of(default_model, image, mask=np.ones(image.shape, bool))
    assert np.mean(field.confidence >= READABLE) < 0.01


@pytest.mark.parametrize("change", [lambda x: 1 - x, lambda x: 0.1 + 0.03 * x])
def test_polarity_and_contrast_do_not_matter(default_model, samples, change):
    item = samples[6]
    plain, changed = (
        field_of(default_model, image, item.mask) for image in (item.image, change(item.image))
    )
    assert rmsd(changed.angle, plain.angle, item.mask) < 0.1
