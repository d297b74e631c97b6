import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

import lsp
from lsp.core import GaussianKernel, LinearKernel
from lsp.core.angles import doubled
from lsp.core.solvers import solve_exact, solve_nystrom
from lsp.imaging.features import FEATURE_KINDS


def problem(dtype, m=150):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(m + 30, 6)).astype(dtype)
    return x[:m], np.sin(x[:m, :3]), x[m:]


@pytest.mark.parametrize("lam", [1e-6, 1e-3, 1.0])
@pytest.mark.parametrize(
    ("kernel", "peer"),
    [(GaussianKernel(1.5), {"kernel": "rbf", "gamma": 1 / 4.5}), (LinearKernel(), {})],
)
def test_exact_solver_is_kernel_ridge(kernel, peer, lam):
    x, y, new = problem(np.float64)
    ours = kernel(new, x) @ solve_exact(kernel, x, y).coefficients(lam)
    theirs = KernelRidge(alpha=len(x) * lam, **peer).fit(x, y).predict(new)
    np.testing.assert_allclose(ours, theirs, atol=1e-7)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-7), (np.float32, 2e-4)])
@pytest.mark.parametrize("kernel", [GaussianKernel(1.5), LinearKernel()])
def test_nystrom_with_every_centre_is_exact(kernel, dtype, tolerance):
    x, y, new = problem(dtype)
    low_rank = solve_nystrom(kernel, x, lambda rows: (x[rows], y[rows]), len(x))
    wide, far = x.astype(float), new.astype(float)
    exact = kernel(far, wide) @ solve_exact(kernel, wide, y).coefficients(1e-3)
    ours = kernel(new, low_rank.centers) @ low_rank.coefficients(1e-3)
    np.testing.assert_allclose(ours, exact, atol=tolerance)


def test_nystrom_follows_its_formula_over_several_blocks():
    x, y, new = problem(np.float64, m=5000)
    kernel, centers = GaussianKernel(1.5), x[:40]
    k = kernel(x, centers)
    w = np.linalg.solve(k.T @ k + 5000 * 1e-4 * kernel(centers, centers), k.T @ y)
    solution = solve_nystrom(kernel, centers, lambda rows: (x[rows], y[rows]), 5000)
    ours = kernel(new, solution.centers) @ solution.coefficients(1e-4)
    np.testing.assert_allclose(ours, kernel(new, centers) @ w, atol=1e-8)


def plain_nystrom(kernel, centers, x, y, lam):
    """Nyström's weights, with every product in float64."""
    wide = centers.astype(float)
    whitening = np.linalg.inv(np.linalg.cholesky(kernel(wide, wide))).T
    k = kernel(x, centers).astype(float) @ whitening
    return whitening @ np.linalg.solve(k.T @ k + len(x) * lam * np.eye(len(centers)), k.T @ y)


def patches_and_votes(kind, seed, count):
    """The features of patches of a print, and the doubled angle at the centre of each."""
    made = lsp.generate_print(damage=0.4, seed=seed)
    centres = np.random.default_rng(seed).choice(np.argwhere(made.mask[10:-10, 10:-10]), count)
    ids = np.ravel_multi_index(centres.T, made.mask.shape)
    angles = made.angle[10:, 10:][*centres.T, None]
    return kind.describe(kind.picture(made.image, made.mask), ids, 20), doubled(angles)[..., 0]


@pytest.mark.parametrize("features", list(FEATURE_KINDS))
@pytest.mark.parametrize(("widening", "lam"), [(1, 1e-9), (4, 1e-6)])
@pytest.mark.slow
def test_float32_parts_give_the_votes_of_float64_products(features, widening, lam):
    """The solver may multiply in float32 only where that does not show.

    The wide kernel gets the larger λ, since at 1e-9 its normal equations exhaust even float64.
    """
    kind = FEATURE_KINDS[features]
    kernel = GaussianKernel(widening * kind.usual_bandwidth)
    (x, y), (new, _) = patches_and_votes(kind, 0, 6000), patches_and_votes(kind, 1, 500)
    solution = solve_nystrom(kernel, x[:400], lambda rows: (x[rows], y[rows]), len(x))
    weights = solution.coefficients(lam), plain_nystrom(kernel, solution.centers, x, y, lam)
    ours, plain = (kernel(new, solution.centers).astype(float) @ w for w in weights)
    np.testing.assert_allclose(ours, plain, atol=0.01)


@pytest.mark.parametrize("kernel", [GaussianKernel(1.0), LinearKernel()])
@pytest.mark.parametrize("value", [0, 0.3])
@pytest.mark.parametrize("lam", [0, 1e-12])
def test_fifty_identical_patches_give_finite_predictions(kernel, value, lam):
    x, y = np.full((50, 16), value, np.float32), np.ones((50, 2), np.float32)
    low_rank = solve_nystrom(kernel, x[:20], lambda rows: (x[rows], y[rows]), 50)
    for solution in (solve_exact(kernel, x, y), low_rank):
        predicted = kernel(x, solution.centers) @ solution.coefficients(lam)
        assert np.isfinite(predicted).all()
        if kernel(x, x).any():
            np.testing.assert_allclose(predicted, 1, atol=0.02)
