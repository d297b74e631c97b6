"""The settings of `OrientationModel`."""

from typing import Any

from lsp.core.parameters import BANDWIDTH, LAM, N_CENTERS, N_SAMPLES, SEED, Parameter
from lsp.imaging.parts import EDGES, FEATURES, PATCH_SIZE, STRIDE, WEIGHTING

LOSS = Parameter(
    name="loss",
    title="Loss",
    default="angular",
    help="The angular loss sin²(θ − η) knows that directions wrap around. The squared loss "
    "(θ − η)² takes 1° and 179° to be far apart.",
    choices=("angular", "squared"),
)
BORROW = Parameter(
    name="borrow",
    title="Borrow where in doubt",
    default=False,
    help="In a region of low confidence, confident patches nearby vote too.",
)
SMOOTH = Parameter(
    name="smooth",
    title="Smooth away from cores",
    default=False,
    help="Average the predicted directions where they turn gently, and more widely where they are "
    "in doubt. Cores and deltas stay sharp.",
)
PERIOD: Parameter[float | None] = Parameter(
    name="period",
    title="Ridge period in pixels",
    default=None,
    help="This is the distance from one ridge to the next, about 9 pixels at 500 dpi. A model that "
    "knows the period of its training prints rescales any print whose own is far from it.",
    limits=(2.0, 1000.0),
    offered=(4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 22, 27, 36, 50, 70, 100),
)


MODEL_PARAMETERS: tuple[Parameter[Any], ...] = (
    PATCH_SIZE,
    STRIDE,
    LAM,
    BANDWIDTH,
    FEATURES,
    LOSS,
    N_SAMPLES,
    N_CENTERS,
    SEED,
    EDGES,
    WEIGHTING,
    BORROW,
    SMOOTH,
    PERIOD,
)
"""Those that the commands and the pages offer."""
