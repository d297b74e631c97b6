"""A generated sequence task, and what the Sequences page measures on any pairs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsp.core.arrays import Array
from lsp.core.covariance import part_covariance
from lsp.core.threads import Progress, portion, silent
from lsp.core.windows import SymbolKernel, WindowParts
from lsp.errors import InputError, check_float, check_int
from lsp.io.pairs import Pair
from lsp.io.tables import Row
from lsp.sequences.model import MAX_WINDOW, SequenceModel, codes

_INPUT_LETTERS, _OUTPUT_LETTERS = np.array(list("ACGT")), np.array(list("wxyz"))
_MOST_TESTED, _MOST_POSITIONS = 100, 60


@dataclass(frozen=True)
class SequenceTask:
    """Pairs to train on and pairs to test on."""

    training: list[Pair]
    test: list[Pair]

    @classmethod
    def generated(
        cls,
        count: int = 20,
        length: int = 40,
        width: int = 2,
        noise: float = 0.0,
        correlation: float = 0.0,
        seed: int = 0,
    ) -> "SequenceTask":
        """A random rule maps each input letter and the next `width − 1` to an output letter.

        Args:
            count: the training pairs. Thirty more, without noise, are the test.
            noise: the chance that a training output letter is drawn at random.
            correlation: the chance that an input letter repeats the one before.
        """
        check_int("The number of sequences", count, 1, 5000)
        check_int("Their length", length, 1, MAX_WINDOW)
        check_int("The rule's width", width, 1, 8)
        check_float("The noise", noise, 0, 1)
        check_float("The correlation", correlation, 0, 1)
        rng = np.random.default_rng(check_int("The seed", seed, 0, 2**63 - 1))
        rule = rng.permutation(4**width).reshape((4,) * width) % 4

        def pair(spoiled: float) -> Pair:
            fresh = np.maximum.accumulate(np.arange(length) * (rng.random(length) >= correlation))
            x = rng.integers(4, size=length)[fresh]
            y = rule[tuple(np.pad(x, (0, k))[k:] for k in range(width))]
            y = np.where(rng.random(length) < spoiled, rng.integers(4, size=length), y)
            return "".join(_INPUT_LETTERS[x]), "".join(_OUTPUT_LETTERS[y])

        test = [pair(0) for _ in range(30)]
        return cls([pair(noise) for _ in range(count)], test)

    @classmethod
    def held_out(cls, pairs: Sequence[Pair]) -> "SequenceTask":
        """Test on the last quarter of `pairs`, or on the last hundred."""
        if len(pairs) < 2:
            raise InputError("There must be at least two pairs: one to train on and one to test.")
        cut = len(pairs) - min(math.ceil(len(pairs) / 4), _MOST_TESTED)
        return cls(list(pairs[:cut]), list(pairs[cut:]))

    def solve(self, model: SequenceModel, progress: Progress = silent) -> tuple[list[str], float]:
        """A fresh copy of `model`'s answers on the test pairs, and the share of right letters."""
        inputs, outputs = zip(*self.training, strict=True)
        fitted = replace(model).fit(inputs, outputs, progress=portion(progress, 0, 0.7))
        answers = fitted.predict([x for x, _ in self.test], progress=portion(progress, 0.7, 1))
        truth = "".join(y for _, y in self.test)
        return answers, float(np.mean(codes("".join(answers)) == codes(truth)))

    def rows(self, answers: Sequence[str]) -> list[Row]:
        """The test pairs beside their `answers`."""
        pairs = zip(self.test, answers, strict=True)
        return [{"input": x, "truth": y, "decoded": answer} for (x, y), answer in pairs]

    def learning_curves(self, model: SequenceModel, progress: Progress = silent) -> list[Row]:
        """The test error against the number of training pairs, by windows and by whole sequences.

        The whole-sequence estimator has one window, and a bandwidth widened in proportion.
        """
        longest = min(max(len(x) for x, _ in self.training), MAX_WINDOW)
        widening = math.sqrt(longest / (model.window + 2 * model.context))
        whole = replace(
            model, window=longest, context=0, loss="hamming", bandwidth=model.bandwidth * widening
        )
        sizes = np.unique(np.geomspace(1, len(self.training), 7).round().astype(int)).tolist()
        rows: list[Row] = []
        for k, n in enumerate(sizes):
            share = portion(progress, k / len(sizes), (k + 1) / len(sizes))
            for name, estimator in (("local", model), ("whole sequence", whole)):
                _, right = SequenceTask(self.training[:n], self.test).solve(estimator, share)
                rows.append({"n_train": n, "estimator": name, "error": 1 - right})
        return rows

    def covariance(self, model: SequenceModel) -> Array:
        """`C_pq` with `S = k²` between the first input windows of up to 128 sequences."""
        inputs = [codes(x) for x, _ in (self.training + self.test)[:128]]
        length = sorted(map(len, inputs))[(len(inputs) - 1) // 2]  # Half are at least this long.
        ids = np.arange(np.clip(length - model.window + 1, 1, _MOST_POSITIONS))
        parts = WindowParts(model.window, model.context)
        windows = np.stack([parts.inputs(x, ids) for x in inputs if len(x) >= length])
        return part_covariance(windows, SymbolKernel(model.bandwidth / math.sqrt(2)))
