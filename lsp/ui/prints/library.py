"""The image library: the samples, and this tab's uploads, on every page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from lsp.core.threads import map_blocks
from lsp.errors import InputError
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.prints import FINDER, Print
from lsp.fingerprint.prints import WHOLE as WHOLE_IMAGE
from lsp.fingerprint.reading import LABELS, PrintSet, Reading
from lsp.fingerprint.samples import sample_prints
from lsp.io.sets import Reader, some_of
from lsp.ui.prints.corrections import correction_history
from lsp.ui.prints.sources import source_of_samples, source_of_uploads
from lsp.ui.runtime import internals, memory, session
from lsp.ui.runtime.feedback import as_text, inform, warn, working
from lsp.ui.widgets.reproduce import Source
from lsp.ui.widgets.settings import Setting, toggle

UPLOAD_LABELS = Setting.of(LABELS, default="model")
WHOLE = toggle(
    "whole",
    label="Use the whole of each upload",
    help="Do not look for a print in the uploads. This suits fibres, wood grain and the like.",
)
_PROBLEMS_SHOWN = 3
_UNITS = ("radians", "degrees")


@dataclass
class Library:
    """A tab's uploads.

    Attributes:
        latest: the names of the prints that the last upload brought, or else those it labelled.
        told: the pages that have had the news of it.
        dismissed: the messages that the user has hidden since then.
        batch: numbers the upload box, which is replaced once its files have been read.
    """

    files: PrintSet = field(default_factory=PrintSet)
    latest: list[str] = field(default_factory=list)
    told: set[str] = field(default_factory=set)
    dismissed: set[str] = field(default_factory=set)
    batch: int = 0

    def _reading(self, labels: str) -> Reading:
        masks = WHOLE_IMAGE if WHOLE.value else FINDER
        return Reading(label_units=self.files.units, masks=masks, labels=labels)

    def labelled_with(self, labels: str) -> dict[str, Print]:
        """The corrected uploads, with these `LABELS` for those that have no label file."""
        reading = self._reading(labels)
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

    def source(self, names: Iterable[str], *, labels: str = "model") -> Source:
        """How a script gets these prints, which are some of what `chosen_prints` gave."""
        prints = self.labelled_with(labels) | sample_prints()
        return self.source_of([prints[name] for name in names], labels=labels)

    def source_of(self, prints: Sequence[Print], *, labels: str = "model") -> Source:
        """How a script gets these uploads, or these samples."""
        if prints[0].whole_name in sample_prints():
            return source_of_samples(prints)
        return source_of_uploads(prints, self.files, self._reading(labels))

    def take(self, files: Iterable[tuple[str, Reader]]) -> None:
        """Add the files of one upload, or none of them if the set or the server has no room."""
        before = {name: item.digest for name, item in self.uploads.items()}
        self.batch += 1
        self.dismissed.clear()
        grown = self.files.continued()
        try:
            grown.add_files(files, place=f"upload {self.batch}", admit=memory.admit)
        except InputError as error:
            self.files = self.files.continued()
            self.files.problems.append(f"Nothing was added. {error}")
            return
        grown.remove()  # The labels that were replaced.
        whole, _ = grown.prints()
        grown.problems += correction_history().take(grown.corrections, whole)
        grown.corrections.clear()
        self.files = grown
        now = {name: item.digest for name, item in self.uploads.items()}
        added = [name for name in now if name not in before]
        if news := added or [name for name in now if now[name] != before[name]]:
            self.latest, self.told = news, set()

    def remove(self, *names: str) -> None:
        """Forget these prints with their labels and corrections, and these labels."""
        uploads = self.uploads
        images = correction_history().remove([uploads[name] for name in names if name in uploads])
        self.files.remove(*images, *(name for name in names if name in self.files.labels))
        if not self.files.images:
            WHOLE.set(False)
        session.forget()


def library() -> Library:
    """This tab's library."""
    return session.own("library", Library)


def news_for(page: str) -> list[str]:
    """The prints of the last upload, once per page. It asks first, so as to set its controls."""
    own = library()
    if page in own.told:
        return []
    own.told.add(page)
    uploads = own.uploads
    return [name for name in own.latest if name in uploads]


def uploader() -> None:
    """Take files into the library, and name those that cannot be used."""
    own = library()
    files = st.file_uploader(
        "Add your own prints",
        accept_multiple_files=True,
        key=f"upload-{own.batch}",
        help="Add images of any usual kind, ANSI/NIST or ISO finger records, or a ZIP of them. A "
        "label (.npy or .gt) goes with the image of the same name, and a corrections file finds "
        "its own. They stay in memory, for this tab alone.",
    )
    if files:
        with working("Reading the files"):  # No update in between, so a rerun cannot split a batch.
            own.take((file.name, file.getvalue) for file in files)
            internals.release_uploads(files)
        st.rerun()
    _show_messages(own)
    if own.files.ambiguous:
        _ask_for_units(own.files)
    if own.files.images:
        WHOLE.show()


def _show_messages(own: Library) -> None:
    _, label_problems = own.files.prints()
    problems = [line for line in own.files.problems + label_problems if line not in own.dismissed]
    notes = [line for line in own.files.notes if line not in own.dismissed]
    for problem in problems[:_PROBLEMS_SHOWN]:
        st.error(as_text(problem))
    if rest := problems[_PROBLEMS_SHOWN:]:
        st.expander(f"{len(rest)} more files were skipped").text("\n".join(rest))
    for note in notes:
        st.info(as_text(note))
    if shown := problems + notes:
        st.button(
            "Dismiss", help="Hide these messages.", on_click=own.dismissed.update, args=(shown,)
        )


def _ask_for_units(files: PrintSet) -> None:
    def answered() -> None:
        files.units = st.session_state["label-units"]

    st.radio(
        "Are the angles in your labels radians or degrees?",
        options=_UNITS,
        index=_UNITS.index(files.units) if files.units in _UNITS else None,
        key="label-units",
        horizontal=True,
        help="Some .npy labels hold only small numbers, which could be either.",
        on_change=answered,
    )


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
