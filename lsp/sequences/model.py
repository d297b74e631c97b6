"""`SequenceModel`: the estimator, configured for sequences."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from lsp.core import HammingLoss, LocalizedEstimator, Loss, WindowLoss
from lsp.core.arrays import Array
from lsp.core.model import Learned
from lsp.core.parameters import SEED, check_all
from lsp.core.parts import PartKernel
from lsp.core.threads import Progress, silent, single_blas
from lsp.errors import InputError
from lsp.evaluation.learners import unzip_pairs
from lsp.io.models import Saveable
from lsp.sequences.coding import SERIES, Coding, check_lengths, checked
from lsp.sequences.learner import SequenceLearner
from lsp.sequences.parameters import BANDWIDTH, CONTEXT, LAM, LOSS, MODEL_PARAMETERS, WINDOW

_MAX_OUTPUTS = 20_000
_LEAST_FORETOLD = 0.5  # The share of the outputs that a table must foretell to be used.
_AS_LOOKED_UP = -1  # It stands among the output letters for the table's answer.


def _checked_pairs(inputs: Iterable[Any], outputs: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    sources, targets = checked(inputs, "inputs"), checked(outputs, "outputs")
    check_lengths(sources, targets)
    return sources, targets


def _check_outputs(width: int) -> None:
    if width > _MAX_OUTPUTS:
        raise InputError(
            f"The outputs need {width:,} indicators and the limit is {_MAX_OUTPUTS:,}. "
            "Use a shorter window or a smaller alphabet."
        )


class _Lookup(NamedTuple):
    """The most usual output for each of the input `letters`, which stands `offset` places on.

    Nyström's centres cannot stand for every letter of a large alphabet at every place of a window.
    The estimator then learns only where the output departs from this table.
    """

    letters: Array
    answers: Array
    offset: Array

    @classmethod
    def best(cls, xs: list[Array], ys: list[Array], *, reach: int) -> "_Lookup | None":
        """The table that foretells most outputs from the other pairs' own, if any does well."""
        found, most_right = None, _LEAST_FORETOLD * sum(map(len, ys))
        for offset in sorted(range(-reach, reach + 1), key=abs):
            pairs = [np.concatenate([_shifted(x, offset) for x in xs]), np.concatenate(ys)]
            (letters, answers), counts = np.unique(pairs, axis=1, return_counts=True)
            order = np.argsort(-counts, stable=True)
            usual = order[np.unique(letters[order], return_index=True)[1]]
            if (right := counts[usual][counts[usual] > 1].sum()) > most_right:
                found, most_right = cls(letters[usual], answers[usual], np.array(offset)), right
        return found

    def answer(self, x: Array) -> Array:
        """A letter that the table lacks gets the answer that most letters have."""
        letters = _shifted(x, int(self.offset))
        places = np.minimum(np.searchsorted(self.letters, letters), len(self.letters) - 1)
        answers, counts = np.unique(self.answers, return_counts=True)
        return np.where(
            self.letters[places] == letters, self.answers[places], answers[counts.argmax()]
        )


def _shifted(x: Array, offset: int) -> Array:
    """The letter so many places on from each, or −1 beyond the ends."""
    return np.pad(x, abs(offset), constant_values=-1)[abs(offset) + offset :][: len(x)]


@dataclass(eq=False)
class SequenceModel(Saveable):
    """Gives each position of a sequence a letter or a tag, from overlapping windows.

    An input is a string, a list of words, or a series of numbers of the shape `(T,)` or `(T, d)`.
    Its output is a string, or a list of tags that are words or whole numbers. The model has
    `with_lam`, `save` and `load`, and follows scikit-learn's conventions, with a sequence for a
    sample.

    Args:
        window: the length of an output part.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel on one-hot letters, `exp(−mismatches / σ²)`, or on
            a series whose channels are standardised.
        loss: "hamming", a vote at each position, or "window", 0–1 on windows with Viterbi decoding.
        context: the letters that an input part sees on each side of its window.
        n_samples: `m`. If there are no more windows than this, each is taken once.
        n_centers: Nyström's `M`, used when there are more windows than this.
        seed: fixes which windows and centres are drawn.

    Raises:
        InputError: if a setting is out of its range.

    >>> import lsp
    >>> model = lsp.SequenceModel(window=3).fit(["ACGTAC", "GGTCA"], ["wxyzwx", "yyzxw"])
    >>> model.predict(["TACG"])
    ['zwxy']
    >>> series, tags = [0.1, 2.3, 0.2], ["low", "high", "low"]
    >>> model = lsp.SequenceModel(window=1, context=0).fit([series], [tags])
    >>> model.predict([[2.0, 0.0]])
    [['high', 'low']]
    """

    window: int = WINDOW.default
    lam: float = LAM.default
    bandwidth: float = BANDWIDTH.default
    loss: str = LOSS.default
    _: KW_ONLY
    context: int = CONTEXT.default
    n_samples: int = 20_000
    n_centers: int = 1_200
    seed: int = SEED.default

    kind = "sequence model"

    def _check_settings(self) -> None:
        check_all(self, MODEL_PARAMETERS)
        self._estimator(Coding(), HammingLoss(channels=1), self.n_samples)  # It checks the rest.

    def _estimator(
        self, coding: Coding, loss: Loss, n_samples: int | None
    ) -> LocalizedEstimator[Array]:
        return LocalizedEstimator(
            parts=coding.parts(length=self.window, context=self.context),
            kernel=coding.kernel(self.bandwidth),
            loss=loss,
            lam=self.lam,
            n_samples=n_samples,
            n_centers=self.n_centers,
            seed=self.seed,
        )

    def fit(
        self, inputs: Iterable[Any], outputs: Iterable[Any], *, progress: Progress = silent
    ) -> Self:
        """Fit to pairs of any alphabets and lengths, and return this model.

        Raises:
            InputError: if there is no pair, or an output is not as long as its input.
        """
        self._check_settings()
        return self.fit_windows(*_checked_pairs(inputs, outputs), among=None, progress=progress)

    def fit_windows(
        self,
        sources: Sequence[Any],
        targets: Sequence[Any],
        *,
        among: Sequence[Array] | None,
        progress: Progress,
    ) -> Self:
        """`fit` to checked pairs, or only to the windows that start at the places `among` each."""
        coding, tags = Coding.of(sources), Coding.of(targets)
        xs, ys = list(map(coding.encode, sources)), list(map(tags.encode, targets))
        arrays = coding.stored("input") | tags.stored("output")
        n_letters = 0 if coding.kind == SERIES or among else len(set().union(*sources))
        is_large = n_letters * self.window > self.n_centers
        if lookup := _Lookup.best(xs, ys, reach=self.context) if is_large else None:
            arrays |= {f"lookup_{name}": values for name, values in lookup._asdict().items()}
            ys = [
                np.where(y == lookup.answer(x), _AS_LOOKED_UP, y)
                for x, y in zip(xs, ys, strict=True)
            ]
        alphabet = arrays["alphabet"] = np.unique(np.concatenate([np.zeros(0, np.int64), *ys]))
        ys = [np.searchsorted(alphabet, y) for y in ys]
        counts = map(len, among) if among else (max(len(x) - self.window + 1, 1) for x in xs)
        n_samples = None if sum(counts) <= self.n_samples else self.n_samples
        estimator = self._estimator(coding, HammingLoss(channels=len(alphabet)), n_samples)
        if self.loss == "hamming":
            _check_outputs(len(alphabet) * self.window)
        else:
            seen = np.unique(estimator.draw(xs, ys, among).outputs(slice(None)), axis=0)
            _check_outputs(len(seen))
            arrays["windows"] = seen
            estimator = replace(estimator, loss=WindowLoss(seen, len(alphabet)))
        self._learned = Learned(estimator.fit(xs, ys, progress, among=among).fitted, arrays)
        return self

    def predict(self, inputs: Iterable[Any], *, progress: Progress = silent) -> list[Any]:
        """For each input, a string or a list of tags, as the training outputs were.

        Raises:
            InputError: if the model is not fitted, or was fitted to another kind of inputs.
        """
        fit, arrays = self.learned
        coding, tags = Coding.stored_in(arrays, "input"), Coding.stored_in(arrays, "output")
        alphabet = arrays["alphabet"]
        loss: Loss = HammingLoss(channels=len(alphabet))
        if self.loss == "window":
            loss = WindowLoss(arrays["windows"], n_letters=len(alphabet))
        estimator = replace(self._estimator(coding, loss, n_samples=None), state=fit)
        sources = checked(inputs, "inputs")
        table = [arrays[key] for name in _Lookup._fields if (key := f"lookup_{name}") in arrays]
        lookup, answers = _Lookup(*table) if table else None, []
        with single_blas():
            for done, x in enumerate(map(coding.encode, sources)):
                progress(done / len(sources), "Decoding")
                letters = alphabet[estimator.predict(x).value] if len(x) else alphabet[:0]
                if lookup:
                    letters = np.where(letters == _AS_LOOKED_UP, lookup.answer(x), letters)
                answers.append(tags.decode(letters))
        return answers

    def _try_out(self) -> None:
        self.predict([Coding.stored_in(self.learned.arrays, "input").example(self.window)])

    def score(self, inputs: Iterable[Any], outputs: Iterable[Any]) -> float:
        """The share of all the output letters or tags that are predicted rightly.

        Raises:
            InputError: if the model is not fitted, or the pairs are not as for `fit`.
        """
        sources, targets = _checked_pairs(inputs, outputs)
        if not any(targets):
            raise InputError("There is nothing to score. Give at least one pair with letters.")
        pairs = zip(chain(*self.predict(sources)), chain(*targets), strict=True)
        return float(np.mean([answer == truth for answer, truth in pairs]))

    def learner(self, examples: Iterable[Any], *, progress: Progress = silent) -> SequenceLearner:
        """These settings with some pairs, in the form that the experiments work on."""
        self._check_settings()
        return SequenceLearner.of(replace(self), *_checked_pairs(*unzip_pairs(examples)))

    def part_kernel(self, inputs: Iterable[Any]) -> tuple[PartKernel, list[Array]]:
        """What `lsp.locality_map` measures with, and the inputs as the kernel takes them."""
        self._check_settings()
        sources = checked(inputs, "inputs")
        coding = Coding.of(sources)
        if self._learned and coding.kind == SERIES:
            coding = Coding.stored_in(self.learned.arrays, "input")
        own = PartKernel(
            parts=coding.parts(length=self.window, context=self.context),
            kernel=coding.kernel(self.bandwidth),
            size=self.window,
            stride=1,
            features="windows",
        )
        return own, list(map(coding.encode, sources))
