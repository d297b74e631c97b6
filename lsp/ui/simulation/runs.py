"""The Simulation page's live runs, and the calls and commands that give what they show."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lsp.runs.jobs import Job, Outcome
from lsp.runs.live import LiveRun, Plan
from lsp.simulation.data import Problem
from lsp.simulation.experiment import SimulationResult, simulate
from lsp.simulation.study import Study, finished_studies, guess_seconds, most_parts, work_for
from lsp.simulation.trial import SimulationTrial
from lsp.ui.runtime.calls import Call
from lsp.ui.widgets.live import LivePage
from lsp.ui.widgets.reproduce import command

LIVE = LivePage("simulation", unit="run", holds_uploads=False, every=0.5)

_UNASKED_SECONDS = 2.0
_UNASKED_RUNS = 2


def within_memory(studies: Iterable[Study]) -> list[Study]:
    """The studies without the cells that are too large to simulate."""
    trimmed = []
    for study in studies:
        limit = most_parts(study.problem.dim, study.n_train)
        if counts := tuple(count for count in study.n_parts if count <= limit):
            trimmed.append(replace(study, n_parts=counts))
    return trimmed


def live_run(view: str, studies: Sequence[Study]) -> LiveRun:
    """The view's run of studies that differ only in `n` and their parts."""
    problem, runs = studies[0].problem, studies[0].runs
    plan = Plan(
        work=work_for(problem),
        rounds=[[job for study in studies for job in study.trials(run)] for run in range(runs)],
        seconds=partial(guess_seconds, problem, n_gammas=len(studies[0].gammas)),
    )
    return LIVE.run(view, settings=problem, plan=plan, start=_start_if_quick, shared=True)


def _start_if_quick(run: LiveRun) -> None:
    """Do the first runs unasked, or let new cells catch up with the others, if that is quick."""
    shown = run.watch()
    begun = sum(any(job in shown for job in jobs) for jobs in run.plan.rounds)
    for rounds in (max(begun, _UNASKED_RUNS), _UNASKED_RUNS, 1):
        if (run.seconds_left(rounds) or 0) <= _UNASKED_SECONDS:
            run.play(rounds)
            return


def results_of(
    problem: Problem,
    cells: Iterable[SimulationTrial],
    outcomes: Mapping[Job, Outcome],
    most_runs: int,
) -> list[Call[SimulationResult]]:
    """The runs that these cells have so far."""
    return [
        Call(simulate, **_arguments(study))
        .made_by(partial(SimulationResult.of, study, outcomes))
        .named("result")
        for study in finished_studies(problem, cells, done=outcomes, most_runs=most_runs)
    ]


def _arguments(study: Study) -> dict[str, Any]:
    sizes = {"gammas": list(study.gammas), "n_parts": list(study.n_parts), "n_train": study.n_train}
    return {**sizes, "runs": study.runs, **vars(study.problem)}


def commands(studies: Iterable[Study]) -> list[str]:
    lines = []
    folders: Counter[str] = Counter()
    for study in studies:
        # A folder's journal serves one problem, and its tables hold one study.
        digest = hashlib.sha256(repr(study.problem).encode()).hexdigest()[:6]
        folder = f"simulation-{digest}-n{study.n_train}"
        folders[folder] += 1
        if folders[folder] > 1:
            folder += f"-{folders[folder]}"
        lines.append(command("simulate", out=folder, **_arguments(study)))
    return lines
