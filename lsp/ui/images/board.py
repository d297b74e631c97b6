"""What a tab keeps for the Images page: its own uploads, apart from the prints, and its strokes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from lsp.errors import InputError
from lsp.imaging.examples import Shipped, example
from lsp.imaging.labels import ClassStroke
from lsp.imaging.x_collection import ImageSet
from lsp.ui import memory, session
from lsp.ui.images import controls

NO_EXAMPLE = Shipped(images={})


@dataclass(kw_only=True)
class Board:
    """A tab's work on the Images page.

    Attributes:
        strokes: by the digest of their image. An example that is not here has its own strokes.
        shown: the name of the image that is shown, if the chosen set has it.
        brush: the class that is painted, or the eraser.
        edited: whether the uploads are no longer just what their files hold.
        batch: numbers the upload boxes, which are replaced once their files have been read.
    """

    files: ImageSet = field(default_factory=ImageSet)
    strokes: dict[str, list[ClassStroke]] = field(default_factory=dict)
    shown: str = ""
    brush: int = 1
    edited: bool = False
    batch: int = 0

    def take(self, files: Iterable[tuple[str, Callable[[], bytes]]], *, as_label: bool) -> None:
        """Add the files of one upload, or none of them if there is no room."""
        self.batch += 1
        grown = ImageSet(images=dict(self.files.images), labels=dict(self.files.labels))
        origins = {file.origin for file in grown.images.values()}
        origins |= {file.origin for file in grown.labels.values()}
        try:
            for name, read in files:
                self.edited |= name in origins  # A script could not read both files of that name.
                origins.add(name)
                grown.add(name, read, as_label=as_label, admit=memory.admit)
        except InputError as error:
            self.files.problems = [f"Nothing was added. {error}"]
            return
        added = [name for name in grown.images if name not in self.files.images]
        self.shown = added[0] if added else self.shown
        self.files = grown

    def remove(self, *names: str) -> None:
        """Forget these images, with their strokes, and these label files."""
        before = self._digests()
        for name in names:
            self.files.labels.pop(name, None)
            self.files.images.pop(name, None)
        for digest in before - self._digests():
            self.strokes.pop(digest, None)
        self.edited = bool(self.files.images or self.files.labels)
        session.forget()

    def _digests(self) -> set[str]:
        return {file.digest for file in self.files.images.values()}


def current() -> Board:
    """This tab's board."""
    return session.own("images", Board)


@cache
def _example_files(name: str) -> ImageSet:
    return example(name).files(with_strokes=False)


def shipped() -> Shipped:
    """The example that is chosen, which is empty for the uploads."""
    return NO_EXAMPLE if controls.SET.value == controls.UPLOADS else example(controls.SET.value)


def chosen_files() -> ImageSet:
    """The uploads, or the example that is chosen."""
    name = controls.SET.value
    return current().files if name == controls.UPLOADS else _example_files(name)


def strokes_on(name: str) -> list[ClassStroke]:
    """The strokes on one of the chosen images, the newest last."""
    first = list(shipped().strokes.get(name, ()))
    return current().strokes.get(chosen_files().images[name].digest, first)


def set_strokes(name: str, strokes: list[ClassStroke]) -> None:
    """Replace the strokes on one of the chosen images, unless that has gone."""
    if file := chosen_files().images.get(name):
        current().strokes[file.digest] = strokes


def shown_name() -> str:
    """The image that was chosen last, if it is in the set, or else the first."""
    images = chosen_files().images
    return current().shown if current().shown in images else next(iter(images))
