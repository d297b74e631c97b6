"""Whether γ and s belong to the source: small sets of prints against all 80, and known fields."""

import math
from collections.abc import Sequence

import numpy as np

import lsp
from benchmarks.measure import data_dir
from lsp.evaluation.parts_curves import LAYOUTS, fitted_slope
from lsp.fingerprint.prints import Print
from lsp.imaging.features import FEATURE_KINDS
from lsp.locality.fields import random_fields
from lsp.locality.result import LocalityMap

NUMBERS = np.arange(80)
ONE_OF_EACH_FINGER = [NUMBERS[first::8] for first in range(8)]
RANDOM_EIGHTS = list(np.random.default_rng(0).permutation(NUMBERS).reshape(10, 8))
ONE_FINGER = list(NUMBERS.reshape(10, 8))
FIELD_DRAWS = 40


def measure(
    prints: Sequence[Print], estimate: str, features: str, similarity: str, stride: int = 5
) -> LocalityMap:
    return lsp.locality_map(
        [item.image for item in prints],
        stride=stride,
        features=features,
        similarity=similarity,
        bandwidth=FEATURE_KINDS[features].usual_bandwidth,
        estimate=estimate,
        masks=[item.mask for item in prints] if estimate == "stationary" else None,
    )


def ratio(maps: Sequence[LocalityMap]) -> str:
    told = [found.gamma for found in maps if not math.isnan(found.gamma)]
    return f"{max(told) / min(told):.2f}" if len(told) > 1 else "–"


def held(intervals: Sequence[tuple[float, float]], value: float) -> str:
    given = [(low, high) for low, high in intervals if not math.isnan(low + value)]
    return f"{sum(low <= value <= high for low, high in given)}/{len(given)}"


def small_sets(prints: Sequence[Print], *settings: str) -> str:
    """A row of the table, for one estimate, kind of features and similarity."""
    whole = measure(prints, *settings)
    tens, eights = (
        [measure([prints[i] for i in chosen], *settings) for chosen in sets]
        for sets in (ONE_OF_EACH_FINGER, RANDOM_EIGHTS)
    )
    small = tens + eights
    cells = [
        f"{whole.gamma:.3f}",
        f"{measure(prints, *settings, stride=8).gamma:.3f}",
        f"{whole.s:.0f}",
        ratio([whole, *tens]),
        ratio([whole, *eights]),
        str(sum(math.isnan(found.gamma) for found in small)),
        held([found.decay.interval for found in small], whole.gamma),
        held([found.s_interval for found in small], whole.s),
    ]
    return " | ".join(cells)


def single_fingers(prints: Sequence[Print]) -> str:
    settings = "stationary", "normalized", "gaussian"
    whole = measure(prints, *settings)
    small = [measure([prints[i] for i in chosen], *settings) for chosen in ONE_FINGER]
    intervals = [found.decay.interval for found in small]
    return f"ratio {ratio([whole, *small])}, γ held {held(intervals, whole.gamma)}"


def known_fields(gamma: float, count: int, side: int, estimate: str) -> str:
    maps = [
        lsp.locality_map(
            random_fields(gamma, count, side, seed), similarity="linear", estimate=estimate
        )
        for seed in range(FIELD_DRAWS)
    ]
    gammas = [found.gamma for found in maps]
    intervals = [found.decay.interval for found in maps]
    return f"{np.nanmean(gammas):.3f} ± {np.nanstd(gammas, ddof=1):.3f}, {held(intervals, gamma)}"


def experiment(prints: Sequence[Print]) -> None:
    curves = lsp.error_against_parts(prints)
    decay = measure(prints, "stationary", "normalized", "gaussian").decay
    for n in curves.experiment.n_train:
        for layout in LAYOUTS:
            rate = curves.rate(n, curves.s(layout, decay.s_among))
            slopes = curves.slope(layout, n), fitted_slope(curves.experiment.n_parts, rate)
            errors = " | ".join(f"{error:.3f}" for error in curves.errors(layout, n).mean(axis=0))
            print(f"| {n}, {layout} | {errors} | {slopes[0]:.2f} | {slopes[1]:.2f} |")


def main() -> None:
    print("γ | at stride 8 | s | ratio of tens | of eights | untold | γ held | s held")
    for sensor in ("DB1_B", "DB2_B"):
        prints = list(lsp.read_prints(data_dir() / "fvc2004" / sensor, masks="gradient").values())
        for estimate in ("stationary", "ensemble"):
            for features in FEATURE_KINDS:
                for similarity in ("gaussian", "linear"):
                    row = small_sets(prints, estimate, features, similarity)
                    print(f"| {sensor} | {estimate} | {features} | {similarity} | {row} |")
        print(f"{sensor}, sets of one finger: {single_fingers(prints)}")
        experiment(prints)
    for case in ((100, 90, "ensemble"), (10, 180, "stationary"), (1, 400, "stationary")):
        print(case, *(known_fields(gamma, *case) for gamma in (0.05, 0.1, 0.2)), sep=" | ")


if __name__ == "__main__":
    main()
