from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import lsp
from lsp.evaluation.learners import learner_of
from lsp.evaluation.parts_curves import LAYOUTS, PartsCurves, PartsExperiment, PartsTrial
from lsp.experiments import QUICK_MODEL
from lsp.fingerprint.prints import as_prints


@pytest.fixture(scope="module")
def curves(samples):
    return lsp.error_against_parts(samples, n_train=[4], n_parts=[4, 64], repeats=3)


def test_scattered_parts_teach_more(curves):
    side, scattered = (curves.errors(layout, 4).mean(axis=0) for layout in LAYOUTS)
    assert scattered[1] < 0.6 * side[1]
    assert scattered[1] < 0.5 * scattered[0]
    assert curves.slope("scattered", 4) == pytest.approx(
        np.log(scattered[1] / scattered[0]) / np.log(16)
    )
    assert len(curves.scores) == 3 * 2 * 2


def test_the_parts_lie_as_their_layout_says(curves, samples):
    for layout, (least, most) in {"side by side": (35, 75), "scattered": (200, 500)}.items():
        drawn = curves.experiment.places(PartsTrial(repeat=0, layout=layout, n_train=4, n_parts=64))
        assert len(drawn) == 4
        for number, (_, places) in drawn.items():
            assert len(np.unique(places, axis=0)) == 64
            assert least < cdist(places, places).max() < most
            assert samples[number].mask[tuple((places + 10).T)].all()


def test_the_rate_uses_the_s_of_each_layout(curves, samples):
    images, masks = [p.image for p in samples], [p.mask for p in samples]
    c = lsp.locality_map(
        images, 20, 10, "normalized", bandwidth=0.8, estimate="stationary", masks=masks
    )
    side, scattered = (curves.s(layout, c.decay.s_among) for layout in LAYOUTS)
    assert (side > scattered).all()
    assert (scattered >= 1).all()
    parts = 4 * np.array([4, 64])
    np.testing.assert_allclose(curves.rate(4, side), ((2 + side) / parts) ** 0.25)


@pytest.mark.parametrize(
    ("side_errors", "s_side", "words"),
    [
        ([0.30, 0.31, 0.32], 9, "order agrees"),
        ([0.30, 0.31, 0.32], 1, "order does not agree"),
        ([0.02, 0.10, 0.30], 9, "could be chance"),
        ([0.30], 9, "One repeat cannot tell"),
    ],
)
def test_the_verdict_follows_the_data(curves, side_errors, s_side, words):
    outcomes = {}
    for repeat, side_error in enumerate(side_errors):
        for layout, last in zip(LAYOUTS, (side_error, 0.1), strict=True):
            outcomes[PartsTrial(repeat, layout, 4, 4)] = {"sin2": 0.4}
            outcomes[PartsTrial(repeat, layout, 4, 64)] = {"sin2": last}
    s = {"side by side": np.array([1, s_side]), "scattered": np.array([1, 2])}
    verdict = PartsCurves(curves.experiment, outcomes).verdict(s)
    assert words in verdict
    assert "it is −0.50 for scattered parts, where the rate has −0.22" in verdict


def test_a_small_m_levels_off_the_error_and_the_rate(curves, samples):
    model = replace(QUICK_MODEL, n_samples=16)
    capped = lsp.error_against_parts(samples, model, n_train=[4], n_parts=[4, 64], repeats=1)
    assert capped.errors("scattered", 4)[0, 1] > 2 * curves.errors("scattered", 4)[0, 1]
    assert capped.rate(4, np.ones(2))[1] > 16**-0.25


def test_awkward_prints_are_left_out_or_refused(samples):
    blank = np.ones((90, 90))
    prints = as_prints([*samples[:3], blank])
    assert PartsExperiment(learner_of(QUICK_MODEL, prints)).n_left_out == 1
    with pytest.raises(lsp.InputError, match="3 different prints"):
        lsp.error_against_parts([samples[0], samples[0], samples[1]])
    with pytest.raises(lsp.InputError, match="n_train"):
        lsp.error_against_parts(samples[:3], n_train=[3])
    with pytest.raises(lsp.InputError, match="n_parts"):
        lsp.error_against_parts(samples[:3], n_parts=[10**6])
