"""What the Simulation page says of its curves, and of where they stop being a good guide."""

from collections.abc import Sequence

import streamlit as st

from lsp.core.theory import CONDITIONS
from lsp.simulation.data import Problem
from lsp.simulation.ridge import LAMS
from lsp.simulation.study import Study, most_parts
from lsp.simulation.tables import MeanError
from lsp.simulation.theory import best_global_lam, expected_for, global_error_at
from lsp.ui.locality.scale import measured_prints
from lsp.ui.simulation import controls

_SMALLEST_TRUSTED_SIZE = 20  # Of k and of n.
_NOTICEABLE = 1.03  # A factor on the error.

CURVES = (
    "Lines are the expected errors at each method's best λ, by our closed form, which is not in "
    "the paper. Dots are simulated means ± one standard error."
)
THEOREM = (
    "The dashed line has Theorem 4's slope: $n^{-1/4}$, and $(n|P|)^{-1/4}$ if the parts are "
    f"independent. {CONDITIONS} **Here it is an analogy, not a prediction:** this kernel is "
    "unbounded, λ is chosen by hold-out, and the theorem's constant is unknown."
)
_WHY_ABOVE = """
The curve gives Local-LS its best λ. The simulation must choose λ from a fifth of the examples.
At a small γ the parts of one example are near copies, so the held-out parts say little more than
the few held-out examples would, and a poor λ often wins. At a large γ every held-out part counts.

We tested this on the same training data: when λ is chosen by the true test error, or set to the
formula's value, the dots fall onto the curve. At γ = 0 the gap is often small again, because there
is little to learn at any λ.

All dots of one run share their draws, so after a few runs they tend to miss in the same direction.
"""


def reading(study: Study, expected: Sequence[MeanError]) -> str:
    """The problem, and what the curves of one γ say at the most parts."""
    most, (gamma,) = max(study.n_parts), study.gammas
    errors = {row.method: row.expected_mse for row in expected if row.n_parts == most}
    return (
        f"Each of {study.n_train} examples is a row of |P| parts, and each part's output follows "
        f"{'a' if study.problem.variation else 'the same'} hidden linear rule, plus noise. At "
        f"γ = {gamma:g} and {most} parts, learning from all the parts at once has an error of "
        f"**{errors['local']:.2f}**. Learning from whole examples has {errors['global']:.2f}, and "
        f"a separate rule for each part {errors['independent']:.2f}."
    )


def prints_gamma(problem: Problem) -> float:
    """Where the measured prints lie on this page's scale of γ."""
    prints = measured_prints()
    return prints.gamma * (prints.stride if problem.distance == "absolute" else prints.width)


def place_prints(problem: Problem) -> None:
    """Connect this page's γ with Locality's."""
    prints, gamma = measured_prints(), prints_gamma(problem)
    span = f"whole example, and a print is about {prints.width:.0f}"
    if problem.distance == "absolute":
        span = f"step between parts, and such a step is {prints.stride}"
    st.button(
        f"Prints lie near γ = {gamma:.2g}",
        help="Look at that γ.",
        on_click=controls.FOCUS.set,
        args=(min(controls.FOCUS.options, key=lambda stop: abs(stop - gamma)),),
        icon=":material/fingerprint:",
    )
    with st.expander("Why is γ so much smaller on Locality?"):
        st.write(
            f"There it is per pixel: {prints.gamma:.3f} for {prints.title}. Here it is per {span} "
            f"pixels across, which makes {gamma:.2g}."
        )
        st.write(
            "The likeness is rough. A print's parts fill a plane and not a row, its neighbouring "
            f"patches are only about {prints.nearby:.0%} correlated where these are near copies, "
            "and its rule is not linear."
        )


def why_above() -> None:
    with st.expander("Why does simulated Local-LS lie above its curve at a small γ?"):
        st.markdown(_WHY_ABOVE)


def title(problem: Problem, subject: str, n_train: int | None) -> str:
    """The title of a downloaded figure."""
    settings = [f"k = {problem.dim}", f"noise {problem.noise:g}", f"seed {problem.seed}"]
    if n_train:
        settings.insert(1, f"n = {n_train}")
    if problem.variation:
        settings.append(f"w varies by {problem.variation:g}")
    if problem.distance == "absolute":
        settings.append("d = |p − q|")
    if problem.n_test:
        settings.append(f"{problem.n_test:,} test examples")
    return f"{subject}\n{', '.join(settings)}"


def caveats(studies: Sequence[Study], *, shows_global: bool) -> list[str]:
    """What a reader must know before trusting these studies' curves, or waiting for their dots."""
    problem, found = studies[0].problem, []
    too_large = [
        f"more than {most_parts(problem.dim, study.n_train)} parts at n = {study.n_train}"
        for study in studies
        if max(study.n_parts) > most_parts(problem.dim, study.n_train)
    ]
    if too_large:
        found.append(
            f"It takes too much memory to simulate {' or '.join(too_large)}, so only the expected "
            "error is shown there."
        )
    if min(problem.dim, *(study.n_train for study in studies)) < _SMALLEST_TRUSTED_SIZE:
        found.append(
            "The closed form is exact as k and n grow. Where either is below "
            f"{_SMALLEST_TRUSTED_SIZE} it is only a rough guide."
        )
    if problem.variation:
        found.append(
            "Local-LS's closed form treats the differences between the parts' w as further noise, "
            "which is an approximation."
        )
    if shows_global:
        found += _lam_out_of_range(studies[0])
    return found


def _lam_out_of_range(study: Study) -> list[str]:
    """The largest λ that is tried costs Global-LS most at the least γ and the most parts."""
    problem, gamma, count, n = study.problem, min(study.gammas), max(study.n_parts), study.n_train
    best, largest = best_global_lam(problem, n_parts=count, n_train=n), float(LAMS.max())
    if best <= largest:
        return []
    expected = expected_for(problem, gammas=[gamma], n_parts=[count], n_train=n)["global"].item()
    limited = global_error_at(problem, lam=largest, gamma=gamma, n_parts=count, n_train=n)
    if limited < _NOTICEABLE * expected:
        return []
    return [
        f"The simulation tries λ only up to {largest:g}, as the paper does, while Global-LS's best "
        f"is {best:,.0f} at {count} parts. So at γ = {gamma:g} expect its simulated error near "
        f"{limited:.2f}, and not the {expected:.2f} of its best λ."
    ]
