"""The Simulation page's settings, and the studies that they describe."""

from typing import Any

import streamlit as st

from lsp.core.parameters import steps
from lsp.errors import InputError
from lsp.simulation.data import Problem
from lsp.simulation.study import PAPER_GAMMAS, Study
from lsp.ui.reproduce import call, command
from lsp.ui.settings import Setting, preset_buttons, toggle

_COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_RATES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 1.0, 1.6, 2.5, 4.0, 10.0, 30.0, 100.0)

GAMMAS = Setting(
    "gammas",
    "Values of γ",
    (0.0, 0.2, 0.6, 1.6, 10.0),
    _RATES,
    r"$M_{pq} = \exp(-\gamma\, d(p, q))$: at 0 all parts are copies, and a large γ makes them "
    "independent.",
    "several",
)
FEWEST = Setting("fewest", "Fewest parts |P|", 1, _COUNTS, "Where the range of $|P|$ starts.")
MOST = Setting("most", "Most parts |P|", 100, _COUNTS, "Where the range of $|P|$ ends.")
DIM = Setting(
    "dim",
    "Part dimension k",
    300,
    (5, 10, 20, 50, 100, 200, 300, 500, 1000, 2000),
    "$k$: the length of a part $x_p$, and of $w$.",
)
N_TRAIN = Setting(
    "n",
    "Training examples n",
    40,
    (5, 10, 20, 30, 40, 60, 100, 200, 400),
    "$n$: whole examples. A fifth is held out to choose λ.",
)
NOISE = Setting(
    "sd",
    "Noise",
    0.5,
    steps(0, 2, 0.1),
    r"The standard deviation of $\varepsilon$ in $y_p = w^\top x_p + \varepsilon$.",
)
RUNS = Setting(
    "runs",
    "Runs",
    10,
    (1, 2, 3, 5, 10, 20, 50, 100, 200),
    "Independent draws of $w$ and of the data, over which the error is averaged.",
)
SEED = Setting("run_seed", "Seed", 0, range(10**6), "Fixes every run's $w$, $x$ and ε.", "number")
VARIATION = Setting(
    "variation",
    "Let w vary by part",
    0.0,
    steps(0, 1, 0.1),
    "At 1 each part has an unrelated $w_p$. That breaks between-locality, and Local-LS loses.",
)
ABSOLUTE = toggle(
    "absolute",
    "Distance d = |p − q|",
    "In place of the paper's $|p - q| / |P|$, under which more parts also lie closer together.",
)
SAMPLED = toggle(
    "sampled",
    "Sampled test set",
    "Score on 1,000 drawn examples $x$ as the paper does, in place of the exact expected error.",
)
FOCUS = Setting(
    "focus",
    "γ to look at",
    1.6,
    _RATES,
    "The γ of the matrix $M(γ)$, of the drawn example and of the Scaling view.",
)
VIEW = Setting(
    "simulation_view",
    "View",
    "curves",
    {
        "curves": "Error curves",
        "advantage": "Advantage",
        "scaling": "Scaling",
        "theorem": "Theorem 4",
    },
    "What to show of the test MSE.",
    "buttons",
)
SIZES = (GAMMAS, FEWEST, MOST, DIM, N_TRAIN, NOISE, RUNS)
EXTRAS = (VARIATION, ABSOLUTE, SAMPLED, SEED)
ALL = (*SIZES, *EXTRAS, FOCUS, VIEW)

_PAPER = {
    "gammas": PAPER_GAMMAS,
    "fewest": 1,
    "most": 200,
    "dim": 1000,
    "n": 100,
    "sd": 0.5,
    "runs": 100,
}


def sidebar() -> None:
    with st.sidebar:
        preset_buttons(
            {"Classroom": {}, "Paper": _PAPER},
            SIZES,
            "Classroom takes seconds. Paper is the size of its Fig. 5.",
        )
        for setting in SIZES:
            setting.show()
        st.caption("Beyond the paper")
        for setting in EXTRAS[:2]:
            setting.show()
        with st.expander("Advanced"):
            for setting in EXTRAS[2:]:
                setting.show()


def current_studies(scaling: bool) -> list[Study]:
    """The study of γ against |P|, or for `scaling` one per `n` at a single γ."""
    if not GAMMAS.value:
        raise InputError("Choose at least one value of γ in the sidebar.")
    distance = "absolute" if ABSOLUTE.value else "relative"
    problem = Problem(
        DIM.value, NOISE.value, SEED.value, VARIATION.value, distance, 1000 * SAMPLED.value
    )
    low, high = sorted((FEWEST.value, MOST.value))
    counts = [count for count in _COUNTS if low <= count <= high]
    if not scaling:
        return [Study.of(problem, GAMMAS.value, counts, N_TRAIN.value, RUNS.value)]
    sizes = sorted({max(5, round(N_TRAIN.value * factor)) for factor in (0.25, 0.5, 1, 2, 4)})
    return [Study.of(problem, [FOCUS.value], counts[::-2][:4][::-1], n, RUNS.value) for n in sizes]


def snippets(studies: list[Study], runs: int) -> dict[str, list[str]]:
    python, shell = ["import lsp", ""], []
    for study in studies:
        grid: dict[str, Any] = {"gammas": list(study.gammas), "n_parts": list(study.n_parts)}
        settings = grid | {"n_train": study.n_train, "runs": runs} | vars(study.problem)
        python += [
            "result = " + call("lsp.simulate", **settings),
            'print(result.mse["local"].mean(axis=2))',
        ]
        shell.append(command("simulate", out=f"simulation-n{study.n_train}", **settings))
    return {"python": python, "bash": shell}
