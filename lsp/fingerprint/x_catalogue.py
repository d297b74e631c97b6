"""The names in a set of prints: what each image is called, and which label goes with it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from lsp.fingerprint.samples import sample_prints
from lsp.io.files import unique_name

IMAGE, LABEL, CORRECTIONS = "image", "label", "corrections"


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where an image, a label or a file of corrections came from.

    Attributes:
        kind: `IMAGE`, `LABEL` or `CORRECTIONS`.
        title: its name, unless that is taken: "set/1.tif" or "card.an2 (left thumb)".
        digest: names what it holds.
        path: the file that holds it. In a ZIP, that is the ZIP's path and then the member's.
        given: the file or folder that the user gave.
        given_digest: tells two given files of one name apart.
        place: the same for all that lay together: in one ZIP, one folder or one upload.
    """

    kind: str = IMAGE
    title: str
    digest: str = ""
    path: str
    given: str
    given_digest: str = ""
    place: str = ""


class Matching(NamedTuple):
    """Which label goes with which image, all by name.

    Attributes:
        labels: the label of each image that has one.
        replaced: the labels that a later one of the same name or contents has replaced.
        problems: why each of the other labels has no image.
    """

    labels: dict[str, str]
    replaced: list[str]
    problems: dict[str, str]


@dataclass
class Catalogue:
    """The origins of a set's images and labels by name, in the order of their arrival."""

    images: dict[str, Origin] = field(default_factory=dict)
    labels: dict[str, Origin] = field(default_factory=dict)
    names_by_digest: dict[str, list[str]] = field(default_factory=dict)

    def copy(self) -> "Catalogue":
        return Catalogue(dict(self.images), dict(self.labels), dict(self.names_by_digest))

    def __contains__(self, name: object) -> bool:
        """Whether a name is taken. Those of the samples always are."""
        is_samples = str(name).startswith("sample:") and name in sample_prints()
        return name in self.images or name in self.labels or is_samples

    def holds(self, origin: Origin) -> bool:
        """Whether this image is here already: the same pixels in a file of the same name.

        Copies that lie in two subfolders of one place were put there on purpose, and both count.
        """
        copies = [self.images[name] for name in self.names_by_digest.get(origin.digest, [])]
        return any(
            copy.title == origin.title
            or (copy.place != origin.place and _file_name(copy) == _file_name(origin))
            for copy in copies
        )

    def enter(self, origin: Origin) -> str:
        """Name an image or a label: by its title, with a number if that is taken."""
        name = unique_name(origin.title, taken=self)
        if origin.kind == LABEL:
            self.labels[name] = origin
        else:
            self.enter_as(name, origin)
        return name

    def enter_as(self, name: str, origin: Origin) -> None:
        """Enter an image under a name that is free."""
        self.images[name] = origin
        self.names_by_digest[origin.digest] = [*self.names_by_digest.get(origin.digest, []), name]

    def remove(self, name: str) -> None:
        self.labels.pop(name, None)
        if origin := self.images.pop(name, None):
            copies = self.names_by_digest.pop(origin.digest)
            if others := [copy for copy in copies if copy != name]:
                self.names_by_digest[origin.digest] = others

    def match(self) -> Matching:
        """Give each label to the image of its name, whatever the extension and the case."""
        found = Matching(labels={}, replaced=[], problems={})
        namesakes = defaultdict(list)
        for name, origin in self.images.items() if self.labels else ():
            for key in {_stem(origin.title), PurePosixPath(name).name.casefold()}:
                namesakes[key].append(name)
        for name, label in self.labels.items():
            owners = self._nearest(label, namesakes[_stem(label.title)])
            earlier = found.labels.get(owners[0]) if owners else None
            if not owners:
                found.problems[name] = (
                    "No image has this label's name. Add the image, or rename the label."
                )
            elif len(owners) > 1:
                example = PurePosixPath(owners[-1]).name + PurePosixPath(label.title).suffix
                found.problems[name] = (
                    f"It could label any of {', '.join(owners)}. Name it after one of them in "
                    f'full, as in "{example}".'
                )
            elif earlier and not _is_new_version(label, of=self.labels[earlier]):
                found.problems[name] = f"{owners[0]} has a label already. Keep one of the two."
            else:
                found.labels[owners[0]] = name
                found.replaced.extend([earlier] if earlier else [])
        return found

    def _nearest(self, label: Origin, namesakes: list[str]) -> list[str]:
        """Among several images, those that lay with the label, and then those in its subfolder."""
        together = [name for name in namesakes if self.images[name].place == label.place]
        candidates = together or namesakes
        beside = [name for name in candidates if _folder(self.images[name]) == _folder(label)]
        return beside or candidates


def _is_new_version(label: Origin, *, of: Origin) -> bool:
    return label.title == of.title or label.digest == of.digest


def _file_name(origin: Origin) -> str:
    return PurePosixPath(origin.title).name


def _folder(origin: Origin) -> PurePosixPath:
    return PurePosixPath(origin.title).parent


def _stem(title: str) -> str:
    return PurePosixPath(title).stem.casefold()
