"""The finder on cluttered scenes: its masks, and its speed against pyfing's networks."""

import importlib.util
from functools import partial

import numpy as np

import lsp
from benchmarks.measure import data_dir, once, peak_memory, report, seconds
from lsp.core.arrays import Array
from lsp.fingerprint.finder.finding import find_print
from lsp.imaging.filters import resize
from tests.helpers import iou, referenced, referenced_scenes, rmsd

KINDS = ("card", "photo", "small", "text", "texture")
PHOTO_SHAPE = (2448, 3264)


def accuracy(model: lsp.OrientationModel) -> None:
    for kind in KINDS:
        rows = [
            (
                iou(model.predict(image).mask, mask),
                rmsd(model.predict(image, mask).angle, angle, mask),
            )
            for image, angle, mask in referenced_scenes(data_dir(), kind)
        ]
        overlap, error = np.mean(rows, axis=0)
        print(f"{kind}: mask IoU {overlap:.3f}; RMSD given the reference's mask {error:.2f}°")
    for name in ("DB1_B", "DB2_B"):
        prints = referenced(data_dir(), name)
        overlap = np.mean([iou(find_print(image).mask, mask) for image, _, mask in prints])
        print(f"{name}: mask IoU {overlap:.3f}")
    empty = referenced_scenes(data_dir(), "none")
    claimed = np.mean([find_print(image).mask.mean() for image, _, _ in empty])
    print(f"no print: {claimed:.1%} of the area is claimed")


def first_scene(kind: str) -> Array:
    image, _, _ = next(referenced_scenes(data_dir(), kind))
    return image


def large_photo(model: lsp.OrientationModel) -> None:
    photo = resize(first_scene("photo"), PHOTO_SHAPE, sharp=True)
    empty = resize(first_scene("none"), PHOTO_SHAPE, sharp=True)
    print(f"8 megapixels, mask and field: {once(partial(model.predict, photo)):.2f} s")
    print(f"8 megapixels without a print: {once(partial(find_print, empty)):.2f} s")
    print(f"peak memory: {peak_memory()}")


def against_pyfing(model: lsp.OrientationModel) -> None:
    import pyfing

    segment, orient = pyfing.Sufs(), pyfing.Snfoe()

    def theirs(image: Array) -> None:
        orient.run(image, segment.run(image))

    for kind in ("text", "texture", "photo"):
        image = np.rint(255 * first_scene(kind)).astype(np.uint8)
        times = seconds(partial(model.predict, image), partial(theirs, image), repeats=3)
        report(f"{kind}, against SUFS + SNFOE", *times, target=3)


def main() -> None:
    model = lsp.OrientationModel.default()
    accuracy(model)
    large_photo(model)
    if importlib.util.find_spec("pyfing") is None:
        print("pyfing is not installed, so it was not measured: pip install -e '.[bench]'")
    else:
        against_pyfing(model)


if __name__ == "__main__":
    main()
