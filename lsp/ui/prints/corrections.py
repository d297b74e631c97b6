"""A tab's corrections of prints."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from lsp.fingerprint.corrections import Corrections, Mark
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import corrections_bytes, find_corrected
from lsp.fingerprint.samples import sample_prints
from lsp.io.archives import zip_bytes
from lsp.io.files import output_stem
from lsp.io.labels import CORRECTIONS_SUFFIX, StoredCorrections
from lsp.ui.runtime import session
from lsp.ui.widgets.brush import MarkHistory


@dataclass
class CorrectionHistory(MarkHistory[Mark]):
    """The marks are those of whole images, in their pixels.

    Attributes:
        lessons: what they were when the model last learned from them.
    """

    lessons: dict[str, Corrections] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.check = Corrections

    def of(self, item: Print) -> Corrections:
        """The corrections of the whole image that `item` is, or was cut from."""
        return Corrections(self.current.get(key_of(item), ()))

    def correct(self, item: Print, corrections: Corrections) -> None:
        """Put `corrections` in the place of what `of` gives."""
        self.change(key_of(item), corrections.marks)

    def apply(self, prints: Mapping[str, Print]) -> dict[str, Print]:
        """The whole `prints` with their corrections. One with boxes gives way to its crops."""
        corrected: dict[str, Print] = {}
        for item in prints.values():
            marks = self.of(item) if self.current else None
            pieces = _for_this_tab(item).corrected(marks) if marks else [item]
            corrected |= {piece.name: piece for piece in pieces}
        return corrected

    def read(
        self, files: Mapping[str, StoredCorrections], prints: Mapping[str, Print]
    ) -> list[str]:
        """Take uploaded files for the whole `prints`, and give a line for each that is unusable."""
        wholes = [*prints.values(), *sample_prints().values()]
        found, problems = find_corrected(files, wholes)
        for item in wholes if found else ():
            if item.image_digest in found:
                self.correct(item, found[item.image_digest])
        return problems

    def remove_crops(self, items: Iterable[Print]) -> list[str]:
        """Take the boxes of these prints away, and name the images that would have nothing left."""
        emptied = []
        for item in items:
            others = self.of(item).without([item.box] if item.box else [])
            if item.box and others.boxes:
                self.correct(item, others)
            else:
                emptied.append(item.whole_name)
        return emptied

    def keep_only(self, prints: Iterable[Print]) -> None:
        """Forget the marks of all other images."""
        for image in {*self.current, *self.lessons} - set(map(key_of, prints)):
            self.forget(image)
            self.lessons.pop(image, None)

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


def _for_this_tab(item: Print) -> Print:
    """All tabs share a sample and what it keeps, so it is a copy that is corrected."""
    if item.name not in sample_prints():
        return item
    return session.until_removal(f"corrected {item.name}", lambda: replace(item))
