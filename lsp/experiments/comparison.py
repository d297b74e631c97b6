"""`compare`: the paper's four methods on repeated random splits (its Fig. 3)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent
from lsp.datasets.prints import Print, as_prints, examples_of
from lsp.errors import check_float, check_int
from lsp.experiments.jobs import Job, Journal, Outcome, run_jobs
from lsp.experiments.splits import folds_note, group_prints, make_folds, random_split
from lsp.experiments.tuning import BANDWIDTHS, empty_search, search_patches
from lsp.experiments.whole import WholeImages
from lsp.fingerprint.metrics import mean_score, score
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.sobel import sobel_orientation
from lsp.io.tables import Row

METHODS = {
    "local-delta": "Local-Δ",
    "local-ls": "Local-LS",
    "global-delta": "Δ-Global",
    "krls": "KRLS",
    "sobel": "Sobel",
}
PAPER_MODEL = OrientationModel(features="raw", edges="wrap")
_PAPER_LAMS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)
_PAPER_BANDWIDTHS = (0.001, 0.00316, 0.01, 0.0316, 0.1, 0.316, 1.0)


class Comparison:
    """The work of a comparison; `compare` describes the arguments.

    A job is `(split, method, n, m)`: `n` training images, 0 for all, and `m` sampled patches.
    """

    def __init__(
        self,
        prints: Sequence[Print],
        model: OrientationModel,
        splits: int,
        folds: int,
        train_share: float,
        by_finger: bool,
        quick: bool,
        progress: Progress = silent,
    ) -> None:
        self.prints, self.model, self.quick = prints, replace(model, period=None), quick
        self.folds = check_int("The number of folds", folds, 2, 100)
        check_float("The training share", train_share, 0.01, 0.99)
        self.groups = group_prints(prints, by_finger)
        self.splits = [
            random_split(self.groups, train_share, np.random.default_rng([model.seed, split]))
            for split in range(check_int("The number of splits", splits, 1, 1000))
        ]
        self.settings = self.model.settings | {
            "folds": folds,
            "train_share": train_share,
            "groups": self.groups.tolist(),
            "quick": quick,
            "prints": [item.digest for item in prints],
        }
        self.examples = examples_of(prints, model, portion(progress, 0, 0.7))
        progress(0.7, "Preparing the whole images")
        self.whole = WholeImages.of(self.examples, model.features)
        self.own_labels = np.array([item.label_source != "Sobel" for item in prints])
        self.methods = [m for m in METHODS if m != "sobel" or self.own_labels.any()]

    def jobs(self, curve: str | None = None) -> list[Job]:
        """The main result's jobs, and those of the learning curve against "n" or "m"."""
        m, fewest = self.model.n_samples, min(len(training) for training, _ in self.splits)
        sizes = [(0, m)]
        if curve == "n":
            sizes += [(2**k, m) for k in range(1, 14) if 2**k < fewest]
        if curve == "m":
            sizes += [(0, m // 3**k) for k in (4, 3, 2, 1) if m >= 10 * 3**k]
        return [
            (split, method, n, samples)
            for split in range(len(self.splits))
            for n, samples in sizes
            for method in self.methods
            if (samples == m or method.startswith("local")) and (not n or method != "sobel")
        ]

    @property
    def notes(self) -> list[str]:
        """What was done about awkward data."""
        fewest = min(np.unique(self.groups[training]).size for training, _ in self.splits)
        notes = folds_note(self.folds, min(self.folds, fewest))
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

    def _setup(self, job: Job) -> tuple[Array, OrientationModel]:
        split, method, n, m = job
        loss = "angular" if method.endswith("delta") else "squared"
        model = replace(self.model, loss=loss, n_samples=m, n_centers=min(m, self.model.n_centers))
        return self.splits[split][0][: n or None], model

    def predictor(self, job: Job, chosen: Mapping[str, Any]) -> Callable[[int], Array]:
        """Fit the job's method at the `chosen` λ and bandwidth; the result predicts a print."""
        if job[1] == "sobel":
            return lambda i: sobel_orientation(self.prints[i].image)
        training, model = self._setup(job)
        estimator = replace(model, lam=chosen["lam"], bandwidth=chosen["bandwidth"]).estimator
        if job[1].startswith("local"):
            xs, ys = zip(*(self.examples[i] for i in training), strict=True)
            local = estimator.fit(xs, ys)
            return lambda i: np.mod(local.predict(self.examples[i][0]).value, np.pi)
        whole = self.whole.fit(estimator.loss, training, chosen["bandwidth"], chosen["lam"])
        return lambda i: self.whole.predict(whole, i, self.prints[i].image.shape)

    def _tune(self, job: Job) -> Outcome:
        training, model = self._setup(job)
        folds = make_folds(self.groups[training], self.folds, np.random.default_rng(model.seed))
        local = job[1].startswith("local")
        # Other features lie about three times as far apart as the paper's raw pixels.
        widths = [b * (1 if model.features == "raw" else 3) for b in _PAPER_BANDWIDTHS]
        grid = BANDWIDTHS[model.features][1:4] if local and self.quick else widths
        search = empty_search(grid, _PAPER_LAMS, len(folds))
        if local:
            search_patches(model, [self.examples[i] for i in training], folds, search)
        else:
            self.whole.search(model.estimator.loss, training, folds, search)
        return {**search.best, "on_edge": " ".join(search.on_edge)}

    def __call__(self, job: Job) -> Outcome:
        """Tune on the job's training images alone, refit, and score on its test images."""
        test = self.splits[job[0]][1]
        chosen = {} if job[1] == "sobel" else self._tune(job)
        predict = self.predictor(job, chosen)
        found = mean_score(
            score(predict(i), self.prints[i].label, self.prints[i].mask)
            for i in (test[self.own_labels[test]] if job[1] == "sobel" else test)
        )
        return found._asdict() | chosen

    def rows(self, outcomes: Mapping[Job, Outcome], curve: str | None = None) -> list[Row]:
        """A table of the `jobs(curve)` that are done."""
        return [
            {"split": job[0], "method": job[1], **outcomes[job]}
            | {"n_train": job[2] or len(self.splits[job[0]][0]), "n_samples": job[3]}
            for job in self.jobs(curve)
            if job in outcomes
        ]


def summarise(scores: Sequence[Row]) -> list[Row]:
    """For each method, the mean and the standard deviation over splits, and the median choices."""
    table: list[Row] = []
    for method, name in METHODS.items():
        if rows := [row for row in scores if row["method"] == method and np.isfinite(row["sin2"])]:
            line: dict[str, Any] = {"method": name, "splits": len(rows)}
            for key, title in (("sin2", "sin²"), ("rmsd", "RMSD")):
                values = [row[key] for row in rows]
                spread = np.std(values, ddof=1) if len(rows) > 1 else np.nan
                line |= {title: float(np.mean(values)), f"{title} sd": float(spread)}
            for key, title in (("lam", "λ"), ("bandwidth", "σ")):
                line[title] = median_low(row.get(key, np.nan) for row in rows)
            table.append(line | {"at the grid's edge": sum(bool(r.get("on_edge")) for r in rows)})
    return table


@dataclass(frozen=True)
class ComparisonResult:
    """Tables with a row per split and method: `sin2`, `rmsd`, and the `lam` and `bandwidth` chosen.

    Attributes:
        curves: such tables against "n" and "m", if they were asked for.
    """

    scores: list[Row]
    curves: dict[str, list[Row]]
    comparison: Comparison
    outcomes: dict[Job, Outcome]


def compare(
    prints: Mapping[str, Print] | Iterable[Print | Array],
    model: OrientationModel = PAPER_MODEL,
    splits: int = 10,
    folds: int = 5,
    *,
    train_share: float = 0.625,
    by_finger: bool = False,
    quick: bool = False,
    curves: bool = False,
    executor: Executor | None = None,
    journal: str | Path | None = None,
    progress: Progress = silent,
) -> ComparisonResult:
    """Score Local-Δ, Local-LS, Δ-Global and KRLS, each with its own λ and bandwidth.

    Args:
        prints: from `read_prints`, or plain images, which get Sobel's labels.
        model: gives the patches, features, `m`, `M` and the seed. The default is the paper's.
        train_share: of the images, or fingers; the default is the paper's 50 of 80.
        by_finger: keep the impressions of a finger, named `finger_impression`, on one side.
        quick: try three bandwidths for the local methods, not seven.
        curves: also vary the number of training images, and `m`.
        executor, journal: as for `simulate`.
    """
    work = Comparison(
        as_prints(prints),
        model,
        splits,
        folds,
        train_share,
        by_finger,
        quick,
        portion(progress, 0, 0.02),
    )
    kinds = ["n", "m"] if curves else []
    jobs = [job for kind in (None, *kinds) for job in work.jobs(kind)]
    record = None if journal is None else Journal(Path(journal), work.settings)
    done = run_jobs(work, jobs, executor, record, portion(progress, 0.02, 1))
    return ComparisonResult(work.rows(done), {k: work.rows(done, k) for k in kinds}, work, done)
