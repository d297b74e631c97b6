"""The default model on one print against pyfing, and how soon it is ready."""

import importlib.util
import subprocess
import sys

import numpy as np

import lsp
from benchmarks.measure import data_dir, db1, report, seconds
from tests.helpers import referenced, rmsd


def main() -> None:
    model = lsp.OrientationModel.default()
    script = "import lsp; lsp.OrientationModel.default()"
    (ready,) = seconds(lambda: subprocess.run([sys.executable, "-c", script], check=True))
    print(f"a new process has the default model after {ready:.2f} s, imports included")
    if importlib.util.find_spec("pyfing") is None:
        print("pyfing is not installed, so it was not measured: pip install -e '.[bench]'")
        return
    import pyfing

    images = [np.rint(item.image * 255).astype(np.uint8) for item in db1()[::5]]
    segment, classical, network = pyfing.Gmfs(), pyfing.Gbfoe(), pyfing.Snfoe()
    for name in ("DB1_B", "DB2_B"):
        errors = [
            rmsd(
                classical.run(np.rint(255 * x).astype(np.uint8), mask.astype(np.uint8) * 255)[0],
                angle,
                mask,
            )
            for x, angle, mask in referenced(data_dir(), name)
        ]
        print(f"GBFOE's RMSD from the reference on {name}: {np.mean(errors):.2f}°")
    masks = [segment.run(image) for image in images]
    times = seconds(
        lambda: [model.predict(image) for image in images],
        lambda: [classical.run(image, segment.run(image)) for image in images],
        lambda: [model.predict(image, mask) for image, mask in zip(images, masks, strict=True)],
        lambda: [network.run(image, mask) for image, mask in zip(images, masks, strict=True)],
    )
    own_mask, gbfoe, given_mask, snfoe = (total / len(images) for total in times)
    report("with our mask, against GMFS + GBFOE", own_mask, gbfoe, 1)
    report("both given the mask, against SNFOE", given_mask, snfoe, 10)
    report("with our mask, against SNFOE given one", own_mask, snfoe)
    smaller = [np.rint(255 * x).astype(np.uint8) for x, _, _ in referenced(data_dir(), "DB2_B")]
    ours, theirs = seconds(
        lambda: [model.predict(image) for image in smaller],
        lambda: [classical.run(image, segment.run(image)) for image in smaller],
        repeats=2,
    )
    report("DB2_B, against GMFS + GBFOE", ours / len(smaller), theirs / len(smaller), 1)


if __name__ == "__main__":
    main()
