"""`compare`: the paper's four methods on repeated random splits (its Fig. 3)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError, check_choice
from lsp.evaluation.splits import FOLDS, TRAIN_SHARE
from lsp.evaluation.spread import Spread
from lsp.fingerprint.comparison.work import REVISION, SPLITS, Comparison
from lsp.fingerprint.data.fingers import BY_FINGER
from lsp.fingerprint.data.prints import Print, as_prints
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome, run_jobs
from lsp.runs.journal import Journal

if TYPE_CHECKING:
    from lsp.plots.style import Figure

PAPER_MODEL = OrientationModel(features="raw", edges="wrap")
_PREPARING = 0.02  # Its share of the progress bar.


@dataclass(frozen=True, repr=False)
class ComparisonResult:
    """What `compare` found.

    Attributes:
        scores: a row per split and method: `sin2`, `rmsd`, and the chosen `lam` and `bandwidth`.
        curves: such tables against "n" and "m", if they were asked for.
        outdated: whether the rows are an earlier version's, from its journal, and would now differ.
    """

    scores: list[Row]
    curves: dict[str, list[Row]]
    comparison: Comparison
    outcomes: dict[Job, Outcome]
    outdated: bool = False

    def plot(self, view: str = "errors", *, measure: str = "sin2") -> "Figure":
        """The Compare page's Plotly figure.

        Args:
            view: each method's "errors", or the learning curves against "n" or "m".
            measure: "sin2" or "rmsd".
        """
        from lsp.plots import comparison as plots

        check_choice("The view", view, ("errors", "n", "m"))
        check_choice("The measure", measure, plots.MEASURES)
        if view == "errors":
            return plots.method_errors(self.scores, measure)
        if view not in self.curves:
            raise InputError("There are no learning curves. Call compare with curves=True.")
        return plots.learning_curves(self.curves[view], view, measure)

    def __repr__(self) -> str:
        errors = defaultdict(list)
        for row in self.scores:
            errors[row["method"]].append(row["sin2"])
        means = ", ".join(f"{name} {Spread.of(own).mean:.3g}" for name, own in errors.items())
        splits = len({row["split"] for row in self.scores})
        return f"<ComparisonResult: mean sin2 over {splits} split(s): {means}>"


def compare(
    prints: Mapping[str, Print] | Iterable[Print | Array],
    model: OrientationModel = PAPER_MODEL,
    splits: int = SPLITS.default,
    folds: int = FOLDS.default,
    *,
    train_share: float = TRAIN_SHARE.default,
    by_finger: bool = BY_FINGER.default,
    quick: bool = False,
    curves: bool = False,
    executor: Executor | None = None,
    journal: str | Path | None = None,
    progress: Progress = silent,
) -> ComparisonResult:
    """Score Local-Δ, Local-LS, Δ-Global and KRLS, each with its own λ and bandwidth.

    Args:
        prints: from `read_prints`, or plain images, which get Sobel's labels.
        model: gives the patches, features, decoding, `m`, `M` and the seed. The default is the
            paper's.
        splits: how many random splits into training and test.
        folds: of the cross-validation within each split's training images.
        train_share: of the images, or fingers; the default is the paper's 50 of 80.
        by_finger: keep the impressions of a finger, named `finger_impression`, on one side.
        quick: try three bandwidths for the local methods, not seven.
        curves: also vary the number of training images, and `m`.
        executor: runs the jobs; local threads by default. The numbers do not depend on it.
        journal: a file that gets each result as it comes, and from which a later call resumes.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        A result whose `.scores` is a row for each split and method, and whose `.curves` has such
        rows against "n" and "m". Sobel's filter is scored too if some prints have their own labels.

    Raises:
        InputError: if there are fewer than three different prints, a setting is out of its range,
            or the journal belongs to other settings or prints.

    >>> import lsp
    >>> model = lsp.OrientationModel(n_samples=1000, n_centers=80)
    >>> result = lsp.compare(lsp.read_prints("samples"), model, splits=1, folds=2, quick=True)
    >>> [row["method"] for row in result.scores]
    ['local-delta', 'local-ls', 'global-delta', 'krls', 'sobel']
    """
    work = Comparison(
        as_prints(prints),
        model,
        splits=splits,
        folds=folds,
        train_share=train_share,
        by_finger=by_finger,
        quick=quick,
        progress=portion(progress, 0, _PREPARING),
    )
    wanted_curves = ["n", "m"] if curves else []
    jobs = [job for curve in (None, *wanted_curves) for job in work.jobs(curve)]
    record = None
    if journal is not None:
        record = Journal(
            Path(journal),
            work.settings,
            defaults=OrientationModel().settings,
            revision=REVISION,
            changed_since=work.changed_since,
        )
    outcomes = run_jobs(work, jobs, executor, record, portion(progress, _PREPARING, 1))
    return ComparisonResult(
        scores=work.rows(outcomes),
        curves={curve: work.rows(outcomes, curve) for curve in wanted_curves},
        comparison=work,
        outcomes=outcomes,
        outdated=record is not None and record.outdated,
    )
