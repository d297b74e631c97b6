"""`Segmenter` against scikit-image's trainable segmentation, and `ImageRegressor` on noise.

`python -m benchmarks.images accuracy` leaves out the clocks.
"""

import statistics
import sys
import time
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage import feature, future, morphology, restoration
from sklearn.ensemble import RandomForestClassifier

import lsp
from benchmarks.measure import data_dir, report, seconds
from lsp.core.arrays import Array
from lsp.imaging.examples import NOISE, coins, example, mosaic
from lsp.imaging.filters import blur, smooth_noise
from lsp.imaging.labels import BLACK_CLASS
from tests.browser import driver
from tests.helpers import iou
from tests.imaging.scenes import some_rows

PAIRS = 5
DENSE = 100_000  # Labelled pixels.
OVERLAY = f"document.querySelector('{driver.PLOT}')?.layout?.images?.[1]?.source"


def ours(images: Sequence[Array], labels: Sequence[Array], others: Sequence[Array]) -> list[Array]:
    return lsp.Segmenter().fit(images, labels).predict(list(others))


def forest(
    images: Sequence[Array], labels: Sequence[Array], others: Sequence[Array]
) -> list[Array]:
    describe = partial(feature.multiscale_basic_features, sigma_min=1, sigma_max=16)
    trees = RandomForestClassifier(n_estimators=50, max_depth=10, n_jobs=-1, random_state=0)
    if sum(map(np.count_nonzero, labels)) > DENSE:
        trees.set_params(max_samples=0.05)  # As in scikit-image's own example.
    features = np.concatenate([describe(image) for image in images])
    fitted = future.fit_segmenter(np.concatenate(labels), features, trees)
    return [future.predict_segmenter(describe(other), fitted) for other in others]


def scribbles(classes: Array, seed: int) -> Array:
    """Strokes 3 px wide along the middle of each class, within five squares of 70 px."""
    rng, strokes = np.random.default_rng(seed), np.zeros_like(classes)
    for label in np.unique(classes):
        squares = np.zeros(classes.shape, bool)
        for top, left in rng.integers(np.subtract(classes.shape, 70), size=(5, 2)):
            squares[top : top + 70, left : left + 70] = True
        middle = morphology.skeletonize(classes == label) & squares
        strokes[morphology.dilation(middle, morphology.disk(1)) & (classes == label)] = label
    return strokes


def real_masks() -> None:
    """The IoU of the rarer class against people's masks, and the time to fit and predict."""
    with warnings.catch_warnings(action="ignore"):
        slices = lsp.read_examples(data_dir() / "membranes")
        ((image, label),) = lsp.read_examples(data_dir() / "nuclei").values()
    pairs = {int(Path(name).stem): (x, 1 + (y == BLACK_CLASS)) for name, (x, y) in slices.items()}
    left, right = zip(np.hsplit(image, 2), np.hsplit(1 + (label != BLACK_CLASS), 2), strict=True)
    sets = {
        "membranes": ([pairs[k] for k in (0, 4, 8)], [pairs[k] for k in range(20, 29, 2)]),
        "nuclei": ([left], [right]),
    }
    for name, (training, test) in sets.items():
        (images, masks), (others, truths) = zip(*training, strict=True), zip(*test, strict=True)
        kinds = {
            "dense": masks,
            "rows": list(map(some_rows, masks)),
            "strokes": [scribbles(mask, seed) for seed, mask in enumerate(masks)],
        }
        for kind, labels in kinds.items():
            results = []
            for method in (ours, forest):
                start, found = time.perf_counter(), method(images, labels, others)
                overlap = np.mean([iou(x == 2, y == 2) for x, y in zip(found, truths, strict=True)])
                results.append(
                    f"{method.__name__} {overlap:.3f} in {time.perf_counter() - start:.1f} s"
                )
            print(f"{name}, {kind}: {', '.join(results)}")


def spots(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Bright spots about 8 px wide on uneven, noisy ground, and their classes."""
    rng, shape = np.random.default_rng(seed), (384, 384)
    inside = smooth_noise(shape, 3, rng) > 1
    ground = 0.3 + 0.08 * smooth_noise(shape, 40, rng) + rng.normal(0, 0.05, shape)
    return ground + blur(0.4 * inside, 1), inside + 1


def tasks() -> dict[str, list[tuple[np.ndarray, ...]]]:
    """For each task, some of: a training image, its sparse labels, a test image, its classes."""
    mosaics = [(mosaic(seed), mosaic(seed + 1)) for seed in range(100, 100 + 2 * PAIRS, 2)]
    left, right = zip(*(np.hsplit(array, 2) for array in coins()), strict=True)
    pairs = {
        "mosaics": mosaics,
        "coins": [(coins(), coins())],
        "coins, from the other half": [(left, right), (right, left)],
        "small spots": [(spots(0), spots(1))],
    }
    return {
        name: [(image, some_rows(classes), *test) for (image, classes), test in own]
        for name, own in pairs.items()
    }


def segmentation() -> None:
    for name, cases in tasks().items():
        for method in (ours, forest):
            right = [
                100 * np.mean(method(*zip(case, strict=True))[0] == truth) for *case, truth in cases
            ]
            spread = f"{min(right):.1f} to {max(right):.1f}"
            print(f"{name}, {method.__name__}: {np.mean(right):.1f}% right ({spread})")


def calibration() -> None:
    confidences, rights = [], []
    for image, labels, other, truth in tasks()["mosaics"]:
        decoded = lsp.Segmenter().fit([image], [labels]).decode(other)
        confidences.append(decoded.confidence)
        rights.append(decoded.value == truth)
    band = np.digitize(confidences, [0.5, 0.7, 0.9])
    for number, name in enumerate(["under 0.5", "0.5 to 0.7", "0.7 to 0.9", "over 0.9"]):
        right = np.array(rights)[band == number].mean()
        print(f"confidence {name}: {np.mean(band == number):.0%} of the pixels, {right:.1%} right")


def denoising() -> None:
    shipped = example("noise")
    noisy, clean = shipped.images["camera"], shipped.truth["camera"]
    training = [shipped.images[name] for name in shipped.targets]
    model = lsp.ImageRegressor().fit(training, list(shipped.targets.values()))
    strengths = np.arange(0.4, 2, 0.1)
    answers = {
        "input": [noisy],
        "ours": [model.predict(noisy)],
        "the best Gaussian blur": [ndimage.gaussian_filter(noisy, sigma) for sigma in strengths],
        "the best total variation": [
            restoration.denoise_tv_chambolle(noisy, weight=NOISE * factor) for factor in strengths
        ],
    }
    for name, tried in answers.items():
        error = min(np.mean((answer - clean) ** 2) for answer in tried)
        print(f"denoising, {name}: {-10 * np.log10(error):.1f} dB")


def speed() -> None:
    for name, target in (("mosaics", 3), ("coins", None)):
        *case, _ = tasks()[name][0]
        listed = [[array] for array in case]
        times = seconds(partial(ours, *listed), partial(forest, *listed))
        report(f"{name}, fit and predict", *times, target=target)


def painting() -> None:
    """From letting go of the mouse to the new segmentation in the figure."""
    with driver.serve() as (address, _), driver.chromium() as browser:
        page = driver.open_page(browser, f"{address}/images")
        page.evaluate("addEventListener('pointerup', () => window.up = performance.now(), true)")
        delays = []
        for y in range(170, 250, 10):
            before = page.evaluate(OVERLAY)
            page.mouse.move(*driver.spot(page, 10, y))
            page.mouse.down()
            page.mouse.move(*driver.spot(page, 50, y), steps=5)
            page.mouse.up()
            changed = f"before => {OVERLAY} !== before && performance.now() - window.up"
            delays.append(page.wait_for_function(changed, arg=before).json_value())
            driver.settle(page)
    print(f"a stroke is followed after {statistics.median(delays):.0f} ms (target about 500)")


if __name__ == "__main__":
    segmentation()
    real_masks()
    calibration()
    denoising()
    if sys.argv[1:] != ["accuracy"]:
        speed()
        painting()
