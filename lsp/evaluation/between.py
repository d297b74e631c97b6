"""`between_locality`: how far an output's entry depends on the input, and whether its place counts.

Both are comparisons of held-out losses. A small model predicts one entry from the input within
some radius of it, once without the entry's position and once with it. It has the model's own kind
of kernel, but features that read nothing beyond the radius, as a model's own may.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lsp.core import EntrywiseLoss, GaussianKernel, LocalizedEstimator, Loss, SquaredLoss
from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.parts import RowParts
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError, check_int
from lsp.evaluation.learners import (
    Groups,
    Learner,
    bandwidths_for,
    best_constant,
    learner_of,
    with_bandwidth,
)
from lsp.evaluation.splits import margin
from lsp.io.tables import Row, columns_to_rows
from lsp.runs.jobs import Job, Outcome, run_jobs

if TYPE_CHECKING:
    from lsp.plots.style import Figure

LARGEST_RADIUS = 64

_FOLDS = 4
_ENTRIES = 8000  # They are drawn from all the examples together.
_CENTRES = 500
_LAMS = (1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1)
_LIKENESS = (
    0.15,
    0.5,
    0.85,
)  # The mean kernel value of two parts, at the bandwidths that are tried.
_POSITION_BANDWIDTHS = (0.2, 2.0)  # As shares of an example's side.
_GROUPS_AS_UNITS, _LEAST_TILES, _MOST_UNITS = 6, 16, 128
_NEGLIGIBLE = 0.003  # Of the constant answer's loss.
_CHANCE_RELEVANCE = 12  # Over n: a feature that is of no use hardly ever explains more.
_EVEN_SHARE = 0.2  # Of the features' weight. One that is useless alone may be of use with others.
_CACHED_BYTES = 30_000_000
_PREPARING = 0.05  # Its share of the progress bar.


class RadiusJob(NamedTuple):
    """A job: the losses at one radius, on the entries of one fold."""

    fold: int
    radius: int


@dataclass(frozen=True)
class _WithPosition:
    """A `kernel` on parts, times a Gaussian one on their positions, which are the last columns."""

    kernel: Kernel
    n_axes: int
    bandwidth: float

    def __call__(self, a: Array, b: Array) -> Array:
        parts, positions = (
            [np.ascontiguousarray(rows[:, columns]) for rows in (a, b)]
            for columns in (np.s_[: -self.n_axes], np.s_[-self.n_axes :])
        )
        return self.kernel(*parts) * GaussianKernel(self.bandwidth)(*positions)


class BetweenExperiment:
    """Gives the outcome of a `RadiusJob`. `between_locality` describes the arguments.

    Losses are averaged within *units*, from whose scatter all uncertainty comes. A unit is a group
    of examples or, where those are few, a tile of one.
    """

    def __init__(self, learner: Learner, radii: Iterable[int] | None = None) -> None:
        self.learner, self.radii = learner, _checked(learner.radii if radii is None else radii)
        loss = learner.entry_loss
        if not isinstance(loss, EntrywiseLoss):
            raise InputError(
                f"{type(loss).__name__} cannot decode one entry by itself. Use an EntrywiseLoss."
            )
        self.loss = loss
        rng = np.random.default_rng(learner.model.seed)
        self._entries, positions, outputs = {}, [], []
        for example, count in _quotas(learner, rng).items():
            known = learner.known(example)
            drawn = rng.choice(np.flatnonzero(known), count, replace=False)
            entries = self._entries[example] = np.transpose(np.unravel_index(drawn, known.shape))
            positions.append((entries + 0.5) / known.shape)
            outputs.append(learner.ys[example][tuple(entries.T)].reshape(count, -1))
        self._positions, self._outputs = np.concatenate(positions), np.concatenate(outputs)
        if type(loss) is SquaredLoss:  # A kernel's answers fade to 0.
            self._outputs = self._outputs - self._outputs.mean(axis=0)
        groups = np.repeat(learner.groups[[*self._entries]], list(map(len, positions)))
        self.n_groups = np.unique(groups).size
        self._units, self._folds = _units_and_folds(groups, self._positions, rng)
        self.n_folds = int(self._folds.max()) + 1
        if self.n_folds < 2 or np.unique(self._units[self._folds == 0]).size < 2:
            raise InputError("Too little is labelled to hold some of it out. Give more examples.")
        self._features: dict[int, Array] = {}
        self.features(self.radii[0])  # It refuses inputs that have no surroundings.

    def jobs(self, fold: int) -> list[RadiusJob]:
        """Those of one fold, the slowest first."""
        return [RadiusJob(fold, radius) for radius in reversed(self.radii)]

    def features(self, radius: int) -> Array:
        """`(entries, d)` what is seen of the input around each of the drawn entries."""
        found = self._features.get(radius)
        if found is None:
            cut = self.learner.surroundings
            found = np.concatenate([cut(k, own, radius) for k, own in self._entries.items()])
            if found.nbytes <= _CACHED_BYTES:
                self._features[radius] = found
        return found

    def __call__(self, job: Job) -> Outcome:
        """For each setting that is tried, the mean loss on each of the fold's units."""
        fold, radius = job
        training, features = self._folds != fold, self.features(radius)
        if self.learner.weighs_features:
            features = _weighed(features, self.loss.embed(self._outputs), training)
        own = self.learner.kernel
        bandwidths = bandwidths_for(own, features[training], _LIKENESS)
        kernels = [with_bandwidth(own, bandwidth) for bandwidth in dict.fromkeys(bandwidths)]
        blind = [self._losses(kernel, features, training) for kernel in kernels]
        blind += blind[-1:] * (len(_LIKENESS) - len(blind))  # All folds' tables must be alike.
        best = kernels[int(np.mean(blind, axis=2).min(axis=1).argmin())]
        # If the law varies, no bandwidth may look good until the position is known.
        pairs = zip((with_bandwidth(own, bandwidths[1]), best), _POSITION_BANDWIDTHS, strict=True)
        both = np.hstack([features, self._positions.astype(features.dtype)])
        placed = [
            self._losses(_WithPosition(kernel, self._positions.shape[1], width), both, training)
            for kernel, width in pairs
        ]
        usual = best_constant(self.loss, self._outputs[training])
        guesses = np.broadcast_to(usual, self._outputs[~training].shape)
        return {
            "blind": np.concatenate(blind).tolist(),
            "placed": np.concatenate(placed).tolist(),
            "constant": [self._by_unit(guesses, ~training)],
        }

    def _losses(self, kernel: Kernel, features: Array, training: Array) -> list[list[float]]:
        """For each λ, the mean loss on each unit that is not trained on."""
        estimator = LocalizedEstimator(
            RowParts(), kernel, self.loss, n_centers=_CENTRES, seed=self.learner.model.seed
        ).fit([features[training]], [self._outputs[training]])
        similarities = estimator.similarities(features, np.flatnonzero(~training))
        solution, losses = estimator.fitted.solution, []
        for lam in _LAMS:
            votes = estimator.expand(similarities @ solution.coefficients(lam))
            losses.append(self._by_unit(self.loss.choose(votes.swapaxes(0, 1)).value, ~training))
        return losses

    def _by_unit(self, answers: Array, tested: Array) -> list[float]:
        units, truth = self._units[tested], self._outputs[tested]
        return [
            self.scoring.mean_loss(answers[units == k], truth[units == k]) for k in np.unique(units)
        ]

    @property
    def scoring(self) -> Loss:
        """Directions are scored by sin², however they were learned."""
        return self.learner.loss if isinstance(self.learner.loss, EntrywiseLoss) else self.loss

    def result(self, outcomes: Mapping[Job, Outcome]) -> "BetweenLocality":
        """From the folds that are whole, of which there must be one."""
        folds = [k for k in range(self.n_folds) if all(job in outcomes for job in self.jobs(k))]

        def tuned(name: str, radius: int) -> Array:
            tried = np.hstack([outcomes[fold, radius][name] for fold in folds])
            return np.asarray(tried[tried.mean(axis=1).argmin()])

        return BetweenLocality(
            radii=self.radii,
            losses=np.array([tuned("blind", radius) for radius in self.radii]),
            placed_losses=np.array([tuned("placed", radius) for radius in self.radii]),
            constant_losses=tuned("constant", self.radii[0]),
            metric=self.scoring.metric,
            unit="pixel" if self._positions.shape[1] > 1 else "position",
            by_tiles=self.n_groups < _GROUPS_AS_UNITS,
        )


def _checked(radii: Iterable[int]) -> list[int]:
    listed = list(radii) if isinstance(radii, Iterable) else []
    if not listed:
        raise InputError("Give the radii as a list of one or more whole numbers.")
    return sorted({check_int("Each radius", radius, 0, LARGEST_RADIUS) for radius in listed})


def _quotas(learner: Learner, rng: np.random.Generator) -> dict[int, int]:
    """How many entries to draw from each example: equally many, as far as it has them."""
    examples = np.sort(rng.permutation(len(learner.ys))[:_ENTRIES]).tolist()
    available = np.array([np.count_nonzero(learner.known(example)) for example in examples])
    most = _ENTRIES // len(examples)
    while most < available.max() and np.minimum(available, most).sum() < _ENTRIES:
        most = math.ceil(1.05 * most)
    return {k: min(int(own), most) for k, own in zip(examples, available, strict=True) if own}


def _units_and_folds(
    groups: Array, positions: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """For each entry, its unit and its fold. Only a lone group is split between folds."""

    def shuffled(numbers: Array) -> Array:
        distinct, places = np.unique(numbers, return_inverse=True)
        return rng.permutation(distinct.size)[places]

    units = groups = shuffled(groups) % _MOST_UNITS
    n_groups, n_axes = groups.max() + 1, positions.shape[1]
    if n_groups < _GROUPS_AS_UNITS:
        per_side = math.ceil((_LEAST_TILES / n_groups) ** (1 / n_axes))
        tiles = (positions * per_side).astype(int) @ per_side ** np.arange(n_axes)
        units = shuffled(groups * per_side**n_axes + tiles)
    return units, (groups if n_groups > 1 else units) % _FOLDS


def _weighed(features: Array, embedded: Array, training: Array) -> Array:
    """Standardised features, each scaled by how much of φ it explains alone in training."""

    def standardised(values: Array) -> Array:
        mean, spread = values[training].mean(axis=0), values[training].std(axis=0)
        varies = spread > 1e-5 * np.abs(values).max(axis=0)  # Less is rounding.
        return (values - mean) * varies / np.where(varies, spread, np.float32(1))

    scores = standardised(features)
    targets = embedded[training].reshape(np.count_nonzero(training), -1).astype(np.float32)
    targets -= targets.mean(axis=0)
    covariances = [
        x[training].T @ targets / len(targets) for x in (scores, standardised(np.abs(scores)))
    ]
    explained = np.square(covariances).sum(axis=(0, 2)) / (targets.var(axis=0).sum() or 1)
    relevance = np.square(np.maximum(explained - _CHANCE_RELEVANCE / len(targets), 0))
    shares = relevance / (relevance.sum() or 1) + _EVEN_SHARE / len(relevance)
    return scores * np.sqrt(shares).astype(np.float32)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BetweenLocality:
    """What `between_locality` found.

    Attributes:
        losses, placed_losses: `(radii, units)` held out, without and with the position.
        constant_losses: `(units,)` of always giving the same answer.
        unit: what a radius is counted in.
        by_tiles: whether the examples were so few that tiles of them are the units.
    """

    radii: list[int]
    losses: Array
    placed_losses: Array
    constant_losses: Array
    metric: str
    unit: str
    by_tiles: bool

    @property
    def errors(self) -> Array:
        """The mean held-out loss at each radius."""
        return np.asarray(self.losses.mean(axis=1))

    @property
    def _negligible(self) -> float:
        return _NEGLIGIBLE * float(self.constant_losses.mean())

    def _exceed(self, losses: Array, others: Array) -> Array:
        """Whether `losses (..., units)` are greater by more than two standard errors."""
        gaps = losses - others
        standard_errors = gaps.std(axis=-1, ddof=1) / math.sqrt(gaps.shape[-1])
        return np.asarray(gaps.mean(axis=-1) > np.maximum(2 * standard_errors, self._negligible))

    def _reach_of(self, losses: Array) -> int:
        return self.radii[int(self._exceed(losses, losses[losses.mean(axis=1).argmin()]).argmin())]

    @property
    def reach(self) -> int:
        """The smallest radius whose loss is within two standard errors of the best one's."""
        return self._reach_of(self.losses)

    @property
    def _gains(self) -> Array:
        blind, placed = (x[x.mean(axis=1).argmin()] for x in (self.losses, self.placed_losses))
        return np.asarray(blind - placed)

    @property
    def position_gain(self) -> float:
        """How far the least loss falls when the kernel knows the position too."""
        return float(self._gains.mean())

    @property
    def position_interval(self) -> tuple[float, float]:
        """The 95% interval for `position_gain`."""
        half = float(margin(self._gains))
        return self.position_gain - half, self.position_gain + half

    @property
    def position_helps(self) -> bool:
        """Whether it surely does, and by more than next to nothing."""
        return self.position_interval[0] > 0 and self.position_gain > self._negligible

    @property
    def is_learned(self) -> bool:
        """Whether some radius surely beats the constant answer. If none does, there is no reach."""
        return bool(self._exceed(self.constant_losses, self.losses[self.errors.argmin()]))

    @property
    def verdict(self) -> str:
        """What the numbers say, and what they cannot."""
        low, high = self.position_interval
        gain = f"{self.position_gain:.2g} (95%: {low:.2g} to {high:.2g})".replace("-0.", "−0.")
        if self.position_helps:
            sentences = [
                f"Knowing the position lowers the loss by {gain}. So the rule is not the same "
                "everywhere, or it looks farther than any radius that was tried.",
                "Between-locality does not hold for these parts, and the reach cannot be trusted. "
                f"With the position it is {self._counted(self._reach_of(self.placed_losses))}.",
            ]
        elif not self.is_learned:
            sentences = [
                "No radius surely beats always giving the same answer, so these examples cannot "
                "tell whether the problem is local. Try more of them, or larger radii."
            ]
        else:
            sentences = [f"Knowing the position brings no clear gain: {gain}.", self._size_needed()]
        if self.by_tiles:
            sentences.append(
                "With so few examples the uncertainty is from tiles of them, so others may differ."
            )
        return " ".join(sentences)

    def _counted(self, count: int) -> str:
        return f"{count} {self.unit}{'' if count == 1 else 's'}"

    def _size_needed(self) -> str:
        if self.reach == self.radii[-1]:
            return (
                f"The largest radius, {self._counted(self.reach)}, is needed, so the reach may be "
                "greater still. Try larger radii."
            )
        return (
            f"Looking farther than {self._counted(self.reach)} brings none either, so a part that "
            f"is {2 * self.reach + 1} across is enough for this much data. More data may show a "
            "longer reach."
        )

    def rows(self) -> list[Row]:
        """For each radius, the losses with the half-widths of their 95% intervals."""
        return columns_to_rows(
            radius=np.array(self.radii),
            error=self.errors,
            margin=margin(self.losses),
            error_with_position=self.placed_losses.mean(axis=1),
            margin_with_position=margin(self.placed_losses),
            constant=np.full(len(self.radii), self.constant_losses.mean()),
        )

    def plot(self) -> "Figure":
        """The Locality page's Plotly figure of the loss against the radius."""
        from lsp.plots.locality import loss_by_radius

        return loss_by_radius(self)

    def __repr__(self) -> str:
        return f"<BetweenLocality: reach={self.reach}, position_gain={self.position_gain:.2g}>"


def between_locality(
    examples: Iterable[Any],
    model: Any,
    radii: Sequence[int] | None = None,
    groups: Groups | None = None,
    *,
    folds: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> BetweenLocality:
    """Is this problem local, and how large must a part be?

    Args:
        examples: as `cross_validate` takes them. One large example will do.
        model: any of the four models, or a core estimator whose outputs lie along its inputs. It
            gives the kind of kernel, the loss and the seed. λ and σ are tuned for each radius.
        radii: how many pixels or positions the input is seen to each side of an entry. The
            default suits the kind of model.
        groups: a name or a number for each example. Those that share one are held out together.
        folds: hold out only the first so many of the four folds, which is quicker and less sure.
        executor: runs the jobs; local threads by default. The numbers do not depend on it.
        progress: called with the share done and a text. It may raise to cancel.

    Returns:
        A result with the `.radii`, the mean held-out loss at each as `.errors`, and the `.reach`;
        the `.position_gain` with its 95% `.position_interval`; a `.verdict`, `.rows()` and
        `.plot()`.

    Raises:
        InputError: if next to nothing is labelled, or a radius is out of its range.

    >>> import lsp
    >>> pairs = lsp.SequenceTask.generated(count=40, width=2).training
    >>> lsp.between_locality(pairs, lsp.SequenceModel(), radii=[0, 1, 2]).reach
    1
    """
    learner = learner_of(model, examples, groups=groups, progress=portion(progress, 0, _PREPARING))
    work = BetweenExperiment(learner, radii)
    count = work.n_folds if folds is None else check_int("The number of folds", folds, 1, _FOLDS)
    jobs = [job for fold in range(min(count, work.n_folds)) for job in work.jobs(fold)]
    return work.result(run_jobs(work, jobs, executor, None, portion(progress, _PREPARING, 1)))
