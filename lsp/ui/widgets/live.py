"""A page's live runs, their transport controls, and a view that redraws while they go on."""

import time
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import streamlit as st
from cachetools import LRUCache

from lsp.core import priority
from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, News, Plan, SharedBatches, Store
from lsp.runs.sharing import SharedCache
from lsp.ui.runtime import internals, memory, session
from lsp.ui.runtime.feedback import as_text
from lsp.ui.widgets.settings import dragging

_STORES_KEPT = 256  # A store holds only numbers, so even a long walk over the sliders loses none.
_BUTTON_WIDTH = 110  # Run and Pause are as wide as each other, so that nothing moves.
_PROGRESS_WIDTH = 320
_VIEW = "live-view"
_SHARED_BATCHES_KEPT = 256
_VIEWS_AT_FULL_RATE = 2  # With twice as many on the server, each is redrawn half as often.
_SLOWEST_SECONDS = 4

_watched: weakref.WeakSet[LiveRun] = weakref.WeakSet()


@dataclass
class Slot:
    """The live run of one view. It pauses the run when the tab lets go of it."""

    run: LiveRun | None = None
    _pause: Callable[[], None] = lambda: None

    def put(self, run: LiveRun) -> None:
        """Pause the earlier run, and hold this one."""
        self._pause()
        self.run, self._pause = run, weakref.finalize(self, run.pause)


class LivePage:
    """The live runs of one page. Each view has its own, and all share their outcomes.

    Args:
        name: of the experiment, as a workspace stores it.
        unit: what a round of jobs is called on the page.
        holds_uploads: whether the runs' work must go when an upload is removed.
        every: the least seconds between redraws.
    """

    def __init__(self, name: str, *, unit: str, holds_uploads: bool, every: float) -> None:
        self._name = name
        self._kept = session.until_removal if holds_uploads else session.own
        self._shared_batches: SharedCache[SharedBatches] = SharedCache(keep=_SHARED_BATCHES_KEPT)
        self._unit = unit
        self._every = every

    def _slots(self) -> dict[str, Slot]:
        return self._kept(f"{self._name} runs", dict)

    def runs(self) -> list[LiveRun]:
        """This tab's runs."""
        return [slot.run for slot in self._slots().values() if slot.run]

    def run(
        self,
        view: str,
        *,
        settings: Hashable,
        plan: Plan,
        start: Callable[[LiveRun], None],
        shared: bool = False,
    ) -> LiveRun:
        """The view's run of this plan.

        A new plan takes over from the view's earlier one, and goes on playing if the settings are
        the same. Other settings pause the runs of all views, whose outcomes are kept.

        Args:
            settings: all that the outcomes depend on, besides their jobs. A workspace names its
                runs by the `repr` of this, so that must not change.
            start: is given a new run that is not playing, and may play some of it.
            shared: do each job once for all tabs. Nothing in it may come from a user's data.
        """
        settings, own = repr(settings), stores(self._name)
        slot = self._slots().setdefault(view, Slot())
        earlier, kept = slot.run, own.get(settings)
        same_settings = earlier is not None and earlier.store is kept
        same_plan = earlier is not None and same_settings and earlier.plan.rounds == plan.rounds
        if dragging() and not same_plan:  # Nothing starts or stops for a value that is passed.
            return LiveRun(plan, kept or Store(), _is_wanted())
        store = own.setdefault(settings, Store())
        if shared and store.shared is None:
            store.shared = self._shared_batches.get(settings, lambda _: SharedBatches())
        for other in self.runs():
            if other.store is not store:
                other.pause()
        if earlier and same_plan:
            return earlier
        goes_on = earlier is not None and same_settings and earlier.playing and earlier.running
        run = LiveRun(plan, store, _is_wanted())
        slot.put(run)
        if goes_on:
            run.play()
        else:
            start(run)
        return run

    def show(self, run: LiveRun, draw: Callable[[dict[Job, Outcome]], None]) -> None:
        """Run, pause, step and reset above `draw(outcomes)`, which gets whole rounds only."""
        sharing = [run, *(other for other in self.runs() if other.store is run.store)]
        was_running = any(each.running for each in sharing)
        _watched.add(run)

        def follow(drawn: list[News], drawn_at: float) -> None:
            """The progress bar, which has the view redrawn when there is news.

            It counts the rounds that are drawn, which are the ones that a download has.
            """
            text = _progress(run, self._unit, shown=drawn[0].rounds_done)
            st.progress(run.share_done(), text, width=_PROGRESS_WIDTH)
            if not was_running:
                return
            if not any(each.running for each in sharing):
                st.rerun()  # What follows the view on the page may depend on the result.
            is_overdue = time.monotonic() - drawn_at > _SLOWEST_SECONDS
            may_draw = is_overdue or not priority.is_anything_urgent()
            if may_draw and [each.news() for each in sharing] != drawn:
                internals.rerun_fragment(_VIEW)

        @st.fragment(key=_VIEW)
        def view() -> None:
            session.connection().tables.clear()
            if any(each.running for each in sharing) != was_running:
                st.rerun()
            news = [each.news() for each in sharing]
            outcomes: dict[Job, Outcome] = {}
            for each in sharing:
                outcomes |= each.watch()
            transport = st.container(horizontal=True, vertical_alignment="center")
            with transport:
                _buttons(run, self._unit)
                if _reset_button(self._unit):
                    for each in sharing:
                        each.reset()
                    st.rerun()
            notice = st.empty()  # It keeps its place, so that the chart below keeps its node.
            if run.error:
                notice.error(as_text(run.error))
            draw(outcomes)
            with transport:
                every = self._seconds_between_looks() if was_running else None
                st.fragment(follow, run_every=every)(news, time.monotonic())

        view()

    def _seconds_between_looks(self) -> float:
        running = sum(not run.paused for run in list(_watched) if run.is_wanted())
        crowding = max(1, running // _VIEWS_AT_FULL_RATE)
        return min(self._every * crowding, _SLOWEST_SECONDS)


def all_stores() -> dict[str, LRUCache[str, Store]]:
    """This tab's stores, by the name of their experiment and then by their settings."""
    return session.own("stores", dict)


def stores(experiment: str) -> LRUCache[str, Store]:
    return all_stores().setdefault(experiment, LRUCache(_STORES_KEPT))


def _is_wanted() -> Callable[[], bool]:
    """A test, for any thread, of whether this tab's jobs may start."""
    own = weakref.ref(session.tab())  # A run must not keep its own tab alive.
    return lambda: bool((tab := own()) and tab.is_open() and memory.has_room())


def _buttons(run: LiveRun, unit: str) -> None:
    finished = run.rounds_done() == len(run.plan.rounds)
    if run.paused:
        st.button(
            "Resume" if run.interrupted else "Run",
            key="play",
            help=f"Do every {unit} that is left.",
            on_click=run.play,
            type="primary",
            icon=":material/play_arrow:",
            disabled=finished,
            width=_BUTTON_WIDTH,
        )
    else:
        st.button(
            "Pause",
            key="play",
            help=f"Stop for now. A {unit} that is partly done is kept, and shown once it is whole.",
            on_click=run.pause,
            icon=":material/pause:",
            width=_BUTTON_WIDTH,
        )
    st.button(
        "Step",
        key="step",
        help=f"Finish one more {unit}.",
        on_click=run.step,
        icon=":material/skip_next:",
        disabled=run.running or finished,
    )


def _reset_button(unit: str) -> bool:
    help = f"Forget the {unit}s at these settings, in every view."
    return st.button("Reset", key="reset", help=help, icon=":material/replay:")


def _progress(run: LiveRun, unit: str, *, shown: int) -> str:
    total = len(run.plan.rounds)
    done = f"{shown} of {total} {unit}{'s' if total > 1 else ''}"
    if not run.paused and not memory.has_room():
        return f"{done}, waiting for the server to have memory to spare"
    seconds = run.seconds_left()
    if not seconds:
        return done
    if run.playing:
        return f"{done}, about {_duration(seconds)} left"
    return f"{done}; the rest takes about {_duration(seconds)}"


def _duration(seconds: float) -> str:
    minutes = seconds / 60
    if minutes < 1.5:
        return f"{max(round(seconds), 1)} s"
    return f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"
