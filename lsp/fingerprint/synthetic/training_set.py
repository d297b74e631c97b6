"""The generated prints that the default model learns from."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, silent
from lsp.fingerprint.synthetic import degradations
from lsp.fingerprint.synthetic.impression import ImpressionStyle, impress, to_eight_bits
from lsp.fingerprint.synthetic.patterns import PATTERNS, Flow, Span
from lsp.fingerprint.synthetic.synthesis import Anatomy, SyntheticPrint, draw_finger
from lsp.imaging.filters import smooth_noise
from lsp.runs.sharing import clearable

N_PRINTS = 400

_STREAM = 7
_SHAPE = (288, 256)
_PERIOD: Span = (6.5, 12.5)
_HAIRPIN: Span = (0, 0.9)
_ELONGATION: Span = (0, 1.8)
_FINE_WARP: Span = (0, 0.01)
_BROAD_WARP: Span = (0.03, 0.13)
_WANDER: Span = (0.02, 0.1)
_MASK_WOBBLE = 3
_MASK_WOBBLE_SIZE = 15


@dataclass(frozen=True)
class Condition:
    """One way in which a print comes about.

    Attributes:
        damage: as for `generate_print`.
        degradation: what happens to the image afterwards.
        trim: how many pixels the frame cuts off each side.
        mask_margin: how many pixels the mask reaches beyond the outline. One that is found or
            drawn is never exact.
    """

    damage: Span = (0, 0.75)
    impression: ImpressionStyle = field(default_factory=ImpressionStyle)
    degradation: Callable[[Array, np.random.Generator], Array] | None = None
    trim: Span = (0, 40)
    mask_margin: Span = (-4, 6)


# Ink fills most valleys right up to the rim.
_WET = ImpressionStyle(
    pressure=(0.7, 1.5), pressure_limits=(-1.4, 1.9), rim_relief=(-0.5, 0.2), ink_sharpness=(3, 6)
)
# Ridges break up into dots.
_DRY = ImpressionStyle(
    pressure=(-1.1, -0.4), roughness=0.35, rim_width=(10, 40), ink_sharpness=(2, 5)
)

# Grain eats into ridges and valleys alike.
_GRAINY = ImpressionStyle(roughness=0.45, roughness_size=(0.8, 1.6), grain=1)

CONDITIONS = (
    Condition(damage=(0, 0.3)),
    Condition(),
    Condition(damage=(0, 0.5), degradation=degradations.Writing()),
    Condition(damage=(0.1, 0.5), impression=_WET),
    Condition(damage=(0, 0.5), degradation=degradations.CapacitiveSensor(), trim=(45, 75)),
    Condition(damage=(0, 0.5), degradation=degradations.LostRegions()),
    Condition(damage=(0, 0.4), trim=(55, 75)),
    Condition(damage=(0, 0.5), degradation=degradations.Surface()),
    Condition(damage=(0, 0.4), impression=_DRY),
    Condition(damage=(0.1, 0.6), degradation=degradations.Wrinkles()),
    Condition(),
    Condition(damage=(0, 0.1), trim=(0, 5), mask_margin=(20, 120)),
    Condition(damage=(0.2, 0.6), impression=_GRAINY, trim=(20, 60)),
    Condition(damage=(0, 0.5), degradation=degradations.Writing()),
    Condition(damage=(0, 0.5), degradation=degradations.CapacitiveSensor(), trim=(20, 60)),
    Condition(damage=(0, 0.5), degradation=degradations.Surface()),
)
"""The prints take turns through these and through `PATTERNS`. The two counts share no factor."""

_prints: dict[int, SyntheticPrint] = clearable()


def training_prints(progress: Progress = silent, count: int = N_PRINTS) -> list[SyntheticPrint]:
    """The first `count` prints of the default model's training set, which are a fair mixture.

    Each is generated once per process, so a call that was cancelled resumes where it stopped.
    """
    wanted = range(min(count, N_PRINTS))
    found = dict(_prints)
    missing = [index for index in wanted if index not in found]
    made = map_blocks(_training_print, missing, progress, "Generating damaged prints")
    for index, item in zip(missing, made, strict=True):
        found[index] = _prints.setdefault(index, item)
    return [found[index] for index in wanted]


def _training_print(index: int) -> SyntheticPrint:
    rng = np.random.default_rng([_STREAM, index])
    condition = CONDITIONS[index % len(CONDITIONS)]
    flow = Flow(
        hairpin=rng.uniform(*_HAIRPIN),
        elongation=rng.uniform(*_ELONGATION),
        fine_warp=_FINE_WARP,
        broad_warp=_BROAD_WARP,
    )
    finger = draw_finger(
        PATTERNS[index % len(PATTERNS)],
        shape=_SHAPE,
        period=rng.uniform(*_PERIOD),
        rotation=rng.uniform(-np.pi, np.pi),
        anatomy=Anatomy(flow=flow, wander=rng.uniform(*_WANDER)),
        rng=rng,
    )
    top, bottom, left, right = rng.uniform(*condition.trim, size=4).astype(int)
    height, width = _SHAPE
    frame = np.s_[top : height - bottom, left : width - right]
    whole = finger.ridges, finger.angle, finger.depth
    ridges, angle, depth = (array[frame].copy() for array in whole)

    image = impress(ridges, depth, rng.uniform(*condition.damage), condition.impression, rng)
    if condition.degradation is not None:
        image = to_eight_bits(condition.degradation(image, rng))
    wobble = _MASK_WOBBLE * smooth_noise(depth.shape, _MASK_WOBBLE_SIZE, rng)
    mask = depth + rng.uniform(*condition.mask_margin) + wobble > 0
    mask[0, 0] = False  # A label says where the print is only if it marks some background.
    return SyntheticPrint(image=image, angle=angle, mask=mask)
