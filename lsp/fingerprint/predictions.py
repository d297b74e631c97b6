"""The predictions for a set of prints, with the scores and the files that they are given as."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.exports import ENDINGS, export_files
from lsp.fingerprint.field import CORE, DELTA, OrientationField, Quality, Score, score
from lsp.fingerprint.locating import BY_RIDGES, finding_of, mask_of
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import WHOLE, Print
from lsp.fingerprint.singularities import singular_points
from lsp.fingerprint.strokes import follow_strokes
from lsp.fingerprint.synthetic.degradations import damage_print
from lsp.io.files import output_stem
from lsp.io.pixels import check_patch_fits, in_full_contrast
from lsp.io.tables import Row

_FINDING = 0.6  # Its share of the progress bar.

T = TypeVar("T")

SCORES_FILE = "scores.csv"
BETWEEN_FILES = "|"  # In the column of files. No name of ours holds it.
NO_LABEL = "none"
_NAMED_PART = re.compile(r" \((?!\d|page )[^()]+\)")  # Pages and namesakes get numbers.
_MOST_PIXELS_SIDE_BY_SIDE = 2_000_000  # A larger image gets the cores and the memory to itself.


class Damage(NamedTuple):
    """The amounts that `damage_print` takes."""

    noise: float = 0.0
    blotches: float = 0.0
    creases: float = 0.0


UNDAMAGED = Damage()


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """`field` is predicted from `image`: the print's own, or a damaged copy of it.

    Attributes:
        mask: what `predict` was given, or `None` if it found its own.
        scored: the pixels on which the field can be held against a label.
        score: against the print's own label. A print without one has no error, and this is NaN.
    """

    item: Print
    image: Array
    mask: Array | None
    field: OrientationField
    scored: Array
    score: Score
    quality: Quality

    @classmethod
    def of(
        cls,
        model: OrientationModel,
        item: Print,
        *,
        damage: Damage = UNDAMAGED,
        period: float | None = None,
        progress: Progress = silent,
    ) -> "Prediction":
        """Under damage, the clean print's mask, period and label stay the reference."""
        check_patch_fits(item.image.shape, model.patch_size)
        image, predicting = in_full_contrast(item.image), portion(progress, _FINDING, 1)
        if any(damage):
            image = damage_print(image, **damage._asdict())
        way = WHOLE if item.masks == WHOLE else model.way
        mask = mask_of(item) if any(damage) else None
        if way in BY_RIDGES:
            found = finding_of(item, way, period=period, progress=portion(progress, 0, _FINDING))
            mask = found.mask if mask is None else mask
            field = model.field_of(image, replace(found, mask=mask), predicting)
        else:
            if mask is None and (item.corrections.paints or item.given_mask is not None):
                mask = finding_of(item, way).mask
            field = model.predict(image, mask, period=period, progress=predicting)
        return cls._corrected(item, image=image, mask=mask, field=field)

    def with_strokes_of(self, item: Print) -> "Prediction":
        """From the prediction of `item.unstroked`, that of `item`, without predicting again."""
        return self._corrected(item, image=self.image, mask=self.mask, field=self.field)

    @classmethod
    def _corrected(
        cls, item: Print, *, image: Array, mask: Array | None, field: OrientationField
    ) -> "Prediction":
        field = follow_strokes(field, item.corrections.strokes)
        scored, errors = field.mask, Score(sin2=math.nan, rmsd=math.nan)
        if item.given is not None:
            scored = mask_of(item) & field.mask & ~np.isnan(item.given)
            errors = score(field.angle, item.given, scored)
        return cls(
            item=item,
            image=image,
            mask=mask,
            field=field,
            scored=scored,
            score=errors,
            quality=Quality.of(field.confidence, field.mask),
        )

    @property
    def found_print(self) -> bool:
        return bool(self.field.mask.any())

    @property
    def notes(self) -> list[str]:
        """What the user should know about this field."""
        field, notes = self.field, []
        if field.doubtful:
            notes.append(
                "This may not be a print. Its ridges are too few or too straight to tell skin "
                "from grain."
            )
        if field.other_scales:
            periods = [field.period, *(other.period for other in field.other_scales)]
            listed = " and ".join(f"{period:.1f}" for period in periods)
            notes.append(
                f"There are prints with ridges {listed} px apart. Each was predicted at its own "
                "scale, and the patches and explanations are at the first."
            )
        elif field.scale != 1:
            notes.append(
                f"Ridges are {field.period:.1f} px apart, so the print was rescaled by "
                f"{field.scale:.2f}."
            )
        return notes

    def files(self, names: Mapping[str, str]) -> dict[str, Callable[[], bytes]]:
        """What makes each of its files, by name. `names` has the name for each format."""
        return {
            file: make
            for kind, name in names.items()
            for file, make in export_files(
                self.field, self.image, kind, name=name, dpi=self.item.dpi
            ).items()
        }


def _as_file_name(name: str) -> str:
    """Put a finger or a box before the extension: "card.an2 (left thumb)" names its own files."""
    path = PurePosixPath(name.replace("sample:", "sample-"))
    return path.stem + "".join(_NAMED_PART.findall(path.suffix)) + path.suffix


def file_names(prints: Iterable[Print], formats: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each print by name, the name of its file in each format. No two are alike."""
    endings = {kind: ENDINGS[kind] for kind in formats}
    stems, files, names = set[str](), {SCORES_FILE}, {}
    for item in prints:
        while item.name not in names:  # The CSV of a-points.png would be the points of a.png.
            stem = output_stem(_as_file_name(item.name), stems)
            own = {f"{stem}{ending}".casefold() for ending in ENDINGS.values()}
            if not own & files:
                files |= own
                names[item.name] = {kind: stem + ending for kind, ending in endings.items()}
    return names


def summary(prediction: Prediction, *, source: str) -> Row:
    """A print's row in `SCORES_FILE`; docs/formats.md describes the columns."""
    item, field = prediction.item, prediction.field
    kinds = [point.kind for point in singular_points(field)]
    return {
        "name": item.name,
        "scored_against": None if item.given is None else item.label_source,
        **{name: None if math.isnan(x) else x for name, x in prediction.score._asdict().items()},
        "doubtful": field.doubtful,
        "period": field.period,
        "scale": field.scale,
        **prediction.quality._asdict(),
        "cores": kinds.count(CORE),
        "deltas": kinds.count(DELTA),
        "label": NO_LABEL if item.given is None else item.label_source,
        "corrections": len(item.corrections.marks),
        "source": source,
    }


class Exported(NamedTuple):
    """A `prediction` with its `files` by name, and its `row`, which lists them."""

    prediction: Prediction
    files: dict[str, bytes]
    row: Row


@dataclass(frozen=True, kw_only=True)
class Batch:
    """How every print of a set is predicted."""

    model: OrientationModel
    damage: Damage = UNDAMAGED
    period: float | None = None

    def each(
        self, prints: Sequence[Print], use: Callable[[Prediction], T], progress: Progress = silent
    ) -> Iterator[tuple[Print, T | InputError]]:
        """Each print with what `use` makes of its prediction, or with why it has none."""

        def work(item: Print, progress: Progress = silent) -> T | InputError:
            try:
                return use(
                    Prediction.of(
                        self.model, item, damage=self.damage, period=self.period, progress=progress
                    )
                )
            except InputError as error:
                return error

        count = len(prints)
        if count > 1 and all(item.image.size <= _MOST_PIXELS_SIDE_BY_SIDE for item in prints):

            def report(share: float, _: str) -> None:
                progress(share, f"{round(share * count):,} of {count:,} prints")

            yield from zip(prints, map_blocks(work, prints, report), strict=True)
            return
        for done, item in enumerate(prints):
            yield item, work(item, portion(progress, done / count, (done + 1) / count))

    def export(
        self,
        prints: Sequence[Print],
        *,
        names: Mapping[str, Mapping[str, str]],
        sources: Mapping[str, str],
        progress: Progress = silent,
    ) -> Iterator[tuple[Print, Exported | InputError]]:
        """`each` print's files. The `names` come from `file_names`, and `sources` are paths."""

        def export(prediction: Prediction) -> Exported:
            name = prediction.item.name
            files = {file: make() for file, make in prediction.files(names[name]).items()}
            row = {**summary(prediction, source=sources[name]), "files": BETWEEN_FILES.join(files)}
            return Exported(prediction, files, row)

        return self.each(prints, export, progress)
