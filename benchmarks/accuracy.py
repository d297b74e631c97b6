"""The default model against the model-labelled reference, and the paper's setting against Sobel."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image

import lsp
from benchmarks.measure import data_dir, db1, split
from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.fingerprint.field import READABLE
from lsp.imaging.filters import blur, resize, smooth_noise
from lsp.ui.orientation import controls
from tests.helpers import referenced, rmsd

SETS = ("DB1_B", "DB2_B")
WRONG = np.radians(20)
SOBEL_SMOOTHINGS = (7, 10, 13)
USUAL_PERIOD = 9

Case = tuple[Array, Array, Array]  # An image, its reference angles and their mask.


def against_reference(model: lsp.OrientationModel, name: str) -> None:
    rows, errors, confidences = [], [], []
    for image, angle, mask in referenced(data_dir(), name):
        field = model.predict(image, mask)
        row = [rmsd(found, angle, mask) for found in (field.angle, lsp.sobel_orientation(image))]
        for zoom in (0.5, 2):
            shape = [round(zoom * side) for side in image.shape]
            other = model.predict(resize(image, shape, sharp=True), resize(mask, shape) > 0.25)
            back = np.ix_(*((np.arange(side) * zoom).astype(int) for side in image.shape))
            row.append(rmsd(other.angle[back], angle, mask))
        rows.append(row)
        errors.append(angle_difference(field.angle, angle)[mask][::10])
        confidences.append(field.confidence[mask][::10])
    line = "{}: RMSD {:.2f}° (Sobel {:.2f}°); at 250 dpi {:.2f}°, at 1000 dpi {:.2f}°"
    print(line.format(name, *np.mean(rows, axis=0)))
    report_confidence(np.concatenate(errors), np.concatenate(confidences))


def opening() -> None:
    """The Orientation page's first settings, fitted to the samples alone."""
    settings = {name: setting.default for name, setting in controls.MODEL.items()}
    samples, rows = list(lsp.read_prints("samples").values()), []
    for item in samples:
        others = [other for other in samples if other is not item]
        field = lsp.OrientationModel(**settings).fit_prints(others).predict(item.image, item.mask)
        found = field.angle, lsp.sobel_orientation(item.image)
        rows.append([rmsd(angle, item.label, item.mask) for angle in found])
    ours, sobel = np.transpose(rows)
    print(
        f"cells on held-out samples: {ours.mean():.2f}° (Sobel {sobel.mean():.2f}°), better on "
        f"{np.sum(ours < sobel)} of {len(rows)}"
    )
    model = lsp.OrientationModel(**settings, period=USUAL_PERIOD).fit_prints(samples)
    for name in SETS:
        cases = referenced(data_dir(), name)
        errors = [rmsd(model.predict(x, mask).angle, angle, mask) for x, angle, mask in cases]
        print(f"cells on {name}: {np.mean(errors):.2f}°")


def report_confidence(errors: Array, confidences: Array) -> None:
    ranked = errors[np.argsort(confidences)]
    tenths = [f"{np.degrees(np.sqrt(np.mean(part**2))):.1f}" for part in np.array_split(ranked, 10)]
    print("  RMSD by tenth of confidence, lowest first:", *tenths)
    wrong, readable = np.abs(errors) > WRONG, confidences >= READABLE
    print(
        f"  {readable.mean():.1%} is readable. More than 20° off: {wrong[readable].mean():.2%} of "
        f"that, and {wrong[~readable].mean():.1%} of the rest"
    )


def capacitive(case: Case, rng: np.random.Generator) -> Case:
    """A dark, blurred and noisy crop of 160×128 pixels from the middle of the print."""
    row, column = (int(indices.mean()) for indices in np.nonzero(case[2]))
    crop = np.s_[max(row - 80, 0) : row + 80, max(column - 64, 0) : column + 64]
    image, angle, mask = (array[crop] for array in case)
    signal = blur((image - image.mean()) / image.std(), sigma=1)
    noise = rng.uniform(0.6, 1.6) * rng.standard_normal(image.shape)
    mottle = 0.5 * smooth_noise(image.shape, 2, rng)
    column_bias = 0.3 * rng.standard_normal(image.shape[1])
    return np.clip(0.25 + 0.05 * (signal + noise + mottle + column_bias), 0, 1), angle, mask


def damaged(case: Case, rng: np.random.Generator) -> Case:
    image, angle, mask = case
    seed = int(rng.integers(1000))
    return lsp.damage_print(image, noise=0.5, blotches=0.5, creases=0.5, seed=seed), angle, mask


def inverted_and_dark(case: Case, rng: np.random.Generator) -> Case:
    """The negative, in 20 grey levels with noise of 2."""
    image, angle, mask = case
    levels = np.rint(30 - 20 * image + 2 * rng.standard_normal(image.shape))
    return np.clip(levels / 255, 0, 1), angle, mask


def spoiled_prints(
    model: lsp.OrientationModel, spoil: Callable[[Case, np.random.Generator], Case]
) -> None:
    """Score every fourth print of both sets, spoiled, at the usual period."""
    rng = np.random.default_rng(0)
    cases = [case for name in SETS for case in list(referenced(data_dir(), name))[::4]]
    ours, sobel = [], []
    for image, angle, mask in (spoil(case, rng) for case in cases):
        ours.append(rmsd(model.predict(image, mask, period=USUAL_PERIOD).angle, angle, mask))
        sobel.append([rmsd(lsp.sobel_orientation(image, s), angle, mask) for s in SOBEL_SMOOTHINGS])
    best_sobel = np.mean(sobel, axis=0).min()
    print(f"{spoil.__name__}: RMSD {np.mean(ours):.2f}° (Sobel at its best {best_sobel:.2f}°)")


def scenes(kind: str) -> Iterator[Case]:
    folder = data_dir() / "scenes"
    for path in sorted(folder.glob(f"{kind}-*")):
        coded = np.asarray(Image.open(folder / "reference" / f"{path.stem}.png"))
        yield lsp.read_image(path), coded * (np.pi / 240), coded < 240


def among_clutter(model: lsp.OrientationModel) -> None:
    for kind in ("card", "photo", "small", "text", "texture"):
        errors = [
            rmsd(model.predict(x, mask).angle, angle, mask) for x, angle, mask in scenes(kind)
        ]
        print(f"scenes, {kind}, given the mask: RMSD {np.mean(errors):.2f}°")


def learning_sobels_labels(features: str, bandwidth: float) -> None:
    prints, errors = db1(), []
    for seed in range(5):
        training, test = split(prints, seed)
        model = lsp.OrientationModel(
            bandwidth=bandwidth, features=features, n_centers=2000, foreground="gradient"
        ).fit_prints(training)
        scores = [lsp.score(model.predict(p.image).angle, p.label, p.mask) for p in test]
        errors.append(np.mean([score.sin2 for score in scores]))
    print(
        f"DB1_B, {features}, M = 2000, five splits: sin² {np.mean(errors):.4f} "
        f"({min(errors):.4f} to {max(errors):.4f})"
    )


def main() -> None:
    model = lsp.OrientationModel.default()
    for name in SETS:
        against_reference(model, name)
    for spoil in (capacitive, damaged, inverted_and_dark):
        spoiled_prints(model, spoil)
    among_clutter(model)
    opening()
    learning_sobels_labels("normalized", bandwidth=0.8)
    learning_sobels_labels("raw", bandwidth=0.15)


if __name__ == "__main__":
    main()
