"""A tab's work as `io.workspaces` stores it, and back."""

from collections.abc import Iterable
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
from lsp.ui.images.state import ImagesState, SavedModel
from lsp.ui.locality.pins import Pin, pins
from lsp.ui.orientation.saved import ModelFile, model_files
from lsp.ui.prints.corrections import CorrectionHistory, correction_history
from lsp.ui.prints.library import Library, library
from lsp.ui.runtime import session
from lsp.ui.sequences import own_pairs
from lsp.ui.sequences.own_pairs import OwnPairs
from lsp.ui.widgets import live


def current_workspace() -> Workspace:
    """The work of this thread's tab."""
    prints, history, images = library(), correction_history(), state.current()

    def strokes(marks: Iterable[ClassStroke]) -> list[stored.StoredStroke]:
        return [stored.StoredStroke(**vars(stroke)) for stroke in marks]

    return Workspace(
        addresses=session.tab().addresses,
        prints=_stored_set(prints.files, uploads=prints.batch),
        whole=prints.whole,
        label_units=prints.files.units,
        corrections=stored.StoredHistory(
            current={key: Corrections(marks).stored() for key, marks in history.current.items()},
            earlier={
                key: [Corrections(marks).stored() for marks in steps]
                for key, steps in history.earlier().items()
            },
            lessons={key: marks.stored() for key, marks in history.lessons.items()},
        ),
        models=[
            stored.StoredModelFile(name=file.name, tag=file.tag, file=model_bytes(file.model))
            for file in model_files().values()
        ],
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
            strokes={key: strokes(marks) for key, marks in images.strokes.current.items()},
            earlier={key: list(map(strokes, own)) for key, own in images.strokes.earlier().items()},
            edited=images.edited,
            classes=images.classes,
            model_name=images.saved.name if images.saved else "",
            model=images.saved.file if images.saved else None,
        ),
        runs=[
            _stored_run(experiment, settings, store)
            for experiment, stores in live.all_stores().items()
            for settings, store in list(stores.items())
            if store.done
        ],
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
    saved, marks = workspace.corrections, Corrections.from_stored
    history = CorrectionHistory(lessons={key: marks(own) for key, own in saved.lessons.items()})
    for key, own in saved.current.items():
        history.restore(key, *(marks(step).marks for step in (*saved.earlier.get(key, ()), own)))
    painted = ImagesState(
        files=images, edited=workspace.images.edited, batch=workspace.images.files.uploads
    )
    painted.classes = workspace.images.classes
    if workspace.images.model:
        painted.saved = SavedModel.of(workspace.images.model_name, workspace.images.model)
    for key, strokes in workspace.images.strokes.items():
        steps = (*workspace.images.earlier.get(key, ()), strokes)
        painted.strokes.restore(key, *(tuple(ClassStroke(**vars(x)) for x in own) for own in steps))
    return {
        "library": Library(files=prints, whole=workspace.whole, batch=workspace.prints.uploads),
        "corrections": history,
        "model files": {
            file.tag: ModelFile(OrientationModel.load(file.file), name=file.name, tag=file.tag)
            for file in workspace.models
        },
        "pins": {
            pin.number: Pin(pin.number, pin.images, pin.description, Decay(**vars(pin.decay)))
            for pin in workspace.pins
        },
        "pairs": OwnPairs(**vars(workspace.pairs)),
        "images": painted,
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
