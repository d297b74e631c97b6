"""The names in a set: what each image is called, and which label goes with it.

`cells.npy`, `cells_mask.png` and `masks/cells.png` all label `cells.png` or `images/cells.tif`, and
`cat_clean.png` is the target of `cat_noisy.png`. Failing that, one name may add words to the other,
as `21_training.tif` does to `21_manual1.gif`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from lsp.io.files import unique_name
from lsp.io.pixels import MAX_IMAGES

IMAGE, LABEL, MASK, CORRECTIONS = "image", "label", "mask", "corrections"
MASK_WORDS = frozenset(
    ("mask", "masks", "label", "labels", "gt", "seg", "truth", "annotation", "annotations")
)
LABEL_WORDS = MASK_WORDS | {
    "strokes",
    "target",
    "targets",
    "clean",
    "manual",
    "segmentation",
    "segmentations",
    "groundtruth",
}
_BESIDE_A_LABEL_WORD = frozenset(("ground", "simple", "1", "2", "st", "nd"))  # As in 1st_manual.
NOBODY = "/"
"""The `owner` of a label that the user has set aside. No image has this name."""
_ROLE_WORDS = LABEL_WORDS | {"image", "images", "img", "imgs", "input", "inputs", "noisy"}
_WORD = re.compile(r"\d+|[^\W\d_]+")
_MARKER = re.compile(r"manual\d|ground[\W_]*truth|simple[\W_]+segmentation")
_PAGE = re.compile(r" \(page \d+\)$")
_NO_IMAGE = (
    "No image has this label's name. Add the image, named alike as in cells.png and "
    "cells_mask.png. Or pair the two yourself, or say that this is an image."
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
        owner: for a label, the image that the user has paired it with, or `NOBODY`.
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
    owner: str = ""


class Matching(NamedTuple):
    """Which label goes with which image, all by name.

    Attributes:
        labels: the label of each image that has one.
        masks: likewise for the masks.
        replaced: the labels that a later one of the same name or contents has replaced.
        rivals: for an image that several labels could belong to, those.
        problems: why each of the other labels has no image.
    """

    labels: dict[str, str]
    masks: dict[str, str]
    replaced: list[str]
    rivals: dict[str, list[str]]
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
        found = Matching(labels={}, masks={}, replaced=[], rivals={}, problems={})
        namesakes: dict[Hashable, list[str]] = defaultdict(list)
        for name, origin in self.images.items() if self.labels else ():
            for key in {*_exact_names(name, origin), _subject(origin.title)}:
                namesakes[key].append(name)
        suitors: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name, label in self.labels.items():
            if label.owner == NOBODY:
                continue
            owners = [label.owner] if label.owner in self.images else self._owners(label, namesakes)
            if not owners:
                found.problems[name] = _NO_IMAGE
            elif len(owners) > 1:
                example = PurePosixPath(owners[-1]).name + PurePosixPath(label.title).suffix
                found.problems[name] = (
                    f"It could label any of {', '.join(owners)}. Put it beside one of them, or "
                    f'name it after that in full, as in "{example}".'
                )
            else:
                own = suitors[owners[0], label.kind]
                older = [other for other in own if _is_new_version(label, of=self.labels[other])]
                found.replaced.extend(older)
                own[:] = [*(other for other in own if other not in older), name]
        for (image, kind), names in suitors.items():
            self._choose(image, names, found.masks if kind == MASK else found.labels, found)
        return found

    def _choose(self, image: str, names: list[str], owned: dict[str, str], found: Matching) -> None:
        """Of an image's labels, take one that the user has paired with it or given as a label."""

        def rank(name: str) -> tuple[bool, bool]:
            return self.labels[name].owner == image, self.labels[name].declared

        best = [name for name in names if rank(name) == max(map(rank, names))]
        if len(best) == 1:
            owned[image] = best[0]
            problem = f"{image} has a label already. Keep one of the two."
        else:
            problem = f"{image} could be labelled by {' or by '.join(best)}. Choose one of them."
        if len(names) > 1:
            found.rivals[image] = names
            found.problems.update({name: problem for name in names if name != owned.get(image)})

    def _owners(self, label: Origin, namesakes: dict[Hashable, list[str]]) -> list[str]:
        """The images that a label suits best. One that is just called "mask" suits a lone image."""
        stem, subject = _stem(label.title), _subject(label.title)
        owners = list(dict.fromkeys(namesakes[stem] + namesakes[subject]))
        is_nameless = not owners and not subject
        is_alone = label.declared and len(self.images) == len(self.labels) == 1
        if is_nameless or is_alone:
            owners = list(self.images)
        elif not owners:
            owners = self._with_more_or_fewer_words(subject)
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

    def _with_more_or_fewer_words(self, subject: tuple[str, ...]) -> list[str]:
        """The images whose names start like a label's, or the reverse, and have just its numbers.

        A label's name must have a number to be the shorter one: `cat` says little of `cat_big`.
        """

        def numbers(words: tuple[str, ...]) -> list[str]:
            return [word for word in words if word.isdigit()]

        shared = {}
        for name, image in self.images.items():
            own = _subject(image.title)
            common = min(len(own), len(subject))
            is_told = bool(numbers(subject)) or len(own) < len(subject)
            if (
                common
                and is_told
                and own[:common] == subject[:common]
                and numbers(own) == numbers(subject)
            ):
                shared[name] = common
        return [name for name, common in shared.items() if common == max(shared.values())]


def is_named_as(path: str, words: frozenset[str]) -> bool:
    """Whether one of the `words` is in a file's name, or is the name of its folder."""
    in_folder = set(_words(_folder(path).name)) - _BESIDE_A_LABEL_WORD
    return bool(in_folder and in_folder <= words) or not words.isdisjoint(_words(_stem(path)))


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


@lru_cache(maxsize=2 * MAX_IMAGES)
def _subject(title: str) -> tuple[str, ...]:
    """The words of a name, less those that only tell an image from its label."""
    return tuple(word for word in _words(_MARKER.sub(" ", _stem(title))) if word not in _ROLE_WORDS)


def _folder_subject(title: str) -> tuple[str, ...]:
    words = _words(_MARKER.sub(" ", str(_folder(title)).casefold()))
    return tuple(word for word in words if word not in _ROLE_WORDS)
