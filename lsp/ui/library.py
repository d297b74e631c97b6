"""The image library: the samples, and this tab's uploads, on every page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from lsp.core.threads import map_blocks
from lsp.errors import InputError
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import LABELS, Reading
from lsp.fingerprint.samples import sample_prints
from lsp.fingerprint.x_collection import Collection, some_of
from lsp.fingerprint.x_folders import Reader, list_files
from lsp.ui import internals, memory, session
from lsp.ui.corrections import notebook
from lsp.ui.feedback import as_text, inform, warn, working
from lsp.ui.reproduce import Source
from lsp.ui.settings import Setting, toggle
from lsp.ui.sources import source_of_samples, source_of_uploads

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

    collection: Collection = field(default_factory=Collection)
    latest: list[str] = field(default_factory=list)
    told: set[str] = field(default_factory=set)
    dismissed: set[str] = field(default_factory=set)
    batch: int = 0

    def _reading(self, labels: str) -> Reading:
        masks = "whole" if WHOLE.value else "finder"
        return Reading(label_units=self.collection.units, masks=masks, labels=labels)

    def labelled_with(self, labels: str) -> dict[str, Print]:
        """The corrected uploads, with these `LABELS` for those that have no label file."""
        reading = self._reading(labels)
        prints, _ = self.collection.prints()
        return {name: reading.apply(item) for name, item in notebook().apply(prints).items()}

    @property
    def uploads(self) -> dict[str, Print]:
        return self.labelled_with("model")

    @property
    def samples(self) -> dict[str, Print]:
        """The samples with this tab's corrections."""
        return notebook().apply(sample_prints())

    @property
    def prints(self) -> dict[str, Print]:
        return self.uploads | self.samples

    @property
    def in_use(self) -> dict[str, Print]:
        """The set that the user works on: the uploads, or the samples while there are none."""
        return self.uploads or self.samples

    def paths_of(self, prints: Iterable[Print]) -> dict[str, str]:
        """For each print by name, the file that it came from."""
        paths = {name: origin.path for name, origin in self.collection.catalogue.images.items()}
        return {item.name: paths.get(item.whole_name, item.whole_name) for item in prints}

    def source(self, names: Iterable[str], *, labels: str = "model") -> Source:
        """How a script gets these prints, which are some of what `chosen_prints` gave."""
        prints = self.labelled_with(labels) | sample_prints()
        return self.source_of([prints[name] for name in names], labels=labels)

    def source_of(self, prints: Sequence[Print], *, labels: str = "model") -> Source:
        """How a script gets these uploads, or these samples."""
        if prints[0].whole_name in sample_prints():
            return source_of_samples(prints)
        return source_of_uploads(prints, self.collection, self._reading(labels))

    def take(self, files: Iterable[tuple[str, Reader]]) -> None:
        """Add the files of one upload, or none of them if the set or the server has no room."""
        before = {name: item.digest for name, item in self.uploads.items()}
        self.batch += 1
        self.dismissed.clear()
        collection = self.collection.continued()
        listing = list_files(list(files))
        collection.results += listing.results
        try:
            for name, read in listing.files:
                collection.add(name, read, place=f"upload {self.batch}", admit=memory.admit)
        except InputError as error:
            self.collection = self.collection.continued()
            self.collection.problems.append(f"Nothing was added. {error}")
            return
        collection.remove()  # The labels that were replaced.
        whole, _ = collection.prints()
        collection.problems += notebook().take(collection.corrections, whole)
        collection.corrections.clear()
        self.collection = collection
        now = {name: item.digest for name, item in self.uploads.items()}
        added = [name for name in now if name not in before]
        if news := added or [name for name in now if now[name] != before[name]]:
            self.latest, self.told = news, set()

    def remove(self, *names: str) -> None:
        """Forget these prints with their labels and corrections, and these labels."""
        uploads = self.uploads
        images = notebook().remove([uploads[name] for name in names if name in uploads])
        self.collection.remove(*images, *(name for name in names if name in self.collection.labels))
        if not self.collection.images:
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
    if own.collection.ambiguous:
        _ask_for_units(own.collection)
    if own.collection.images:
        WHOLE.show()


def _show_messages(own: Library) -> None:
    _, label_problems = own.collection.prints()
    problems = [
        line for line in own.collection.problems + label_problems if line not in own.dismissed
    ]
    notes = [line for line in own.collection.notes if line not in own.dismissed]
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


def _ask_for_units(collection: Collection) -> None:
    def answered() -> None:
        collection.units = st.session_state["label-units"]

    st.radio(
        "Are the angles in your labels radians or degrees?",
        options=_UNITS,
        index=_UNITS.index(collection.units) if collection.units in _UNITS else None,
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
        found = list(map_blocks(lambda item: bool(item.mask.any()), usable, progress))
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
    if data.value == "samples" and library().collection.images:
        st.info(
            f"These are the samples, and not your uploads. To use those, choose "
            f"*{data.title_of('uploads')}* under **{data.label}** in the sidebar."
        )
