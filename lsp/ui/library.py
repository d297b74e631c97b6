"""The image library: the samples, and this tab's uploads, on every page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from lsp.core.threads import map_blocks
from lsp.fingerprint.data.collection import Collection
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.samples import sample_prints
from lsp.fingerprint.reading import LABELS, Reading
from lsp.ui import internals, session
from lsp.ui.feedback import as_text, warn, working
from lsp.ui.reproduce import Source
from lsp.ui.settings import Setting, toggle

UPLOAD_LABELS = Setting.of(LABELS, default="model")
WHOLE = toggle(
    "whole",
    label="Use the whole of each upload",
    help="Do not look for a print in the uploads. This suits fibres, wood grain and the like.",
)
_PROBLEMS_SHOWN = 3
_NAMES_SHOWN = 5
_UNITS = ("radians", "degrees")


@dataclass
class Library:
    """A tab's uploads.

    Attributes:
        removed: for each image that was removed, the file that brought it, while that is in use.
        latest: the names of the images in the last upload.
        told: the pages that have had the news of it.
        batch: numbers the upload box, which is replaced once its files have been read.
    """

    collection: Collection = field(default_factory=Collection)
    removed: dict[str, str] = field(default_factory=dict)
    latest: list[str] = field(default_factory=list)
    told: set[str] = field(default_factory=set)
    batch: int = 0

    def _reading(self, labels: str) -> Reading:
        masks = "whole" if WHOLE.value else "finder"
        return Reading(label_units=self.collection.units, masks=masks, labels=labels)

    def labelled_with(self, labels: str) -> dict[str, Print]:
        """The uploads, with these `LABELS` for those that have no label file."""
        reading = self._reading(labels)
        prints, _ = self.collection.prints()
        return {name: reading.apply(item) for name, item in prints.items()}

    @property
    def uploads(self) -> dict[str, Print]:
        return self.labelled_with("model")

    @property
    def prints(self) -> dict[str, Print]:
        return self.uploads | sample_prints()

    def source(self, names: Iterable[str], *, labels: str = "model") -> Source:
        """How a script gets these prints: from the files that were uploaded, or as our own."""
        wanted, origins = list(names), self.collection.origins
        if wanted[0] in sample_prints():
            others = [name for name in sample_prints() if name not in wanted]
            return Source(wanted) if len(wanted) == 1 else Source(["samples"], skip=others)
        files = [origins[name] for name in (*wanted, *self.collection.labels_of(wanted))]
        brought = {name: origins[name] for name in self.collection.images} | self.removed
        others = [name for name, file in brought.items() if file in files and name not in wanted]
        return Source(list(dict.fromkeys(files)), skip=others, reading=self._reading(labels))

    def clear(self) -> None:
        self.collection = Collection()

    def remove(self, *names: str) -> None:
        for name in names:
            if name in self.collection.images:
                self.removed[name] = self.collection.origins[name]
            self.collection.remove(name)
        files = set(self.collection.origins.values())
        self.removed = {name: file for name, file in self.removed.items() if file in files}
        if not self.collection.images:
            WHOLE.set(False)
        session.forget()


def library() -> Library:
    """This tab's library."""
    return session.own("library", Library)


def news_for(page: str) -> list[str]:
    """The images of the last upload, once per page. It asks first, so as to set its controls."""
    own = library()
    if page in own.told:
        return []
    own.told.add(page)
    return [name for name in own.latest if name in own.collection.images]


def uploader() -> None:
    """Take files into the library, and name those that cannot be used."""
    own = library()
    files = st.file_uploader(
        "Add your own prints",
        accept_multiple_files=True,
        key=f"upload-{own.batch}",
        help="Add images of any usual kind, or a ZIP of them. A label (.npy or .gt) goes with the "
        "image of the same name. They stay in memory, for this tab alone.",
    )
    if files:
        with working("Reading the files"):  # No update in between, so a rerun cannot split a batch.
            own.batch += 1
            own.collection.problems.clear()
            own.told.clear()
            own.latest = []
            for file in files:
                own.latest += own.collection.add(file.name, file.getvalue)
            internals.release_uploads(files)
        st.rerun()
    _show_problems(own.collection)
    if own.collection.ambiguous:
        _ask_for_units(own.collection)
    if own.collection.images:
        WHOLE.show()


def _show_problems(collection: Collection) -> None:
    _, label_problems = collection.prints()
    problems = collection.problems + label_problems
    for problem in problems[:_PROBLEMS_SHOWN]:
        st.error(as_text(problem))
    if rest := problems[_PROBLEMS_SHOWN:]:
        st.expander(f"{len(rest)} more files were skipped").text("\n".join(rest))
    if collection.problems:
        st.button("Dismiss", help="Hide these messages.", on_click=collection.problems.clear)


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


def _leave_out(prints: Sequence[Print], keep: Iterable[bool], reason: str) -> list[Print]:
    kept = [item for item, wanted in zip(prints, keep, strict=True) if wanted]
    if names := [item.name for item in prints if item not in kept]:
        more = " and more" if len(names) > _NAMES_SHOWN else ""
        warn([f"Left out {reason}: {', '.join(names[:_NAMES_SHOWN])}{more}."])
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
        st.info("There are no uploads to use, so the samples stand in.")
    return list(sample_prints().values())
