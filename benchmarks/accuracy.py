"""The default model against the model-labelled reference, and the paper's setting against Sobel."""

import numpy as np

import lsp
from benchmarks.measure import data_dir, db1, split
from lsp.core.angles import angle_difference
from lsp.imaging.filters import resize
from tests.helpers import iou, referenced, rmsd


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
        rows.append([*row, iou(lsp.foreground_mask(image), mask)])
        errors.append(angle_difference(field.angle, angle)[mask][::10])
        confidences.append(field.confidence[mask][::10])
    line = (
        "{}: RMSD {:.2f}° (Sobel {:.2f}°); at 250 dpi {:.2f}°, at 1000 dpi {:.2f}°; mask IoU {:.3f}"
    )
    print(line.format(name, *np.mean(rows, axis=0)))
    ranked = np.concatenate(errors)[np.argsort(np.concatenate(confidences))]
    tenths = [f"{np.degrees(np.sqrt(np.mean(part**2))):.1f}" for part in np.array_split(ranked, 10)]
    print("  RMSD by tenth of confidence, lowest first:", *tenths)


def main() -> None:
    for name in ("DB1_B", "DB2_B"):
        against_reference(lsp.OrientationModel.default(), name)
    prints = db1()
    for features, bandwidth in (("normalized", 0.8), ("raw", 0.15)):
        errors = []
        for seed in range(5):
            training, test = split(prints, seed)
            model = lsp.OrientationModel(bandwidth=bandwidth, features=features, n_centers=2000)
            model.fit([p.image for p in training])
            errors.append(
                np.mean(
                    [lsp.score(model.predict(p.image).angle, p.label, p.mask).sin2 for p in test]
                )
            )
        print(
            f"DB1_B, {features}, M = 2000, five splits: sin² {np.mean(errors):.4f} "
            f"({min(errors):.4f} to {max(errors):.4f})"
        )


if __name__ == "__main__":
    main()
