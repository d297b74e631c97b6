"""`compare` and `error_against_parts`: experiments on any model, and by default on prints."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from lsp.core.threads import Progress, portion, silent
from lsp.evaluation.comparison import SPLITS, Comparison, ComparisonResult
from lsp.evaluation.learners import Groups, learner_of
from lsp.evaluation.parts_curves import REPEATS, PartsCurves, PartsExperiment
from lsp.evaluation.splits import FOLDS, TRAIN_SHARE
from lsp.fingerprint.comparison import PAPER_MODEL, PrintComparison, as_in_journal
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import BY_FINGER, as_prints
from lsp.runs.jobs import run_jobs

QUICK_MODEL = OrientationModel(n_samples=10_000, n_centers=500)
_PREPARING = 0.03  # Its share of the progress bar.


def prepare_comparison(
    examples: Iterable[Any],
    model: Any,
    *,
    groups: Groups | None = None,
    by_finger: bool = False,
    journal: Path | None = None,
    progress: Progress = silent,
    **protocol: Any,
) -> Comparison:
    """The work of `compare`, which describes the arguments."""
    if isinstance(examples, Mapping) and isinstance(groups, Mapping):
        groups = [groups.get(name) for name in examples]
    grouping: dict[str, Any] = {"groups": groups, "by_finger": by_finger, "progress": progress}
    if not isinstance(model, OrientationModel):
        return Comparison(learner_of(model, examples, **grouping), **protocol)
    prints = as_in_journal(as_prints(examples), journal) if journal else as_prints(examples)
    return PrintComparison(prints, model, **grouping, **protocol)


def compare(
    prints: Iterable[Any],
    model: Any = PAPER_MODEL,
    splits: int = SPLITS.default,
    folds: int = FOLDS.default,
    *,
    groups: Groups | None = None,
    train_share: float = TRAIN_SHARE.default,
    by_finger: bool = BY_FINGER.default,
    quick: bool = False,
    curves: bool = False,
    executor: Executor | None = None,
    journal: str | Path | None = None,
    progress: Progress = silent,
) -> ComparisonResult:
    """Score learning from parts against learning from whole examples, each with its own λ and σ.

    The methods are "local", which is the model, "global", and "constant", which gives every entry
    the same answer. For prints, the paper's "local-delta", "local-ls", "global-delta" and "krls"
    stand in place of the first two, with "sobel" if some prints have labels of their own, and
    the constant's error is the column "constant" of every row.

    Args:
        prints: the examples, as `cross_validate` takes them. Prints without a label get Sobel's,
            unless `read_prints` was asked for others.
        model: any of the four models, or a core estimator. It gives the parts, the kernel, the
            loss, `m`, `M` and the seed. The default is the paper's, for prints.
        splits: how many random splits into training and test.
        folds: of the cross-validation within each split's training examples.
        groups: a name or a number for each example. Those that share one stay on one side.
        train_share: of the examples, or groups; the default is the paper's 50 of 80.
        by_finger: keep the impressions of a finger, named `finger_impression`, on one side.
        quick: try only three bandwidths for the local methods.
        curves: also vary the number of training examples, and `m`.
        executor: runs the jobs; local threads by default. The numbers do not depend on it.
        journal: a file that gets each result as it comes, and from which a later call resumes.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        A result whose `.scores` is a row for each split and method, with its test "error" under
        the model's loss. `.curves` has such rows against "n" and "m". It also has a `.summary()`,
        a `.verdict` and a `.plot()`.

    Raises:
        InputError: if there are fewer than three different examples or groups, a setting is out of
            its range, or the journal belongs to other settings or examples.

    >>> import lsp
    >>> pairs = lsp.SequenceTask.generated().training
    >>> result = lsp.compare(pairs, lsp.SequenceModel(), splits=1, folds=2, quick=True)
    >>> {row["method"]: row["error"] < 0.1 for row in result.scores}
    {'local': True, 'global': False, 'constant': False}
    """
    path = None if journal is None else Path(journal)
    work = prepare_comparison(
        prints,
        model,
        splits=splits,
        folds=folds,
        groups=groups,
        train_share=train_share,
        by_finger=by_finger,
        quick=quick,
        journal=path,
        progress=portion(progress, 0, _PREPARING),
    )
    wanted_curves = ["n", "m"] if curves else []
    jobs = [job for curve in (None, *wanted_curves) for job in work.jobs(curve)]
    record = work.journal(path) if path else None
    outcomes = run_jobs(work, jobs, executor, record, portion(progress, _PREPARING, 1))
    return ComparisonResult(
        scores=work.scores(outcomes),
        curves={curve: work.scores(outcomes, curve) for curve in wanted_curves},
        comparison=work,
        outcomes=outcomes,
        outdated=record is not None and record.outdated,
    )


def error_against_parts(
    prints: Iterable[Any],
    model: Any = QUICK_MODEL,
    *,
    groups: Groups | None = None,
    n_train: Sequence[int] | None = None,
    n_parts: Sequence[int] | None = None,
    repeats: int = REPEATS.default,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> PartsCurves:
    """Train on `|P|` parts from each of `n` examples, "side by side" or "scattered", and test.

    Args:
        prints: the examples, as `cross_validate` takes them. Those with fewer parts than the
            largest `|P|` are left out.
        model: any of the four models, or a core estimator, with the λ and σ to use. The parts lie
            on the grid of its stride, and at most its `n_samples` of them are trained on.
        groups: a name or a number for each example. Those that share one stay on one side.
        n_train: the values of `n`; by default three, up to 16.
        n_parts: the values of `|P|`; by default 4, 16, 64 and 256.
        repeats: how often the examples are split anew. Each repeat tests on a few of the others.
        executor: runs the jobs; local threads by default. The numbers do not depend on it.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        Curves with a table of `.scores`, and the `.errors` and `.slope` of a layout and an `n`.
        With `c` from `locality_map`, `.rate(n, .s(layout, c.decay.s_among))` is Theorem 4's rate.

    Raises:
        InputError: if there are fewer than three different examples, or too few of them or of parts
            for `n_train` or `n_parts`.

    >>> import lsp
    >>> prints = lsp.read_prints("samples")
    >>> curves = lsp.error_against_parts(prints, n_train=[2], n_parts=[8, 128], repeats=1)
    >>> curves.slope("scattered", 2) < curves.slope("side by side", 2)
    True
    """
    learner = learner_of(model, prints, groups=groups, progress=portion(progress, 0, _PREPARING))
    experiment = PartsExperiment(learner, n_train=n_train, n_parts=n_parts, repeats=repeats)
    working = portion(progress, _PREPARING, 1)
    return PartsCurves(experiment, run_jobs(experiment, experiment.jobs(), executor, None, working))
