"""What a tab keeps for the Images page: its own uploads, apart from the prints, and its strokes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from lsp.errors import InputError
from lsp.imaging.examples import Shipped, example
from lsp.imaging.labels import ClassStroke
from lsp.imaging.model import ImageModel
from lsp.imaging.reading import MODELS, REGRESS, SEGMENT, ImageSet
from lsp.io.files import printable_name
from lsp.io.models import kind_of_model
from lsp.io.sets import Reader
from lsp.ui.images import controls
from lsp.ui.runtime import memory, session
from lsp.ui.widgets.brush import MarkHistory
from lsp.ui.widgets.settings import tag_of

NO_EXAMPLE = Shipped(images={})


class SavedModel(NamedTuple):
    """A model that was uploaded, with the `name` and the contents of its `file`."""

    model: ImageModel
    task: str
    name: str
    file: bytes

    @classmethod
    def of(cls, name: str, file: bytes) -> "SavedModel":
        task = REGRESS if kind_of_model(file) == MODELS[REGRESS].kind else SEGMENT
        return cls(MODELS[task].load(file), task, name=name, file=file)


@dataclass(kw_only=True)
class ImagesState:
    """A tab's work on the Images page.

    Attributes:
        classes: the new name of each class that has one, or `None` if it is ignored.
        saved: the model that is used in place of learning one.
        dismissed: the messages that the user has hidden since the last upload.
        edited: whether the uploads are no longer just what their files hold.
        batch: numbers the upload boxes, which are replaced once their files have been read.
    """

    files: ImageSet = field(default_factory=ImageSet)
    strokes: MarkHistory[ClassStroke] = field(default_factory=MarkHistory)
    classes: dict[str, str | None] = field(default_factory=dict)
    saved: SavedModel | None = None
    dismissed: set[str] = field(default_factory=set)
    edited: bool = False
    batch: int = 0

    def take(self, files: Sequence[tuple[str, Reader]], *, as_label: bool) -> list[str]:
        """Add the files of one upload, or none if there is no room, and name the new images."""
        self.dismissed.clear()
        self.batch += 1
        grown = self.files.continued()
        files = [file for file in files if not self._takes_as_model(*file, grown.problems)]
        try:
            grown.add_files(
                files, place=f"upload {self.batch}", as_labels=as_label, admit=memory.admit
            )
        except InputError as error:
            self.files.problems = [f"Nothing was added. {error}"]
            return []
        held = self.files.catalogue
        names = list({origin.given for origin in (*held.images.values(), *held.labels.values())})
        names += [name for name, _ in files]
        self.edited |= len(set(names)) < len(names)  # A script cannot read two files of one name.
        grown.remove()  # The labels that were replaced.
        added = [name for name in grown.images if name not in self.files.images]
        self.files = grown
        return added

    def _takes_as_model(self, name: str, read: Reader, problems: list[str]) -> bool:
        if kind_of_model(data := read()) is None:
            return False
        try:
            memory.admit(len(data))
            self.saved = SavedModel.of(printable_name(name), data)
        except InputError as error:
            problems.append(f"{printable_name(name)}: {error}")
        return True

    def edit(self, change: Callable[[ImageSet], None]) -> None:
        """Change a copy of the files, since results that are kept refer to the old ones."""
        files = self.files.continued()
        change(files)
        self.files, self.edited = files, True

    def remove(self, *names: str) -> None:
        """Forget these images, with their labels and strokes, and these label files."""
        before = self._digests()
        self.files.remove(*names)
        for digest in before - self._digests():
            self.strokes.forget(digest)
        self.edited = bool(self.files.images or self.files.labels)
        if not self.edited:
            self.classes = {}
        session.tab().forget_uploads()

    def _digests(self) -> set[str]:
        return {origin.digest for origin in self.files.catalogue.images.values()}


def current() -> ImagesState:
    """This tab's work on the Images page."""
    return session.own("images", ImagesState)


def saved_model() -> SavedModel | None:
    """The uploaded model, if it is one for the chosen task."""
    saved = current().saved
    return saved if saved and saved.task == controls.task() else None


def class_changes() -> dict[str, str | None]:
    """What the user has made of the chosen images' classes."""
    return current().classes if controls.SET.value == controls.UPLOADS else {}


@cache
def _example_files(name: str) -> ImageSet:
    files = ImageSet()
    files.add_example(example(name), with_strokes=False)
    return files


def shipped() -> Shipped:
    """The example that is chosen, which is empty for the uploads."""
    return NO_EXAMPLE if controls.SET.value == controls.UPLOADS else example(controls.SET.value)


def chosen_files() -> ImageSet:
    """The uploads, or the example that is chosen."""
    name = controls.SET.value
    return current().files if name == controls.UPLOADS else _example_files(name)


def digest_of(name: str) -> str:
    """Names the numbers of one of the chosen images."""
    return chosen_files().catalogue.images[name].digest


def channels_of(name: str) -> range:
    """The separate channels of one of the chosen images. A grey or colour one has none."""
    raster = chosen_files().images[name]
    return range(raster.values.shape[2] if raster.separate else 0)


def shown_channels(name: str) -> list[int]:
    """Those of them that are not hidden, or all if none would be left."""
    hidden, channels = controls.HIDDEN_CHANNELS.value, channels_of(name)
    return [channel for channel in channels if not hidden >> channel & 1] or list(channels)


def strokes_on(name: str) -> tuple[ClassStroke, ...]:
    """The strokes on one of the chosen images, the newest last. An example starts with some."""
    first = tuple(shipped().strokes.get(name, ()))
    marks = current().strokes.current
    return marks.setdefault(digest_of(name), first) if first else marks.get(digest_of(name), ())


def n_painted() -> int:
    """How many images have strokes that the user has changed."""
    return sum(map(bool, current().strokes.done.values()))


def holds(digest: str) -> bool:
    """Whether an upload or an example has these numbers."""
    return digest in current().strokes.current or any(
        origin.digest == digest
        for files in (current().files, chosen_files())
        for origin in files.catalogue.images.values()
    )


def _tag(name: str) -> str:
    return tag_of(f"{name} {digest_of(name)}")


def show_image(name: str) -> None:
    if name in chosen_files().images:
        controls.IMAGE.set(_tag(name))


def shown_name() -> str:
    """The image that the address names, if it is in the set, or else the first."""
    images, wanted = chosen_files().images, controls.IMAGE.value
    return next((name for name in images if wanted and _tag(name) == wanted), next(iter(images)))
