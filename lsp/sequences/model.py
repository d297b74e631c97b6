"""`SequenceModel`: the estimator, configured for strings."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np

from lsp.core import HammingLoss, LocalizedEstimator, Loss, SymbolKernel, WindowLoss, WindowParts
from lsp.core.arrays import Array
from lsp.core.model import Learned
from lsp.core.parameters import SEED, check_all
from lsp.core.threads import Progress, silent, single_blas
from lsp.errors import InputError
from lsp.evaluation.splits import group_by_keys
from lsp.evaluation.validation import (
    EstimatorValidation,
    Validation,
    bandwidths_around,
    unzip_pairs,
)
from lsp.io.models import Saveable
from lsp.sequences.parameters import BANDWIDTH, CONTEXT, LAM, LOSS, MODEL_PARAMETERS, WINDOW

MAX_LETTERS = 5_000_000
_MAX_OUTPUTS = 20_000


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


@dataclass(frozen=True, kw_only=True)
class _Coded:
    """Pairs as the estimator takes them: code points in, places in the `alphabet` out."""

    xs: list[Array]
    ys: list[Array]
    alphabet: list[str]

    @classmethod
    def of(cls, inputs: Iterable[str], outputs: Iterable[str]) -> "_Coded":
        sources, targets = _strings(inputs, "inputs"), _strings(outputs, "outputs")
        _check_lengths(sources, targets)
        alphabet = sorted(set("".join(targets)))
        points = codes("".join(alphabet))
        return cls(
            xs=[codes(source) for source in sources],
            ys=[np.searchsorted(points, codes(target)) for target in targets],
            alphabet=alphabet,
        )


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

    def _estimator_for(self, pairs: _Coded) -> LocalizedEstimator[Array]:
        """The loss, and whether windows are sampled, depend on the training pairs."""
        n_windows = sum(max(len(x) - self.window + 1, 1) for x in pairs.xs)
        n_samples = None if n_windows <= self.n_samples else self.n_samples
        n_letters = len(pairs.alphabet)
        by_letters = self._estimator(HammingLoss(channels=n_letters), n_samples)
        if self.loss == "hamming":
            _check_outputs(n_letters * self.window)
            return by_letters
        seen = np.unique(by_letters.draw(pairs.xs, pairs.ys).outputs(slice(None)), axis=0)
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
        pairs = _Coded.of(inputs, outputs)
        estimator = self._estimator_for(pairs).fit(pairs.xs, pairs.ys, progress)
        arrays = {"alphabet": codes("".join(pairs.alphabet))}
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
        answers = []
        with single_blas():
            for done, source in enumerate(sources):
                progress(done / len(sources), "Decoding")
                letters = estimator.predict(codes(source)).value.tolist() if source else []
                answers.append("".join(chr(alphabet[letter]) for letter in letters))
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
        pairs = _Coded.of(inputs, outputs)

        def estimator_for(training: Array) -> LocalizedEstimator[Array]:
            xs, ys = [pairs.xs[i] for i in training], [pairs.ys[i] for i in training]
            return self._estimator_for(replace(pairs, xs=xs, ys=ys))

        estimator = self._estimator_for(pairs)
        return _SequenceValidation(
            loss=estimator.loss,
            groups=group_by_keys([[source] for source in inputs]),
            bandwidths=bandwidths_around(self.bandwidth),
            seed=self.seed,
            estimator=estimator,
            xs=pairs.xs,
            ys=pairs.ys,
            estimator_for=estimator_for,
        )


@dataclass(frozen=True, kw_only=True)
class _SequenceValidation(EstimatorValidation[Array]):
    """Each fold's decoder knows only the windows of its own training pairs."""

    estimator_for: Callable[[Array], LocalizedEstimator[Array]]

    def unfitted(self, training: Array) -> LocalizedEstimator[Array]:
        return self.estimator_for(training)
