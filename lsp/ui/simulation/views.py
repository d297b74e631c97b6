"""The Simulation page's run and its figures."""

import time

import streamlit as st

from lsp.io.tables import csv_bytes
from lsp.plots import simulation as plots
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun
from lsp.simulation.study import SimulationResult, Study
from lsp.ui.charts import chart, download
from lsp.ui.live import live_run, live_view
from lsp.ui.server import tab_is_open
from lsp.ui.simulation import controls

_AT_ONCE = 2.0  # Seconds of work that start without being asked for.


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"


def show(studies: list[Study], view: str) -> int:
    """Show the live run of `studies`, and return how many runs are complete."""
    jobs = sorted((job for study in studies for job in study.jobs), key=lambda job: job[3])
    runs = studies[0].runs
    per_run = len(jobs) // runs

    def make() -> LiveRun:
        run = LiveRun(studies[0].work, jobs, tab_is_open())
        affordable = _AT_ONCE * runs / sum(study.seconds() for study in studies)
        run.play(per_run * min(int(affordable), 2))
        deadline = time.monotonic() + 0.5  # A first figure with curves beats an earlier empty one.
        while run.running and len(run.watch()) < per_run and time.monotonic() < deadline:
            time.sleep(0.02)
        return run

    def draw(outcomes: dict[Job, Outcome]) -> None:
        results = [study.collect(outcomes) for study in studies]
        if not outcomes and not run.running:
            st.info(
                f"Press Run. All {runs} runs will take about "
                f"{_duration(sum(s.seconds() for s in studies))} on this machine."
            )
        _figures(results, view)
        download(
            "Every run, with its settings (CSV)",
            "simulation.csv",
            lambda: csv_bytes(row for result in results for row in result.rows()),
            quiet=True,
        )

    run = live_run("Simulating", tuple(studies), make)
    live_view(run, per_run, "run", draw)
    return len(run.watch()) // per_run


def _figures(results: list[SimulationResult], view: str) -> None:
    if view == "curves":
        caption = "Means over the runs so far, ± one standard error."
        chart(plots.error_curves(results[0]), "errors", caption)
    elif view == "advantage":
        chart(
            plots.advantage_map(results[0]),
            "advantage",
            "Above 1×, Local-LS beats both other methods.",
        )
    elif view == "scaling":
        gamma = results[0].study.gammas[0]
        captions = (
            f"MSE less the noise at γ = {gamma:g}, ± one standard error.",
            "If the parts are independent, these curves fall on one.",
        )
        for by_parts, (column, caption) in enumerate(zip(st.columns(2), captions, strict=True)):
            with column:
                chart(plots.scaling_curves(results, bool(by_parts)), f"scaling-{by_parts}", caption)
    else:
        caption = (
            "**An analogy, not a prediction:** the theorem needs a bounded kernel, and its "
            "constant is "
            "unknown. With $d = |p - q| / |P|$, $s$ grows like $|P|$, so it promises a gain from γ "
            "but almost none from more parts, far less than you observe. With $d = |p - q|$ it "
            "promises both."
        )
        chart(plots.theorem_curves(results[0].study), "theorem", caption)


def data_panel(study: Study) -> None:
    matrix, example = plots.covariance_and_example(study, controls.FOCUS.value)
    chart(matrix, "covariance", "The parts' covariance M(γ).")
    chart(example, "example", "One drawn input x.")
