"""A model's answers for a set of images, as numbers and as files."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lsp.core import Decoded
from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent
from lsp.imaging.channels import has_separate_channels
from lsp.imaging.labels import class_picture
from lsp.imaging.model import ImageModel, check_comparable
from lsp.imaging.reading import REGRESS, SEGMENT, Example
from lsp.io.files import npy_bytes, output_stem
from lsp.io.images import png_bytes, to_pillow
from lsp.io.tables import Row

SCORES, MODEL = "scores.csv", "model.npz"
ENDINGS = {
    SEGMENT: ("-classes.png", "-confidence.png"),
    REGRESS: ("-prediction.png", "-prediction.npy", "-confidence.png"),
}
_OVERSHOOT = 0.5  # A prediction may leave [0, 1] by this much, and still be on that scale.
_DIMMEST = 0.1
_BRIGHTEST_SHOWN = 0.999
_DYES = np.array([(1, 0, 1), (0, 1, 0), (0, 0.5, 1), (1, 0.6, 0), (1, 1, 1)], np.float32)


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a model makes of one example."""

    name: str
    example: Example
    decoded: Decoded

    @property
    def task(self) -> str:
        return REGRESS if self.decoded.value.dtype.kind == "f" else SEGMENT

    def error_map(self, truth: Array) -> Array:
        """`(H, W)` the loss at each pixel: 0 or 1 for a class, else the squared difference."""
        if self.task == SEGMENT:
            return np.where(truth == 0, np.nan, self.decoded.value != truth)
        check_comparable(self.decoded.value, truth)
        return np.square(np.atleast_3d(self.decoded.value - truth)).mean(axis=2)

    def score(self, truth: Array) -> float:
        """The accuracy or the RMS error over the pixels where `truth` is known; NaN if none is."""
        known = Example(self.example.image, truth).known
        if not known.any():
            return math.nan
        if self.task == SEGMENT:
            return np.count_nonzero((self.decoded.value == truth) & known) / np.count_nonzero(known)
        return math.sqrt(self.error_map(truth)[known].mean(dtype=np.float64))

    def iou(self, truth: Array, label: int) -> float:
        """A class's intersection over union where `truth` is known; NaN if neither has it."""
        found, true = (self.decoded.value == label) & (truth != 0), truth == label
        union = np.count_nonzero(found | true)
        return np.count_nonzero(found & true) / union if union else math.nan

    def row(
        self,
        *,
        trained_on: bool,
        truth: Array | None = None,
        classes: Mapping[int, str] | None = None,
    ) -> Row:
        """Its line in a table, with the score against `truth` or else against its own label.

        It also has the IoU of each of the named `classes`.
        """
        truth = self.example.label if truth is None else truth
        ious = {f"iou_{name}": self.iou(truth, label) for label, name in (classes or {}).items()}
        labelled = int(self.example.known.sum())
        return {
            "name": self.name,
            "confidence": float(self.decoded.confidence.mean(dtype=np.float64)),
            "labelled_pixels": labelled,
            "trained_on": trained_on and labelled > 0,
            "accuracy" if self.task == SEGMENT else "rmse": self.score(truth),
            **ious,
        }

    def rows(
        self, *, trained_on: bool, truth: Array | None, classes: Mapping[int, str]
    ) -> list[Row]:
        """Its `row`, once for each of the named `classes` if there are any, with area and IoU."""
        row, value = self.row(trained_on=trained_on, truth=truth), self.decoded.value
        truth = self.example.label if truth is None else truth
        areas = {label: int(np.count_nonzero(value == label)) for label in classes}
        return [
            {**row, "class": classes[label], "pixels": pixels, "share": pixels / value.size}
            | {"iou": self.iou(truth, label)}
            for label, pixels in areas.items()
        ] or [row]

    def file(self, ending: str, dpi: float | None = None) -> bytes:
        """The contents of the file with one of the task's `ENDINGS`."""
        value = self.decoded.value
        if ending == "-classes.png":
            return png_bytes(class_picture(value), dpi=dpi)
        if ending == "-prediction.npy":
            return npy_bytes(value)
        shown = self.decoded.confidence if ending == "-confidence.png" else viewable(value)
        return png_bytes(to_pillow(shown), dpi=dpi)


def answers(
    model: ImageModel, examples: Mapping[str, Example], progress: Progress = silent
) -> Iterator[Answer]:
    """The answer for each example, one at a time."""
    for done, (name, example) in enumerate(examples.items()):
        report = portion(progress, done / len(examples), (done + 1) / len(examples))
        decoded = model.decode(example.image, progress=report)
        yield Answer(name=name, example=example, decoded=decoded)


def score_rows(
    found: Iterable[Answer],
    *,
    held_out: str | None,
    truth: Mapping[str, Array],
    classes: Mapping[int, str],
) -> list[Row]:
    """A row for each answer, scored against its exact `truth` if there is one."""
    return [
        answer.row(
            trained_on=answer.name != held_out, truth=truth.get(answer.name), classes=classes
        )
        for answer in found
    ]


def stems(names: Mapping[str, object]) -> dict[str, str]:
    """What the files of each image start with."""
    taken: set[str] = set()
    return {name: output_stem(name, taken) for name in names}


def viewable(values: Array, like: Array | None = None) -> Array:
    """Grey or RGB in `[0, 1]`. Numbers on another scale, or very dim, are stretched to fill it.

    The stretch is the one that suits the values `like`, if those are given.
    """
    if values.dtype == np.uint8:
        values = values / np.float32(255)
    if has_separate_channels(values):
        return composite(values, range(values.shape[2]))
    sample = values if like is None else like
    low, high = np.nanmin(sample), np.nanmax(sample)
    shown = values if values.shape[2:] in ((), (3,)) else values[..., 0]
    is_usual = low > -_OVERSHOOT and _DIMMEST < high < 1 + _OVERSHOOT
    if not is_usual and high > low:
        shown = (shown - low) / (high - low)
    return np.clip(np.nan_to_num(shown), 0, 1)


def composite(values: Array, channels: Sequence[int]) -> Array:
    """Some channels of an image, each stretched: one in grey, or several in colours that add up."""
    planes = np.nan_to_num(values[..., list(channels)].astype(np.float32))
    low, high = np.quantile(planes, [0, _BRIGHTEST_SHOWN], axis=(0, 1)).astype(np.float32)
    planes = np.clip((planes - low) / np.maximum(high - low, 1e-12), 0, 1)
    if len(channels) == 1:
        return planes[..., 0]
    return np.minimum(planes @ _DYES[np.mod(channels, len(_DYES))], 1)
