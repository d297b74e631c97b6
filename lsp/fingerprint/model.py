"""`OrientationModel`: the estimator, configured for the ridge directions of fingerprints.

The default model is one that ships fitted. It also labels the prints that bring no label.
"""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import AngularLoss, Decoded, GaussianKernel, LocalizedEstimator, SquaredLoss, machine
from lsp.core.angles import wrap_angle
from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.model import Learned
from lsp.core.parameters import BANDWIDTH, LAM, N_CENTERS, N_SAMPLES, SEED, check_all
from lsp.core.parts import PartKernel
from lsp.core.threads import Progress, bands, portion, silent, single_blas
from lsp.errors import InputError, check_choice
from lsp.fingerprint.decoding import SquaredAngleLoss, borrow, follow_curves, smooth
from lsp.fingerprint.field import (
    OrientationField,
    mean_score,
    rescaled,
    resize_field,
    score,
)
from lsp.fingerprint.finder.finding import Finding, box_around
from lsp.fingerprint.locating import (
    FOREGROUNDS,
    FORMAT_1,
    FORMAT_2,
    finding_of,
    has_own_mask,
    locate,
    mask_of,
    sobel_of,
)
from lsp.fingerprint.parameters import BORROW, LOSS, PERIOD, SMOOTH
from lsp.fingerprint.prints import (
    FINDER,
    SOBEL,
    WHOLE,
    Print,
    Prints,
    as_prints,
    group_prints,
    labelled_prints,
)
from lsp.fingerprint.samples import generated_prints
from lsp.fingerprint.strokes import follow_strokes
from lsp.fingerprint.training import Examples, PrintLearner, examples_of
from lsp.imaging.features import FEATURE_KINDS, Picture
from lsp.imaging.filters import resize_mask
from lsp.imaging.parts import (
    EDGES,
    FEATURES,
    PATCH_SIZE,
    STRIDE,
    WEIGHTING,
    PatchParts,
    Places,
    check_patches,
)
from lsp.imaging.patches import cosine_basis
from lsp.imaging.tensors import CELL
from lsp.imaging.tiles import LARGEST_WHOLE, tiles
from lsp.io.models import Saveable, StoredModel, read_model
from lsp.io.pixels import (
    Arrays,
    OptionalArrays,
    as_image,
    as_mask,
    check_patch_fits,
    in_full_contrast,
    is_one_image,
    one_per_image,
)

DEFAULT_FILE = Path(__file__).parent / "fitted" / "orientation.npz"
"""`lsp refit` remakes this file. A change to `RECIPE`, features or generator calls for that."""

REVISION = 3

_NO_PRINT = (
    "No print was found in the image, so the field's mask is empty. If you see one, crop the image "
    "to it or pass its mask. For fibres or wood grain, pass a mask of the whole image."
)
# A print whose ridge period is within these ratios of a model's is not rescaled.
_LEAST_RATIO, _GREATEST_RATIO = 0.78, 1.33
_GENERATING = 0.6  # Its share of the progress bar, where the default model's prints are needed.
_PREPARING = 0.15  # Its share of a fit's progress bar.
_FINDING = 0.6  # Its share of a prediction's progress bar.
_BYTES_OF_THE_TRAINING_SET = 450_000_000
_REACH = 200  # In pixels: what lies farther from a patch has next to no bearing on its votes.


def _bytes_to_predict(n_pixels: int, scale: float) -> int:
    """The field, the print and the field at the model's scale, and the work on one tile."""
    scaled = round(n_pixels * scale**2)
    return 11 * n_pixels + (scale != 1) * 21 * scaled + 60 * min(scaled, LARGEST_WHOLE)


@dataclass(eq=False)
class OrientationModel(Saveable):
    """Predicts the ridge direction at every pixel from overlapping patches.

    `with_lam` and `with_stride` vary those settings without refitting. It follows scikit-learn's
    conventions, with an image for a sample.

    Args:
        patch_size: the side of a part, in pixels.
        stride: the step between the parts of a prediction, at most `patch_size`.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel.
        features: "raw", "normalized", "cells", "gradient" or "ridges".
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
        revision: 2 in a model from an older file, so that it predicts as it did. Its finder keeps
            to one scale, takes in captions and passes over doubtful prints, and its smoothing
            does not follow clean curves.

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
    foreground: str = FINDER
    revision: int = REVISION

    kind = "orientation model"

    def _check_settings(self) -> None:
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
        fit = self._learned and self._learned.fit
        squared: SquaredLoss = SquaredAngleLoss(weighted_mean=self.weighted_mean)
        if fit and fit.channels < squared.channels:  # A stored fit may lack the directions.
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
            state=fit,
        )

    @property
    def way(self) -> str:
        """How it has `locate` find a print."""
        is_older = self.foreground == FINDER and self.revision < REVISION
        return FORMAT_2 if is_older else self.foreground

    @property
    def has_confidence(self) -> bool:
        """Whether that falls with the error. Of a `SquaredLoss`, it only says that parts agree."""
        return isinstance(self.estimator.loss, AngularLoss | SquaredAngleLoss)

    @property
    def notes(self) -> list[str]:
        """What `fit` had to adjust."""
        auxiliary = self.learned.fit.auxiliary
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
            labels: `(H, W)` radians per image, NaN on the background. A label that covers under a
                quarter of its print is sparse, and its NaN means unlabelled. An image without one
                is labelled by the default model.
            masks: `(H, W)` foreground per image. By default it is where a label that marks a
                background has no NaN, and otherwise found from the image.
            progress: called with the share done and a text. It may raise to cancel.

        Raises:
            InputError: if the images are blank or smaller than a patch, or a label or a mask does
                not have its image's shape.
        """
        self._check_settings()
        prints = labelled_prints(
            images, labels, masks, way=self.foreground, called="Training image"
        )
        return self.fit_prints(prints, progress)

    def fit_prints(self, prints: Prints, progress: Progress = silent) -> Self:
        """`fit` to prints as they were read."""
        examples = self.examples(as_prints(prints), portion(progress, 0, _PREPARING))
        fitted = replace(self).estimator.fit(*examples, progress=portion(progress, _PREPARING, 1))
        self._learned = Learned(fitted.fitted, arrays={})
        for note in self.notes:
            warnings.warn(note, stacklevel=3)
        return self

    def examples(self, prints: Sequence[Print], progress: Progress = silent) -> Examples:
        """The prints as this model's estimator takes them."""
        return examples_of(
            prints, label_of, patch_size=self.patch_size, features=self.features, progress=progress
        )

    def with_fit(self, fit: Fit[Picture]) -> Self:
        """A copy that predicts from this fit of its estimator."""
        return self.with_learned(Learned(fit, arrays={}))

    def with_stride(self, stride: int) -> Self:
        """A fitted model that predicts at another stride, without refitting."""
        return self.with_learned(self.learned, stride=stride)

    @overload
    def predict(
        self,
        image: list[Array] | tuple[Array, ...],
        mask: OptionalArrays = ...,
        *,
        period: float | None = ...,
        progress: Progress = ...,
    ) -> list[OrientationField]: ...
    @overload
    def predict(
        self,
        image: ArrayLike,
        mask: ArrayLike | None = ...,
        *,
        period: float | None = ...,
        progress: Progress = ...,
    ) -> OrientationField: ...
    def predict(
        self,
        image: Any,
        mask: Any = None,
        *,
        period: float | None = None,
        progress: Progress = silent,
    ) -> OrientationField | list[OrientationField]:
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
        period = PERIOD.check(period)
        if is_one_image(image):
            return self._predict_one(image, mask, period, progress)
        count = len(image)
        masks = one_per_image(mask, count, "masks")
        return [
            self._predict_one(
                image[i], masks[i], period, portion(progress, i / count, (i + 1) / count)
            )
            for i in range(count)
        ]

    def _predict_one(
        self, image: ArrayLike, mask: ArrayLike | None, period: float | None, progress: Progress
    ) -> OrientationField:
        _ = self.learned  # An unfitted model is refused before any search.
        pixels = as_image(image)
        check_patch_fits(pixels.shape, self.patch_size)
        given = None if mask is None else as_mask(mask, pixels.shape)
        found = locate(
            pixels,
            self.way,
            mask=given,
            period=period,
            needs_period=self.period is not None,
            progress=portion(progress, 0, _FINDING),
        )
        if given is None and self.foreground == FINDER and not found.mask.any():
            warnings.warn(_NO_PRINT, stacklevel=3)
        is_drawn = given is None and self.foreground != FINDER
        return self.field_of(pixels, found, portion(progress, _FINDING, 1), redraw=is_drawn)

    def field_of(
        self, pixels: Array, found: Finding, progress: Progress = silent, *, redraw: bool = False
    ) -> OrientationField:
        """`predict` for prints that are found already, each at its own scale.

        With `redraw`, the mask is a gradient mask, and is drawn again at the model's scale.
        """
        estimator = replace(self.estimator, state=self.learned.fit)
        own, *others = found.by_scale()
        scale = self.scale_for(pixels.shape, found.period)
        redraw &= scale != 1
        with machine.reserve(_bytes_to_predict(pixels.size, scale)), single_blas():
            scaled, seen = self._scaled(pixels, None if redraw else own.mask, scale)
            decoded = self._decode_tiles(estimator, scaled, seen, progress)
            if seen.shape != pixels.shape:
                decoded = resize_field(decoded, pixels.shape)
        for other in others:
            box = box_around(other.mask, margin=self.patch_size)
            where = other.mask[box]
            piece = self.field_of(pixels[box].copy(), replace(other, mask=where.copy()))
            np.copyto(decoded.value[box], piece.angle, where=where)
            np.copyto(decoded.confidence[box], piece.confidence, where=where)
        region = resize_mask(seen, pixels.shape) if redraw else found.mask
        for rows in bands(region.shape):
            if decoded.confidence[rows].any():
                decoded.confidence[rows] *= region[rows]
        return OrientationField(
            angle=decoded.value,
            confidence=decoded.confidence,
            mask=region,
            period=found.period,
            scale=scale,
            doubtful=found.doubtful,
            other_scales=found.others,
            image=in_full_contrast(pixels).astype(np.float16),
        )

    def scale_for(self, shape: tuple[int, ...], period: float | None) -> float:
        """The factor that brings a print of this `shape` and ridge `period` to the model's."""
        if period is None or self.period is None:
            return 1.0
        if _LEAST_RATIO <= period / self.period <= _GREATEST_RATIO:
            return 1.0
        holds_one_patch = self.patch_size / min(shape)
        return max(self.period / period, holds_one_patch)

    def picture(self, pixels: Array, mask: Array | None, scale: float) -> Picture:
        """A print as the estimator gets it: resized by `scale`, with a mask found if need be."""
        return FEATURE_KINDS[self.features].picture(*self._scaled(pixels, mask, scale))

    def places(self, image: Array, field: OrientationField) -> Places:
        """What the kernel saw all over an image, when it predicted this `field`."""
        parts = self.estimator.parts
        assert isinstance(parts, PatchParts)
        return Places.of(self.picture(image, field.mask, field.scale), parts, scale=field.scale)

    def _scaled(self, pixels: Array, mask: Array | None, scale: float) -> tuple[Array, Array]:
        pixels, mask = rescaled(in_full_contrast(pixels), mask, scale)
        return pixels, locate(pixels, self.foreground).mask if mask is None else mask

    def _decode_tiles(
        self, estimator: LocalizedEstimator[Picture], pixels: Array, mask: Array, progress: Progress
    ) -> Decoded:
        features = FEATURE_KINDS[self.features]
        pieces = tiles(
            pixels.shape, reach=_REACH + self.patch_size, period=math.lcm(self.stride, CELL)
        )
        if len(pieces) == 1 or self.edges == "wrap":
            return self.decode_picture(estimator, features.picture(pixels, mask), progress)
        whole = Decoded(np.zeros(mask.shape, np.float32), np.zeros(mask.shape, np.float32))
        for done, (read, own, within) in enumerate(pieces):
            if mask[read].any():
                picture = features.picture(pixels[read].copy(), mask[read].copy())
                step = portion(progress, done / len(pieces), (done + 1) / len(pieces))
                decoded = self.decode_picture(estimator, picture, step)
                whole.value[own], whole.confidence[own] = (
                    decoded.value[within],
                    decoded.confidence[within],
                )
        return whole

    def score(
        self, images: Arrays, labels: OptionalArrays = None, masks: OptionalArrays = None
    ) -> float:
        """One minus the mean sin² on each print, averaged: 1 is perfect, and guessing gets 0.5.

        The labels, the masks and the pixels that count are as for `fit`. Without a label, this is
        agreement with the default model and not accuracy.

        Raises:
            InputError: if the model is not fitted, or no image has a print to score.
        """
        scores = []
        for item in labelled_prints(images, labels, masks, way=self.foreground, called="Image"):
            is_marked = item.given_mask is not None or has_own_mask(item)
            found = self.predict(item.image, mask_of(item) if is_marked else None)
            scores.append(score(found.angle, label_of(item), found.mask))
        sin2 = mean_score(scores).sin2
        if np.isnan(sin2):
            raise InputError("There is nothing to score. Give an image with a print in it.")
        return 1 - sin2

    def decode_picture(
        self, estimator: LocalizedEstimator[Picture], picture: Picture, progress: Progress = silent
    ) -> Decoded:
        """A fitted `estimator`'s answer, borrowed and smoothed as these settings say."""
        decoded = estimator.predict(picture, progress)
        if self.loss == "squared":
            return replace(decoded, value=wrap_angle(decoded.value))
        if self.borrow:
            decoded = borrow(decoded, picture.mask)
        return self.smoothed(decoded, picture) if self.smooth else decoded

    def smoothed(self, decoded: Decoded, picture: Picture) -> Decoded:
        """The last step of decoding, where `smooth` is set."""
        decoded = smooth(decoded, picture.mask)
        if not (self.revision >= REVISION and self.features == "ridges" and picture.mask.any()):
            return decoded
        assert picture.field is not None
        _, fine_map, _ = picture.field
        return follow_curves(decoded, fine_map, picture.mask)

    def learner(self, examples: Prints, *, progress: Progress = silent) -> PrintLearner:
        """These settings with some prints, in the form that the experiments work on."""
        self._check_settings()
        prints = as_prints(examples)
        pictures, labels = self.examples(prints, progress)
        return PrintLearner(
            model=replace(self),
            prints=prints,
            xs=pictures,
            ys=labels,
            loss=AngularLoss(),
            groups=group_prints(prints),
            bandwidths=FEATURE_KINDS[self.features].bandwidths,
        )

    def part_kernel(self, images: Iterable[Any]) -> tuple[PartKernel, list[Array]]:
        """What `lsp.locality_map` measures with, and the pixels of some images or prints."""
        self._check_settings()
        own = PartKernel(
            parts=self.estimator.parts,
            kernel=self.estimator.kernel,
            size=self.patch_size,
            stride=self.stride,
            features=self.features,
        )
        return own, [item.image for item in as_prints(images)]

    @classmethod
    def _migrated(cls, stored: StoredModel) -> StoredModel:
        implied: dict[str, Any] = {"revision": 2} if stored.version < REVISION else {}
        if stored.version == 1:
            is_weighted = stored.settings["loss"] != "squared"
            implied |= {"weighted_mean": is_weighted, "foreground": FORMAT_1}
        return stored._replace(settings=stored.settings | implied)

    def _try_out(self) -> None:
        blank = np.ones((self.patch_size, self.patch_size), np.float32)
        self.predict(blank, mask=blank)

    @classmethod
    def default(cls, *, progress: Progress = silent) -> "OrientationModel":
        """A model that has seen generated prints only. It comes fitted with the package.

        Args:
            progress: as for `fit`. Loading is so quick that it is never called.
        """
        return RECIPE.with_learned(_shipped())


RECIPE = OrientationModel(
    patch_size=16,
    stride=8,
    lam=1e-6,
    bandwidth=1.5,
    features="ridges",
    n_samples=150_000,
    n_centers=1_000,
    weighting="hann",
    smooth=True,
    period=9.0,
)
"""The default model before it is fitted."""


@cache
def _shipped() -> Learned:
    return read_model(DEFAULT_FILE, kind=OrientationModel.kind).learned


def refit_default(progress: Progress = silent) -> OrientationModel:
    """The default model, fitted as it is shipped."""
    prints = list(generated_prints(portion(progress, 0, _GENERATING)).values())
    return replace(RECIPE).fit_prints(prints, portion(progress, _GENERATING, 1))


def with_training_set(model: OrientationModel, progress: Progress = silent) -> OrientationModel:
    """A model that has its auxiliary set. Only the default one can get it back after loading."""
    if model.learned.fit.auxiliary is not None:
        return model
    with machine.reserve(_BYTES_OF_THE_TRAINING_SET):
        prints = list(generated_prints(portion(progress, 0, _GENERATING)).values())
        examples = RECIPE.examples(prints, portion(progress, _GENERATING, 1))
        auxiliary = model.estimator.draw(*examples)
    return model.with_fit(replace(model.learned.fit, auxiliary=auxiliary))


def label_of(item: Print) -> Array:
    """`(H, W)` the label that came with a print, or else the one from its `label_source`."""
    if item.given is not None:
        return item.given
    if item.label_source == SOBEL:
        return sobel_of(item)

    def predict() -> OrientationField:
        model, found = OrientationModel.default(), finding_of(item)
        if item.masks in (FINDER, WHOLE):
            check_patch_fits(item.image.shape, model.patch_size)
            return model.field_of(item.image, found)
        return model.predict(item.image, found.mask)

    if not item.corrections.strokes:
        return item.once("label", lambda: predict().angle)
    field = item.unstroked.once("default model's field", predict)  # Kept for the next stroke.
    return item.once("label", lambda: follow_strokes(field, item.corrections.strokes).angle)
