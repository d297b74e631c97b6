"""The simulation's settings. Their defaults are the paper's."""

from collections.abc import Iterable
from typing import Any

from lsp.core.parameters import Parameter, steps
from lsp.errors import InputError

MOST_VALUES = 1000
PAPER_GAMMAS = (0.0, 0.1, 0.2, 0.6, 1.6, 4.0, 10.0)
PAPER_PARTS = (1, 2, 5, 10, 20, 50, 100, 200)

GAMMAS = Parameter(
    name="gammas",
    title="Values of γ",
    default=PAPER_GAMMAS,
    help="Parts p and q of an input have the covariance exp(−γ d(p, q)). At γ = 0 all parts are "
    "copies, and a large γ makes them independent.",
    limits=(0.0, float("inf")),
    offered=(0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 1.0, 1.6, 2.5, 4.0, 10.0, 30.0, 100.0),
)
N_PARTS = Parameter(
    name="n_parts",
    title="Values of |P|",
    default=PAPER_PARTS,
    help="An input and its output have this many parts.",
    limits=(1, 2000),
    offered=(1, 2, 5, 10, 20, 50, 100, 200, 500),
)
DIM = Parameter(
    name="dim",
    title="Part dimension k",
    default=1000,
    help="Each part of an input is a vector of this length, and so is the true weight vector w.",
    limits=(1, 4000),
    offered=(5, 10, 20, 50, 100, 200, 300, 500, 1000, 2000),
)
N_TRAIN = Parameter(
    name="n_train",
    title="Training examples n",
    default=100,
    help="Each method learns from this many whole examples. It holds out a fifth of them to "
    "choose λ, and is then fitted to all.",
    limits=(5, 4000),
    offered=(5, 10, 20, 30, 40, 60, 100, 200, 400),
)
NOISE = Parameter(
    name="noise",
    title="Noise",
    default=0.5,
    help="This is the standard deviation of ε in y = wᵀx + ε. No method can get below its square.",
    limits=(0.0, 1000.0),
    offered=steps(0, 2, 0.1),
)
RUNS = Parameter(
    name="runs",
    title="Runs",
    default=100,
    help="The error is averaged over this many independent draws of w and of the training data.",
    limits=(1, 1_000_000),
    offered=(1, 2, 3, 5, 10, 20, 50, 100, 200),
)
VARIATION = Parameter(
    name="variation",
    title="Let w vary by part",
    default=0.0,
    help="At 0 all parts share one w, as in the paper. At 1 each part has an unrelated one, which "
    "breaks between-locality, so that Local-LS loses.",
    limits=(0.0, 1.0),
    offered=steps(0, 1, 0.1),
)
DISTANCE = Parameter(
    name="distance",
    title="Distance",
    default="relative",
    help="The paper's relative distance is |p − q| / |P|, under which more parts also lie closer "
    "together. The absolute one is |p − q|.",
    choices=("relative", "absolute"),
)
N_TEST = Parameter(
    name="n_test",
    title="Test examples",
    default=0,
    help="Each fit is scored on this many new examples; the paper draws 1,000. With 0 its exact "
    "error over all new examples is computed, which is faster.",
    limits=(0, 100_000),
)


def check_each(parameter: Parameter[Any], values: Iterable[float] | float) -> tuple[Any, ...]:
    """Check the values along one side of the grid. A single number counts as a list of one."""
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not 1 <= len(listed) <= MOST_VALUES:
        raise InputError(
            f"{parameter.name} must hold from 1 to {MOST_VALUES:,} values, not {len(listed):,}."
        )
    return tuple(parameter.check(value) for value in listed)
