"""`SequenceModel`: the estimator, configured for strings."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lsp.core import HammingLoss, LocalizedEstimator, Loss, SymbolKernel, WindowLoss, WindowParts
from lsp.core.arrays import Array
from lsp.core.model import Learned
from lsp.core.parameters import SEED, check_all
from lsp.core.threads import Progress, map_blocks, silent, single_blas
from lsp.errors import InputError
from lsp.evaluation.splits import Split, group_by_keys
from lsp.evaluation.validation import (
    Validation,
    bandwidths_around,
    unzip_pairs,
)
from lsp.io.models import Saveable
from lsp.sequences.parameters import BANDWIDTH, CONTEXT, LAM, LOSS, MODEL_PARAMETERS, WINDOW

MAX_LETTERS = 5_000_000
_MAX_OUTPUTS = 20_000
_LEAST_FORETOLD = 0.5  # The share of the outputs that a table must foretell to be used.
_AS_LOOKED_UP = -1  # It stands among the output letters for the table's answer.


def codes(text: str) -> Array:
    """The code point of each letter."""
    return np.array([ord(letter) for letter in text], np.int64)


def _strings(texts: Iterable[str], what: str) -> list[str]:
    items = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else None
    if items is None or not all(isinstance(text, str) for text in items):
        raise InputError(f"Give the {what} as a list of strings.")
    if sum(map(len, items)) > MAX_LETTERS:
        raise InputError(f"The {what} have more than {MAX_LETTERS:,} letters. Give fewer.")
    return items


def _check_lengths(sources: list[str], targets: list[str]) -> None:
    if len(sources) != len(targets):
        raise InputError(
            f"There are {len(sources)} inputs but {len(targets)} outputs; give one each."
        )
    for number, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
        if len(source) != len(target):
            raise InputError(
                f"Pair {number} has {len(source)} input letters but {len(target)} output "
                "letters. Give one output letter for each input letter."
            )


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
        """A letter that the table lacks gets the answer of a neighbour in it, as a guess."""
        places = np.searchsorted(self.letters, _shifted(x, int(self.offset)))
        return self.answers[np.minimum(places, len(self.letters) - 1)]


def _shifted(x: Array, offset: int) -> Array:
    """The letter so many places on from each, or −1 beyond the ends."""
    return np.pad(x, abs(offset), constant_values=-1)[abs(offset) + offset :][: len(x)]


@dataclass(eq=False)
class SequenceModel(Saveable):
    """Maps a string to another of the same length, from overlapping windows.

    It has `with_lam`, `save` and `load`, and follows scikit-learn's conventions, with a string for
    a sample.

    Args:
        window: the length of an output part.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel on one-hot letters, `exp(−mismatches / σ²)`.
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
        self._estimator(HammingLoss(channels=1), self.n_samples)  # The core checks the rest.

    def _estimator(self, loss: Loss, n_samples: int | None) -> LocalizedEstimator[Array]:
        return LocalizedEstimator(
            parts=WindowParts(length=self.window, context=self.context),
            kernel=SymbolKernel(self.bandwidth),
            loss=loss,
            lam=self.lam,
            n_samples=n_samples,
            n_centers=self.n_centers,
            seed=self.seed,
        )

    def _estimator_for(
        self, xs: list[Array], ys: list[Array], *, n_letters: int
    ) -> LocalizedEstimator[Array]:
        """The loss, and whether windows are sampled, depend on the training pairs."""
        n_windows = sum(max(len(x) - self.window + 1, 1) for x in xs)
        n_samples = None if n_windows <= self.n_samples else self.n_samples
        by_letters = self._estimator(HammingLoss(channels=n_letters), n_samples)
        if self.loss == "hamming":
            _check_outputs(n_letters * self.window)
            return by_letters
        seen = np.unique(by_letters.draw(xs, ys).outputs(slice(None)), axis=0)
        _check_outputs(len(seen))
        return replace(by_letters, loss=WindowLoss(seen, n_letters))

    def fit(
        self, inputs: Iterable[str], outputs: Iterable[str], *, progress: Progress = silent
    ) -> Self:
        """Fit to pairs of any alphabets and lengths, and return this model.

        Raises:
            InputError: if there is no pair, or an output is not as long as its input.
        """
        self._check_settings()
        sources, targets = _strings(inputs, "inputs"), _strings(outputs, "outputs")
        _check_lengths(sources, targets)
        xs, ys = list(map(codes, sources)), list(map(codes, targets))
        arrays = {}
        is_large = len(set("".join(sources))) * self.window > self.n_centers
        if lookup := _Lookup.best(xs, ys, reach=self.context) if is_large else None:
            arrays = {f"lookup_{name}": values for name, values in lookup._asdict().items()}
            ys = [
                np.where(y == lookup.answer(x), _AS_LOOKED_UP, y)
                for x, y in zip(xs, ys, strict=True)
            ]
        alphabet = arrays["alphabet"] = np.unique(np.concatenate([codes(""), *ys]))
        ys = [np.searchsorted(alphabet, y) for y in ys]
        estimator = self._estimator_for(xs, ys, n_letters=len(alphabet)).fit(xs, ys, progress)
        if isinstance(estimator.loss, WindowLoss):
            arrays["windows"] = estimator.loss.seen
        self._learned = Learned(estimator.fitted, arrays)
        return self

    def predict(self, inputs: Iterable[str], *, progress: Progress = silent) -> list[str]:
        """The decoded string for each input.

        Raises:
            InputError: if the model is not fitted, or `inputs` is not a list of strings.
        """
        fit, arrays = self.learned
        alphabet = arrays["alphabet"]
        loss: Loss = HammingLoss(channels=len(alphabet))
        if self.loss == "window":
            loss = WindowLoss(arrays["windows"], n_letters=len(alphabet))
        estimator = replace(self._estimator(loss, n_samples=None), state=fit)
        sources = _strings(inputs, "inputs")
        table = [arrays[key] for name in _Lookup._fields if (key := f"lookup_{name}") in arrays]
        lookup, answers = _Lookup(*table) if table else None, []
        with single_blas():
            for done, source in enumerate(sources):
                progress(done / len(sources), "Decoding")
                x = letters = codes(source)
                if source:
                    letters = alphabet[estimator.predict(x).value]
                if lookup:
                    letters = np.where(letters == _AS_LOOKED_UP, lookup.answer(x), letters)
                answers.append("".join(map(chr, letters.tolist())))
        return answers

    def _try_out(self) -> None:
        self.predict([" " * self.window])

    def score(self, inputs: Iterable[str], outputs: Iterable[str]) -> float:
        """The share of all the output letters that are predicted rightly.

        Raises:
            InputError: if the model is not fitted, or the pairs are not as for `fit`.
        """
        sources, targets = _strings(inputs, "inputs"), _strings(outputs, "outputs")
        _check_lengths(sources, targets)
        if not any(targets):
            raise InputError("There is nothing to score. Give at least one pair with letters.")
        return float(np.mean(codes("".join(self.predict(sources))) == codes("".join(targets))))

    def validation(
        self,
        examples: Iterable[tuple[str, str]],
        *,
        by_finger: bool = False,
        progress: Progress = silent,
    ) -> Validation:
        """These settings with some pairs, in the form that `lsp.cross_validate` works on."""
        self._check_settings()
        if by_finger:
            raise InputError("Only prints have fingers. Leave by_finger out for sequences.")
        inputs, outputs = unzip_pairs(examples)
        _check_lengths(_strings(inputs, "inputs"), _strings(outputs, "outputs"))
        by_windows = WindowLoss(np.zeros((1, self.window), int), n_letters=1)
        return _SequenceValidation(
            loss=by_windows if self.loss == "window" else HammingLoss(channels=1),
            groups=group_by_keys([[source] for source in inputs]),
            bandwidths=bandwidths_around(self.bandwidth),
            seed=self.seed,
            model=self,
            pairs=list(zip(inputs, outputs, strict=True)),
        )


@dataclass(frozen=True, kw_only=True)
class _SequenceValidation(Validation):
    """Each fold's model knows only the letters and the windows of its own training pairs."""

    model: SequenceModel
    pairs: list[tuple[str, str]]

    def errors(
        self, split: Split, bandwidth: float, lams: Sequence[float], progress: Progress
    ) -> ArrayLike:
        training, test = ([self.pairs[number] for number in side] for side in split)
        test = [pair for pair in test if pair[0]]
        if not test:
            return np.full(len(lams), np.nan)
        model, (inputs, outputs) = replace(self.model, bandwidth=bandwidth), unzip_pairs(test)
        model.fit(*unzip_pairs(training), progress=progress)

        def error(lam: float) -> float:
            answers = map(codes, model.with_lam(lam).predict(inputs))
            return float(np.mean(list(map(self.loss.mean_loss, answers, map(codes, outputs)))))

        return list(map_blocks(error, lams, lambda _, text: progress(1, text), "Scoring"))
