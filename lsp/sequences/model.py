"""`SequenceModel`: the estimator, configured for strings."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

import numpy as np

from lsp.core import LocalizedEstimator, Loss
from lsp.core.arrays import Array
from lsp.core.discrete import HammingLoss, WindowLoss
from lsp.core.threads import Progress, silent, single_blas
from lsp.core.windows import SymbolKernel, WindowParts
from lsp.errors import InputError, check_choice, check_int

LOSSES = ("hamming", "window")
MAX_WINDOW = 1000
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


def _check_outputs(width: int) -> None:
    if width > _MAX_OUTPUTS:
        raise InputError(
            f"The outputs need {width:,} indicators and the limit is {_MAX_OUTPUTS:,}. "
            "Use a shorter window or a smaller alphabet."
        )


@dataclass(eq=False)
class SequenceModel:
    """Maps a string to another of the same length, from overlapping windows.

    Attributes:
        window: the length of an output part.
        lam: the ridge penalty λ.
        bandwidth: σ of the Gaussian kernel on one-hot letters, `exp(−mismatches / σ²)`.
        loss: "hamming", a vote at each position, or "window", 0–1 on windows with Viterbi decoding.
        context: the letters that an input part sees on each side of its window.
        n_samples: `m`. If there are no more windows than this, each is taken once.
        n_centers: Nyström's `M`, used when there are more windows than this.
    """

    window: int = 3
    lam: float = 1e-4
    bandwidth: float = 2.0
    loss: str = "hamming"
    _: KW_ONLY
    context: int = 1
    n_samples: int = 20_000
    n_centers: int = 1_200
    seed: int = 0
    _fitted: tuple[LocalizedEstimator[Array], list[str]] | None = field(
        default=None, init=False, repr=False
    )

    def __post_init__(self) -> None:
        check_int("The window", self.window, 1, MAX_WINDOW)
        check_int("The context", self.context, 0, MAX_WINDOW)
        check_choice("loss", self.loss, LOSSES)
        self._estimator(HammingLoss(1), self.n_samples)  # The core checks the rest.

    def _estimator(self, loss: Loss, n_samples: int | None) -> LocalizedEstimator[Array]:
        parts, kernel = WindowParts(self.window, self.context), SymbolKernel(self.bandwidth)
        return LocalizedEstimator(
            parts, kernel, loss, self.lam, n_samples, self.n_centers, self.seed
        )

    def fit(
        self, inputs: Iterable[str], outputs: Iterable[str], *, progress: Progress = silent
    ) -> Self:
        """Fit to pairs of any alphabets and lengths, and return this model."""
        sources, targets = _strings(inputs, "inputs"), _strings(outputs, "outputs")
        for number, (source, target) in enumerate(zip(sources, targets, strict=False), 1):
            if len(source) != len(target):
                raise InputError(
                    f"Pair {number} has {len(source)} input letters but {len(target)} output "
                    "letters. Give one output letter for each input letter."
                )
        alphabet = sorted(set("".join(targets)))
        points = codes("".join(alphabet))
        xs, ys = [codes(s) for s in sources], [np.searchsorted(points, codes(t)) for t in targets]
        windows = sum(max(len(x) - self.window + 1, 1) for x in xs)
        m = None if windows <= self.n_samples else self.n_samples
        loss: Loss = HammingLoss(len(alphabet))
        if self.loss == "hamming":
            _check_outputs(len(alphabet) * self.window)
        else:
            seen = np.unique(self._estimator(loss, m).draw(xs, ys).outputs(slice(None)), axis=0)
            _check_outputs(len(seen))
            loss = WindowLoss(seen, len(alphabet))
        self._fitted = self._estimator(loss, m).fit(xs, ys, progress), alphabet
        return self

    def predict(self, inputs: Iterable[str], *, progress: Progress = silent) -> list[str]:
        """The decoded string for each input."""
        if self._fitted is None:
            raise InputError("The model is not fitted yet. Call fit first.")
        (estimator, alphabet), sources, answers = self._fitted, _strings(inputs, "inputs"), []
        with single_blas():
            for done, source in enumerate(sources):
                progress(done / len(sources), "Decoding")
                letters = estimator.predict(codes(source)).value.tolist() if source else []
                answers.append("".join(alphabet[letter] for letter in letters))
        return answers
