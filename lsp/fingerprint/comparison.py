"""`compare`: the paper's four methods on repeated random splits (its Fig. 3)."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lsp.core import AngularLoss, EntrywiseLoss, SquaredLoss
from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError, check_choice
from lsp.evaluation.cross_validation import search_grid
from lsp.evaluation.splits import FOLDS, TRAIN_SHARE, Spread, folds_note, random_split
from lsp.evaluation.validation import Validation
from lsp.fingerprint.field import mean_score, score
from lsp.fingerprint.global_methods import WholeImages
from lsp.fingerprint.locating import has_own_mask, mask_of
from lsp.fingerprint.model import OrientationModel, label_of
from lsp.fingerprint.prints import BY_FINGER, FINDER, GRADIENT, SOBEL, WHOLE, Print, as_prints
from lsp.fingerprint.sobel import sobel_orientation
from lsp.fingerprint.training import Examples
from lsp.imaging.features import FEATURE_KINDS
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome, run_jobs
from lsp.runs.journal import Journal, stored_settings

if TYPE_CHECKING:
    from lsp.plots.style import Figure


SPLITS = Parameter(
    name="splits",
    title="Random splits",
    default=10,
    help="The prints are split at random into training and test this many times, and every method "
    "is tuned, fitted and scored on each split.",
    limits=(1, 1000),
    offered=range(1, 21),
)
REVISION = 2
"""Numbers the results for the journal. `Comparison.changed_since` says what each changed."""

ALL_IMAGES = 0
_PAPER_LAMS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)
_PAPER_BANDWIDTHS = (0.001, 0.00316, 0.01, 0.0316, 0.1, 0.316, 1.0)
_CURVE_IMAGES = tuple(2**power for power in range(1, 14))
_CURVE_DIVISORS_OF_M = (81, 27, 9, 3)
_FEWEST_PATCHES = 10
_PREPARING_PATCHES = 0.7  # Its share of the progress bar.
_GLOBAL_LOSSES: dict[str | None, EntrywiseLoss] = {
    "angular": AngularLoss(),
    "squared": SquaredLoss(),  # KRLS is plain ridge regression.
}

PAPER_MODEL = OrientationModel(features="raw", edges="wrap")
_PREPARING = 0.02  # Its share of the progress bar.


@dataclass(frozen=True, kw_only=True)
class Method:
    """A method that learns under a `loss`, `by_patches` or from whole images; or Sobel's filter."""

    title: str
    loss: str | None = None
    by_patches: bool = False


METHODS = {
    "local-delta": Method(title="Local-Δ", loss="angular", by_patches=True),
    "local-ls": Method(title="Local-LS", loss="squared", by_patches=True),
    "global-delta": Method(title="Δ-Global", loss="angular"),
    "krls": Method(title="KRLS", loss="squared"),
    "sobel": Method(title="Sobel"),
}


def summarise(scores: Sequence[Row]) -> list[Row]:
    """For each method, the mean and the standard deviation over splits, and the median choices."""
    table: list[Row] = []
    for name, method in METHODS.items():
        rows = [row for row in scores if row["method"] == name and math.isfinite(row["sin2"])]
        if not rows:
            continue
        sin2 = Spread.of(row["sin2"] for row in rows)
        rmsd = Spread.of(row["rmsd"] for row in rows)
        table.append(
            {
                "method": method.title,
                "splits": len(rows),
                "sin²": sin2.mean,
                "sin² sd": sin2.deviation,
                "RMSD": rmsd.mean,
                "RMSD sd": rmsd.deviation,
                "λ": median_low(row.get("lam", math.nan) for row in rows),
                "σ": median_low(row.get("bandwidth", math.nan) for row in rows),
                "at the grid's edge": sum(bool(row.get("on_edge")) for row in rows),
            }
        )
    return table


class MethodJob(NamedTuple):
    """A job: one method on one split, with `n_train` images or `ALL_IMAGES`, and `m` patches."""

    split: int
    method: str
    n_train: int
    n_samples: int


def _with_the_papers_label(item: Print) -> Print:
    """Sobel's filter labels a print that has no label, unless the user has asked for another."""
    if item.given is not None or item.source_is_chosen:
        return item
    return item.read_as(label_source=SOBEL)


def _as_in_journal(prints: list[Print], journal: Path) -> list[Print]:
    """The prints with the masks that a journal of theirs was begun with, so that it resumes."""
    stored = stored_settings(journal).get("prints")

    def is_stored(candidates: list[Print]) -> bool:
        return [_with_the_papers_label(item).digest for item in candidates] == stored

    if stored is None or is_stored(prints) or any(item.masks == WHOLE for item in prints):
        return prints
    for masks in (GRADIENT, FINDER):
        earlier = [item.read_as(masks=masks) for item in prints]
        if is_stored(earlier):
            if not all(map(has_own_mask, prints)):
                warnings.warn(
                    f"{journal} was begun with {masks} masks, and goes on with them. For other "
                    "masks, choose another output folder.",
                    stacklevel=3,
                )
            return earlier
    return prints


class Comparison:
    """Called with a `MethodJob`, it gives its outcome. `lsp.compare` describes the arguments."""

    def __init__(
        self,
        prints: Sequence[Print],
        model: OrientationModel,
        *,
        splits: int,
        folds: int,
        train_share: float = TRAIN_SHARE.default,
        by_finger: bool = False,
        quick: bool = False,
        progress: Progress = silent,
    ) -> None:
        SPLITS.check(splits)
        TRAIN_SHARE.check(train_share)
        self.folds = FOLDS.check(folds)
        self.prints = prints = [_with_the_papers_label(item) for item in prints]
        self.quick = quick
        # The models are fitted to these prints as they are, so they must not rescale them.
        # Each print brings its mask, so the foreground does nothing. Journals store this value.
        self.model = replace(model, period=None, weighted_mean=True, foreground=GRADIENT)
        self._prepared = self.model.validation(
            prints, by_finger=by_finger, progress=portion(progress, 0, _PREPARING_PATCHES)
        )
        self.groups = self._prepared.groups
        self.splits = [
            random_split(self.groups, train_share, np.random.default_rng([model.seed, split]))
            for split in range(splits)
        ]
        self.settings = self.model.settings | {
            "folds": folds,
            "train_share": train_share,
            "groups": self.groups.tolist(),
            "quick": quick,
            "prints": [item.digest for item in prints],
        }
        progress(_PREPARING_PATCHES, "Preparing the whole images")
        self.examples = Examples(list(self._prepared.xs), list(self._prepared.ys))
        self.whole = WholeImages.of(self.examples, FEATURE_KINDS[model.features])
        self.own_labels = np.array([item.label_source != SOBEL for item in prints])
        self.methods = [name for name in METHODS if name != "sobel" or self.own_labels.any()]

    def jobs(self, curve: str | None = None) -> list[MethodJob]:
        """The main result's jobs, and those of the learning curve against "n" or "m"."""
        m = self.model.n_samples
        sizes = [(ALL_IMAGES, m, self.methods)]
        if curve == "n":
            fewest = min(len(split.training) for split in self.splits)
            learned = [name for name in self.methods if METHODS[name].loss]
            sizes += [(n, m, learned) for n in _CURVE_IMAGES if n < fewest]
        if curve == "m":
            local = [name for name in self.methods if METHODS[name].by_patches]
            fewer = [m // divisor for divisor in _CURVE_DIVISORS_OF_M]
            sizes += [(ALL_IMAGES, count, local) for count in fewer if count >= _FEWEST_PATCHES]
        return [
            MethodJob(split=split, method=method, n_train=n_train, n_samples=n_samples)
            for split in range(len(self.splits))
            for n_train, n_samples, methods in sizes
            for method in methods
        ]

    def changed_since(self, job: Job, revision: int) -> bool:
        """Whether a job would now give another outcome than an earlier revision stored.

        Revision 2 has Local-LS divide by Σα, lets Local-Δ borrow, and finds masks anew.
        """
        method = MethodJob(*job).method
        borrows = method == "local-delta" and self.model.borrow
        finds_masks = not all(map(has_own_mask, self.prints))
        return method == "local-ls" or borrows or finds_masks

    @property
    def notes(self) -> list[str]:
        """What was done about awkward data."""
        fewest = min(np.unique(self.groups[split.training]).size for split in self.splits)
        notes = folds_note(asked=self.folds, used=min(self.folds, fewest))
        if len({item.image.shape for item in self.prints}) > 1:
            notes.append(
                "The images differ in size. For the global methods each is centred in a frame as "
                "large as the largest, and padded with its background."
            )
        if self.own_labels.any() and not self.own_labels.all():
            notes.append(
                f"{np.sum(~self.own_labels)} images have no label of their own and use Sobel's. "
                "Sobel itself is scored on the others only."
            )
        return notes

    def _training(self, trial: MethodJob) -> Array:
        training = self.splits[trial.split].training
        return training if trial.n_train == ALL_IMAGES else training[: trial.n_train]

    def _local_model(self, trial: MethodJob) -> OrientationModel:
        return replace(
            self.model,
            loss=str(METHODS[trial.method].loss),
            n_samples=trial.n_samples,
            n_centers=min(trial.n_samples, self.model.n_centers),
        )

    def predictor(self, job: Job, chosen: Mapping[str, Any]) -> Callable[[int], Array]:
        """Fit the job's method at the `chosen` λ and bandwidth.

        The result maps the number of a print to its angles.
        """
        trial = MethodJob(*job)
        method, training = METHODS[trial.method], self._training(trial)
        if method.loss is None:
            return lambda number: sobel_orientation(self.prints[number].image)
        lam, bandwidth = chosen["lam"], chosen["bandwidth"]
        if not method.by_patches:
            loss = _GLOBAL_LOSSES[method.loss]
            estimator = self.whole.fit(training, loss=loss, bandwidth=bandwidth, lam=lam)
            return lambda number: self.whole.predict(estimator, number)
        unfitted = replace(self._local_model(trial), lam=lam, bandwidth=bandwidth)
        model = unfitted.with_fit(unfitted.estimator.fit(*self.examples.subset(training)).fitted)
        return lambda number: (
            model.predict(self.prints[number].image, mask_of(self.prints[number])).angle
        )

    def _tune(self, trial: MethodJob) -> Outcome:
        method, training = METHODS[trial.method], self._training(trial)
        features = FEATURE_KINDS[self.model.features]
        bandwidths = [features.distance_scale * bandwidth for bandwidth in _PAPER_BANDWIDTHS]
        validation: Validation
        if method.by_patches:
            validation = self._prepared.subset(training, self._local_model(trial).estimator)
            if self.quick:
                _, *bandwidths, _ = features.bandwidths  # The middle of the usual grid.
        else:
            validation = self.whole.validation(
                training,
                loss=_GLOBAL_LOSSES[method.loss],
                groups=self.groups[training],
                seed=self.model.seed,
            )
        search = search_grid(validation, bandwidths=bandwidths, lams=_PAPER_LAMS, folds=self.folds)
        return {**search.best, "on_edge": " ".join(search.on_edge)}

    def __call__(self, job: Job) -> Outcome:
        """Tune on the job's training images alone, refit, and score on its test images."""
        trial = MethodJob(*job)
        tested = self.splits[trial.split].test
        chosen: Outcome = {}
        if METHODS[trial.method].loss:
            chosen = self._tune(trial)
        else:  # Sobel is not scored against itself.
            tested = tested[self.own_labels[tested]]
        predict = self.predictor(trial, chosen)
        found = mean_score(
            score(predict(number), label_of(self.prints[number]), mask_of(self.prints[number]))
            for number in tested
        )
        return found._asdict() | chosen

    def rows(self, outcomes: Mapping[Job, Outcome], curve: str | None = None) -> list[Row]:
        """A table of the `jobs(curve)` that are done."""
        return [
            {
                "split": trial.split,
                "method": trial.method,
                **outcomes[trial],
                "n_train": len(self._training(trial)),
                "n_samples": trial.n_samples,
            }
            for trial in self.jobs(curve)
            if trial in outcomes
        ]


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

    def predictors(self, progress: Progress = silent) -> dict[str, Callable[[int], Array]]:
        """Each method, refitted to the first split. It gives a print's angles by its number."""
        jobs = [job for job in self.comparison.jobs() if job.split == 0]
        found = {}
        for done, job in enumerate(jobs):
            progress(done / len(jobs), job.method)
            found[job.method] = self.comparison.predictor(job, self.outcomes[job])
        return found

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
        prints: from `read_prints`, or plain images. Those without a label get Sobel's, unless
            `read_prints` was asked for others.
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
    listed = as_prints(prints)
    work = Comparison(
        listed if journal is None else _as_in_journal(listed, Path(journal)),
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
            defaults=OrientationModel(foreground=GRADIENT).settings,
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
