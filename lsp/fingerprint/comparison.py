"""The comparison on prints, which has the four methods of the paper's Fig. 3 and Sobel's filter."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lsp.core import AngularLoss, SquaredLoss
from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.evaluation.comparison import CONSTANT, Comparison, Method, MethodJob
from lsp.evaluation.learners import Groups, Learner, learner_of
from lsp.fingerprint.locating import has_own_mask, mask_of
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import FINDER, GRADIENT, SOBEL, WHOLE, Print
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.features import FEATURE_KINDS
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome
from lsp.runs.journal import Journal, stored_settings

PAPER_MODEL = OrientationModel(features="raw", edges="wrap")
METHODS = {
    "local-delta": Method(title="Local-Δ", by_parts=True),
    "local-ls": Method(title="Local-LS", by_parts=True),
    "global-delta": Method(title="Δ-Global"),
    "krls": Method(title="KRLS"),
    "sobel": Method(title="Sobel", learns=False),
}

_REVISION = 3  # It numbers the results for the journal.
_PAPER_BANDWIDTHS = (0.001, 0.00316, 0.01, 0.0316, 0.1, 0.316, 1.0)


def _with_the_papers_label(item: Print) -> Print:
    """Sobel's filter labels a print that has no label, unless the user has asked for another."""
    if item.given is not None or item.source_is_chosen:
        return item
    return item.read_as(label_source=SOBEL)


def as_in_journal(prints: list[Print], journal: Path) -> list[Print]:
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


class PrintComparison(Comparison):
    """`lsp.compare` describes the arguments."""

    lams = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)

    def __init__(
        self,
        prints: Sequence[Print],
        model: OrientationModel,
        *,
        groups: Groups | None = None,
        by_finger: bool = False,
        progress: Progress = silent,
        **protocol: Any,
    ) -> None:
        self.prints = [_with_the_papers_label(item) for item in prints]
        # The models are fitted to these prints as they are, so they must not rescale them.
        # Each print brings its mask, so the foreground does nothing. Journals store this value.
        model = replace(model, period=None, weighted_mean=True, foreground=GRADIENT)
        learner = learner_of(
            model, self.prints, groups=groups, by_finger=by_finger, progress=progress
        )
        super().__init__(learner, **protocol)
        self.n_samples = model.n_samples
        self.own_labels = np.array([item.label_source != SOBEL for item in self.prints])
        self.methods = {name: x for name, x in METHODS.items() if x.learns or self.own_labels.any()}

    @property
    def measures(self) -> dict[str, str]:
        return {"sin2": "sin²", "rmsd": "RMSD"}

    @property
    def notes(self) -> list[str]:
        notes = super().notes
        if self.own_labels.any() and not self.own_labels.all():
            notes.append(
                f"{np.sum(~self.own_labels)} images have no label of their own and use Sobel's. "
                "Sobel itself is scored on the others only."
            )
        return notes

    def journal(self, path: Path) -> Journal:
        """Revision 2 has Local-LS divide by Σα, lets Local-Δ borrow, and finds masks anew.

        Revision 3 has the finder leave out captions, and smoothing follow curves.
        """

        def changed_since(job: Job, revision: int) -> bool:
            if revision == 2:
                is_found = any(x.masks == FINDER and not has_own_mask(x) for x in self.prints)
                return is_found or self.model.smooth
            method = MethodJob(*job).method
            borrows = method == "local-delta" and self.model.borrow
            return method == "local-ls" or borrows or not all(map(has_own_mask, self.prints))

        defaults = OrientationModel(foreground=GRADIENT).settings
        del defaults["revision"]
        return Journal(
            path, self.settings, defaults=defaults, revision=_REVISION, changed_since=changed_since
        )

    def learner_for(self, job: MethodJob) -> Learner:
        is_angular = job.method.endswith("delta")
        if not METHODS[job.method].by_parts:  # KRLS is plain ridge regression.
            return self.whole.varied(loss=AngularLoss() if is_angular else SquaredLoss())
        return self.learner.varied(
            loss="angular" if is_angular else "squared",
            n_samples=job.n_samples,
            n_centers=min(job.n_samples, self.model.n_centers),
        )

    def bandwidths(self, job: MethodJob) -> Sequence[float]:
        if self.quick and METHODS[job.method].by_parts:
            return super().bandwidths(job)
        scale = FEATURE_KINDS[self.model.features].distance_scale
        return [scale * bandwidth for bandwidth in _PAPER_BANDWIDTHS]

    def predictor(self, job: Job, chosen: Mapping[str, Any]) -> Callable[[int], Array]:
        trial, prints = MethodJob(*job), self.prints
        if not METHODS[trial.method].learns:
            return lambda number: sobel_orientation(prints[number].image)
        if not METHODS[trial.method].by_parts:
            predict = super().predictor(job, chosen)
            return lambda number: np.mod(predict(number), np.pi)
        learner = self.learner_for(trial).varied(lam=chosen["lam"], bandwidth=chosen["bandwidth"])
        model = learner.model.with_fit(learner.fit(self.training(trial)).fitted)
        return lambda number: model.predict(prints[number].image, mask_of(prints[number])).angle

    def scores(self, outcomes: Mapping[Job, Outcome], curve: str | None = None) -> list[Row]:
        """The rows are the paper's methods and Sobel's filter, and the baseline is a column."""
        rows = self.rows(outcomes, curve)
        constant = {(x["split"], x["n_train"]): x["error"] for x in rows if x["method"] == CONSTANT}
        own = [row for row in rows if row["method"] != CONSTANT]
        return [{**row, CONSTANT: constant[row["split"], row["n_train"]]} for row in own]

    def tested(self, job: MethodJob) -> list[int]:
        """Sobel's filter is not scored against itself."""
        is_learned = METHODS[job.method].learns
        return [number for number in super().tested(job) if is_learned or self.own_labels[number]]
