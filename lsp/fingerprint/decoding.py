"""The last steps of decoding a field: borrowing votes where it is in doubt, and smoothing it.

`SquaredAngleLoss` gives a field of the squared loss the confidence that the angular loss would.

`borrow`: where a whole region is in doubt, confident parts nearby vote too, and the angular loss is
minimised again with those votes added. A core or a delta is doubtful as well, but only at a point,
and is left alone.

`smooth`: a part is too small to tell a gentle flow with some noise on it from the flank of a core.
The decoded field can tell, because its smoothed directions still turn sharply around a core or a
delta. So the field is smoothed where its flow is gentle, and spared where it turns.

`follow_curves`: smoothing, and features that look far, flatten waves such as those of fibres. Where
much of the image is clean and plainly runs another way, its own gradients are taken. Where it is
less clean, or only a spot differs, either may be right, and only the confidence falls. The
gradients are also taken where nothing is known anywhere, since smoothing would spread one chance
direction there.

All take their means on cells of `CELL` pixels a side.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lsp.core import Decoded, EntrywiseLoss, SquaredLoss
from lsp.core.angles import doubled, to_polar
from lsp.core.arrays import Array
from lsp.core.losses import Evidence
from lsp.imaging.filters import blur, enlarge, pool
from lsp.imaging.tensors import CELL, bounding_box

_REGION_SIGMA = 20  # In pixels: doubt is averaged over a region this wide.
_REACH_SIGMA = 24  # In pixels: votes are borrowed from this far.
_BORROWING_DOUBT = 0.2  # A region whose mean doubt is below this borrows nothing.
_GAIN = 20  # The weight of the borrowed vote, per unit of doubt beyond that.


class SquaredAngleLoss(SquaredLoss):
    """The squared loss on angles, which regresses `(cos 2η, sin 2η)` too.

    Those have no say in the answer. They give its confidence: one minus twice the sin² that the
    estimator expects of it, as under the angular loss.
    """

    def __init__(self, *, weighted_mean: bool) -> None:
        super().__init__(weighted_mean=weighted_mean)
        self.channels += 2

    def embed(self, parts: Array) -> Array:
        return np.concatenate([super().embed(parts), doubled(parts)], axis=1)

    def choose(self, mean: Array) -> Decoded:
        angle = super().choose(mean[:-2]).value
        along = mean[-2] * np.cos(2 * angle) + mean[-1] * np.sin(2 * angle)
        return Decoded(angle, np.maximum(np.minimum(along, 2 - along), 0))

    def decode(self, evidence: Evidence) -> Decoded:
        return EntrywiseLoss.decode(self, evidence)


def borrow(decoded: Decoded, mask: Array) -> Decoded:
    """The directions with the borrowed votes. The confidence stays the pixel's own."""
    own, borrowed = own_and_borrowed(decoded, mask)
    angle, _ = to_polar(*(own + borrowed))
    return Decoded(value=angle, confidence=decoded.confidence)


def own_and_borrowed(decoded: Decoded, mask: Array) -> tuple[Array, Array]:
    """Each pixel's two votes, as `(2, H, W)` doubled-angle vectors on the confidence's scale."""
    own = decoded.confidence * np.stack([np.cos(2 * decoded.value), np.sin(2 * decoded.value)])
    inside = mask.astype(np.float32)
    trust = decoded.confidence * inside
    doubt = (1 - decoded.confidence) * inside
    regional_doubt = _local_ratio(doubt, inside, _REGION_SIGMA)
    need = _GAIN * np.maximum(regional_doubt - _BORROWING_DOUBT, 0)
    offered = []
    for channel in own:
        # A vote is as long as its trust, so this mean weights each direction by trust squared.
        nearby = _local_ratio(trust * channel, trust * trust, _REACH_SIGMA)
        offered.append(enlarge(need * nearby, float(CELL), *mask.shape))
    return own, doubt * np.stack(offered)


def _local_ratio(values: Array, weights: Array, sigma: float) -> Array:
    """For each cell, the Gaussian-weighted sum of the `values` over that of the `weights`."""
    total = blur(pool(values, CELL), sigma / CELL)
    mass = blur(pool(weights, CELL), sigma / CELL)
    return total / (mass + np.float32(1e-6))


@dataclass(frozen=True)
class _Round:
    """One round of smoothing. Each sigma is in pixels.

    Attributes:
        sigma: of the mean that replaces the directions.
        turning_sigma: over which that mean's turning is measured, from 0 for none to 1.
        tolerated_turning: at this much turning, the mean's share has fallen to 1/e.
    """

    sigma: float
    turning_sigma: float
    tolerated_turning: float


_WIDE = _Round(sigma=28, turning_sigma=10, tolerated_turning=0.2)
_NARROW = _Round(sigma=14, turning_sigma=12, tolerated_turning=0.08)
_WIDEST_SHARE = 0.11  # Of the print's side. A wider mean would flatten a small print's pattern.

# A direction's weight in a mean is a power of the confidence close around it.
_TRUST_SIGMA = 6
_TRUST_POWER = 4

# The wide round is for regions in doubt. It sets in between these two mean doubts.
_DOUBT_SIGMA = 30
_IN_DOUBT = (0.15, 0.26)

_CEILING_SIGMA = 16  # No pixel is more confident than its surroundings of this size.
_DOUBT_DISCOUNT = 0.1  # In a region in doubt, that ceiling is lower by this share.


class _Blend(NamedTuple):
    """What smoothing does to each cell. Each array is `(channels, rows, columns)`.

    Attributes:
        kept: the share of its own vector that a pixel keeps.
        added: the doubled-angle vector that is added to that.
        ceiling: the most confidence that a pixel may have.
    """

    kept: Array
    added: Array
    ceiling: Array


def smooth(decoded: Decoded, mask: Array) -> Decoded:
    """The smoothed directions, with a more cautious confidence.

    That falls where a pixel's direction had to change, where it departs from a gentle flow, and
    where its surroundings are in doubt. A crease or a letter can look just like ridges to a part.
    """
    if not mask.any():
        return decoded
    _, crop = bounding_box(mask)
    inside = np.ascontiguousarray(mask[crop], np.float32)
    cover = pool(inside, CELL)

    def in_cells(channels: Array) -> Array:
        sums = np.stack([pool(channel * inside, CELL) for channel in channels])
        return sums / (cover + np.float32(1e-9))

    def in_pixels(channels: Array) -> Array:
        return np.stack([enlarge(channel, float(CELL), *inside.shape) for channel in channels])

    own = doubled(decoded.value[crop].reshape(1, -1)).reshape(2, *inside.shape)
    own_confidence = decoded.confidence[crop]
    blend = _blend(in_cells(own), in_cells(own_confidence[None]), cover)
    vectors = in_pixels(blend.kept) * own + in_pixels(blend.added)

    angle, confidence = decoded.value.copy(), decoded.confidence.copy()
    angle[crop], length = to_polar(*vectors)
    agreement = 0.5 + 0.5 * (own * vectors).sum(axis=0) / (length + np.float32(1e-9))  # cos²
    (ceiling,) = in_pixels(blend.ceiling)
    confidence[crop] = np.clip(np.minimum(own_confidence * agreement, ceiling), 0, 1)
    return Decoded(value=angle, confidence=confidence)


def _blend(vectors: Array, confidence: Array, cover: Array) -> _Blend:
    """Smooth the cells' `vectors`. `cover` is the share of each cell that is foreground."""
    (nearby_confidence,) = _mean(confidence, cover, _TRUST_SIGMA)
    trust = cover * (nearby_confidence**_TRUST_POWER + np.float32(1e-6))
    doubt = _mean(1 - confidence, cover, _DOUBT_SIGMA)
    in_doubt = _ramp(doubt, _IN_DOUBT)

    side = CELL * math.sqrt(cover.sum())
    widest = replace(_WIDE, sigma=min(_WIDE.sigma, _WIDEST_SHARE * side))
    wide, wide_gentleness = _smoothed(vectors, trust, cover, widest)
    wide_share = in_doubt * wide_gentleness
    bridged = (1 - wide_share) * vectors + wide_share * wide
    narrow, narrow_share = _smoothed(bridged, trust, cover, _NARROW)

    departure = 1 - (_directions(bridged) * _directions(wide)).sum(axis=0)  # 2 sin²
    ceiling = _mean(confidence, cover, _CEILING_SIGMA) * (1 - _DOUBT_DISCOUNT * in_doubt)
    return _Blend(
        kept=(1 - narrow_share) * (1 - wide_share),
        added=(1 - narrow_share) * wide_share * wide + narrow_share * narrow,
        ceiling=ceiling * np.maximum(1 - wide_gentleness * departure, 0),
    )


def _smoothed(vectors: Array, trust: Array, cover: Array, how: _Round) -> tuple[Array, Array]:
    """The smoothed `vectors`, and how gentle their flow is, from 0 to 1."""
    mean = _mean(vectors, trust, how.sigma)
    turning = np.maximum(1 - np.hypot(*_mean(_directions(mean), cover, how.turning_sigma)), 0)
    # A mean flattens curves. Adding the mean of what it left out (Tukey's twicing) restores them.
    restored = mean + _mean(vectors - mean, trust, how.sigma)
    return restored, np.exp(-turning / how.tolerated_turning)


def _directions(vectors: Array) -> Array:
    return vectors / (np.hypot(*vectors) + np.float32(1e-9))


def _mean(channels: Array, weights: Array, sigma: float) -> Array:
    """The weighted Gaussian mean of each of the `channels` around each cell."""
    mass = blur(weights, sigma / CELL) + np.float32(1e-20)
    return np.stack([blur(weights * channel, sigma / CELL) / mass for channel in channels])


_CURVE_SIGMA = 10  # In pixels: the image is held against the field over a region this wide.
# Each of these sets in between two values. Text that lies over a print is never clean.
_CLEAR, _CLEAN = (0.55, 0.7), (0.7, 0.78)  # The mean coherence of the gradients.
_DISAGREEING = (0.04, 0.08)  # The mean sin² between the two, weighted by that coherence.
_DISAGREEMENT_DISCOUNT = 0.4
_WIDESPREAD = (0.12, 0.2)  # Of the mask. In one spot, the field may know better, as from a stroke.
_INFORMED = (0.37, 0.42)  # The mean confidence.


def follow_curves(decoded: Decoded, gradients: Array, mask: Array) -> Decoded:
    """`gradients` are the image's own doubled-angle vectors, `(rows, columns, 2)` on the cells."""
    cells, crop = bounding_box(mask)
    seen = np.moveaxis(gradients[cells], -1, 0)
    cover = pool(np.ascontiguousarray(mask[crop], np.float32), CELL)
    height, width = mask[crop].shape
    centres = np.ix_(
        *(
            np.minimum(np.arange(CELL // 2, side + CELL // 2, CELL), side - 1)
            for side in (height, width)
        )
    )
    turn = 2 * decoded.value[crop][centres]
    coherence = np.hypot(*seen)
    apart = (coherence - seen[0] * np.cos(turn) - seen[1] * np.sin(turn)) / 2
    coherence, apart = _mean(np.stack([coherence, apart]), cover, _CURVE_SIGMA)
    known = np.average(decoded.confidence[crop][centres], weights=cover)
    disagreeing = _ramp(apart, _DISAGREEING)
    disputed = disagreeing * _ramp(coherence, _CLEAR)
    curved = disagreeing * _ramp(coherence, _CLEAN)
    curved *= _ramp(np.average(curved, weights=cover), _WIDESPREAD)
    followed = np.maximum(curved, 1 - _ramp(known, _INFORMED))
    if not (disputed + followed)[cover > 0].any():
        return decoded

    def in_pixels(values: Array) -> Array:
        return enlarge(np.ascontiguousarray(values, np.float32), float(CELL), height, width)

    angle, confidence = decoded.value.copy(), decoded.confidence.copy()
    own = doubled(angle[crop].reshape(1, -1)).reshape(2, height, width)
    taken = np.stack([in_pixels(channel) for channel in followed * _directions(seen)])
    angle[crop], _ = to_polar(*(in_pixels(1 - followed) * own + taken))
    confidence[crop] *= in_pixels(1 - _DISAGREEMENT_DISCOUNT * disputed * (1 - followed))
    return Decoded(value=angle, confidence=confidence)


def _ramp(values: Array, span: tuple[float, float]) -> Array:
    low, high = span
    return np.clip((values - low) / (high - low), 0, 1)
