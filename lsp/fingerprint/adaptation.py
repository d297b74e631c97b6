"""Predicting with a user's corrections, and learning from them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import Decoded
from lsp.core.arrays import Array
from lsp.core.estimator import AuxiliarySet
from lsp.core.threads import Progress, silent
from lsp.errors import InputError
from lsp.evaluation.global_method import filled
from lsp.fingerprint.corrections import UNCORRECTED, Corrections
from lsp.fingerprint.field import OrientationField, resize_field, score
from lsp.fingerprint.finder.finding import Finding
from lsp.fingerprint.finder.period import USUAL_PERIOD
from lsp.fingerprint.locating import locate, under_paint
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.parameters import PERIOD
from lsp.fingerprint.predictions import UNDAMAGED, Damage, Prediction
from lsp.fingerprint.prints import FINDER, Prints, as_prints
from lsp.fingerprint.strokes import follow_strokes, stroke_label
from lsp.imaging.features import Picture
from lsp.imaging.filters import resize
from lsp.io.labels import as_label
from lsp.io.pixels import (
    Arrays,
    OptionalArrays,
    as_image,
    as_images,
    as_mask,
    check_patch_fits,
    one_per_image,
)

_SPACING = 5  # In pixels: one new part is cut from each labelled square of this side.
_MOST_PARTS = 6000
# The new parts weigh as a share of the model's own `m`. It grows as the root of their number.
_GREATEST_SHARE = 0.03
_PARTS_FOR_GREATEST_SHARE = 1000
_CUTTING = 0.7  # Its share of the progress bar.


def predict_corrected(
    model: OrientationModel,
    image: ArrayLike,
    corrections: Corrections,
    mask: ArrayLike | None = None,
    *,
    period: float | None = None,
) -> OrientationField:
    """`model.predict`, on the painted mask and with each stroke as one more vote in decoding.

    Args:
        model: a fitted model.
        image: as for `predict`.
        corrections: the marks on the image. Its boxes play no part here.
        mask: as for `predict`. The paint goes on top of it.
        period: as for `predict`.

    Returns:
        The field. It follows each stroke, and is the model's own nine ridges away from it.

    Raises:
        InputError: as `predict` does.

    >>> import lsp, numpy as np
    >>> image = lsp.generate_print("arch").image
    >>> corrections = lsp.Corrections().with_stroke([(120, 340), (200, 260)])
    >>> field = lsp.predict_corrected(lsp.OrientationModel.default(), image, corrections)
    >>> round(float(np.degrees(field.angle[300, 160])))
    45
    """
    if not isinstance(corrections, Corrections):
        raise InputError(f"Give an lsp.Corrections, not {type(corrections).__name__}.")
    pixels = as_image(image)
    if corrections.paints:
        found = _locate(model, pixels, corrections, mask, period=PERIOD.check(period))
        if model.foreground == FINDER:
            check_patch_fits(pixels.shape, model.patch_size)
            return follow_strokes(model.field_of(pixels, found), corrections.strokes)
        mask, period = found.mask, found.period
    return follow_strokes(model.predict(pixels, mask, period=period), corrections.strokes)


def adapt(
    model: OrientationModel,
    images: Arrays,
    labels: Iterable[Corrections | ArrayLike],
    masks: OptionalArrays = None,
    *,
    progress: Progress = silent,
) -> OrientationModel:
    """A model that has also learned from a few labelled places, on top of all that it knew.

    The parts there join its ridge regression with a high weight, at the same centres. The training
    examples are not needed, so this suits the default model and loaded ones too.

    Args:
        model: a fitted model, which stays as it is.
        images: one or more.
        labels: for each image its `Corrections`, or `(H, W)` radians with NaN where unlabelled.
        masks: `(H, W)` foreground per image; by default as `predict` finds it.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        The adapted model, which predicts and saves like any other.

    Raises:
        InputError: if the model is not fitted, or no stroke or label lies on a print.

    >>> import lsp
    >>> made, model = lsp.generate_print("arch"), lsp.OrientationModel.default()
    >>> corrections = lsp.Corrections().with_stroke([(120, 340), (200, 260)])
    >>> adapted = lsp.adapt(model, [made.image], [corrections])
    >>> before, after = (m.predict(made.image).angle[300, 160] for m in (model, adapted))
    >>> bool(abs(after - before) > 0.01)
    True
    """
    estimator = model.estimator
    fit = estimator.fitted
    listed = as_images(images)
    if isinstance(labels, Corrections):
        raise InputError("The labels must be a list, with one item for each image.")
    given = list(labels)
    if len(given) != len(listed):
        raise InputError(f"There are {len(listed)} images but {len(given)} labels. Give one each.")
    pairs = []
    examples = zip(listed, given, one_per_image(masks, len(listed), "masks"), strict=True)
    for number, (pixels, label, mask) in enumerate(examples):
        progress(_CUTTING * number / len(listed), "Cutting parts from the corrections")
        pairs += _labelled_parts(model, pixels, label, mask)
    if not pairs:
        raise InputError("There is nothing to learn from. Draw a stroke along a print's ridges.")

    pictures, angles, ids = zip(*pairs, strict=True)
    owners = np.repeat(np.arange(len(ids)), [own.size for own in ids])
    chosen = slice(None, None, math.ceil(owners.size / _MOST_PARTS))
    added = AuxiliarySet(
        estimator.parts, pictures, angles, owners[chosen], np.concatenate(ids)[chosen]
    )
    targets = estimator.embed(added.outputs(slice(None))).reshape(len(added), -1)
    share = _GREATEST_SHARE * min(1, math.sqrt(len(added) / _PARTS_FOR_GREATEST_SHARE))
    weight = share * fit.solution.n_samples / len(added)
    progress(_CUTTING, "Solving for every λ")
    solution = fit.solution.extended(estimator.kernel, added.inputs(slice(None)), targets, weight)
    extended = replace(fit, solution=solution, added=(*fit.added, (added, weight)))
    return model.with_fit(extended.with_lam(model.lam))


class Effect(NamedTuple):
    """What adapting a model does to one print. The errors are NaN without a label of its own."""

    name: str
    change_degrees: float
    confidence_before: float
    confidence_after: float
    rmsd_before: float
    rmsd_after: float


def effects(
    model: OrientationModel,
    adapted: OrientationModel,
    prints: Prints,
    *,
    damage: Damage = UNDAMAGED,
    period: float | None = None,
    progress: Progress = silent,
) -> list[Effect]:
    """The effect on each image that has a print. Those whose field has moved most come first."""
    found = []
    for done, item in enumerate(as_prints(prints)):
        progress(done / len(prints), "")
        before, after = (
            Prediction.of(own, item, damage=damage, period=period) for own in (model, adapted)
        )
        if after.found_print:
            change = score(after.field.angle, before.field.angle, after.field.mask)
            effect = Effect(
                name=item.name,
                change_degrees=change.rmsd,
                confidence_before=before.quality.confidence,
                confidence_after=after.quality.confidence,
                rmsd_before=before.score.rmsd,
                rmsd_after=after.score.rmsd,
            )
            found.append(effect)
    return sorted(found, key=lambda effect: -effect.change_degrees)


def _locate(
    model: OrientationModel,
    pixels: Array,
    corrections: Corrections,
    mask: ArrayLike | None,
    period: float | None = None,
) -> Finding:
    way, needs_period = model.way, model.period is not None
    given = None if mask is None else as_mask(mask, pixels.shape)
    found = locate(pixels, way, mask=given, period=period, needs_period=needs_period)
    return under_paint(found, corrections, pixels, way) if corrections.paints else found


def _labelled_parts(
    model: OrientationModel, pixels: Array, label: Corrections | ArrayLike, mask: Array | None
) -> list[tuple[Picture, Array, Array]]:
    """The picture, its angles and the ids of the parts on a label; nothing if there are none."""
    check_patch_fits(pixels.shape, model.patch_size)
    found = _locate(
        model, pixels, label if isinstance(label, Corrections) else UNCORRECTED, mask=mask
    )
    if isinstance(label, Corrections):
        angle = stroke_label(label.strokes, pixels.shape, found.period or USUAL_PERIOD)
    else:
        angle = as_label(label, pixels.shape)
    picture = model.picture(pixels, found.mask, model.scale_for(pixels.shape, found.period))
    shape = picture.mask.shape
    labelled = picture.mask & (resize(~np.isnan(angle), shape) > 0)
    estimator = model.estimator
    ids, _ = estimator.parts.distribution(replace(picture, mask=labelled))
    if not ids.size:
        return []
    ids = _thinned(ids, width=shape[1])
    whole = Decoded(filled(angle, known=~np.isnan(angle)), confidence=np.ones_like(angle))
    return [(picture, resize_field(whole, shape).value, ids)]


def _thinned(ids: Array, width: int) -> Array:
    """The first of the patches `ids` in each square of `_SPACING` pixels."""
    squares = np.stack(np.divmod(ids, width)) // _SPACING
    _, first = np.unique(squares, axis=1, return_index=True)
    return ids[np.sort(first)]
