import numpy as np
import pytest

import lsp
from lsp.core.angles import angle_difference
from tests.helpers import iou, referenced, rmsd

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("features", "bandwidth", "limit"), [("normalized", 0.8, 0.009), ("raw", 0.15, 0.025)]
)
def test_the_papers_setting_on_db1(data_dir, features, bandwidth, limit):
    as_in_the_paper = {"labels": "sobel", "masks": "gradient"}
    prints = list(lsp.read_prints(data_dir / "fvc2004/DB1_B", **as_in_the_paper).values())
    order = np.random.default_rng(0).permutation(80)
    model = lsp.OrientationModel(
        20, 5, 1e-6, bandwidth, features, n_centers=2000, foreground="gradient"
    )
    training = [prints[i] for i in order[:50]]
    model.fit([p.image for p in training], [p.label for p in training])
    held_out = [prints[i] for i in order[50:]]
    errors = [lsp.score(model.predict(p.image).angle, p.label, p.mask).sin2 for p in held_out]
    assert np.mean(errors) <= limit


@pytest.mark.parametrize(("name", "limit", "sobel"), [("DB1_B", 3.75, 5.97), ("DB2_B", 5.3, 8.83)])
def test_default_model_against_the_reference(data_dir, default_model, name, limit, sobel):
    rows, errors, confidences = [], [], []
    for image, angle, mask in referenced(data_dir, name):
        field = default_model.predict(image, mask)
        scores = (rmsd(found, angle, mask) for found in (field.angle, lsp.sobel_orientation(image)))
        rows.append([*scores, iou(lsp.foreground_mask(image), mask)])
        errors.append(angle_difference(field.angle, angle)[mask][::20])
        confidences.append(field.confidence[mask][::20])
    ours, theirs, overlap = np.mean(rows, axis=0)
    assert ours <= limit
    assert theirs == pytest.approx(sobel, abs=0.05)
    assert overlap >= 0.85
    ranked = np.concatenate(errors)[np.argsort(np.concatenate(confidences))]
    quarters = [np.sqrt(np.mean(quarter**2)) for quarter in np.array_split(ranked, 4)]
    assert quarters[0] > quarters[1] > max(quarters[2:])
    assert quarters[0] > 2 * quarters[3]


@pytest.mark.parametrize("name", ["palette-lzw.tif", "sfinge.pgm", "sample.wsq"])
def test_other_sensors_files(data_dir, default_model, name):
    image = lsp.read_image(data_dir / "formats" / name)
    field = default_model.predict(image)
    assert 0.2 < field.mask.mean() < 0.98
    assert (
        rmsd(field.angle, lsp.sobel_orientation(image), field.mask & (field.confidence > 0.9)) < 10
    )


def test_wsq_is_decoded_exactly(data_dir):
    packed, plain = (data_dir / "formats" / name for name in ("sample.wsq", "sample-decoded.png"))
    np.testing.assert_allclose(lsp.read_image(packed), lsp.read_image(plain), atol=1.01 / 255)
