"""What strokes do to the prints they are on, and what learning from them does to the others.

The strokes are traced along the model-labelled reference, each where the field is then most wrong,
on the prints of lowest confidence. The default model finds its own masks.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

import lsp
from benchmarks.measure import data_dir, seconds
from lsp.core.arrays import Array
from lsp.fingerprint.strokes import follow_strokes
from tests.helpers import referenced
from tests.strokes import along_ridges, worst_place

N_PRINTS, N_STROKES = 5, 5
IMPRESSIONS = 8  # Of each finger, and the files are sorted by finger.


class Case(NamedTuple):
    finger: int
    image: Array
    label: Array
    field: lsp.OrientationField

    def error(self, field: lsp.OrientationField) -> float:
        return lsp.score(field.angle, self.label, field.mask).rmsd

    def correct(self) -> lsp.Corrections:
        corrections = lsp.Corrections()
        for _ in range(N_STROKES):
            place = worst_place(follow_strokes(self.field, corrections.strokes), self.label)
            with suppress(lsp.InputError):  # At a core itself there is no line to follow.
                corrections = corrections.with_stroke(along_ridges(self.label, *place))
        return corrections


def report_change(what: str, cases: list[Case], fields: list[lsp.OrientationField]) -> None:
    before = np.array([case.error(case.field) for case in cases])
    after = np.array([case.error(field) for case, field in zip(cases, fields, strict=True)])
    print(
        f"  {what} ({len(cases)}): {before.mean():.2f}° to {after.mean():.2f}°; "
        f"{np.sum(after < before)} improve, and the worst change is {max(after - before):+.2f}°"
    )


def measure(model: lsp.OrientationModel, name: str) -> None:
    cases = [
        Case(number // IMPRESSIONS, image, np.where(mask, angle, np.nan), model.predict(image))
        for number, (image, angle, mask) in enumerate(referenced(data_dir(), name))
    ]
    cases.sort(key=lambda case: case.field.confidence[case.field.mask].mean())
    worst, rest = cases[:N_PRINTS], cases[N_PRINTS:]
    corrections = [case.correct() for case in worst]
    fingers = {case.finger for case in worst}
    n_strokes = sum(len(marks.strokes) for marks in corrections)
    print(f"{name}, with {n_strokes} strokes on {len(fingers)} fingers:")
    pairs = zip(worst, corrections, strict=True)
    followed = [follow_strokes(case.field, marks.strokes) for case, marks in pairs]
    report_change("the corrected prints, by their strokes", worst, followed)

    images = [case.image for case in worst]
    adapted = lsp.adapt(model, images, corrections)
    for what, same in (("the same fingers' other prints", True), ("other fingers", False)):
        tested = [case for case in rest if (case.finger in fingers) == same]
        report_change(f"{what}, by learning", tested, [adapted.predict(c.image) for c in tested])
    hardest = sorted(tested, key=lambda case: case.error(case.field))[-IMPRESSIONS:]
    report_change("the worst of those", hardest, [adapted.predict(c.image) for c in hardest])
    following, learning = seconds(
        lambda: follow_strokes(worst[0].field, corrections[0].strokes),
        lambda: lsp.adapt(model, images, corrections),
        repeats=1,
    )
    print(f"  following a print's strokes takes {following:.3f} s, and learning {learning:.2f} s")


if __name__ == "__main__":
    for data in ("DB2_B", "DB1_B"):
        measure(lsp.OrientationModel.default(), data)
