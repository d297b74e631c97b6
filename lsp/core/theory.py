"""Within-locality for any data, and Theorem 4's bound on what it is worth.

`C_pq = E S(x_p, x_q) − E S(x_p, x'_q)`. The bound holds up to a constant that is not known.
"""

import numpy as np
from numpy.typing import ArrayLike

from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.threads import map_blocks

CONDITIONS = (
    "Theorem 4 assumes both localities, a bounded kernel whose square is the similarity S, a "
    "target (the mean output of a part, given its input) that lies in the kernel's function "
    "space, and λ = (r²/m + s/(n|P|))^½. That λ guards against the worst case, and a tuned one is "
    "usually far smaller."
)
"""What must be said wherever the theorem is quoted."""


def part_covariance(parts: Array, similarity: Kernel) -> Array:
    """`(P, P)` the unbiased estimate of `C` from the `parts (n, P, d)` of `n ≥ 2` examples."""
    n, n_parts, _ = parts.shape
    every_part = parts.reshape(n * n_parts, -1)

    def own_less_others(example: int) -> Array:
        found = similarity(parts[example], every_part).reshape(n_parts, n, n_parts)
        own = found[:, example]
        others = (found.sum(axis=1, dtype=np.float64) - own) / (n - 1)
        return own - others

    return np.sum(list(map_blocks(own_less_others, range(n))), axis=0) / n


def theorem_rate(
    n: ArrayLike, n_parts: ArrayLike, s: ArrayLike, m: ArrayLike | None = None
) -> Array:
    """`(1/m + 1/(n|P|) + s/(n|P|))^¼` for `r = 1`; `m` is `n|P|` unless given."""
    parts = np.multiply(n, n_parts, dtype=float)
    return (1 / (parts if m is None else np.asarray(m)) + (1 + np.asarray(s)) / parts) ** 0.25
