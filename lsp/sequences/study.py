"""A generated sequence task, and a model's answers on it or on any pairs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsp.core.parameters import SEED
from lsp.core.threads import Progress, portion, silent
from lsp.errors import InputError
from lsp.io.pairs import Pair
from lsp.io.tables import Row
from lsp.sequences.coding import codes
from lsp.sequences.model import SequenceModel
from lsp.sequences.parameters import CORRELATION, COUNT, LENGTH, NOISE, WIDTH

_INPUT_LETTERS, _OUTPUT_LETTERS = np.array(list("ACGT")), np.array(list("wxyz"))
_N_LETTERS = 4
_GENERATED_TESTS = 30
_MOST_TESTED = 100
_FITTING = 0.7  # Its share of the progress bar.


@dataclass(frozen=True)
class SequenceTask:
    """Pairs of strings to train on and pairs to test on, from `generated` or `held_out`.

    Args:
        training: `(input, output)` pairs, each of two strings of one length.
        test: more such pairs.

    >>> import lsp
    >>> task = lsp.SequenceTask.generated(count=20, width=2)
    >>> answers, right = task.solve(lsp.SequenceModel())
    >>> len(answers), right > 0.97
    (30, True)
    """

    training: list[Pair]
    test: list[Pair]

    @classmethod
    def generated(
        cls,
        count: int = COUNT.default,
        length: int = LENGTH.default,
        width: int = WIDTH.default,
        noise: float = NOISE.default,
        correlation: float = CORRELATION.default,
        seed: int = SEED.default,
    ) -> "SequenceTask":
        """A task in which a random rule maps the letters ACGT to wxyz.

        Args:
            count: the training pairs. Thirty more, without noise, are the test.
            length: the letters in each sequence.
            width: how many input letters, from its own position on, decide an output letter.
            noise: the chance that a training output letter is drawn at random.
            correlation: the chance that an input letter repeats the one before.
            seed: fixes the rule and the sequences.

        Raises:
            InputError: if a setting is out of its range.
        """
        COUNT.check(count)
        LENGTH.check(length)
        WIDTH.check(width)
        NOISE.check(noise)
        CORRELATION.check(correlation)
        rng = np.random.default_rng(SEED.check(seed))
        # The output letter for every run of input letters. Each is the answer equally often.
        rule = rng.permutation(_N_LETTERS**width).reshape((_N_LETTERS,) * width) % _N_LETTERS

        def pair(noise: float) -> Pair:
            is_new = rng.random(length) >= correlation
            last_new = np.maximum.accumulate(np.arange(length) * is_new)
            x = rng.integers(_N_LETTERS, size=length)[last_new]
            padded = np.pad(x, (0, width))
            y = rule[tuple(padded[ahead : ahead + length] for ahead in range(width))]
            spoiled = rng.random(length) < noise
            y = np.where(spoiled, rng.integers(_N_LETTERS, size=length), y)
            return "".join(_INPUT_LETTERS[x]), "".join(_OUTPUT_LETTERS[y])

        test = [pair(noise=0) for _ in range(_GENERATED_TESTS)]
        return cls(training=[pair(noise) for _ in range(count)], test=test)

    @classmethod
    def held_out(cls, pairs: Sequence[Pair]) -> "SequenceTask":
        """A task that tests on the last quarter of `pairs`, or at most on the last hundred.

        Raises:
            InputError: if there are fewer than two pairs.
        """
        if len(pairs) < 2:
            raise InputError("There must be at least two pairs: one to train on and one to test.")
        tested = min(math.ceil(len(pairs) / 4), _MOST_TESTED)
        return cls(training=list(pairs[:-tested]), test=list(pairs[-tested:]))

    def solve(self, model: SequenceModel, progress: Progress = silent) -> tuple[list[str], float]:
        """A fresh copy of `model`'s answers on the test pairs, and the share of right letters."""
        inputs, outputs = zip(*self.training, strict=True)
        fitted = replace(model).fit(inputs, outputs, progress=portion(progress, 0, _FITTING))
        answers = fitted.predict([x for x, _ in self.test], progress=portion(progress, _FITTING, 1))
        truth = "".join(y for _, y in self.test)
        return answers, float(np.mean(codes("".join(answers)) == codes(truth)))

    def rows(self, answers: Sequence[str]) -> list[Row]:
        """The test pairs beside their `answers`."""
        pairs = zip(self.test, answers, strict=True)
        return [{"input": x, "truth": y, "decoded": answer} for (x, y), answer in pairs]
