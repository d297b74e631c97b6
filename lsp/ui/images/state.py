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
from lsp.ui.widgets.brush import MarkHistory
from lsp.ui.widgets.settings import tag_of

NO_EXAMPLE = Shipped(images={})


@dataclass(kw_only=True)
class ImagesState:
    """A tab's work on the Images page.

    Attributes:
        dismissed: the messages that the user has hidden since the last upload.
        edited: whether the uploads are no longer just what their files hold.
        batch: numbers the upload boxes, which are replaced once their files have been read.
    """

    files: ImageSet = field(default_factory=ImageSet)
    strokes: MarkHistory[ClassStroke] = field(default_factory=MarkHistory)
    dismissed: set[str] = field(default_factory=set)
    edited: bool = False
    batch: int = 0

    def take(self, files: Sequence[tuple[str, Reader]], *, as_label: bool) -> list[str]:
        """Add the files of one upload, or none if there is no room, and name the new images."""
        self.dismissed.clear()
        self.batch += 1
        grown = self.files.continued()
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

    def remove(self, *names: str) -> None:
        """Forget these images, with their labels and strokes, and these label files."""
        before = self._digests()
        self.files.remove(*names)
        for digest in before - self._digests():
            self.strokes.forget(digest)
        self.edited = bool(self.files.images or self.files.labels)
        session.tab().forget_uploads()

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
