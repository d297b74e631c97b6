"""`Segmenter` against scikit-image's trainable segmentation, and `ImageRegressor` on noise.

`python -m benchmarks.images accuracy` leaves out the clocks.
"""

import statistics
import sys
from functools import partial

import numpy as np
from scipy import ndimage
from skimage import feature, future, restoration
from sklearn.ensemble import RandomForestClassifier

import lsp
from benchmarks.measure import report, seconds
from lsp.imaging.examples import NOISE, coins, example, mosaic
from lsp.imaging.filters import blur, smooth_noise
from tests.browser import driver
from tests.imaging.scenes import some_rows

PAIRS = 5
OVERLAY = f"document.querySelector('{driver.PLOT}')?.layout?.images?.[1]?.source"


def ours(image: np.ndarray, labels: np.ndarray, other: np.ndarray) -> np.ndarray:
    return lsp.Segmenter().fit([image], [labels]).predict(other)


def forest(image: np.ndarray, labels: np.ndarray, other: np.ndarray) -> np.ndarray:
    describe = partial(feature.multiscale_basic_features, sigma_min=1, sigma_max=16)
    trees = RandomForestClassifier(n_estimators=50, max_depth=10, n_jobs=-1, random_state=0)
    fitted = future.fit_segmenter(labels, describe(image), trees)
    return future.predict_segmenter(describe(other), fitted)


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
            right = [100 * np.mean(method(*case) == truth) for *case, truth in cases]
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
        times = seconds(partial(ours, *case), partial(forest, *case))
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
    calibration()
    denoising()
    if sys.argv[1:] != ["accuracy"]:
        speed()
        painting()
