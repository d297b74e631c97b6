"""The transport controls of a live run, and a view that redraws while it goes on."""

from collections.abc import Callable, Hashable

import streamlit as st

from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun
from lsp.ui import session
from lsp.ui.feedback import as_text

_KEPT = 4


def live_run(page: str, key: Hashable, make: Callable[[], LiveRun]) -> LiveRun:
    """This tab's run for `key`. Its earlier ones on the page are paused, and the last few kept."""
    run = session.remember(page, key, lambda _: make(), _KEPT)
    for other in session.remembered(page):
        if other is not run:
            other.pause()
    return run


def live_view(
    run: LiveRun,
    step: int,
    unit: str,
    draw: Callable[[dict[Job, Outcome]], None],
    every: float = 0.5,
) -> None:
    """Run, pause, step and reset above `draw(outcomes)`. One step, or `unit`, is `step` jobs."""
    polling = run.running

    @st.fragment(run_every=every if polling else None)
    def view() -> None:
        if run.running != polling:
            st.rerun()  # Only a whole run of the page can start or stop the polling.
        outcomes = run.watch()
        left = len(outcomes) < run.total
        with st.container(horizontal=True, vertical_alignment="center"):
            if run.paused:
                label = "Resume" if run.interrupted else "Run"
                st.button(
                    label,
                    "play",
                    f"Do every {unit} that is left.",
                    run.play,
                    type="primary",
                    icon=":material/play_arrow:",
                    disabled=not left,
                    width=110,
                )
            else:
                st.button(
                    "Pause",
                    "play",
                    "Start no more jobs.",
                    run.pause,
                    icon=":material/pause:",
                    width=110,
                )
            st.button(
                "Step",
                "step",
                f"Finish one more {unit}.",
                run.step,
                (step,),
                icon=":material/skip_next:",
                disabled=polling or not left,
            )
            st.button("Reset", "reset", "Forget the results.", run.reset, icon=":material/replay:")
            done = f"{len(outcomes) // step} of {run.total // step} {unit}s"
            st.progress(len(outcomes) / run.total, f"{done} ({len(outcomes):,} jobs)", width=260)
        if run.error:
            st.error(as_text(run.error))
        draw(outcomes)

    view()
