"""The methods that are compared, and the summary of their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from lsp.evaluation.spread import Spread
from lsp.io.tables import Row


@dataclass(frozen=True, kw_only=True)
class Method:
    """A method that learns under a `loss`, `by_patches` or from whole images; or Sobel's filter."""

    title: str
    loss: str | None = None
    by_patches: bool = False


METHODS = {
    "local-delta": Method(title="Local-Δ", loss="angular", by_patches=True),
    "local-ls": Method(title="Local-LS", loss="squared", by_patches=True),
    "global-delta": Method(title="Δ-Global", loss="angular"),
    "krls": Method(title="KRLS", loss="squared"),
    "sobel": Method(title="Sobel"),
}


def summarise(scores: Sequence[Row]) -> list[Row]:
    """For each method, the mean and the standard deviation over splits, and the median choices."""
    table: list[Row] = []
    for name, method in METHODS.items():
        rows = [row for row in scores if row["method"] == name and math.isfinite(row["sin2"])]
        if not rows:
            continue
        sin2 = Spread.of(row["sin2"] for row in rows)
        rmsd = Spread.of(row["rmsd"] for row in rows)
        table.append(
            {
                "method": method.title,
                "splits": len(rows),
                "sin²": sin2.mean,
                "sin² sd": sin2.deviation,
                "RMSD": rmsd.mean,
                "RMSD sd": rmsd.deviation,
                "λ": median_low(row.get("lam", math.nan) for row in rows),
                "σ": median_low(row.get("bandwidth", math.nan) for row in rows),
                "at the grid's edge": sum(bool(row.get("on_edge")) for row in rows),
            }
        )
    return table
