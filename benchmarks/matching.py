"""Equal error rates of NBIS's matcher on raw and on enhanced prints. File names give the finger."""

import importlib.util
import itertools
from collections.abc import Callable

import numpy as np

import lsp
from benchmarks.measure import data_dir
from lsp.core.arrays import Array
from lsp.fingerprint.exports import for_matcher
from lsp.fingerprint.finder.finding import print_regions
from lsp.io.images import png_bytes, to_pillow


def equal_error_rate(genuine: Array, impostor: Array) -> float:
    """Where as many pairs of one finger are refused as pairs of two are accepted."""
    thresholds = np.arange(max(genuine.max(), impostor.max()) + 2)
    refused = np.searchsorted(np.sort(genuine), thresholds) / genuine.size
    accepted = 1 - np.searchsorted(np.sort(impostor), thresholds) / impostor.size
    return float(np.interp(0, refused - accepted, (refused + accepted) / 2))


def all_scores(images: list[Array]) -> Array:
    import nbis

    extractor = nbis.new_nbis_extractor(
        nbis.NbisExtractorSettings(
            min_quality=0.0,
            get_center=False,
            check_fingerprint=False,
            compute_nfiq2=False,
            ppi=None,
        )
    )
    minutiae = [extractor.extract_minutiae(png_bytes(to_pillow(image))) for image in images]
    scores = np.zeros((len(images), len(images)), int)
    for first, second in itertools.combinations(range(len(images)), 2):
        scores[first, second] = minutiae[first].compare(minutiae[second])
    return scores


def enhanced(image: Array) -> Array:
    return lsp.enhance(image, lsp.OrientationModel.default().predict(image))


def exported(image: Array) -> Array:
    field = lsp.OrientationModel.default().predict(image)
    largest = max(print_regions(field.finding), key=lambda region: region.mask.sum())
    return for_matcher(field, image, largest, dpi=500)


def by_pyfing(image: Array) -> Array:
    """Its classical pipeline: GMFS, GBFOE, XSFFE and GBFEN. That gives bright ridges."""
    import pyfing

    grey = np.rint(255 * image).astype(np.uint8)
    mask = pyfing.Gmfs().run(grey)
    angle = pyfing.Gbfoe().run(grey, mask)[0]
    periods = pyfing.Xsffe().run(grey, mask, angle)
    return 1 - pyfing.Gbfen().run(grey, mask, angle, periods) / 255


def report(name: str, methods: dict[str, Callable[[Array], Array]]) -> None:
    prints = lsp.read_prints(data_dir() / "fvc2004" / name)
    fingers = np.array([own.split("_")[0] for own in prints])
    is_pair = np.triu(np.ones((len(prints), len(prints)), bool), 1)
    same = fingers[:, None] == fingers
    for title, method in methods.items():
        scores = all_scores([method(item.image) for item in prints.values()])
        rate = equal_error_rate(scores[is_pair & same], scores[is_pair & ~same])
        print(f"{name}, {title}: {rate:.1%}")


if __name__ == "__main__":
    if importlib.util.find_spec("nbis") is None:
        raise SystemExit("nbis-py is not installed: pip install -e '.[bench]'")
    ways = {"raw": np.asarray, "enhanced": enhanced, "--format matcher": exported}
    if importlib.util.find_spec("pyfing") is not None:
        ways["pyfing"] = by_pyfing
    for set_name in ("DB1_B", "DB2_B"):
        report(set_name, ways)
