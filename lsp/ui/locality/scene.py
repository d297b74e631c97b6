"""From the Locality page's controls to its map, and to the code that makes the same one."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import sample_prints
from lsp.fingerprint.synthetic import synthesis
from lsp.imaging.results import viewable
from lsp.io.pixels import as_image
from lsp.locality.fields import EXAMPLES, example_images
from lsp.locality.map import Survey
from lsp.locality.result import LocalityMap
from lsp.locality.similarity import Similarity
from lsp.ui.images import state
from lsp.ui.images.exports import images_zip
from lsp.ui.images.panel import LOCALITY_IMAGES
from lsp.ui.locality import controls
from lsp.ui.prints.library import chosen_prints, library
from lsp.ui.prints.ours import is_sample
from lsp.ui.runtime.feedback import Prompt
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets import patches
from lsp.ui.widgets.reproduce import call, command, offer_file

_BATCH_SIZE = 8
_GREY_ZIP = "grey-images.zip"
_PAIRED_IN_FULL = 2.5e7  # Pairs of patches, beyond which batches keep a click on the map quick.

EXAMPLE_IMAGES: Shelf[list[Array]] = Shelf(name="example images", doing="Making images", keep=1)
GREY_IMAGES: Shelf[list[Array]] = Shelf(name="grey images", doing="Reading the images", keep=1)
MASKS: Shelf[list[Array]] = Shelf(name="masks", doing="Finding the prints", keep=1)
SURVEYS: Shelf[Survey] = Shelf(name="surveys", doing="Reading the images", keep=2)
MAPS: Shelf[LocalityMap] = Shelf(name="locality maps", doing="Estimating C", keep=6)


@dataclass(frozen=True, kw_only=True)
class Images:
    """What is measured: `prints` of the library, the command's `example`, or other images.

    The work on them is `shared` between tabs if none of them is a user's.
    """

    pixels: list[Array]
    title: str
    key: Hashable
    shared: bool
    prints: Sequence[Print] = ()
    example: str | None = None

    @classmethod
    def of(cls, prints: Sequence[Print]) -> "Images":
        noun = "sample print" if prints[0].name in sample_prints() else "uploaded image"
        return cls(
            pixels=[item.image for item in prints],
            title=f"{len(prints)} {noun}{'s' if len(prints) > 1 else ''}",
            key=tuple(item.digest for item in prints),
            shared=all(map(is_sample, prints)),
            prints=prints,
        )


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A map with its images. `settings` are the library's, and `key` names all but the anchor."""

    images: Images
    settings: dict[str, Any]
    result: LocalityMap
    key: Hashable

    @property
    def description(self) -> str:
        """The settings in words."""
        similarity = self.result.similarity
        words = [f"{self.result.estimate} estimate", f"{similarity.features} features"]
        words.append(controls.SIMILARITY.title_of(similarity.kind))
        if similarity.kind == "gaussian":
            words.append(f"σ = {similarity.bandwidth:g}")
        words.append(f"patch {similarity.patch_size}, stride {similarity.stride}")
        if self.settings["masked"]:
            words.append("foreground only")
        y, x = self.anchor_pixel
        return ", ".join([*words, f"anchor at ({x}, {y})"])

    @property
    def anchor_pixel(self) -> tuple[int, int]:
        """The row and the column of the pixel at the anchor's centre."""
        similarity = self.result.similarity
        y, x = (at * similarity.stride + similarity.patch_size // 2 for at in self.result.anchor)
        return y, x

    @property
    def title(self) -> str:
        """Names the data and the settings on a downloaded figure."""
        return f"Locality of {self.images.title}\n{self.description}"


def _example(kind: str) -> Images:
    gamma, stride = controls.FIELD_GAMMA.value, patches.usable_stride()
    key = kind, {"field": gamma, "identical": stride}.get(kind)
    pixels = EXAMPLE_IMAGES.get(
        key, lambda _: example_images(kind, gamma=gamma, stride=stride), shared=True
    )
    what = {
        "natural": "crops of photographs",
        "noise": "images of noise",
        "field": f"random fields of γ = {gamma:g}",
        "identical": "images of identical parts",
    }
    return Images(
        pixels=pixels, title=f"{len(pixels)} {what[kind]}", key=key, shared=True, example=kind
    )


def _from_images_page() -> Images:
    """The images that are chosen there, in grey, less those that are smaller than a patch."""
    size = patches.PATCH_SIZE.value
    files = state.chosen_files()
    usable = [name for name, image in files.images.items() if min(image.values.shape[:2]) >= size]
    if not usable:
        raise Prompt("The Images page has no image as large as a patch. Add one there.")
    if n_small := len(files.images) - len(usable):
        st.info(f"Images that are smaller than a patch are left out ({n_small}).")

    def in_grey(_: Progress) -> list[Array]:
        scaled = files.pixels()
        return [as_image(viewable(scaled[name])) for name in usable]

    key = files.key, tuple(usable)
    pixels = GREY_IMAGES.get(key, in_grey)
    title = f"{len(pixels)} image{'s' if len(pixels) > 1 else ''} of the Images page"
    return Images(
        pixels=pixels, title=title, key=key, shared=state.shipped() is not state.NO_EXAMPLE
    )


def _current_images() -> Images:
    kind = controls.DATA.value
    if kind == LOCALITY_IMAGES:
        return _from_images_page()
    if kind in EXAMPLES:
        return _example(kind)
    if kind == "samples" and controls.ESTIMATE.value == "ensemble":  # Ten would show only noise.
        pixels = EXAMPLE_IMAGES.get("prints", synthesis.ensemble_images, shared=True)
        title = f"{len(pixels)} generated prints"
        return Images(pixels=pixels, title=title, key="prints", shared=True, example="prints")
    return Images.of(chosen_prints(kind, patches.PATCH_SIZE.value))


def current_similarity(kind: str) -> Similarity:
    """The sidebar's patches and features, under this `kind` of similarity."""
    return Similarity(
        patch_size=patches.PATCH_SIZE.value,
        stride=patches.usable_stride(),
        features=patches.FEATURE_KIND.value,
        kind=kind,
        bandwidth=patches.BANDWIDTH.value,
    )


def _masks(images: Images) -> list[Array]:
    def find(progress: Progress) -> list[Array]:
        return list(map_blocks(lambda item: mask_of(item), images.prints, progress, "Looking"))

    return MASKS.get(images.key, find, shared=images.shared)


def current_scene() -> Scene:
    """The scene that the controls ask for."""
    images, estimate = _current_images(), controls.ESTIMATE.value
    if estimate == "auto":
        estimate = "ensemble" if images.example else "stationary"
    masked = estimate == "stationary" and bool(images.prints) and controls.MASKED.value
    if masked:
        without = sum(not mask.any() for mask in _masks(images))
        if without == len(images.prints):
            st.info("No print was found, so the images are measured whole.")
            masked = False
        elif without:
            st.info(f"Images in which no print was found are left out ({without}).")
    similarity = current_similarity(controls.SIMILARITY.value)
    return build_scene(images, similarity, estimate=estimate, masked=masked)


def build_scene(images: Images, similarity: Similarity, *, estimate: str, masked: bool) -> Scene:
    """Measure `images` around the page's anchor, redoing only what has changed."""
    rows, columns = similarity.grid(images.pixels[0].shape)
    many_pairs = len(images.pixels) ** 2 * rows * columns > _PAIRED_IN_FULL
    batch_size = _BATCH_SIZE if estimate == "ensemble" and many_pairs else None
    key = images.key, similarity, estimate, masked

    masks = _masks(images) if masked else None

    def prepare(_: Progress) -> Survey:
        return Survey(
            images.pixels, similarity, estimate=estimate, masks=masks, batch_size=batch_size
        )

    survey = SURVEYS.get(key, prepare, shared=images.shared)
    row, column = (
        count // 2 if pixel == controls.CENTRAL else similarity.nearest(pixel, count)
        for pixel, count in zip(controls.anchor_pixel(), survey.grid, strict=True)
    )

    def measure(progress: Progress) -> LocalityMap:
        result = survey.map_at((row, column), progress)
        _ = result.decay  # It may be deferred, and belongs under the progress bar too.
        return result

    if estimate == "stationary":
        result = MAPS.get(key, measure, shared=images.shared).moved((row, column))
    else:
        result = MAPS.get((key, row, column), measure, shared=images.shared)
    settings = {
        "patch_size": similarity.patch_size,
        "stride": similarity.stride,
        "features": similarity.features,
        "similarity": similarity.kind,
        "bandwidth": similarity.bandwidth,
        "anchor": (row, column),
        "estimate": estimate,
        "masked": masked,
    }
    if batch_size:
        settings["batch_size"] = batch_size
    return Scene(images=images, settings=settings, result=result, key=key)


def snippets(scene: Scene) -> dict[str, list[str]]:
    """The Python and the command that give the scene's numbers."""
    images, settings = scene.images, dict(scene.settings)
    words: list[str] = []
    flags: dict[str, Any] = {"example": images.example}
    if images.example == "prints":
        python = [f"from {synthesis.__name__} import ensemble_images", "images = ensemble_images()"]
    elif images.example:
        gamma = flags["field_gamma"] = controls.FIELD_GAMMA.value
        made = call(
            "lsp.example_images", repr(images.example), gamma=gamma, stride=settings["stride"]
        )
        python = [f"images = {made}"]
    elif not images.prints:
        grey = {str(number): pixels for number, pixels in enumerate(images.pixels)}
        offer_file(_GREY_ZIP, partial(images_zip, grey))
        words = [_GREY_ZIP]
        python = [f"images = [p.image for p in lsp.read_prints({_GREY_ZIP!r}).values()]"]
    else:
        source = library().source(item.name for item in images.prints)
        words = source.arguments()
        python = [source.python("prints"), "images = [p.image for p in prints.values()]"]
    shell = command("locality", *words, **flags, out="locality", **settings)
    masks = ["masks=[p.mask for p in prints.values()]"] if settings.pop("masked") else []
    python.append("c = " + call("lsp.locality_map", "images", *masks, **settings))
    python.append("print(c.gamma, c.decay.interval, c.s, c.s_interval)")
    return {"python": ["import lsp", "", *python], "bash": [shell]}
