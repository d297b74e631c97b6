"""A classifier of the cells of any image: the estimator on patches, under the Hamming loss.

An image comes as a *feature map* `(H, W, d)`, whose `d` numbers describe the surroundings of each
cell. A cell is a pixel or a block of pixels. Labels are `(H, W)` classes from 0, or `UNLABELLED`.

A Gaussian kernel counts every feature alike, so many weak features drown the few that matter. The
distance that it sees is therefore learned, as a `FeatureMetric`. The mean outer product
`G = E ∇g ∇gᵀ` of a fitted function's gradient says along which directions the answer changes.
Measuring distances by `G`, and fitting again, spends the centres on those.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from lsp.core import GaussianKernel, HammingLoss, LocalizedEstimator
from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.parts import Parts, check_output
from lsp.core.solvers import Solution
from lsp.core.threads import Progress, portion, silent, single_blas
from lsp.errors import InputError
from lsp.imaging.patches import GridCover, gather

_LEAST_SPREAD = 1e-6  # A feature that varies less is constant.
_STRETCH = 0.35  # Axes are scaled by this power of G. Its full root, 0.5, collapses the weak ones.


@dataclass(frozen=True)
class FeatureMetric:
    """The map `x ↦ (x − origin) @ axes`, after which distances are Euclidean."""

    origin: Array
    axes: Array

    @classmethod
    def standardizing(cls, sample: Array) -> "FeatureMetric":
        """The metric under which all features of `sample (n, d)` vary alike."""
        spread = sample.std(axis=0, dtype=np.float64)
        weights = (spread > _LEAST_SPREAD) / np.maximum(spread, _LEAST_SPREAD)
        return cls._with_unit_variance(np.diag(weights), sample)

    @classmethod
    def _with_unit_variance(cls, axes: Array, sample: Array) -> "FeatureMetric":
        spread = np.sqrt((sample @ axes).var(axis=0).sum())
        origin = sample.mean(axis=0, dtype=np.float64)
        return cls(origin.astype(np.float32), (axes / (spread or 1)).astype(np.float32))

    def apply(self, features: Array) -> Array:
        """`(n, d)` features in the metric's coordinates."""
        return (features - self.origin) @ self.axes

    def learned_from(self, fitted: LocalizedEstimator[Any], sample: Array) -> "FeatureMetric":
        """The next metric, from an estimator `fitted` under this one with a Gaussian kernel."""
        with single_blas():
            standard = FeatureMetric.standardizing(sample).axes.astype(np.float64)
            to_standard = np.linalg.pinv(standard) @ self.axes
            products = _gradient_products(fitted, self.apply(sample))
            strengths, directions = np.linalg.eigh(to_standard @ products @ to_standard.T)
            stretch = (directions * np.maximum(strengths, 0) ** _STRETCH) @ directions.T
            return FeatureMetric._with_unit_variance(standard @ stretch, sample)


def _gradient_products(fitted: LocalizedEstimator[Any], points: Array) -> Array:
    """`Σ ∇g ∇gᵀ` over `points` and channels, with `∇g(x) ∝ Σ_j w_j k(x, c_j)(c_j − x)`."""
    fit = fitted.fitted
    centers = fit.solution.centers
    similarities = fitted.kernel(points, centers).astype(np.float64)
    per_channel = fit.coefficients.reshape(len(centers), fit.channels, -1).mean(axis=2)
    products = np.zeros((points.shape[1],) * 2)
    for weights in per_channel.T:
        terms = similarities * weights
        gradients = terms @ centers - terms.sum(axis=1, keepdims=True) * points
        products += gradients.T @ gradients
    return products


UNLABELLED = -1
_METRIC_SAMPLES = 8_000  # The parts on which a metric is measured.
_ROUGH_SHARE = 0.4  # Of the samples and centres, for the fits that only serve to learn the metric.


class Cells(NamedTuple):
    """A feature map `(H, W, d)`, and `(H, W)` which of its cells to predict or to train on."""

    features: Array
    mask: Array


@dataclass(frozen=True)
class CellParts(Parts[Cells]):
    """Square patches of cells. The kernel sees the features of a patch's central cell."""

    size: int
    stride: int
    metric: FeatureMetric | None = None

    def cover(self, x: Cells) -> GridCover:
        return GridCover.of(x.mask, self.size, self.stride, wrap=False, taper=True)

    def inputs(self, x: Cells, ids: Array) -> Array:
        top, left = np.divmod(ids, x.mask.shape[1])
        features = x.features[top + self.size // 2, left + self.size // 2].astype(np.float32)
        return features if self.metric is None else self.metric.apply(features)

    def outputs(self, x: Cells, y: Array, ids: Array) -> Array:
        check_output(y, x.mask.shape)
        return gather(np.ascontiguousarray(y, np.float32), ids, self.size)

    def distribution(self, x: Cells) -> tuple[Array, None]:
        """Uniform on the patches whose central cell is in the mask."""
        height, width = x.mask.shape
        half = self.size // 2
        centres = x.mask[half:, half:][: height - self.size + 1, : width - self.size + 1]
        top, left = np.nonzero(centres)
        return top * width + left, None


@dataclass(frozen=True, kw_only=True, eq=False)
class PatchClassifier:
    """Gives each cell the votes for each class of the patches that cover it.

    It is immutable: `fit` returns the fitted copy.

    Attributes:
        n_classes: the classes are `0 … n_classes − 1`.
        patch_size: the side of a part, in cells. A feature map must be at least this large.
        stride: the step between the parts of a prediction, in cells.
        bandwidth: σ of the Gaussian kernel. The metric gives the features a total variance of 1.
        lam: λ.
        n_samples: `m`, the number of training patches drawn.
        n_centers: `M`, the number of Nyström centres.
        metric_rounds: how often the metric is learned anew from a rough fit. With 0, all
            features count alike. Learning it takes several times more centres than features.
    """

    n_classes: int
    patch_size: int = 3
    stride: int = 1
    bandwidth: float = 1.0
    lam: float = 1e-6
    n_samples: int = 30_000
    n_centers: int = 500
    metric_rounds: int = 0
    seed: int = 0
    metric: FeatureMetric | None = None
    state: Fit[Cells] | None = None

    @property
    def estimator(self) -> LocalizedEstimator[Cells]:
        """The core estimator that these settings stand for, fitted if the classifier is."""
        return LocalizedEstimator(
            parts=CellParts(self.patch_size, self.stride, self.metric),
            kernel=GaussianKernel(self.bandwidth),
            loss=HammingLoss(self.n_classes),
            lam=self.lam,
            n_samples=self.n_samples,
            n_centers=self.n_centers,
            seed=self.seed,
            state=self.state,
        )

    def fit(
        self,
        maps: Sequence[Array],
        labels: Sequence[Array],
        masks: Sequence[Array] | None = None,
        *,
        progress: Progress = silent,
    ) -> Self:
        """Return a copy that is fitted to feature `maps` and their `labels`.

        Patches are drawn around the labelled cells: all of them, or those within `masks`.
        """
        self._check_examples(maps, labels)
        usable = [label != UNLABELLED for label in labels]
        if masks is not None:
            usable = [labelled & mask for labelled, mask in zip(usable, masks, strict=True)]
        examples = [Cells(*pair) for pair in zip(maps, usable, strict=True)]
        plain = replace(self, metric=None, n_samples=_METRIC_SAMPLES)
        sample = plain.estimator.draw(examples, labels).inputs(slice(None))
        metric = FeatureMetric.standardizing(sample)
        rough = replace(
            self,
            n_samples=max(round(_ROUGH_SHARE * self.n_samples), 1),
            n_centers=max(round(_ROUGH_SHARE * self.n_centers), 1),
        )
        steps = self.metric_rounds + 1
        for step in range(self.metric_rounds):
            report = portion(progress, step / steps, (step + 1) / steps)
            fitted = replace(rough, metric=metric).estimator.fit(examples, labels, report)
            metric = metric.learned_from(fitted, sample)
        final = replace(self, metric=metric)
        report = portion(progress, self.metric_rounds / steps, 1)
        return replace(final, state=final.estimator.fit(examples, labels, report).state)

    def _check_examples(self, maps: Sequence[Array], labels: Sequence[Array]) -> None:
        if len(maps) != len(labels):
            raise InputError(f"There are {len(maps)} images but {len(labels)} labels.")
        for features, label in zip(maps, labels, strict=True):
            self._check_map(features)
            if label.shape != features.shape[:2]:
                raise InputError(
                    f"A label has the shape {label.shape}, but its image {features.shape[:2]}."
                )
            if label.min() < UNLABELLED or label.max() >= self.n_classes:
                raise InputError(f"The classes must run from 0 to {self.n_classes - 1}.")

    def _check_map(self, features: Array) -> None:
        if features.ndim != 3 or min(features.shape[:2]) < self.patch_size:
            raise InputError(
                "A feature map needs the shape (height, width, features) and sides of at least "
                f"{self.patch_size}, not {features.shape}."
            )

    def votes(
        self, features: Array, mask: Array | None = None, progress: Progress = silent
    ) -> Array:
        """`(n_classes, H, W)` the mean vote for each class, which estimates its probability.

        Only the patches that touch `mask` vote. Far from all training patches, all votes are 0.
        """
        self._check_map(features)
        cells = Cells(features, np.ones(features.shape[:2], bool) if mask is None else mask)
        with single_blas():
            evidence = self.estimator.evidence(cells, progress)
            return evidence.cover.average(evidence.votes(), self.n_classes)

    def arrays(self) -> dict[str, Array]:
        """All that a prediction needs. It leaves out the factorisation, which is far larger."""
        fit = self.estimator.fitted
        assert self.metric is not None
        return {
            "origin": self.metric.origin,
            "axes": self.metric.axes,
            "centers": fit.solution.centers,
            "coefficients": fit.coefficients,
        }

    def with_arrays(self, arrays: Mapping[str, Array]) -> Self:
        """A copy that predicts from the `arrays` of a classifier with the same settings."""
        left_out = np.empty((0, 0))
        solution = Solution(
            centers=arrays["centers"],
            factors=left_out,
            bands=left_out,
            targets=left_out,
            n_samples=self.n_samples,
            least_shift=0.0,
            exact=False,
        )
        state: Fit[Cells] = Fit(solution, arrays["coefficients"], self.n_classes, auxiliary=None)
        return replace(self, metric=FeatureMetric(arrays["origin"], arrays["axes"]), state=state)
