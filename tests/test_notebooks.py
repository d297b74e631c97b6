"""What a result shows in a notebook: a figure from `plot()`, and one short line."""

import numpy as np
import pytest

import lsp

SMALL = {"n_samples": 300, "n_centers": 40}


def trace(fig, name):
    return next(item for item in fig.data if item.name == name)


def shown(result):
    text = repr(result)
    assert len(text) < 160
    assert "\n" not in text
    assert text.isascii()
    return text


@pytest.fixture(scope="module")
def crops(samples):
    return [item.image[150:230, 120:200] for item in samples[:4]]


def test_a_locality_map(crops):
    result = lsp.locality_map(crops)
    np.testing.assert_allclose(trace(result.plot(), "C").customdata, result.values, rtol=1e-6)
    np.testing.assert_array_equal(trace(result.plot("decay"), "measured").x, result.decay.radius)
    assert f"gamma={result.gamma:.3g}" in shown(result)
    with pytest.raises(lsp.InputError, match="map, decay"):
        result.plot("matrix")


def test_a_simulation():
    result = lsp.simulate([2, 0], [6, 1], dim=5, n_train=10, runs=3)
    dots = trace(result.plot(), "γ = 2, simulated")
    assert dots.x == (1, 6)
    np.testing.assert_allclose(dots.y, result.mse["local"][0, ::-1].mean(axis=1))
    assert "2 gammas x 2 n_parts x 3 runs" in shown(result)


def test_a_comparison(crops):
    result = lsp.compare(crops, lsp.OrientationModel(**SMALL), 1, 2, quick=True)
    first = result.scores[0]
    assert trace(result.plot(measure="rmsd"), "mean").y == (first["rmsd"],)
    assert f"local-delta {first['sin2']:.3g}" in shown(result)
    with pytest.raises(lsp.InputError, match="curves=True"):
        result.plot("n")


def test_the_error_against_the_parts(samples):
    model = lsp.OrientationModel(**SMALL)
    curves = lsp.error_against_parts(samples[:4], model, n_train=[2], n_parts=[4, 16], repeats=1)
    np.testing.assert_allclose(curves.plot().data[1].y, curves.errors("scattered", 2)[0])
    assert f"scattered {curves.slope('scattered', 2):.2f}" in shown(curves)
