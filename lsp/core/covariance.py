"""Within-locality for any data: the matrix `C_pq = E S(x_p, x_q) − E S(x_p, x'_q)`."""

import numpy as np

from lsp.core.arrays import Array
from lsp.core.kernels import Kernel
from lsp.core.threads import map_blocks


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
