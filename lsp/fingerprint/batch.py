"""A whole set's predictions, with the rows and the files that the page and the command give."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

import numpy as np

from lsp.core.threads import Progress, map_blocks, portion, silent
from lsp.errors import InputError
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.exports import ENDINGS, export_field
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.model.singularities import singular_points
from lsp.fingerprint.points import CORE, DELTA
from lsp.fingerprint.predictions import UNDAMAGED, Damage, Prediction
from lsp.io.files import output_stem
from lsp.io.tables import Row

T = TypeVar("T")

SCORES_FILE = "scores.csv"
BETWEEN_FILES = "|"  # In the column of files. No name of ours holds it.
NO_LABEL = "none"
_NAMED_PART = re.compile(r" \((?!\d|page )[^()]+\)")  # Pages and namesakes get numbers.
_MOST_PIXELS_SIDE_BY_SIDE = 2_000_000  # A larger image gets the cores and the memory to itself.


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


def unscored(item: Print) -> Print:
    """The print with its own label or with none. Estimating one would double the work."""
    if item.given is not None:
        return item
    nothing = np.broadcast_to(np.float32(np.nan), item.image.shape)
    return item.read_as(label_source=NO_LABEL, labeller=lambda _: nothing)


def summary(prediction: Prediction, *, source: str) -> Row:
    """A print's row in `SCORES_FILE`; docs/sets.md describes the columns."""
    item, field = prediction.item, prediction.field
    kinds = [point.kind for point in singular_points(field)]
    return {
        "name": item.name,
        "scored_against": item.label_source,
        **prediction.score._asdict(),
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
            files = {
                file: export_field(prediction.field, prediction.image, kind)
                for kind, file in names[name].items()
            }
            row = {**summary(prediction, source=sources[name]), "files": BETWEEN_FILES.join(files)}
            return Exported(prediction, files, row)

        return self.each(prints, export, progress)
