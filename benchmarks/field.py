"""Cores and deltas against known ones, and the enhanced print against pyfing's GBFEN."""

import importlib.util

import numpy as np

import lsp
from benchmarks.measure import data_dir, db1, report, seconds
from lsp.fingerprint.field import SingularPoint
from lsp.fingerprint.synthetic.patterns import PATTERNS
from tests.helpers import count_matches, referenced

WITHIN = 20  # Pixels.
Points = list[SingularPoint] | tuple[SingularPoint, ...]


def report_points(name: str, pairs: list[tuple[Points, Points]]) -> None:
    right = sum(count_matches(found, known, within=WITHIN) for found, known in pairs)
    n_found, n_known = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    print(
        f"{name}: precision {right / n_found:.3f} ({right} of {n_found}), "
        f"recall {right / n_known:.3f} ({right} of {n_known})"
    )


def points(model: lsp.OrientationModel) -> None:
    both = []
    for name in ("DB1_B", "DB2_B"):
        own_mask, given_mask = [], []
        for image, angle, mask in referenced(data_dir(), name):
            known = lsp.singular_points(lsp.OrientationField(angle, np.ones(mask.shape), mask))
            own_mask.append((lsp.singular_points(model.predict(image)), known))
            given_mask.append((lsp.singular_points(model.predict(image, mask)), known))
        report_points(name, own_mask)
        report_points(f"{name}, given the reference's mask", given_mask)
        both += own_mask
    report_points("Both sets", both)
    for damage in (0.2, 0.6):
        made = [
            lsp.generate_print(pattern, damage=damage, seed=100 + number, rotation=number % 7 - 3)
            for number, pattern in enumerate(PATTERNS * 10)
        ]
        pairs = [(lsp.singular_points(model.predict(item.image)), item.points) for item in made]
        report_points(f"{len(made)} generated prints at damage {damage}", pairs)


def enhancement(model: lsp.OrientationModel, every: int = 8) -> None:
    """Both get the same mask and angles. GBFEN also needs a period for each pixel."""
    if importlib.util.find_spec("pyfing") is None:
        print("pyfing is not installed, so it was not measured: pip install -e '.[bench]'")
        return
    import pyfing

    images = [np.rint(item.image * 255).astype(np.uint8) for item in db1()[::every]]
    fields = [model.predict(image) for image in images]
    cases = [
        (image, field.mask.astype(np.uint8) * 255, field.angle)
        for image, field in zip(images, fields, strict=True)
    ]
    gbfen, xsffe = pyfing.Gbfen(), pyfing.Xsffe()
    periods = [xsffe.run(*case) for case in cases]
    times = seconds(
        lambda: [lsp.enhance(*pair) for pair in zip(images, fields, strict=True)],
        lambda: [gbfen.run(*case, period) for case, period in zip(cases, periods, strict=True)],
    )
    ours, theirs = (total / len(images) for total in times)
    report("enhancing a print of DB1_B, against GBFEN given its periods", ours, theirs, 1)


if __name__ == "__main__":
    default = lsp.OrientationModel.default()
    enhancement(default)
    points(default)
