import tracemalloc

import numpy as np
import pytest

import lsp
from lsp.fingerprint.exports import segments
from lsp.fingerprint.finder.period import ridge_period
from lsp.fingerprint.tuning import bandwidth_hint
from lsp.imaging.filters import resize
from tests.helpers import rmsd, stripes

SMALL = {"n_samples": 3000, "n_centers": 150}


@pytest.mark.parametrize("degrees", [0, 1, 30, 44, 45, 46, 90, 135, 150, 179])
@pytest.mark.parametrize("shape", [(128, 128), (101, 77)])
def test_stripes(default_model, degrees, shape):
    plain = stripes(degrees, shape)
    for floats in (plain, 1 - plain):
        for image in (floats, np.rint(255 * floats).astype(np.uint8)):
            assert rmsd(default_model.predict(image).angle, np.radians(degrees)) < 4
            assert rmsd(lsp.sobel_orientation(image), np.radians(degrees)) < 4


def test_a_slash_is_a_quarter_of_pi_and_is_drawn_as_one():
    down, right = np.indices((64, 64))
    angle = lsp.sobel_orientation((down + right) % 12 < 6)
    assert rmsd(angle, np.pi / 4) < 1
    x0, y0, x1, y1 = segments(angle, angle >= 0, 16).T
    np.testing.assert_allclose(x0 + y0, x1 + y1, atol=0.3)


def test_179_against_1_degree_is_an_error_of_2():
    found = lsp.score(np.radians([[179.0]]), np.radians([[1.0]]))
    assert found == pytest.approx((np.sin(np.radians(2)) ** 2, 2))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"features": "raw", "bandwidth": 0.3},
        {"features": "gradient", "bandwidth": 1.5},
        {"edges": "wrap", "weighting": "hann", "compress": False},
        {"n_samples": 500, "n_centers": 500, "lam": 1e-4},
        {"patch_size": 13, "stride": 13},
    ],
)
def test_one_image_alone_is_enough(samples, settings):
    item = samples[0]
    field = lsp.OrientationModel(**SMALL | settings).fit([item.image]).predict(item.image)
    assert rmsd(field.angle, item.given, field.mask) < 15
    assert 0 <= field.angle.min() <= field.angle.max() < np.pi
    assert 0 <= field.confidence.min() <= field.confidence.max() <= 1


def test_the_squared_loss_fails_where_angles_wrap(samples):
    item = samples[4]  # An arch: its ridges hover around 0 and π.
    errors = [
        rmsd(model.fit([item.image]).predict(item.image).angle, item.given)
        for model in (lsp.OrientationModel(loss=loss, **SMALL) for loss in ("angular", "squared"))
    ]
    assert errors[1] > 3 * errors[0]


def test_a_new_lambda_and_stride_equal_a_refit(samples):
    images = [samples[0].image]
    varied = lsp.OrientationModel(**SMALL).fit(images).with_lam(1e-3).with_stride(9)
    refit = lsp.OrientationModel(stride=9, lam=1e-3, **SMALL).fit(images)
    np.testing.assert_array_equal(varied.predict(images[0]).angle, refit.predict(images[0]).angle)


def test_compressed_outputs_change_little(samples):
    image = samples[0].image
    a, b = (lsp.OrientationModel(compress=c, **SMALL).fit([image]) for c in (True, False))
    assert rmsd(a.predict(image).angle, b.predict(image).angle, samples[0].mask) < 1


@pytest.mark.slow
def test_stride_one_needs_no_more_memory_for_more_patches(small_model, samples):
    image = np.tile(samples[0].image[80:320, 80:240], (2, 4))
    tracemalloc.start()
    field = small_model.with_stride(1).predict(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rmsd(field.angle, small_model.predict(image).angle, field.mask) < 6
    assert peak < 80e6  # All the patches at once would be 460 MB.


def test_more_centres_than_patches_are_capped_with_a_warning():
    model = lsp.OrientationModel(n_samples=2000, n_centers=500)
    with pytest.warns(UserWarning, match="only 25 distinct"):
        model.fit([stripes(30, (24, 24))], masks=[np.ones((24, 24))])
    assert np.isfinite(model.predict(stripes(30)).angle).all()


@pytest.mark.parametrize("grey", [0, 0.5, 1])
def test_blank_regions_are_masked_and_finite(default_model, small_model, grey):
    image = stripes(30, (160, 160))
    image[:, 80:] = grey
    for model in (default_model, small_model):
        field = model.predict(image)
        assert field.mask[:, :70].all()
        assert not field.mask[:, 95:].any()
        assert np.isfinite([field.angle, field.confidence]).all()
        blank = model.predict(np.full((80, 80), grey))
        assert not blank.mask.any()
        assert np.isfinite([blank.angle, blank.confidence]).all()


@pytest.mark.parametrize("zoom", [0.5, 0.7, 1.5, 2])
def test_other_resolutions_are_rescaled(default_model, samples, zoom):
    item = samples[1]
    shape = tuple(round(zoom * side) for side in item.image.shape)
    image = np.clip(resize(item.image, shape, sharp=True), 0, 1)
    field = default_model.predict(image)
    assert field.period == pytest.approx(9 * zoom, rel=0.12)
    assert field.scale == pytest.approx(1 / zoom, rel=0.12)
    nearest = np.ix_(*((np.arange(side) / zoom).astype(int) for side in shape))
    assert rmsd(field.angle, item.given[nearest], field.mask) < 6
    assert default_model.predict(image, period=9).scale == 1


def test_borrowing_mends_a_lost_region_and_spares_a_core(default_model, samples):
    plain = default_model.with_learned(default_model.learned, smooth=False)
    borrowing = plain.with_learned(plain.learned, borrow=True)
    image, lost = stripes(30, (240, 240)), np.s_[85:155, 85:155]
    image[lost] = np.random.default_rng(0).random((70, 70))
    errors = [rmsd(m.predict(image).angle[lost], np.radians(30)) for m in (borrowing, plain)]
    assert errors[0] < errors[1] / 2
    assert rmsd(*(m.predict(samples[1].image).angle for m in (borrowing, plain))) < 0.1


def test_a_blank_image_has_no_period():
    assert ridge_period(np.ones((200, 200))) is None


def test_learning_beats_sobel_on_a_damaged_print(default_model, samples):
    item = samples[1]
    spoiled = lsp.damage_print(item.image, noise=0.4, blotches=0.5, creases=0.6)
    ours = rmsd(default_model.predict(spoiled, item.mask).angle, item.given)
    assert ours < 0.7 * rmsd(lsp.sobel_orientation(spoiled), item.given)


@pytest.mark.parametrize(("bandwidth", "hint"), [(0.01, "fade"), (0.8, None), (50, "alike")])
def test_a_bandwidth_off_the_scale_gets_a_hint(samples, bandwidth, hint):
    found = bandwidth_hint(lsp.OrientationModel(bandwidth=bandwidth, **SMALL).fit(samples[0].image))
    assert found is None if hint is None else hint in found


def test_dividing_by_the_weights_undoes_the_shrinkage_of_a_large_lambda():
    image = stripes(100)
    settings = {"features": "raw", "bandwidth": 0.15, "loss": "squared", "lam": 0.1, **SMALL}
    paper, ridge = (
        lsp.OrientationModel(**settings, **option).fit([image]).predict(image)
        for option in ({}, {"weighted_mean": False})
    )
    assert rmsd(paper.angle, np.radians(100)) < 1
    assert rmsd(ridge.angle, np.radians(100)) > 20


@pytest.mark.parametrize("zoom", [0.33, 4])
def test_sobel_allows_for_the_ridge_period(samples, zoom):
    item = samples[6]
    shape = tuple(round(zoom * side) for side in item.image.shape)
    image = resize(item.image, shape, sharp=True)
    label = item.given[np.ix_(*((np.arange(side) / zoom).astype(int) for side in shape))]
    aware, plain = (rmsd(lsp.sobel_orientation(image, period=p), label) for p in (9 * zoom, None))
    assert aware < 0.75 * plain
