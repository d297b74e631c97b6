"""Theorem 4: how the excess risk falls with the data, up to a constant that is not known."""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array

CONDITIONS = (
    "Theorem 4 assumes both localities, a bounded kernel whose square is the similarity S, a "
    "target (the mean output of a part, given its input) that lies in the kernel's function "
    "space, and λ = (r²/m + s/(n|P|))^½. That λ guards against the worst case, and a tuned one is "
    "usually far smaller."
)
"""What must be said wherever the theorem is quoted."""


def theorem_rate(
    n: ArrayLike, n_parts: ArrayLike, s: ArrayLike, m: ArrayLike | None = None
) -> Array:
    """`(1/m + 1/(n|P|) + s/(n|P|))^¼` for `r = 1`; `m` is `n|P|` unless given."""
    parts = np.multiply(n, n_parts, dtype=float)
    return (1 / (parts if m is None else np.asarray(m)) + (1 + np.asarray(s)) / parts) ** 0.25
