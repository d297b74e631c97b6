"""Full-size runs against the literal experiment, and the closed form's time.

`python -m benchmarks.simulation [RUNS [DIM]]` takes smaller sizes, to try it out.
"""

import sys
from functools import partial

import lsp
from benchmarks.measure import once, peak_memory, report
from lsp.runs.jobs import run_jobs
from lsp.simulation.parameters import PAPER_GAMMAS, PAPER_PARTS
from tests.simulation.literal import run_trial

PARTS = (1, 10, 50, 100, 200)


def main(runs: int = 4, dim: int = 1000) -> None:
    settings = {"gammas": PAPER_GAMMAS, "n_parts": PARTS, "dim": dim, "runs": runs}
    small = lsp.simulate([1], [2], dim=20, n_train=10, runs=1).study  # Compiles.
    run_trial(small.problem, small.jobs[0])

    first = once(lambda: lsp.expected_errors(PAPER_GAMMAS, PAPER_PARTS, dim))
    again = once(lambda: lsp.expected_errors(PAPER_GAMMAS, PAPER_PARTS, dim, noise=0.6))
    print(f"the paper's grid in closed form: {first:.3f} s, and {again:.3f} s at a new noise")

    results = []
    ours = once(lambda: results.append(lsp.simulate(**settings)))
    print(f"{runs} runs: {ours:.1f} s, so 100 take {ours / runs * 100 / 60:.1f} minutes")
    print(f"peak memory: {peak_memory()}")

    study = results[0].study
    literal = once(lambda: run_jobs(partial(run_trial, study.problem), study.trials(run=0)))
    report("one run against the literal experiment", ours / runs, literal)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
