"""Both localities: γ on small sets of prints and on known fields, and the reach on real data."""

import math
from collections.abc import Sequence

import numpy as np

import lsp
from benchmarks.measure import data_dir
from lsp.evaluation.parts_curves import LAYOUTS, fitted_slope
from lsp.fingerprint.prints import Print, fingers
from lsp.locality.fields import random_fields
from lsp.locality.result import LocalityMap

NUMBERS = np.arange(80)
ONE_OF_EACH_FINGER = [NUMBERS[first::8] for first in range(8)]
FIELD_DRAWS = 40
BLOCK = 5  # Fields of such blocks have the same C at a stride of 10, and are quick to make.


def measure(prints: Sequence[Print], estimate: str = "stationary") -> LocalityMap:
    return lsp.locality_map(
        [item.image for item in prints],
        model=lsp.OrientationModel(),
        estimate=estimate,
        masks=[item.mask for item in prints] if estimate == "stationary" else None,
    )


def held(intervals: Sequence[tuple[float, float]], value: float) -> str:
    return f"{sum(low <= value <= high for low, high in intervals)}/{len(intervals)}"


def small_sets(prints: Sequence[Print], estimate: str) -> str:
    whole = measure(prints, estimate)
    small = [measure([prints[i] for i in chosen], estimate) for chosen in ONE_OF_EACH_FINGER]
    told = [found for found in small if not math.isnan(found.gamma)]
    intervals = [found.decay.interval for found in told]
    gammas = [found.gamma for found in (whole, *told)]
    return (
        f"γ {whole.gamma:.3f}, s {whole.s:.0f}; the largest γ is {max(gammas) / min(gammas):.2f} "
        f"times the smallest; intervals hold it {held(intervals, whole.gamma)}"
    )


def known_fields(gamma: float, count: int) -> str:
    fields = random_fields(BLOCK * gamma, count * FIELD_DRAWS, side=72)[:, :, :52]
    maps = [
        lsp.locality_map(
            own.repeat(BLOCK, 1).repeat(BLOCK, 2),
            10,
            10,
            similarity="linear",
            estimate="stationary",
        )
        for own in np.split(fields, FIELD_DRAWS)
    ]
    told = [found for found in maps if not math.isnan(found.gamma)]
    bounds = [found.decay.interval for found in maps if math.isfinite(found.gamma_bound)]
    median = np.median([found.gamma for found in told]) if told else math.nan
    intervals = [found.decay.interval for found in told]
    return f"{median:.4f}, {held(intervals, gamma)}; bounds {held(bounds, gamma)}"


def error_against_parts(prints: Sequence[Print]) -> None:
    curves, decay = lsp.error_against_parts(prints), measure(prints).decay
    n = curves.experiment.n_train[-1]
    for layout in LAYOUTS:
        rate = curves.rate(n, curves.s(layout, decay.s_among))
        slopes = curves.slope(layout, n), fitted_slope(curves.experiment.n_parts, rate)
        errors = " | ".join(f"{error:.3f}" for error in curves.errors(layout, n).mean(axis=0))
        print(f"| {n}, {layout} | {errors} | {slopes[0]:.2f} | {slopes[1]:.2f} |")


def reach(name: str, examples: object, model: object, groups: object = None) -> None:
    found = lsp.between_locality(examples, model, groups=groups)
    losses = ", ".join(f"{r}: {x:.3f}" for r, x in zip(found.radii, found.errors, strict=True))
    print(f"{name}: {losses}; {found!r}, {np.round(found.position_interval, 4)}")


def main() -> None:
    for sensor in ("DB2_B", "DB1_B"):
        prints = list(lsp.read_prints(data_dir() / "fvc2004" / sensor, labels="sobel").values())
        for estimate in ("stationary", "ensemble"):
            print(f"{sensor}, {estimate}: {small_sets(prints, estimate)}")
    error_against_parts(prints)
    for count in (40, 10, 1):
        print(count, *(known_fields(gamma, count) for gamma in (0.004, 0.01, 0.03, 0.1)), sep=" | ")
    reach("DB1_B", prints, lsp.OrientationModel(), fingers(prints))
    proteins, model = lsp.read_pairs(data_dir() / "proteins.csv"), lsp.SequenceModel(context=5)
    reach("proteins", proteins, model)
    print(*lsp.compare(proteins, model, splits=4, folds=3, quick=True).summary(), sep="\n")


if __name__ == "__main__":
    main()
