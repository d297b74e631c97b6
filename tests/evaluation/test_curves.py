from dataclasses import replace

import numpy as np
import pytest

import lsp
from lsp.evaluation import curves
from lsp.evaluation.curves import Point
from lsp.fingerprint.locating import mask_of, sobel_of
from lsp.fingerprint.predictions import Prediction
from lsp.fingerprint.samples import sample_prints
from lsp.fingerprint.tuning import PrintTrial, hold_some_out, with_label_noise
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.reading import Example
from lsp.imaging.tuning import halves

SHOWN, *OTHERS = sample_prints().values()
FOUR = {"patch_size": 36, "stride": 9, "lam": 3e-4, "bandwidth": 0.6}
CELLS = lsp.OrientationModel(
    **FOUR, features="cells", n_samples=2000, n_centers=250, weighting="hann"
)


def trial(model=CELLS, training=OTHERS):
    return PrintTrial(model=model, training=training, held_out=[SHOWN], conditions={})


@pytest.mark.parametrize(
    "change", [{}, {"patch_size": 12}, {"stride": 30}, {"lam": 0.1}, {"bandwidth": 0.1}]
)
def test_a_point_is_the_error_of_a_plain_fit(change):
    plain = Prediction.of(replace(CELLS, **change).fit_prints(OTHERS), SHOWN).score.rmsd
    assert trial().measure(**FOUR | change).held_out == pytest.approx(plain, rel=1e-4)


def test_under_label_noise_a_falling_lam_parts_the_two_errors():
    noisy = list(with_label_noise(OTHERS, 30).values())
    assert lsp.score(noisy[0].given, OTHERS[0].given).rmsd == pytest.approx(30, abs=4)
    own = trial(replace(CELLS, n_samples=1000, n_centers=1000), noisy)
    stiff, right, loose = (own.measure(**FOUR | {"lam": lam}) for lam in (10.0, 1e-2, 1e-9))
    assert loose.training < right.training / 3
    assert loose.held_out > 3 * right.held_out
    verdicts = [curves.diagnose(point, [stiff, right, loose]) for point in (stiff, right, loose)]
    assert verdicts == [curves.UNDERFITS, curves.BALANCED, curves.OVERFITS]


def test_the_first_stops_span_the_range_and_the_best_is_the_greatest_of_equals():
    order = curves.coarse_to_fine(range(4, 65))
    assert (min(order), max(order), len(set(order))) == (4, 64, len(order))
    assert np.ptp(order[: curves.FIRST_SHAPE]) > 50
    assert curves.best_of({1: Point(3.0), 2: Point(3.001), 3: Point(4.0), 4: Point()}) == 2


def test_nothing_that_is_held_out_is_trained_on():
    prints = [*OTHERS[:2], replace(OTHERS[0], name="copy")]
    kept, scored = hold_some_out(prints)
    assert scored
    assert not {prints[i].image_digest for i in kept} & {prints[i].image_digest for i in scored}
    first, second = halves(Example(np.zeros((40, 50)), np.ones((40, 50), np.int32)))
    assert (first.known ^ second.known).all()
    assert first.known.mean() == pytest.approx(0.5, abs=0.05)


def test_cells_beat_sobel_on_held_out_samples():
    prints = list(sample_prints().values())
    ours, sobel = [], []
    for item in prints:
        model = replace(CELLS).fit_prints([other for other in prints if other is not item])
        ours.append(Prediction.of(model, item).score.rmsd)
        sobel.append(lsp.score(sobel_of(item), item.given, mask_of(item)).rmsd)
    assert ours[0] < sobel[0]
    assert np.mean(ours) < 0.97 * np.mean(sobel)


@pytest.mark.parametrize("size", [3, 8, 21, 64])
def test_cells_are_the_plain_sums_over_the_patch_alone(size):
    image = np.random.default_rng(0).random((70, 70), np.float32)
    own = FEATURE_KINDS["cells"].describe(Picture(image, image > -1), np.array([71]), size)[0]
    patch = image[1 : 1 + size, 1 : 1 + size].astype(float)
    windows = np.lib.stride_tricks.sliding_window_view(patch, (3, 3))
    scharr = np.outer([3, 10, 3], [-1, 0, 1]) / 32
    gx, gy = ((windows * taps).sum(axis=(2, 3)) for taps in (scharr, scharr.T))
    inner = size - 2
    offsets = np.arange(inner) - ((np.arange(5) + 0.5) * inner / 5 - 0.5)[:, None]
    tents = np.maximum(1 - np.abs(offsets) / max(inner / 5, 2**0.5), 0)
    tents /= tents.sum(axis=1, keepdims=True)
    *vectors, energy = (tents @ x @ tents.T for x in (gx**2 - gy**2, 2 * gx * gy, gx**2 + gy**2))
    bell = np.exp(-np.add.outer(*[np.arange(-2, 3) ** 2] * 2) / 5)
    plain = bell / np.linalg.norm(bell) * vectors / (energy + energy.mean() / 4 + 1e-6)
    assert own == pytest.approx(plain.ravel(), abs=1e-5)


@pytest.mark.parametrize("name", ["gradient", "ridges"])
def test_the_reach_holds_nearly_all_that_the_features_read(name):
    kind, size, image = FEATURE_KINDS[name], 16, SHOWN.image
    top, left = 240, 150
    rows, columns = np.indices(image.shape)
    distance = np.hypot(rows - top - size / 2, columns - left - size / 2)

    def seen(radius):
        pixels = np.where(distance < radius, image, OTHERS[3].image[::-1])
        picture = kind.picture(pixels, np.ones(image.shape, bool))
        return kind.describe(picture, np.array([top * image.shape[1] + left]), size)

    beyond_reach, beyond_patch = (
        np.linalg.norm(seen(radius) - seen(np.inf)) for radius in (kind.reach(size), size)
    )
    assert beyond_reach < beyond_patch / 8


@pytest.mark.parametrize("loss", ["angular", "squared"])
def test_confidence_falls_with_the_error_under_each_loss(loss):
    fitted = lsp.OrientationModel(loss=loss, n_samples=4000, n_centers=250).fit_prints(OTHERS)
    made = [Prediction.of(fitted.with_lam(lam), SHOWN) for lam in (1e-6, 1e-2, 1)]
    for own in made:
        assert own.quality.confidence == pytest.approx(max(1 - 2 * own.score.sin2, 0), abs=0.35)
    assert made[0].quality.confidence > made[1].quality.confidence > made[2].quality.confidence
    assert made[2].quality.readable == 0
