"""What a tab keeps for the Images page: its own uploads, apart from the prints, and its strokes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from lsp.errors import InputError
from lsp.imaging.examples import Shipped, example
from lsp.imaging.labels import ClassStroke
from lsp.imaging.reading import ImageSet
from lsp.io.sets import Reader
from lsp.ui.images import controls
from lsp.ui.runtime import memory, session

NO_EXAMPLE = Shipped(images={})


@dataclass(kw_only=True)
class ImagesState:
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

    def take(self, files: Sequence[tuple[str, Reader]], *, as_label: bool) -> None:
        """Add the files of one upload, or none of them if there is no room."""
        self.batch += 1
        grown = self.files.continued()
        try:
            grown.add_files(
                files, place=f"upload {self.batch}", as_labels=as_label, admit=memory.admit
            )
        except InputError as error:
            self.files.problems = [f"Nothing was added. {error}"]
            return
        held = self.files.catalogue
        names = list({origin.given for origin in (*held.images.values(), *held.labels.values())})
        names += [name for name, _ in files]
        self.edited |= len(set(names)) < len(names)  # A script cannot read two files of one name.
        grown.remove()  # The labels that were replaced.
        added = [name for name in grown.images if name not in self.files.images]
        self.shown = added[0] if added else self.shown
        self.files = grown

    def remove(self, *names: str) -> None:
        """Forget these images, with their labels and strokes, and these label files."""
        before = self._digests()
        self.files.remove(*names)
        for digest in before - self._digests():
            self.strokes.pop(digest, None)
        self.edited = bool(self.files.images or self.files.labels)
        session.forget()

    def _digests(self) -> set[str]:
        return {origin.digest for origin in self.files.catalogue.images.values()}


def current() -> ImagesState:
    """This tab's work on the Images page."""
    return session.own("images", ImagesState)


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


def strokes_on(name: str) -> list[ClassStroke]:
    """The strokes on one of the chosen images, the newest last."""
    first = list(shipped().strokes.get(name, ()))
    return current().strokes.get(digest_of(name), first)


def set_strokes(name: str, strokes: list[ClassStroke]) -> None:
    """Replace the strokes on one of the chosen images, unless that has gone."""
    if name in chosen_files().images:
        current().strokes[digest_of(name)] = strokes


def shown_name() -> str:
    """The image that was chosen last, if it is in the set, or else the first."""
    images = chosen_files().images
    return current().shown if current().shown in images else next(iter(images))
