"""What a workspace holds, taken from a tab and put back into one.

The fields of `Workspace`, and of every dataclass under it, are the file's format. A new field needs
a default, and any other change a new version in `io/workspaces.py` with a migration.
"""

import hashlib
import io
from dataclasses import dataclass
from typing import Any, Self

from lsp.core.arrays import Array
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import Print
from lsp.fingerprint.x_catalogue import Catalogue, Origin
from lsp.fingerprint.x_collection import Collection
from lsp.io.angles import GridLabel, PixelLabel
from lsp.io.pixels import as_image
from lsp.runs.live import Store
from lsp.ui import live, session, settings
from lsp.ui.corrections import Notebook, notebook
from lsp.ui.images import board
from lsp.ui.images.board import Board
from lsp.ui.library import Library, library
from lsp.ui.locality.pins import Pin, pins
from lsp.ui.orientation import panel
from lsp.ui.orientation.saved import ModelFile, model_file
from lsp.ui.sequences import own_pairs
from lsp.ui.sequences.own_pairs import OwnPairs


@dataclass(kw_only=True)
class Prints:
    """The library's uploads. The fields are those of `Collection` and `Library`."""

    images: dict[str, Array]
    labels: dict[str, PixelLabel | GridLabel]
    catalogue: Catalogue
    brought: list[Origin]
    units: str
    pixels: int
    batch: int

    @classmethod
    def of(cls, own: Library) -> Self:
        collection = own.collection
        return cls(
            images={name: item.image for name, item in collection.images.items()},
            labels=collection.labels,
            catalogue=collection.catalogue,
            brought=collection.brought,
            units=collection.units,
            pixels=collection.pixels,
            batch=own.batch,
        )

    def library(self) -> Library:
        catalogue = self.catalogue
        if (*catalogue.images, *catalogue.labels) != (*self.images, *self.labels):
            raise ValueError("its list of files is not that of its prints")
        collection = Collection(
            images={name: Print(name, as_image(image)) for name, image in self.images.items()},
            labels=self.labels,
            catalogue=catalogue,
            brought=self.brought,
            units=self.units,
            pixels=self.pixels,
        )
        collection.prints()  # What cannot be matched is found out now, and not on some page.
        return Library(collection=collection, batch=self.batch)


@dataclass(kw_only=True)
class Model:
    """A model file that was loaded on the Orientation page."""

    name: str
    file: bytes

    @classmethod
    def of(cls, own: ModelFile) -> Self | None:
        if own.model is None:
            return None
        file = io.BytesIO()
        own.model.save(file)
        return cls(name=own.name, file=file.getvalue())

    def loaded(self) -> ModelFile:
        digest = hashlib.sha256(self.file).hexdigest()
        return ModelFile(model=OrientationModel.load(self.file), name=self.name, digest=digest)


@dataclass(kw_only=True)
class Result:
    """One job of a live run."""

    job: tuple[Any, ...]
    outcome: dict[str, Any]
    shown: bool


@dataclass(kw_only=True)
class Run:
    """The finished jobs on the `shelf` of one page, for one set of `settings`."""

    shelf: str
    settings: str
    results: list[Result]

    @classmethod
    def of(cls, shelf: str, settings: str, store: Store) -> Self:
        with store.lock:
            results = [
                Result(job=tuple(job), outcome=outcome, shown=job in store.shown)
                for job, outcome in store.done.items()
            ]
        return cls(shelf=shelf, settings=settings, results=results)

    def store(self) -> Store:
        return Store(
            done={result.job: result.outcome for result in self.results},
            shown={result.job: result.outcome for result in self.results if result.shown},
        )


@dataclass(kw_only=True)
class Workspace:
    """All of a tab's work that cannot be computed again at once.

    Attributes:
        settings: each control's value as a link writes it, by its key.
        shown: the name of the print that was chosen on the Orientation page, if any was.
    """

    settings: dict[str, str]
    shown: str
    prints: Prints
    corrections: Notebook
    model: Model | None
    pins: list[Pin]
    pairs: OwnPairs
    images: Board
    runs: list[Run]

    @classmethod
    def current(cls) -> Self:
        """The work of this thread's tab."""
        return cls(
            settings=settings.current_words(),
            shown=session.controls().get(panel.SHOWN, ""),
            prints=Prints.of(library()),
            corrections=notebook(),
            model=Model.of(model_file()),
            pins=list(pins().values()),
            pairs=own_pairs.current(),
            images=board.current(),
            runs=[Run.of(*found) for found in live.stores() if found[-1].done],
        )

    def objects(self) -> dict[str, Any]:
        """The tab's objects by their names. Making them checks them, and changes nothing."""
        return {
            "library": self.prints.library(),
            "corrections": self.corrections,
            "model_file": self.model.loaded() if self.model else ModelFile(),
            "pins": {pin.number: pin for pin in self.pins},
            "pairs": self.pairs,
            "images": self.images,
        }
