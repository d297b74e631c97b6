"""`OrientationModel`: the estimator, configured for the ridge directions of fingerprints."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import IO, Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import AngularLoss, Decoded, GaussianKernel, LocalizedEstimator, SquaredLoss
from lsp.core.angles import wrap_angle
from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.model import Conventions, frozen_fields_only
from lsp.core.parameters import BANDWIDTH, LAM, N_CENTERS, N_SAMPLES, SEED, check_all
from lsp.core.threads import Progress, portion, silent, single_blas
from lsp.errors import InputError, check_choice
from lsp.fingerprint import x_default as default
from lsp.fingerprint import x_format1 as format1
from lsp.fingerprint.decoding import borrow, smooth
from lsp.fingerprint.field import OrientationField, choose_scale, resize_field, scaled_picture
from lsp.fingerprint.locating import FOREGROUNDS, locate
from lsp.fingerprint.parameters import BORROW, LOSS, PERIOD, SMOOTH
from lsp.fingerprint.prints import Print, as_prints, group_prints
from lsp.fingerprint.training import (
    Arrays,
    Examples,
    OptionalArrays,
    PrintValidation,
    examples_of,
    prepare_examples,
    print_validation,
)
from lsp.fingerprint.x_scoring import mean_sin2
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.filters import resize
from lsp.imaging.parts import (
    EDGES,
    FEATURES,
    PATCH_SIZE,
    STRIDE,
    WEIGHTING,
    PatchParts,
    check_patches,
)
from lsp.imaging.patches import cosine_basis
from lsp.io.models import read_model, write_model
from lsp.io.pixels import as_image, as_mask, check_patch_fits, is_one_image, one_per_image

_PREPARING = 0.15  # Its share of a fit's progress bar.
_FINDING = 0.6  # Its share of a prediction's progress bar.


@frozen_fields_only
@dataclass(frozen=True, eq=False)
class OrientationModel(Conventions):
    """Predicts the ridge direction at every pixel from overlapping patches.

    `with_lam` and `with_stride` vary those settings without refitting. It follows scikit-learn's
    conventions, with an image for a sample.

    Args:
        patch_size: the side of a part, in pixels.
        stride: the step between the parts of a prediction, at most `patch_size`.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel.
        features: "raw", "normalized", "gradient" or "ridges".
        loss: "angular" (sin²), or "squared" on the angle itself.
        n_samples: `m`, the number of training patches drawn.
        n_centers: `M`, the number of Nyström centres. From `m` on, the solver is exact.
        seed: fixes which patches and centres are drawn.
        edges: "reflect" keeps patches inside the image; "wrap" lets them wrap, as the paper does.
        weighting: "uniform" is the paper's; "hann" trusts a patch most at its centre.
        compress: describe output patches by a few smooth cosines, which is several times faster.
        borrow: in regions of low confidence, let confident parts nearby vote too. It needs the
            angular loss, and does nothing under the other.
        smooth: average the field where it turns gently, and more widely where it is in doubt,
            but not at cores and deltas. It too needs the angular loss.
        period: the ridge period that the model is made for. If set, `predict` rescales prints
            whose own is far from it.
        weighted_mean: under the squared loss, divide by the sum of the weights α, as the paper
            does. Without this the decoder is plain ridge regression.
        foreground: how a print's mask is found when none is given. "finder" looks for ridges
            among any clutter, and measures their period too. "gradient" is `lsp.foreground_mask`,
            which needs a plain background. "format1" is what models in that file format use.

    Raises:
        InputError: if a setting is out of its range.

    >>> import lsp
    >>> training, test = lsp.generate_print("whorl"), lsp.generate_print("left-loop")
    >>> model = lsp.OrientationModel(n_samples=3000, n_centers=200)
    >>> field = model.fit([training.image], [training.angle]).predict(test.image)
    >>> lsp.score(field.angle, test.angle, field.mask).rmsd < 10
    True
    """

    patch_size: int = PATCH_SIZE.default
    stride: int = STRIDE.default
    lam: float = LAM.default
    bandwidth: float = BANDWIDTH.default
    features: str = FEATURES.default
    loss: str = LOSS.default
    n_samples: int = N_SAMPLES.default
    n_centers: int = N_CENTERS.default
    seed: int = SEED.default
    _: KW_ONLY
    edges: str = EDGES.default
    weighting: str = WEIGHTING.default
    compress: bool = True
    borrow: bool = BORROW.default
    smooth: bool = SMOOTH.default
    period: float | None = PERIOD.default
    weighted_mean: bool = True
    foreground: str = "gradient"
    _state: Fit[Picture] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        check_patches(self.patch_size, self.stride)
        check_all(self, [FEATURES, LOSS, EDGES, WEIGHTING, PERIOD])
        check_choice("The setting foreground", self.foreground, FOREGROUNDS)
        _ = self.estimator  # The core checks the rest.

    @property
    def estimator(self) -> LocalizedEstimator[Picture]:
        """The core estimator that these settings stand for, fitted if the model is."""
        parts = PatchParts(
            size=self.patch_size,
            stride=self.stride,
            features=FEATURE_KINDS[self.features],
            wrap=self.edges == "wrap",
            taper=self.weighting == "hann",
        )
        squared = SquaredLoss(weighted_mean=self.weighted_mean)
        cosines_per_side = min(self.patch_size // 8 + 3, 8)
        return LocalizedEstimator(
            parts=parts,
            kernel=GaussianKernel(self.bandwidth),
            loss=AngularLoss() if self.loss == "angular" else squared,
            lam=self.lam,
            n_samples=self.n_samples,
            n_centers=self.n_centers,
            seed=self.seed,
            basis=cosine_basis(self.patch_size, cosines_per_side) if self.compress else None,
            state=self._state,
        )

    @property
    def _fit(self) -> Fit[Picture]:
        if self._state is None:
            raise InputError("The model is not fitted yet. Call fit first.")
        return self._state

    @property
    def notes(self) -> list[str]:
        """What `fit` had to adjust."""
        auxiliary = self._fit.auxiliary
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
            images: one or more.
            labels: `(H, W)` radians per image, NaN on the background. Sobel's by default. A label
                that covers under a quarter of its print is sparse, and its NaN means unlabelled.
            masks: `(H, W)` foreground per image. By default it is where a label that marks a
                background has no NaN, and otherwise found from the image.
            progress: called with the share done and a text. It may raise to cancel.

        Raises:
            InputError: if the images are blank or smaller than a patch, or a label or a mask does
                not have its image's shape.
        """
        examples = prepare_examples(
            images,
            labels,
            masks,
            patch_size=self.patch_size,
            features=self.features,
            find_mask=FOREGROUNDS[self.foreground],
            progress=portion(progress, 0, _PREPARING),
        )
        fit_to_examples(self, examples, portion(progress, _PREPARING, 1))
        return self

    def with_lam(self, lam: float) -> Self:
        """A fitted model for another λ, without refitting."""
        return holding(self, self._fit.with_lam(LAM.check(lam)), lam=lam)

    def with_stride(self, stride: int) -> Self:
        """A fitted model that predicts at another stride, without refitting."""
        return holding(self, self._fit, stride=stride)

    def predict(
        self,
        image: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        period: float | None = None,
        progress: Progress = silent,
    ) -> OrientationField:
        """The orientation field of `image`.

        Given a list of images, as a scikit-learn `Pipeline` does, it returns a list of fields.

        Args:
            image: `(H, W)` grey or `(H, W, 3)` colour pixels.
            mask: `(H, W)` where to predict; by default the print's own foreground. If the finder
                sees no print, the field's mask is empty and there is a warning.
            period: the print's ridge period in pixels, in place of the measured one. The finder
                looks there first, and a model that has a `period` rescales by it.
            progress: as for `fit`.

        Raises:
            InputError: if the model is not fitted, or the image is smaller than a patch.
        """
        estimator = replace(self.estimator, state=self._fit)
        if not is_one_image(image):
            return self._predict_each(image, mask, period=period, progress=progress)
        pixels = as_image(image)
        check_patch_fits(pixels.shape, self.patch_size)
        region = None if mask is None else as_mask(mask, pixels.shape)
        region, period = locate(
            pixels,
            mask=region,
            period=PERIOD.check(period),
            foreground=self.foreground,
            rescales=self.period is not None,
            progress=portion(progress, 0, _FINDING),
        )
        scale = choose_scale(
            pixels.shape, period=period, wanted=self.period, patch_size=self.patch_size
        )
        with single_blas():
            picture = scaled_picture(
                pixels,
                region,
                scale=scale,
                features=self.features,
                find_mask=FOREGROUNDS[self.foreground],
            )
            decoded = self._decode(estimator, picture, portion(progress, _FINDING, 1))
        rescaled = picture.mask.shape != pixels.shape
        if rescaled:
            decoded = resize_field(decoded, pixels.shape)
        if region is None:
            region = resize(picture.mask, pixels.shape) > 0.5 if rescaled else picture.mask
        return OrientationField(
            angle=decoded.value,
            confidence=decoded.confidence * region,
            mask=region,
            period=period,
            scale=scale,
        )

    def _predict_each(
        self, images: Any, masks: Any, *, period: float | None, progress: Progress
    ) -> Any:
        count = len(images)
        return [
            self.predict(
                image, mask, period=period, progress=portion(progress, i / count, (i + 1) / count)
            )
            for i, (image, mask) in enumerate(
                zip(images, one_per_image(masks, count, "masks"), strict=True)
            )
        ]

    def score(self, images: Arrays, labels: OptionalArrays = None) -> float:
        """One minus the mean sin² on each print, averaged: 1 is perfect, and guessing gets 0.5.

        The labels, and the pixels that count, are as for `fit`.

        Raises:
            InputError: if the model is not fitted, or no image has a print to score.
        """
        return 1 - mean_sin2(self.predict, images, labels)

    def _decode(
        self, estimator: LocalizedEstimator[Picture], picture: Picture, progress: Progress = silent
    ) -> Decoded:
        decoded = estimator.predict(picture, progress)
        if self.loss == "squared":
            return replace(decoded, value=wrap_angle(decoded.value))
        if self.borrow:
            decoded = borrow(decoded, picture.mask)
        return smooth(decoded, picture.mask) if self.smooth else decoded

    def validation(
        self,
        examples: Mapping[str, Print] | Iterable[Print | Array],
        *,
        by_finger: bool = False,
        progress: Progress = silent,
    ) -> PrintValidation:
        """These settings with some prints, in the form that `lsp.cross_validate` works on."""
        prints = as_prints(examples)
        groups = group_prints(prints, by_finger=by_finger)
        return print_validation(
            self.estimator,
            examples_of(
                prints, patch_size=self.patch_size, features=self.features, progress=progress
            ),
            groups=groups,
            decode=self._decode if self.borrow or self.smooth else None,
        )

    def save(self, path: str | Path | IO[bytes]) -> None:
        """Write the fitted model. It holds pieces of the prints that it was trained on."""
        write_model(path, self.settings, self._fit)

    @classmethod
    def load(cls, path: str | Path | bytes) -> Self:
        """Read a model that `save` wrote. It predicts exactly as the saved one did.

        Raises:
            InputError: if the file is missing, damaged, or from a newer version.
        """
        stored = read_model(path)
        try:
            settings = format1.migrate(stored.settings) if stored.version == 1 else stored.settings
            model = holding(cls(**settings), stored.fit)
            blank = np.ones((model.patch_size, model.patch_size), np.float32)
            model.predict(blank, mask=blank)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The model file is damaged: its settings do not fit its arrays ({error}). "
                "Train and save the model again."
            ) from None
        return model

    @classmethod
    def default(cls, *, progress: Progress = silent) -> "OrientationModel":
        """A model that has seen generated prints only. It comes fitted with the package.

        Args:
            progress: as for `fit`. Loading is so quick that it is never called.
        """
        return holding(OrientationModel(**default.SETTINGS), default.shipped_fit())


Model = TypeVar("Model", bound=OrientationModel)


def holding(model: Model, fit: Fit[Picture], **changes: Any) -> Model:
    """A copy of `model` that predicts from this `fit`, with `changes` to its settings."""
    copy = replace(model, **changes)
    object.__setattr__(copy, "_state", fit)
    return copy


def fit_to_examples(model: OrientationModel, examples: Examples, progress: Progress) -> None:
    """Fit `model` to examples that are prepared already."""
    object.__setattr__(model, "_state", model.estimator.fit(*examples, progress=progress).state)
    for note in model.notes:
        warnings.warn(note, stacklevel=3)
