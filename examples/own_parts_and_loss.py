# %% [markdown]
# # Your own parts and loss
#
# Run this as a script, or open it as a notebook in VS Code or with Jupytext.
#
# A day is a ring of 24 hours, and a part is three hours in a row.

# %%
import numpy as np

from lsp.core import Decoded, EntrywiseLoss, GaussianKernel, IndexCover, LocalizedEstimator, Parts

HOURS = (np.arange(24)[:, None] + np.arange(3)) % 24  # The entries of each output part.


class Ring(Parts):
    def cover(self, x: np.ndarray) -> IndexCover:
        """Where the parts land in the output. A third argument to `of` would be π."""
        return IndexCover.of(x.shape, HOURS)

    def inputs(self, x: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """What the kernel sees: the part, and the hour before it."""
        return x[(ids[:, None] + np.arange(-1, 3)) % 24]


# %% [markdown]
# The loss says that missing an event costs four times as much as a false alarm.


# %%
class Cautious(EntrywiseLoss):
    channels = 2

    def embed(self, parts: np.ndarray) -> np.ndarray:
        """φ: one-hot, of shape (parts, channels, entries)."""
        return np.stack([1 - parts, parts], axis=1)

    def choose(self, mean: np.ndarray) -> Decoded:
        """The answer with the least expected loss, and a confidence."""
        return Decoded(4 * mean[1] > mean[0], np.clip(mean.max(axis=0), 0, 1))


# %% [markdown]
# An event is a sudden rise. The estimator learns that from forty days.

# %%
days = np.random.default_rng(0).normal(size=(60, 24))
events = (days - np.roll(days, 1, axis=1) > 1).astype(float)
estimator = LocalizedEstimator(Ring(), GaussianKernel(1.5), Cautious(), lam=1e-4, n_samples=800)
fitted = estimator.fit(days[:40], events[:40])
alarms = np.array([fitted.predict(day).value for day in days[40:]])
happened = events[40:] > 0
print(f"{alarms[happened].mean():.0%} of the events raise an alarm.")
print(f"So do {alarms[~happened].mean():.0%} of the other hours.")
