"""A locality map as files."""

import json
from typing import Any

import numpy as np

from lsp.io.arrays import npz_bytes
from lsp.io.tables import columns_to_rows, csv_bytes
from lsp.locality.result import LocalityMap

FILES = ("map.csv", "profile.csv", "locality.npz")


def summary(result: LocalityMap) -> dict[str, Any]:
    """The settings and the headline numbers."""
    decay = result.decay
    return vars(result.similarity) | {
        "estimate": result.estimate,
        "images": result.n_images,
        "anchor": result.anchor,
        "gamma": decay.gamma,
        "gamma_interval": decay.interval,
        "r_squared": decay.r_squared,
        "noise_floor": decay.floor,
        "s": result.s,
        "s_interval": result.s_interval,
        "parts": result.n_parts,
        "independent_parts": result.independent_parts,
        "independent_parts_interval": result.independent_parts_interval,
    }


def export_map(result: LocalityMap, name: str) -> bytes:
    """One of the `FILES`; docs/formats.md describes them."""
    decay = result.decay
    profile = {
        "radius": decay.radius,
        "profile": decay.profile,
        "low": decay.band[0],
        "high": decay.band[1],
        "ring_floor": decay.ring_floor,
        "negative": decay.negative,
    }
    if name == "map.csv":
        top, left = np.indices(result.values.shape) * result.similarity.stride
        return csv_bytes(columns_to_rows(top=top, left=left, c=result.values))
    if name == "profile.csv":
        return csv_bytes(columns_to_rows(**profile))
    return npz_bytes(values=result.values, summary=json.dumps(summary(result)), **profile)
