"""The image library: the samples, and this tab's uploads, on every page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from lsp.core.threads import map_blocks
from lsp.errors import InputError
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.prints import FINDER, WHOLE, Print
from lsp.fingerprint.reading import LABELS, PrintSet, Reading
from lsp.fingerprint.samples import sample_prints
from lsp.imaging.tiles import LARGEST_WHOLE
from lsp.io.sets import Reader, some_of
from lsp.ui.prints.corrections import correction_history
from lsp.ui.runtime import memory, session
from lsp.ui.runtime.feedback import inform, warn, working
from lsp.ui.widgets.settings import Setting

UPLOAD_LABELS = Setting.of(LABELS, default="model")


@dataclass
class Library:
    """A tab's uploads.

    Attributes:
        whole: whether all of each upload counts as a print, in place of what is found.
        dismissed: the messages that the user has hidden since the last upload.
        batch: numbers the upload box, which is replaced once its files have been read.
    """

    files: PrintSet = field(default_factory=PrintSet)
    whole: bool = False
    dismissed: set[str] = field(default_factory=set)
    batch: int = 0

    def reading(self, labels: str) -> Reading:
        masks = WHOLE if self.whole else FINDER
        return Reading(label_units=self.files.units, masks=masks, labels=labels)

    def labelled_with(self, labels: str) -> dict[str, Print]:
        """The corrected uploads, with these `LABELS` for those that have no label file."""
        reading = self.reading(labels)
        prints, _ = self.files.prints()
        return {
            name: reading.apply(item) for name, item in correction_history().apply(prints).items()
        }

    @property
    def uploads(self) -> dict[str, Print]:
        return self.labelled_with("model")

    @property
    def samples(self) -> dict[str, Print]:
        """The samples with this tab's corrections."""
        return correction_history().apply(sample_prints())

    @property
    def prints(self) -> dict[str, Print]:
        return self.uploads | self.samples

    @property
    def in_use(self) -> dict[str, Print]:
        """The set that the user works on: the uploads, or the samples while there are none."""
        return self.uploads or self.samples

    def paths_of(self, prints: Iterable[Print]) -> dict[str, str]:
        """For each print by name, the file that it came from."""
        paths = {name: origin.path for name, origin in self.files.catalogue.images.items()}
        return {item.name: paths.get(item.whole_name, item.whole_name) for item in prints}

    def take(self, files: Iterable[tuple[str, Reader]]) -> list[Print]:
        """Add the files of one upload, or none of them if the set or the server has no room.

        Returns:
            The prints that it has brought, or else those that it has labelled or corrected.
        """
        before = {name: item.digest for name, item in self.uploads.items()}
        self.batch += 1
        self.dismissed.clear()
        grown = self.files.continued()
        try:
            grown.add_files(files, place=f"upload {self.batch}", admit=memory.admit)
        except InputError as error:
            self.files = self.files.continued()
            self.files.problems.append(f"Nothing was added. {error}")
            return []
        grown.remove()  # The labels that were replaced.
        whole, _ = grown.prints()
        grown.problems += correction_history().read(grown.corrections, whole)
        grown.corrections.clear()
        self.files = grown
        now = self.uploads.values()
        added = [item for item in now if item.name not in before]
        return added or [item for item in now if item.digest != before[item.name]]

    def drop_results(self) -> None:
        """Free the labels, masks and filters that large prints keep. A small one's are too few."""
        for item in self.files.made():
            if item.image.size > LARGEST_WHOLE:
                item.forget_derived()

    def remove(self, *names: str) -> None:
        """Forget these prints with their labels, and these labels.

        An image's corrections go with the last copy of it.
        """
        uploads, history = self.uploads, correction_history()
        images = history.remove_crops([uploads[name] for name in names if name in uploads])
        self.files.remove(*images, *(name for name in names if name in self.files.labels))
        history.keep_only(self.prints.values())
        self.whole &= bool(self.files.images)
        session.tab().forget_uploads()


def library() -> Library:
    """This tab's library."""
    return session.own("library", Library)


def _leave_out(prints: Sequence[Print], keep: Sequence[bool], reason: str) -> list[Print]:
    kept = [item for item, wanted in zip(prints, keep, strict=True) if wanted]
    if names := [item.name for item, wanted in zip(prints, keep, strict=True) if not wanted]:
        warn([f"Left out {reason}: {some_of(names)}."])
    return kept


def usable_uploads(patch_size: int, *, labels: str = "model", need_print: bool) -> list[Print]:
    """The uploads that hold a patch and, if it is needed, a print. The others are named."""
    uploads = list(library().labelled_with(labels).values())
    large_enough = [min(item.image.shape) >= patch_size for item in uploads]
    usable = _leave_out(uploads, large_enough, "as smaller than a patch")
    if not need_print:
        return usable
    with working("Finding the prints") as progress:
        found = list(map_blocks(lambda item: bool(mask_of(item).any()), usable, progress))
    return _leave_out(usable, found, "because no print was found")


def chosen_prints(
    data: str, patch_size: int, *, labels: str = "model", need_print: bool = False
) -> list[Print]:
    """The `usable_uploads`, if `data` is "uploads" and there are some; or else the samples."""
    if data == "uploads":
        if usable := usable_uploads(patch_size, labels=labels, need_print=need_print):
            return usable
        inform("There are no uploads to use, so the samples stand in.")
    return list(sample_prints().values())


def note_unused_uploads(data: Setting) -> None:
    """Say so if a page works on the samples while the tab has uploads."""
    if data.value == "samples" and library().files.images:
        st.info(
            f"These are the samples, and not your uploads. To use those, choose "
            f"*{data.title_of('uploads')}* under **{data.label}** in the sidebar."
        )
