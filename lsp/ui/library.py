"""The image library: the samples, and this tab's uploads, on every page."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st

from lsp.fingerprint.data.collection import Collection
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.data.samples import sample_prints
from lsp.ui import internals, session
from lsp.ui.feedback import as_text, warn, working
from lsp.ui.reproduce import Source


@dataclass
class Library:
    """A tab's uploads. `batch` numbers the uploader, which is replaced once it has been read."""

    collection: Collection = field(default_factory=Collection)
    removed: dict[str, str] = field(default_factory=dict)
    latest: list[str] = field(default_factory=list)
    told: set[str] = field(default_factory=set)
    batch: int = 0

    @property
    def uploads(self) -> dict[str, Print]:
        return self.collection.prints()[0]

    @property
    def prints(self) -> dict[str, Print]:
        return self.uploads | sample_prints()

    def source(self, names: Iterable[str]) -> Source:
        """How a script gets these prints from the files that were uploaded."""
        wanted, origins = list(names), self.collection.origins
        if wanted[0] not in origins:
            group = "samples" if wanted[0].startswith("sample:") else "generated"
            rest = [name for name in sample_prints() if group == "samples" and name not in wanted]
            return Source(wanted) if len(wanted) == 1 else Source([group], rest)
        files = [origins[name] for name in wanted]
        files += [origins[label] for label in self.collection.labels_of(wanted)]
        brought = {name: origins[name] for name in self.collection.images} | self.removed
        rest = [name for name, file in brought.items() if file in files and name not in wanted]
        return Source(list(dict.fromkeys(files)), rest, self.collection.units)

    def clear(self) -> None:
        self.collection = Collection()

    def remove(self, *names: str) -> None:
        for name in names:
            if name in self.collection.images:
                self.removed[name] = self.collection.origins[name]
            self.collection.remove(name)
        files = set(self.collection.origins.values())
        self.removed = {name: file for name, file in self.removed.items() if file in files}
        session.forget(but=["Simulating"])


def library() -> Library:
    return session.own("library", Library)


def news_for(page: str) -> list[str]:
    """The images of the last upload, once per page. It asks first, so as to set its controls."""
    own = library()
    names = [] if page in own.told else [n for n in own.latest if n in own.collection.images]
    own.told.add(page)
    return names


def uploader() -> None:
    """Take files into the library, and name those that cannot be used."""
    own = library()
    files = st.file_uploader(
        "Add your own prints",
        accept_multiple_files=True,
        key=f"upload-{own.batch}",
        help="Images of any usual kind, or a ZIP of them. A label (.npy or .gt) goes with the "
        "image of the same name. They stay in memory, for this tab alone.",
    )
    if files:
        with working("Reading the files"):  # No update in between, so a rerun cannot split a batch.
            own.batch += 1
            own.collection.problems.clear()
            own.told.clear()
            own.latest = [n for file in files for n in own.collection.add(file.name, file.getvalue)]
            internals.release_uploads(files)
        st.rerun()
    problems = own.collection.problems + own.collection.prints()[1]
    for problem in problems[:3]:
        st.error(as_text(problem))
    if len(problems) > 3:
        st.expander(f"{len(problems) - 3} more files were skipped").text("\n".join(problems[3:]))
    if own.collection.problems:
        st.button("Dismiss", help="Hide these messages.", on_click=own.collection.problems.clear)
    if own.collection.ambiguous:
        st.radio(
            "Are the angles in your labels radians or degrees?",
            ("radians", "degrees"),
            {"radians": 0, "degrees": 1}.get(own.collection.units),
            key="label-units",
            horizontal=True,
            help="Some .npy labels hold only small numbers, which could be either.",
            on_change=lambda: setattr(own.collection, "units", st.session_state["label-units"]),
        )


def chosen_prints(data: str, patch_size: int) -> list[Print]:
    """The uploads that hold a patch, if `data` says so and there are some; else the samples."""
    uploads = list(library().uploads.values()) if data == "uploads" else []
    usable = [item for item in uploads if min(item.image.shape) >= patch_size]
    if small := [item.name for item in uploads if item not in usable]:
        warn(
            [
                "Left out as smaller than a patch: "
                f"{', '.join(small[:5])}{' and more' * (len(small) > 5)}."
            ]
        )
    if data == "uploads" and not usable:
        st.info("There are no uploads to use, so the samples stand in.")
    return usable or list(sample_prints().values())
