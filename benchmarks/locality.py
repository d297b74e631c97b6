"""The maps of all 80 prints of DB1_B, against NumPy with one matrix product per row of patches."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import lsp
from benchmarks.measure import db1, peak_memory, report, seconds
from lsp.core.arrays import Array


def baseline(images: Array, similarity: str) -> Array:
    n, windows = len(images), sliding_window_view(images, (20, 20), (1, 2))[:, ::5, ::5]
    rows, columns = windows.shape[1:3]
    anchors = windows[:, rows // 2, columns // 2].reshape(n, 400) / 20
    values = np.empty((rows, columns))
    for row in range(rows):
        patches = windows[:, row].reshape(-1, 400) / 20
        found = anchors @ patches.T
        if similarity == "gaussian":
            norms = np.einsum("ij,ij->i", anchors, anchors)[:, None] + np.einsum(
                "ij,ij->i", patches, patches
            )
            found = np.exp((2 * found - norms) / 0.3**2)
        found = found.reshape(n, n, columns)
        own = np.trace(found, dtype=np.float64)
        values[row] = own / n - (found.sum(axis=(0, 1), dtype=np.float64) - own) / (n * (n - 1))
    return values


def main() -> None:
    images = np.stack([item.image for item in db1()])
    maps = {kind: lsp.locality_map(images, similarity=kind) for kind in ("gaussian", "linear")}
    print("γ per pixel:", *(f"{kind} {found.gamma:.4f}" for kind, found in maps.items()))
    print(f"peak memory: {peak_memory()}")
    for kind, target in (("gaussian", 3), ("linear", 20)):
        plain = baseline(images, kind)
        assert np.abs(maps[kind].values - plain).max() < 1e-3 * plain.max()
        ours, with_fit, theirs = seconds(
            partial(lsp.locality_map, images, similarity=kind),
            lambda kind=kind: lsp.locality_map(images, similarity=kind).gamma,
            partial(baseline, images, kind),
        )
        report(f"{kind} map", ours, theirs, target)
        report("  with its noise floor and γ, which the baseline lacks", with_fit, theirs)


if __name__ == "__main__":
    main()
