"""The Simulation page's settings."""

import streamlit as st

from lsp.core.parameters import SEED as ANY_SEED
from lsp.errors import InputError
from lsp.simulation import parameters
from lsp.simulation.data import Problem
from lsp.ui.widgets.settings import Setting, more, preset_buttons, toggle

_PAPER_TEST_EXAMPLES = 1000
_TENTHS_OF_A_DECADE = (1, 1.3, 1.6, 2, 2.5, 3, 4, 5, 6, 8)


def _decades(*powers: int) -> list[float]:
    return [float(f"{digits}e{power}") for power in powers for digits in _TENTHS_OF_A_DECADE]


GAMMAS = Setting.of(parameters.GAMMAS, default=(0.0, 0.2, 0.6, 1.6, 10.0), kind="several")
FEWEST = Setting.of(
    parameters.N_PARTS,
    key="fewest",
    label="Fewest parts |P|",
    default=1,
    help="The curves start at this number of parts.",
)
MOST = Setting.of(
    parameters.N_PARTS,
    key="most",
    label="Most parts |P|",
    default=100,
    help="The curves end at this number of parts.",
)
DIM = Setting.of(parameters.DIM, default=300)
N_TRAIN = Setting.of(parameters.N_TRAIN, key="n", default=40)
NOISE = Setting.of(parameters.NOISE, key="sd")
RUNS = Setting.of(parameters.RUNS, default=10)
SEED = Setting.of(ANY_SEED, key="run_seed", kind="number")
VARIATION = Setting.of(parameters.VARIATION)
ABSOLUTE = toggle("absolute", "Distance d = |p − q|", parameters.DISTANCE.help.replace("|", r"\|"))
SAMPLED = toggle(
    "sampled",
    "Sampled test set",
    "Score each fit on 1,000 drawn examples, as the paper does. Otherwise its exact error over all "
    "new examples is computed, which is several times faster.",
)
FOCUS = Setting(
    key="focus",
    label="γ to look at",
    default=1.6,
    options=(0.0, *_decades(-2, -1, 0, 1), 100.0),
    help="γ says how fast the likeness of two parts fades with their distance. At 0 all the parts "
    "of an example are copies, and at 100 they are nearly independent.",
)
FOCUS_PARTS = Setting(
    key="focus_parts",
    label="|P| to look at",
    default=20,
    options=(*range(1, 10), *(round(count) for count in _decades(1, 2) if count <= 500)),
    help="The ring on the map is at this number of parts. A click on the map moves it too.",
)
VIEW = Setting(
    key="simulation_view",
    label="View",
    default="one",
    options={
        "one": "One γ",
        "curves": "The paper's figure",
        "advantage": "Advantage",
        "scaling": "Scaling",
    },
    help="See the errors against |P| at one γ or at several, Local-LS's advantage over γ and "
    "|P|, or its error against n.",
    kind="buttons",
)
SIZES = (GAMMAS, FEWEST, MOST, DIM, N_TRAIN, NOISE, RUNS)
ALL = (*SIZES, VARIATION, ABSOLUTE, SAMPLED, SEED, FOCUS, FOCUS_PARTS, VIEW)

_PAPER = {
    GAMMAS.key: parameters.PAPER_GAMMAS,
    FEWEST.key: min(parameters.PAPER_PARTS),
    MOST.key: max(parameters.PAPER_PARTS),
    DIM.key: parameters.DIM.default,
    N_TRAIN.key: parameters.N_TRAIN.default,
    NOISE.key: parameters.NOISE.default,
    RUNS.key: parameters.RUNS.default,
}


def sidebar() -> None:
    with st.sidebar:
        preset_buttons(
            {"Classroom": {}, "Paper": _PAPER},
            SIZES,
            help="Classroom takes seconds to simulate. Paper is the size of its Fig. 5.",
        )
        with st.container():  # It keeps the controls below in their places.
            if VIEW.value == "curves":
                GAMMAS.show()
        for setting in (MOST, N_TRAIN, NOISE):
            setting.show()
        with more([VARIATION, ABSOLUTE, SAMPLED, SEED]):
            for setting in (FEWEST, DIM, RUNS, SAMPLED, SEED):
                setting.show()
            st.caption("Beyond the paper")
            VARIATION.show()
            ABSOLUTE.show()


def problem() -> Problem:
    """What all cells share."""
    return Problem(
        dim=DIM.value,
        noise=NOISE.value,
        seed=SEED.value,
        variation=VARIATION.value,
        distance="absolute" if ABSOLUTE.value else "relative",
        n_test=_PAPER_TEST_EXAMPLES if SAMPLED.value else 0,
    )


def gammas() -> tuple[float, ...]:
    """The values of γ, of which there must be one."""
    if not GAMMAS.value:
        raise InputError("Choose at least one value of γ in the sidebar.")
    return GAMMAS.value


def part_counts() -> tuple[int, ...]:
    """The values of |P| from the fewest to the most."""
    low, high = sorted((FEWEST.value, MOST.value))
    return tuple(count for count in parameters.N_PARTS.offered if low <= count <= high)
