"""Which file is a label, and of which image, going by their names.

`cells_mask.png` and `masks/cells.png` label `cells.png` or `images/cells.tif`, and `cat_clean.png`
is the target of `cat_noisy.png`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from lsp.errors import InputError

_LABEL_WORDS = {
    *("mask", "masks", "label", "labels", "gt", "seg", "truth", "annotation", "annotations"),
    *("strokes", "target", "targets", "clean"),
}
_ROLE_WORDS = _LABEL_WORDS | {"image", "images", "img", "imgs", "input", "inputs", "noisy"}
_WORD = re.compile(r"\d+|[^\W\d_]+")
_PAGE = re.compile(r" \(page \d+\)$")


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _stem_words(name: str) -> list[str]:
    """The words of a file's name without its extension, and then those of its page."""
    page = _PAGE.search(name)
    return _words(PurePosixPath(_PAGE.sub("", name)).stem + (page[0] if page else ""))


def is_label_name(name: str) -> bool:
    """Whether the name of a file, or of the folder that holds it, calls it a label or a target."""
    folder = PurePosixPath(name).parent.name.casefold()
    return folder in _LABEL_WORDS or not _LABEL_WORDS.isdisjoint(_stem_words(name))


def _key(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in _ROLE_WORDS)


def _folder_key(name: str) -> tuple[str, ...]:
    return _key(_words(str(PurePosixPath(name).parent)))


class Owners:
    """Finds the one among some `images` that a label belongs to."""

    def __init__(self, images: Iterable[str]) -> None:
        self._images = list(images)
        self._by_key = defaultdict(list)
        for name in self._images:
            self._by_key[_key(_stem_words(name))].append(name)

    def of(self, label: str) -> str:
        """The label's namesake. One that is just called "mask" or the like suits a lone image."""
        key = _key(_stem_words(label))
        namesakes = self._by_key.get(key, [])
        beside = [name for name in namesakes if _folder_key(name) == _folder_key(label)]
        candidates = beside or namesakes
        if not key and len(self._images) == 1:
            candidates = self._images
        if not candidates:
            raise InputError(
                "It is taken for a label, but no image has its name. Add the image, named alike "
                "as in cells.png and cells_mask.png. If it is an image itself, rename it."
            )
        if len(candidates) > 1:
            raise InputError(
                f"It could label any of {', '.join(candidates)}. Give them different names."
            )
        return candidates[0]
