"""A tab's work as `io.workspaces` stores it, and back."""

import hashlib
from typing import Any

from lsp.fingerprint.corrections import Corrections
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.reading import PrintSet
from lsp.imaging.labels import ClassStroke
from lsp.imaging.reading import ImageSet
from lsp.io import workspaces as stored
from lsp.io.catalogue import Origin
from lsp.io.labels import GridLabel
from lsp.io.models import model_bytes
from lsp.io.pixels import as_image
from lsp.io.rasters import Raster
from lsp.io.sets import FileSet
from lsp.io.workspaces import Workspace
from lsp.locality.decay import Decay
from lsp.runs.live import Store
from lsp.ui.images import state
from lsp.ui.images.state import ImagesState
from lsp.ui.locality.pins import Pin, pins
from lsp.ui.orientation import panel
from lsp.ui.orientation.saved import ModelFile, model_file
from lsp.ui.prints.corrections import CorrectionHistory, correction_history
from lsp.ui.prints.library import Library, library
from lsp.ui.runtime import session
from lsp.ui.sequences import own_pairs
from lsp.ui.sequences.own_pairs import OwnPairs
from lsp.ui.widgets import live, settings


def current_workspace() -> Workspace:
    """The work of this thread's tab."""
    prints, history, images, loaded = library(), correction_history(), state.current(), model_file()
    return Workspace(
        settings=settings.current_words(),
        shown=session.controls().get(panel.SHOWN, ""),
        prints=_stored_set(prints.files, uploads=prints.batch),
        label_units=prints.files.units,
        corrections=stored.StoredHistory(
            current={key: marks.stored() for key, marks in history.current.items()},
            earlier={key: [m.stored() for m in steps] for key, steps in history.earlier.items()},
            lessons={key: marks.stored() for key, marks in history.lessons.items()},
        ),
        model=stored.StoredModelFile(name=loaded.name, file=model_bytes(loaded.model))
        if loaded.model
        else None,
        pins=[
            stored.StoredPin(
                number=pin.number,
                images=pin.images,
                description=pin.description,
                decay=stored.StoredDecay(**vars(pin.decay)),
            )
            for pin in pins().values()
        ],
        pairs=stored.StoredPairs(**vars(own_pairs.current())),
        images=stored.StoredImages(
            files=_stored_set(images.files, uploads=images.batch),
            strokes={
                key: [stored.StoredStroke(**vars(stroke)) for stroke in strokes]
                for key, strokes in images.strokes.items()
            },
            shown=images.shown,
            brush=images.brush,
            edited=images.edited,
        ),
        runs=[_stored_run(*found) for found in live.stores() if found[-1].done],
    )


def tab_objects(workspace: Workspace) -> dict[str, Any]:
    """A tab's objects by their names. Making them checks them, and changes nothing."""
    prints, images = PrintSet(units=workspace.label_units), ImageSet()
    _fill(prints, workspace.prints)
    _fill(images, workspace.images.files)
    for image in prints.images.values():  # A fault is found out now, and not on some page.
        as_image(image.values)
    prints.prints()
    images.pixels()
    history, marks = workspace.corrections, Corrections.from_stored
    return {
        "library": Library(files=prints, batch=workspace.prints.uploads),
        "corrections": CorrectionHistory(
            current={key: marks(own) for key, own in history.current.items()},
            earlier={key: list(map(marks, steps)) for key, steps in history.earlier.items()},
            lessons={key: marks(own) for key, own in history.lessons.items()},
        ),
        "model_file": _loaded(workspace.model) if workspace.model else ModelFile(),
        "pins": {
            pin.number: Pin(pin.number, pin.images, pin.description, Decay(**vars(pin.decay)))
            for pin in workspace.pins
        },
        "pairs": OwnPairs(**vars(workspace.pairs)),
        "images": ImagesState(
            files=images,
            strokes={
                key: [ClassStroke(**vars(stroke)) for stroke in strokes]
                for key, strokes in workspace.images.strokes.items()
            },
            shown=workspace.images.shown,
            brush=workspace.images.brush,
            edited=workspace.images.edited,
            batch=workspace.images.files.uploads,
        ),
    }


def _stored_set(files: FileSet, *, uploads: int) -> stored.StoredSet:
    origins = files.catalogue.images | files.catalogue.labels
    kept = []
    for name, content in (*files.images.items(), *files.labels.items()):
        file = stored.StoredFile(name=name, origin=stored.StoredOrigin(**vars(origins[name])))
        if isinstance(content, Raster):
            file.raster = stored.StoredRaster(**vars(content))
        else:
            file.grid = stored.StoredGrid(**vars(content))
        kept.append(file)
    brought = [stored.StoredOrigin(**vars(origin)) for origin in files.brought]
    return stored.StoredSet(files=kept, brought=brought, uploads=uploads)


def _fill(files: FileSet, source: stored.StoredSet) -> None:
    for file in source.files:
        content = Raster(**vars(file.raster)) if file.raster else GridLabel(**vars(file.grid))
        files.keep(Origin(**vars(file.origin)), content, file.name)
    files.brought = [Origin(**vars(origin)) for origin in source.brought]


def _loaded(model: stored.StoredModelFile) -> ModelFile:
    digest = hashlib.sha256(model.file).hexdigest()
    return ModelFile(model=OrientationModel.load(model.file), name=model.name, digest=digest)


def _stored_run(experiment: Any, settings: str, store: Store) -> stored.StoredRun:
    with store.lock:
        results = [
            stored.StoredResult(job=tuple(job), outcome=outcome, shown=job in store.shown)
            for job, outcome in store.done.items()
        ]
    return stored.StoredRun(experiment=experiment, settings=settings, results=results)


def store_of(run: stored.StoredRun) -> Store:
    return Store(
        done={result.job: result.outcome for result in run.results},
        shown={result.job: result.outcome for result in run.results if result.shown},
    )
