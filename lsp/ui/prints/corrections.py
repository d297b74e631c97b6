"""A tab's corrections, with their undo."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from lsp.fingerprint.corrections import UNCORRECTED, Corrections, Paint, Stroke
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import corrections_bytes, find_corrected
from lsp.fingerprint.samples import sample_prints
from lsp.io.archives import zip_bytes
from lsp.io.files import output_stem
from lsp.io.labels import CORRECTIONS_SUFFIX, StoredCorrections
from lsp.ui.runtime import session

_UNDO_STEPS = 200  # For each image.


@dataclass
class CorrectionHistory:
    """Each attribute is keyed by the digest of a whole image, and is in that image's pixels.

    Attributes:
        current: the corrections.
        earlier: what they were before each change, the latest last.
        lessons: what they were when the model last learned from them.
    """

    current: dict[str, Corrections] = field(default_factory=dict)
    earlier: dict[str, list[Corrections]] = field(default_factory=dict)
    lessons: dict[str, Corrections] = field(default_factory=dict)

    def of(self, item: Print) -> Corrections:
        """The corrections of the whole image that `item` is, or was cut from."""
        return self.current.get(key_of(item), UNCORRECTED)

    def change(self, item: Print, corrections: Corrections) -> None:
        """Put `corrections` in the place of what `of` gives."""
        if corrections != self.of(item):
            steps = [*self.earlier.get(key_of(item), []), self.of(item)]
            self.earlier[key_of(item)] = steps[-_UNDO_STEPS:]
            self.current[key_of(item)] = corrections

    def draw(self, item: Print, mark: Stroke | Paint) -> None:
        """Add a mark that was made in the pixels of `item`, which may be a crop."""
        if item.box:
            mark = replace(mark, points=np.add(mark.points, (item.box.left, item.box.top)).tolist())
        self.change(item, self.of(item).with_marks([mark]))

    def can_undo(self, item: Print) -> bool:
        return bool(self.earlier.get(key_of(item)))

    def undo(self, item: Print) -> None:
        if self.can_undo(item):
            self.current[key_of(item)] = self.earlier[key_of(item)].pop()

    def apply(self, prints: Mapping[str, Print]) -> dict[str, Print]:
        """The whole `prints` with their corrections. One with boxes gives way to its crops."""
        return apply(self.current, prints)

    def take(
        self, files: Mapping[str, StoredCorrections], prints: Mapping[str, Print]
    ) -> list[str]:
        """Take uploaded files for the whole `prints`, and give a line for each that is unusable."""
        wholes = [*prints.values(), *sample_prints().values()]
        found, problems = find_corrected(files, wholes)
        for item in wholes if found else ():
            if item.image_digest in found:
                self.change(item, found[item.image_digest])
        return problems

    def remove(self, items: Iterable[Print]) -> list[str]:
        """Forget these prints, and name the whole images that have nothing left."""
        emptied = []
        for item in items:
            others = self.of(item).without([item.box] if item.box else [])
            if item.box and others.boxes:
                self.change(item, others)
                continue
            for notes in (self.current, self.earlier, self.lessons):
                notes.pop(key_of(item), None)
            emptied.append(item.whole_name)
        return emptied

    def archive(self, prints: Mapping[str, Print]) -> bytes:
        """A ZIP with a corrections file for each of the `prints` that has some."""
        images = {key_of(item): item.whole or item for item in prints.values() if self.of(item)}
        taken: set[str] = set()
        files = []
        for item in images.values():
            stem = output_stem(item.name.replace("sample:", "sample-"), taken)
            files.append((stem + CORRECTIONS_SUFFIX, corrections_bytes(item, self.of(item))))
        return zip_bytes(files)


def correction_history() -> CorrectionHistory:
    """This tab's corrections."""
    return session.own("corrections", CorrectionHistory)


def key_of(item: Print) -> str:
    return (item.whole or item).image_digest


def apply(corrections: Mapping[str, Corrections], prints: Mapping[str, Print]) -> dict[str, Print]:
    """The whole `prints` with these `corrections`, which are keyed as in a `CorrectionHistory`."""
    corrected: dict[str, Print] = {}
    for item in prints.values():
        marks = corrections.get(key_of(item)) if corrections else None
        pieces = _for_this_tab(item).corrected(marks) if marks else [item]
        corrected |= {piece.name: piece for piece in pieces}
    return corrected


def _for_this_tab(item: Print) -> Print:
    """All tabs share a sample and what it keeps, so it is a copy that is corrected."""
    if item.name not in sample_prints():
        return item
    return session.until_removal("corrected samples").setdefault(item.name, replace(item))
