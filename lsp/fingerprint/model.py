"""`OrientationModel`: the estimator, configured for the ridge directions of fingerprints."""

import warnings
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import AngularLoss, GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.losses import wrap_angle
from lsp.core.patches import cosine_basis
from lsp.core.threads import Progress, portion, silent, single_blas
from lsp.errors import InputError, check_choice, check_float, check_int
from lsp.fingerprint.borrowing import borrow
from lsp.fingerprint.features import FEATURES, Picture, PrintParts
from lsp.fingerprint.period import ridge_period
from lsp.fingerprint.scaling import resize, resize_field, scaled_picture
from lsp.fingerprint.training import Arrays, OptionalArrays, prepare_examples
from lsp.images import as_image, as_mask, check_patch_fits
from lsp.io.models import read_model, write_model

LOSSES = ("angular", "squared")
EDGES = ("reflect", "wrap")
WEIGHTINGS = ("uniform", "hann")
MAX_PATCH_SIZE = 128
_NEAR_ENOUGH = (0.78, 1.33)  # Ridge periods within these ratios of a model's are not rescaled.


def check_patches(patch_size: int, stride: int) -> None:
    """Refuse a patch size past the limit, or a stride that would leave gaps."""
    check_int("The patch size", patch_size, 2, MAX_PATCH_SIZE)
    check_int("The stride, which may not exceed the patch size,", stride, 1, patch_size)


@dataclass(frozen=True)
class OrientationField:
    """A prediction. The three arrays have the image's shape and are finite.

    Attributes:
        angle: radians in `[0, π)`, counter-clockwise from the x axis as displayed.
        confidence: in `[0, 1]`; 0 off the mask.
        mask: the foreground. Angles off it mean nothing.
        period: the ridge period in pixels that was measured or given, if the model needed one.
        scale: the factor by which the image was resized before predicting.
    """

    angle: Array
    confidence: Array
    mask: Array
    period: float | None = None
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class OrientationModel:
    """Predicts the ridge direction at every pixel from overlapping patches.

    Settings are fixed at construction; `with_lam` and `with_stride` vary them without refitting.

    Attributes:
        patch_size: the side of a part, in pixels.
        stride: the step between the parts of a prediction, at most `patch_size`.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel.
        features: "raw", "normalized" or "gradient".
        loss: "angular" (sin²), or "squared" on the angle itself.
        n_samples: `m`, the number of training patches drawn.
        n_centers: `M`, the number of Nyström centres. From `m` on, the solver is exact.
        edges: "reflect" keeps patches inside the image; "wrap" lets them wrap, as the paper does.
        weighting: "uniform" is the paper's; "hann" trusts a patch most at its centre.
        compress: describe output patches by a few smooth cosines, which is several times faster.
        borrow: in regions of low confidence, let confident parts nearby vote too. It needs the
            angular loss, and does nothing under the other.
        period: the ridge period that the model is made for. If set, `predict` rescales prints
            whose own is far from it.
    """

    patch_size: int = 20
    stride: int = 5
    lam: float = 1e-6
    bandwidth: float = 0.8
    features: str = "normalized"
    loss: str = "angular"
    n_samples: int = 30_000
    n_centers: int = 1_000
    seed: int = 0
    _: KW_ONLY
    edges: str = "reflect"
    weighting: str = "uniform"
    compress: bool = True
    borrow: bool = False
    period: float | None = None
    _state: Fit[Picture] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        check_patches(self.patch_size, self.stride)
        check_choice("features", self.features, FEATURES)
        check_choice("loss", self.loss, LOSSES)
        check_choice("edges", self.edges, EDGES)
        check_choice("weighting", self.weighting, WEIGHTINGS)
        if self.period is not None:
            check_float("The ridge period", self.period, 2, 1000)
        _ = self.estimator  # The core checks the rest.

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as plain Python values."""
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.init}
        return {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}

    @property
    def estimator(self) -> LocalizedEstimator[Picture]:
        """The core estimator that these settings stand for, fitted if the model is."""
        wrap, taper = self.edges == "wrap", self.weighting == "hann"
        return LocalizedEstimator(
            PrintParts(self.patch_size, self.stride, self.features, wrap, taper),
            GaussianKernel(self.bandwidth),
            AngularLoss() if self.loss == "angular" else SquaredLoss(),
            self.lam,
            self.n_samples,
            self.n_centers,
            self.seed,
            cosine_basis(self.patch_size, min(self.patch_size // 8 + 3, 8))
            if self.compress
            else None,
            self._state,
        )

    @property
    def notes(self) -> list[str]:
        """What `fit` had to adjust."""
        auxiliary = self.estimator.fitted.auxiliary
        patches = self.n_samples if auxiliary is None else auxiliary.distinct().size
        if self.n_centers <= patches or self.n_centers == self.n_samples:
            return []
        return [
            f"{self.n_centers:,} centres were asked for, but there are only {patches:,} distinct "
            "training patches. The centres were capped at those."
        ]

    def fit(
        self,
        images: Arrays,
        labels: OptionalArrays = None,
        masks: OptionalArrays = None,
        *,
        progress: Progress = silent,
    ) -> Self:
        """Fit to images of any sizes, and return this model.

        Args:
            labels: `(H, W)` radians per image, NaN on the background. Sobel's by default.
            masks: `(H, W)` foreground per image. By default it is where a label with NaN has none,
                and otherwise found from the image.
            progress: called with the share done and a text. It may raise to cancel.
        """
        xs, ys = prepare_examples(
            images, labels, masks, self.patch_size, self.features, portion(progress, 0, 0.15)
        )
        object.__setattr__(
            self, "_state", self.estimator.fit(xs, ys, portion(progress, 0.15, 1)).state
        )
        for note in self.notes:
            warnings.warn(note, stacklevel=2)
        return self

    def with_lam(self, lam: float) -> Self:
        """A fitted model for another λ, without refitting."""
        return self._holding(self.estimator.with_lam(lam).fitted, lam=lam)

    def with_stride(self, stride: int) -> Self:
        """A fitted model that predicts at another stride, without refitting."""
        return self._holding(self.estimator.fitted, stride=stride)

    def _holding(self, state: Fit[Picture], **changes: Any) -> Self:
        model = replace(self, **changes)
        object.__setattr__(model, "_state", state)
        return model

    def predict(
        self,
        image: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        period: float | None = None,
        progress: Progress = silent,
    ) -> OrientationField:
        """The orientation field of `image`.

        Args:
            mask: `(H, W)` where to predict; by default the print's own foreground.
            period: the print's ridge period in pixels, in place of the measured one. Only a model
                that has a `period` uses it.
        """
        estimator = self.estimator
        _ = estimator.fitted
        pixels = as_image(image)
        region = None if mask is None else as_mask(mask, pixels.shape)
        period, scale = self._rescaling(pixels, period)
        with single_blas():
            picture = scaled_picture(pixels, region, scale, self.features)
            decoded = estimator.predict(picture, progress)
        if self.loss == "squared":
            decoded = replace(decoded, value=wrap_angle(decoded.value))
        elif self.borrow:
            decoded = borrow(decoded, picture.mask)
        if picture.mask.shape != pixels.shape:
            decoded = resize_field(decoded, pixels.shape)
            region = resize(picture.mask, pixels.shape) > 0.5 if region is None else region
        region = picture.mask if region is None else region
        return OrientationField(decoded.value, decoded.confidence * region, region, period, scale)

    def _rescaling(self, pixels: Array, period: float | None) -> tuple[float | None, float]:
        """The print's ridge period, and the factor that brings it to the model's."""
        check_patch_fits(pixels.shape, self.patch_size)
        if period is not None:
            check_float("The ridge period", period, 2, 1000)
        if self.period is None:
            return None, 1.0
        period = period or ridge_period(pixels)
        if period is None or _NEAR_ENOUGH[0] <= period / self.period <= _NEAR_ENOUGH[1]:
            return period, 1.0
        return period, max(self.period / period, self.patch_size / min(pixels.shape))

    def save(self, path: str | Path | IO[bytes]) -> None:
        """Write the fitted model. It holds pieces of the prints that it was trained on."""
        write_model(path, self.settings, self.estimator.fitted)

    @classmethod
    def load(cls, path: str | Path | bytes) -> Self:
        """Read a model that `save` wrote. It predicts exactly as the saved one did."""
        settings, state = read_model(path)
        try:
            model = cls(**settings)._holding(state)
            probe = np.ones((model.patch_size,) * 2, np.float32)
            model.predict(probe, probe)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The model file is damaged: its settings do not fit its arrays ({error}). "
                "Train and save the model again."
            ) from None
        return model

    @classmethod
    def default(cls, *, progress: Progress = silent) -> "OrientationModel":
        """A model that has seen generated prints only. The first call on a machine fits it."""
        from lsp.fingerprint.default import default_model

        return default_model(progress)
