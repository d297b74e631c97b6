"""Local against global for any model: each tuned, fitted and scored on repeated random splits."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.parameters import Parameter
from lsp.core.threads import Progress, silent
from lsp.errors import InputError, check_choice
from lsp.evaluation.cross_validation import search_grid
from lsp.evaluation.global_method import GlobalLearner
from lsp.evaluation.learners import Learner, bandwidths_for, has_bandwidth
from lsp.evaluation.splits import FOLDS, TRAIN_SHARE, Spread, folds_note, random_split
from lsp.io.tables import Row
from lsp.runs.jobs import Job, Outcome
from lsp.runs.journal import Journal

if TYPE_CHECKING:
    from lsp.plots.style import Figure

SPLITS = Parameter(
    name="splits",
    title="Random splits",
    default=10,
    help="The examples are split at random into training and test this many times, and every "
    "method is tuned, fitted and scored on each split.",
    limits=(1, 1000),
    offered=range(1, 21),
)

ALL_EXAMPLES = 0
CONSTANT = "constant"
_LAMS = (1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0)
_GLOBAL_LIKENESS = (0.02, 0.15, 0.4, 0.7, 0.95)
_CURVE_EXAMPLES = tuple(2**power for power in range(1, 14))
_CURVE_DIVISORS_OF_M = (81, 27, 9, 3)
_FEWEST_PARTS = 10


@dataclass(frozen=True, kw_only=True)
class Method:
    """One that `learns`, `by_parts` or from whole examples, or one that has nothing to tune."""

    title: str
    learns: bool = True
    by_parts: bool = False


class MethodJob(NamedTuple):
    """A job: one method on one split, with `n_train` examples or `ALL_EXAMPLES`, and `m` parts."""

    split: int
    method: str
    n_train: int
    n_samples: int


class Comparison:
    """Called with a `MethodJob`, it gives its outcome. `lsp.compare` describes the arguments.

    Attributes:
        n_samples: `m`, or about how many parts there are to train on if those are fewer.
    """

    methods: Mapping[str, Method] = {
        "local": Method(title="Local", by_parts=True),
        "global": Method(title="Global"),
    }
    lams: ClassVar[Sequence[float]] = _LAMS

    def __init__(
        self,
        learner: Learner,
        *,
        splits: int,
        folds: int,
        train_share: float = TRAIN_SHARE.default,
        quick: bool = False,
    ) -> None:
        SPLITS.check(splits)
        self.learner, self.model, self.quick = learner, learner.model, quick
        self.folds, self.train_share = FOLDS.check(folds), TRAIN_SHARE.check(train_share)
        self.splits = [
            random_split(learner.groups, train_share, np.random.default_rng([self.model.seed, k]))
            for k in range(splits)
        ]
        self.whole = GlobalLearner.of(learner)
        n_entries = sum(int(learner.known(i).sum()) for i in range(len(learner.ys)))
        self.n_samples = min(self.model.n_samples or n_entries, round(train_share * n_entries))
        self._constants: dict[tuple[int, int], Outcome] = {}

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that a job's outcome depends on, but for the examples themselves their digests."""
        protocol = {"folds": self.folds, "train_share": self.train_share}
        protocol |= {"groups": self.learner.groups.tolist(), "quick": self.quick}
        return self.learner.settings | protocol | {f"{self.learner.noun}s": self.learner.digests()}

    @property
    def titles(self) -> dict[str, str]:
        """What each method is called on a page, and last the baseline."""
        return {name: own.title for name, own in self.methods.items()} | {CONSTANT: "Constant"}

    @property
    def measures(self) -> dict[str, str]:
        """The columns of the scores that hold an error, with their headings."""
        return {self.learner.loss.metric: "error"}

    def journal(self, path: Path) -> Journal:
        """The file that stores this comparison's outcomes."""
        return Journal(path, self.settings)

    def jobs(self, curve: str | None = None) -> list[MethodJob]:
        """The main result's jobs, and those of the learning curve against "n" or "m"."""
        m = self.n_samples
        sizes = [(ALL_EXAMPLES, m, list(self.methods))]
        if curve == "n":
            fewest = min(len(split.training) for split in self.splits)
            learned = [name for name, method in self.methods.items() if method.learns]
            sizes += [(n, m, learned) for n in _CURVE_EXAMPLES if n < fewest]
        if curve == "m":
            local = [name for name, method in self.methods.items() if method.by_parts]
            fewer = [m // divisor for divisor in _CURVE_DIVISORS_OF_M]
            sizes += [(ALL_EXAMPLES, count, local) for count in fewer if count >= _FEWEST_PARTS]
        return [
            MethodJob(split=split, method=method, n_train=n_train, n_samples=n_samples)
            for split in range(len(self.splits))
            for n_train, n_samples, methods in sizes
            for method in methods
        ]

    @property
    def notes(self) -> list[str]:
        """What was done about awkward data."""
        learner = self.learner
        fewest = min(np.unique(learner.groups[split.training]).size for split in self.splits)
        notes = folds_note(asked=self.folds, used=min(self.folds, fewest))
        if len({y.shape for y in learner.ys}) > 1:
            notes.append(
                f"The {learner.noun}s differ in size. To learn from whole ones, each is padded to "
                "the size of the largest."
            )
        return notes

    def training(self, job: MethodJob) -> Array:
        """The numbers of the examples that a job trains on."""
        training = self.splits[job.split].training
        return training if job.n_train == ALL_EXAMPLES else training[: job.n_train]

    def learner_for(self, job: MethodJob) -> Learner:
        """The job's method with all the examples."""
        if not self.methods[job.method].by_parts:
            return self.whole
        is_usual = job.n_samples == self.n_samples
        return self.learner if is_usual else self.learner.varied(n_samples=job.n_samples)

    def bandwidths(self, job: MethodJob) -> Sequence[float]:
        """The grid that a job's method is tuned on."""
        if not self.methods[job.method].by_parts:
            points = np.array([self.whole.xs[example] for example in self.training(job)])
            return sorted(set(bandwidths_for(self.whole.kernel, points, _GLOBAL_LIKENESS)))
        usual = self.learner.bandwidths
        return usual[1:-1] if self.quick and usual[1:-1] else usual

    def predictor(self, job: Job, chosen: Mapping[str, Any]) -> Callable[[int], Array]:
        """Fit the job's method at the `chosen` λ and bandwidth.

        The result maps the number of an example to its answer.
        """
        trial = MethodJob(*job)
        learner = self.learner_for(trial).varied(lam=chosen["lam"], bandwidth=chosen["bandwidth"])
        fitted = learner.fit(self.training(trial))

        def predict(example: int) -> Array:
            (answer,) = learner.answers(fitted, [example])
            if isinstance(learner, GlobalLearner):
                return learner.in_full(answer, example, self.learner.known(example).shape)
            return answer

        return predict

    def tested(self, job: MethodJob) -> list[int]:
        """The numbers of the examples that a job is scored on."""
        return [int(example) for example in self.splits[job.split].test]

    def __call__(self, job: Job) -> Outcome:
        """Tune on the job's training examples alone, refit, and score on its test examples."""
        trial, chosen = MethodJob(*job), {}
        if self.methods[trial.method].learns:
            search = search_grid(
                self.learner_for(trial).subset(self.training(trial)).rough(),
                bandwidths=self.bandwidths(trial),
                lams=self.lams,
                folds=self.folds,
            )
            chosen = {**search.best, "on_edge": " ".join(search.on_edge)}
        tested = self.tested(trial)
        scores = self.learner.scores(map(self.predictor(trial, chosen), tested), tested)
        if not has_bandwidth(self.learner.kernel):
            chosen |= {"bandwidth": math.nan, "on_edge": "lam" * ("lam" in search.on_edge)}
        return scores | chosen

    def errors_on(self, example: int, **answers: Array) -> list[Row]:
        """A row for each method's answer for one example."""
        score = self.learner.scores
        return [{"method": name} | score([answer], [example]) for name, answer in answers.items()]

    def _constant(self, job: MethodJob) -> Outcome:
        """The baseline takes no time worth a job."""
        if (key := (job.split, job.n_train)) not in self._constants:
            tested = self.splits[job.split].test.tolist()
            answers = self.learner.constant_answers(self.training(job), tested)
            self._constants[key] = self.learner.scores(answers, tested)
        return self._constants[key]

    def scores(self, outcomes: Mapping[Job, Outcome], curve: str | None = None) -> list[Row]:
        """The `rows` as a result has them."""
        return self.rows(outcomes, curve)

    def rows(self, outcomes: Mapping[Job, Outcome], curve: str | None = None) -> list[Row]:
        """A table of the `jobs(curve)` that are done, and after each size the baseline."""
        rows: list[Row] = []
        for _, same_size in groupby(self.jobs(curve), lambda job: job._replace(method="")):
            done = [(job, outcomes[job]) for job in same_size if job in outcomes]
            done += [(job._replace(method=CONSTANT), self._constant(job)) for job, _ in done[:1]]
            for job, outcome in done:
                sizes = {"n_train": len(self.training(job)), "n_samples": job.n_samples}
                error = {"error": outcome[self.learner.loss.metric]}
                rows.append({"split": job.split, "method": job.method} | outcome | sizes | error)
        return rows


@dataclass(frozen=True, repr=False)
class ComparisonResult:
    """What `compare` found.

    Attributes:
        scores: a row per split and method, with its `error` and the chosen `lam` and `bandwidth`.
        curves: such tables against "n" and "m", if they were asked for.
        outdated: whether the rows are an earlier version's, from its journal, and would now differ.
    """

    scores: list[Row]
    curves: dict[str, list[Row]]
    comparison: Comparison
    outcomes: dict[Job, Outcome]
    outdated: bool = False

    @cached_property
    def _rows(self) -> list[Row]:
        return self.comparison.rows(self.outcomes)

    def summary(self) -> list[Row]:
        """For each method, the mean and the deviation over the splits, and the median choices."""
        table: list[Row] = []
        for name, title in self.comparison.titles.items():
            rows = [x for x in self._rows if x["method"] == name and math.isfinite(x["error"])]
            if not rows:
                continue
            row: dict[str, Any] = {"method": title, "splits": len(rows)}
            table.append(row)
            for column, heading in self.comparison.measures.items():
                spread = Spread.of(x[column] for x in rows)
                row |= {heading: spread.mean, f"{heading} sd": spread.deviation}
            row |= {
                "λ": median_low(x.get("lam", math.nan) for x in rows),
                "σ": median_low(x.get("bandwidth", math.nan) for x in rows),
                "at the grid's edge": sum(bool(x.get("on_edge")) for x in rows),
            }
        return table

    @property
    def verdict(self) -> str:
        """How often the first local method beats the first global one, and the constant."""
        work = self.comparison
        local = next(name for name, own in work.methods.items() if own.by_parts)
        whole = next(name for name, own in work.methods.items() if own.learns and not own.by_parts)
        ours, *others = (
            np.array([row["error"] for row in self._rows if row["method"] == name])
            for name in (local, whole, CONSTANT)
        )
        over_global, over_constant = (np.count_nonzero(ours < errors) for errors in others)
        return (
            f"{work.titles[local]} beats {work.titles[whole]} in {over_global} of {ours.size} "
            f"split{'s' * (ours.size > 1)}, and beats a constant answer in {over_constant}. "
            f"Their mean errors are {ours.mean():.3g}, {others[0].mean():.3g} and "
            f"{others[1].mean():.3g}."
        )

    def predictors(self, progress: Progress = silent) -> dict[str, Callable[[int], Array]]:
        """Each method, refitted to the first split. It gives an example's answer by its number."""
        jobs = [job for job in self.comparison.jobs() if job.split == 0]
        found = {}
        for done, job in enumerate(jobs):
            progress(done / len(jobs), job.method)
            found[job.method] = self.comparison.predictor(job, self.outcomes[job])
        return found

    def plot(self, view: str = "errors", *, measure: str | None = None) -> "Figure":
        """The Compare page's Plotly figure.

        Args:
            view: each method's "errors", or the learning curves against "n" or "m".
            measure: for prints, "sin2" or "rmsd". By default it is the model's own loss.
        """
        from lsp.plots import comparison as plots

        work = self.comparison
        check_choice("The view", view, ("errors", "n", "m"))
        measure = check_choice("The measure", measure or work.learner.loss.metric, work.measures)
        if view == "errors":
            return plots.method_errors(self._rows, work.titles, measure)
        if view not in self.curves:
            raise InputError("There are no learning curves. Call compare with curves=True.")
        return plots.learning_curves(
            work.rows(self.outcomes, view), work.titles, measure, against=view
        )

    def __repr__(self) -> str:
        errors: dict[str, list[float]] = {}
        for row in self._rows:
            errors.setdefault(row["method"], []).append(row["error"])
        means = ", ".join(f"{name} {Spread.of(own).mean:.3g}" for name, own in errors.items())
        splits, metric = (
            len({row["split"] for row in self._rows}),
            self.comparison.learner.loss.metric,
        )
        return f"<ComparisonResult: mean {metric} over {splits} split(s): {means}>"
