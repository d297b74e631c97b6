"""The Simulation page's views. Each draws the closed form at once, and the runs as they finish."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import streamlit as st

from lsp.io.tables import csv_bytes
from lsp.plots import simulation as plots
from lsp.runs.jobs import Job, Outcome
from lsp.simulation import tables
from lsp.simulation.data import Problem
from lsp.simulation.experiment import SimulationResult
from lsp.simulation.study import Study
from lsp.simulation.trial import SimulationTrial
from lsp.ui.runtime import mailbox, session
from lsp.ui.runtime.calls import Call
from lsp.ui.simulation import controls, notes, runs
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.reproduce import reproduce

Results = list[Call[SimulationResult]]

_SCALING_FACTORS = (0.25, 0.5, 1, 2, 4)  # On n.
_SCALING_CURVES = 4
_CLICKED = "a click on the advantage"


def _problem() -> Call[Problem]:
    return Call(Problem, **vars(controls.problem())).named("problem")


def _every_run(results: Results) -> dict[str, tuple[str, Callable[[], bytes]]]:
    def make() -> bytes:
        return csv_bytes(row for result in results for row in result.value.rows())

    return {"Every run so far (CSV)": ("simulation.csv", make)} if results else {}


def _study(gammas: Iterable[float], n_parts: Iterable[int]) -> Study:
    return Study(
        problem=controls.problem(),
        gammas=tuple(gammas),
        n_parts=tuple(n_parts),
        n_train=controls.N_TRAIN.value,
        runs=controls.RUNS.value,
    )


def _show_live(
    view: str,
    studies: Sequence[Study],
    draw: Callable[[Results], None],
    *,
    all_cells: bool = False,
) -> None:
    """Simulate what fits of the studies, and `draw` the runs so far.

    With `all_cells`, that includes every other cell that this tab has simulated at the same `n`.
    """
    first, feasible = studies[0], runs.within_memory(studies)
    caveats = notes.caveats(studies, shows_global=view != "scaling")

    def draw_outcomes(outcomes: dict[Job, Outcome]) -> None:
        cells = [trial for study in feasible for trial in study.trials(run=0)]
        if all_cells:
            others = map(SimulationTrial._make, outcomes)
            cells += [cell for cell in others if cell.run == 0 and cell.n_train == first.n_train]
        results = runs.results_of(first.problem, cells, outcomes, most_runs=first.runs)
        draw(results)
        with st.container():
            for caveat in caveats:
                st.caption(f":material/info: {caveat}")
        notes.why_above()
        reproduce(commands=lambda: runs.commands([x.value.study for x in results] or feasible))

    clicked = session.tab().objects.pop(_CLICKED, False)
    if not feasible:
        draw_outcomes({})
        return
    run = runs.live_run(view, feasible)
    if clicked:
        run.play()
    runs.LIVE.show(run, draw_outcomes)


def one_gamma() -> None:
    """The three methods at the γ that is looked at."""
    study = _study([controls.FOCUS.value], controls.part_counts())
    expected = Call(
        tables.expected_table,
        _problem(),
        gammas=study.gammas,
        n_parts=tables.filled_in(study.n_parts),
        n_train=study.n_train,
    ).named("expected")
    st.markdown(notes.reading(study, expected.value))

    def draw(results: Results) -> None:
        table = Call(tables.with_results, expected, results)
        subject = (
            f"Test error at γ = {controls.FOCUS.value:g}: expected (lines) and simulated (dots)"
        )
        Chart(
            plots.three_methods(table.value, study),
            "three-methods",
            caption=notes.CURVES,
            table=table,
            title=notes.title(study.problem, subject, study.n_train),
            more_files=_every_run(results),
        ).show()

    _show_live("one", [study], draw)


def curves() -> None:
    """The paper's Fig. 5."""
    study, focus = _study(controls.gammas(), controls.part_counts()), controls.FOCUS.value
    expected = Call(
        tables.expected_table,
        _problem(),
        gammas=tuple(sorted({*study.gammas, focus})),
        n_parts=tables.filled_in(study.n_parts),
        n_train=study.n_train,
    ).named("expected")

    def draw(results: Results) -> None:
        table = Call(tables.with_results, expected, results)
        subject = "Test error: expected (lines) and simulated (dots)"
        Chart(
            plots.error_curves(table.value, study, focus),
            "errors",
            caption=notes.CURVES,
            table=table,
            title=notes.title(study.problem, subject, study.n_train),
            more_files=_every_run(results),
        ).show()

    _show_live("curves", [study], draw)


def advantage() -> None:
    """Local-LS's advantage over the plane of γ and |P|, and the simulation of one point."""
    gamma, n_parts = controls.FOCUS.value, controls.FOCUS_PARTS.value
    point = _study([gamma], [n_parts])
    plane = tables.advantage_plane(point.problem, point.n_train)
    prints_gamma = notes.prints_gamma(point.problem)

    def draw(results: Results) -> None:
        place = {"gamma": gamma, "n_parts": n_parts, "n_train": point.n_train}
        table = Call(tables.advantage_table, _problem(), results, **place)
        simulated = [cell for cell in table.value if cell.runs]
        (chosen,) = (cell for cell in table.value if (cell.gamma, cell.n_parts) == (gamma, n_parts))
        subject = "Local-LS's advantage: expected (map) and simulated (dots)"
        Chart(
            plots.advantage_map(plane, simulated, chosen, prints_gamma),
            "advantage",
            caption=f"{_describe(chosen)} Above 1× Local-LS beats both other methods. The map is "
            "our closed form, and each dot is simulated. Click anywhere to simulate that point.",
            table=table,
            title=notes.title(point.problem, subject, point.n_train),
            more_files=_every_run(results),
            on_click=mailbox.action(_simulate_at),
        ).show()

    _show_live("advantage", [point], draw, all_cells=True)


def _describe(cell: tables.Advantage) -> str:
    text = (
        f"At γ = {cell.gamma:g} and |P| = {cell.n_parts} the expected advantage is "
        f"{cell.expected_advantage:.2f}×"
    )
    if cell.runs:
        runs_give = "one run gives" if cell.runs == 1 else f"{cell.runs} runs give"
        text += f", and {runs_give} {cell.simulated_advantage:.2f}×"
    return f"**{text}.**"


@mailbox.handler
def _simulate_at(*, x: float, y: float) -> None:
    gammas, counts = controls.FOCUS, controls.FOCUS_PARTS
    gammas.set(min(gammas.options, key=lambda gamma: abs(plots.y_of(gamma) - y).item()))
    counts.set(min(counts.options, key=lambda count: abs(plots.x_of(count) - x).item()))
    session.tab().objects[_CLICKED] = True


def scaling() -> None:
    """Local-LS's excess risk at one γ, as `n` grows."""
    every_second_from_the_top = sorted(controls.part_counts(), reverse=True)[::2]
    counts = sorted(every_second_from_the_top[:_SCALING_CURVES])
    middle = _study([controls.FOCUS.value], counts)
    fewest = min(controls.N_TRAIN.options)
    sizes = {max(fewest, round(middle.n_train * factor)) for factor in _SCALING_FACTORS}
    studies = [replace(middle, n_train=n) for n in sorted(sizes)]
    cells = {"gamma": controls.FOCUS.value, "n_parts": middle.n_parts, "sizes": sorted(sizes)}
    subject = f"Local-LS's test error less the noise at γ = {controls.FOCUS.value:g}"
    captions = {
        False: f"{subject}. Lines are expected, and dots simulated ± one standard error.",
        True: "If the parts are independent, these curves fall on one.",
    }

    def draw(results: Results) -> None:
        table = Call(tables.scaling_table, _problem(), results, **cells).named("errors")
        for column, (by_parts, caption) in zip(st.columns(2), captions.items(), strict=True):
            with column:
                Chart(
                    plots.scaling_curves(
                        table.value, noise=middle.problem.noise, by_parts=by_parts
                    ),
                    "scaling-by-parts" if by_parts else "scaling",
                    caption=caption,
                    table=table,
                    title=notes.title(middle.problem, subject, n_train=None),
                    more_files=_every_run(results),
                ).show()
        st.caption(notes.THEOREM)

    _show_live("scaling", studies, draw)


VIEWS = {"one": one_gamma, "curves": curves, "advantage": advantage, "scaling": scaling}


def data_panel(n_parts: int) -> None:
    """The covariance and one input, at the γ that is looked at."""
    matrix, example = plots.covariance_and_example(
        controls.problem(), gamma=controls.FOCUS.value, n_parts=n_parts
    )
    Chart(example, "example", "This is one example: each column is a part.").show()
    Chart(matrix, "covariance", "This is how alike each two of its parts are, from 0 to 1.").show()
