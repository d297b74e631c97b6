"""The names in a set: what each image is called, and which label goes with it.

`cells.npy`, `cells_mask.png` and `masks/cells.png` all label `cells.png` or `images/cells.tif`, and
`cat_clean.png` is the target of `cat_noisy.png`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from lsp.io.files import unique_name

IMAGE, LABEL, MASK, CORRECTIONS = "image", "label", "mask", "corrections"
MASK_WORDS = frozenset(
    ("mask", "masks", "label", "labels", "gt", "seg", "truth", "annotation", "annotations")
)
LABEL_WORDS = MASK_WORDS | {"strokes", "target", "targets", "clean"}
_ROLE_WORDS = LABEL_WORDS | {"image", "images", "img", "imgs", "input", "inputs", "noisy"}
_WORD = re.compile(r"\d+|[^\W\d_]+")
_PAGE = re.compile(r" \(page \d+\)$")
_NO_IMAGE = (
    "No image has this label's name. Add the image, named alike as in cells.png and "
    "cells_mask.png. If this is an image itself, rename it."
)


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where an image, a label or a file of corrections came from.

    Attributes:
        kind: `IMAGE`, `LABEL`, `CORRECTIONS`, or the `MASK` that a print has beside its label.
        title: its name, unless that is taken: "set/1.tif" or "card.an2 (left thumb)".
        digest: names what it holds.
        path: the file that holds it. In a ZIP, that is the ZIP's path and then the member's.
        given: the file or folder that the user gave.
        given_digest: tells two given files of one name apart.
        place: the same for all that lay together: in one ZIP, one folder or one upload.
        form: "array" for a `.npy` file, "jpeg", or "image" for the other kinds.
        declared: whether it was given as a label, and not just known as one.
    """

    kind: str = IMAGE
    title: str
    digest: str = ""
    path: str
    given: str
    given_digest: str = ""
    place: str = ""
    form: str = "image"
    declared: bool = False


class Matching(NamedTuple):
    """Which label goes with which image, all by name.

    Attributes:
        labels: the label of each image that has one.
        masks: likewise for the masks.
        replaced: the labels that a later one of the same name or contents has replaced.
        problems: why each of the other labels has no image.
    """

    labels: dict[str, str]
    masks: dict[str, str]
    replaced: list[str]
    problems: dict[str, str]


@dataclass
class Catalogue:
    """The origins of a set's images and labels by name, in the order of their arrival."""

    images: dict[str, Origin] = field(default_factory=dict)
    labels: dict[str, Origin] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._copies: dict[str, list[Origin]] = defaultdict(list)
        for origin in self.images.values():
            self._copies[origin.digest].append(origin)

    def __contains__(self, name: object) -> bool:
        return name in self.images or name in self.labels

    def holds(self, origin: Origin) -> bool:
        """Whether this image is here already: the same pixels in a file of the same name.

        Copies that lie in two subfolders of one place were put there on purpose, and both count.
        """
        return any(
            copy.title == origin.title
            or (copy.place != origin.place and _file_name(copy.title) == _file_name(origin.title))
            for copy in self._copies[origin.digest]
        )

    def enter(self, origin: Origin, name: str = "") -> str:
        """Name an image or a label: by `name` or else its title, with a number if that is taken."""
        name = unique_name(name or origin.title, taken=self)
        if origin.kind != IMAGE:
            self.labels[name] = origin
        else:
            self.images[name] = origin
            self._copies[origin.digest].append(origin)
        return name

    def remove(self, name: str) -> None:
        self.labels.pop(name, None)
        if origin := self.images.pop(name, None):
            self._copies[origin.digest].remove(origin)

    def match(self) -> Matching:
        """Give each label to the image of its name, whatever the extension and the case."""
        found = Matching(labels={}, masks={}, replaced=[], problems={})
        namesakes: dict[Hashable, list[str]] = defaultdict(list)
        for name, origin in self.images.items() if self.labels else ():
            for key in {*_exact_names(name, origin), _subject(origin.title)}:
                namesakes[key].append(name)
        for name, label in self.labels.items():
            owners = self._owners(label, namesakes)
            owned = found.masks if label.kind == MASK else found.labels
            earlier = owned.get(owners[0]) if owners else None
            if not owners:
                found.problems[name] = _NO_IMAGE
            elif len(owners) > 1:
                example = PurePosixPath(owners[-1]).name + PurePosixPath(label.title).suffix
                found.problems[name] = (
                    f"It could label any of {', '.join(owners)}. Put it beside one of them, or "
                    f'name it after that in full, as in "{example}".'
                )
            elif earlier and not _is_new_version(label, of=self.labels[earlier]):
                found.problems[name] = f"{owners[0]} has a label already. Keep one of the two."
            else:
                owned[owners[0]] = name
                found.replaced.extend([earlier] if earlier else [])
        return found

    def _owners(self, label: Origin, namesakes: dict[Hashable, list[str]]) -> list[str]:
        """The images that a label suits best. One that is just called "mask" suits a lone image."""
        stem, subject = _stem(label.title), _subject(label.title)
        owners = list(dict.fromkeys(namesakes[stem] + namesakes[subject]))
        is_nameless = not owners and not subject
        is_alone = label.declared and len(self.images) == len(self.labels) == 1
        if is_nameless or is_alone:
            owners = list(self.images)
        preferences: list[Callable[[str, Origin], bool]] = [
            lambda _, image: image.place == label.place,
            lambda _, image: _folder_subject(image.title) == _folder_subject(label.title),
            lambda name, image: stem in _exact_names(name, image),
            lambda _, image: _folder(image.title) == _folder(label.title),
            lambda _, image: _subject(image.given) == _subject(label.given),
        ]
        for is_preferred in preferences:
            if len(owners) > 1:
                owners = [
                    name for name in owners if is_preferred(name, self.images[name])
                ] or owners
        return [] if is_nameless and len(owners) > 1 else owners


def is_named_as(path: str, words: frozenset[str]) -> bool:
    """Whether one of the `words` is in a file's name, or is the name of its folder."""
    return _folder(path).name.casefold() in words or not words.isdisjoint(_words(_stem(path)))


def _is_new_version(label: Origin, *, of: Origin) -> bool:
    return label.title == of.title or label.digest == of.digest


def _file_name(title: str) -> str:
    return PurePosixPath(title).name


def _folder(title: str) -> PurePosixPath:
    return PurePosixPath(title).parent


def _stem(title: str) -> str:
    """A file's name without its extension, and then its page."""
    page = _PAGE.search(title)
    return (PurePosixPath(_PAGE.sub("", title)).stem + (page[0] if page else "")).casefold()


def _exact_names(name: str, image: Origin) -> set[str]:
    """The stems of the labels that are named after this very image."""
    in_full = _file_name(name).casefold()
    return {_stem(image.title), PurePosixPath(image.title).stem.casefold(), in_full}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _subject(title: str) -> tuple[str, ...]:
    """The words of a name, less those that only tell an image from its label."""
    return tuple(word for word in _words(_stem(title)) if word not in _ROLE_WORDS)


def _folder_subject(title: str) -> tuple[str, ...]:
    return tuple(word for word in _words(str(_folder(title))) if word not in _ROLE_WORDS)
