"""From the Locality page's controls to the call that gives its map."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress, map_blocks
from lsp.evaluation.learners import unzip_pairs
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import sample_prints
from lsp.fingerprint.synthetic.synthesis import ensemble_images
from lsp.imaging.reading import can_learn_from
from lsp.locality.fields import EXAMPLES, example_images
from lsp.locality.map import Survey, locality_map
from lsp.locality.result import LocalityMap
from lsp.locality.similarity import Similarity
from lsp.ui import data
from lsp.ui.data import Data
from lsp.ui.images.result import fit
from lsp.ui.locality import controls
from lsp.ui.prints.library import chosen_prints
from lsp.ui.prints.sources import given_prints, source_of
from lsp.ui.runtime.calls import Call, cached, each
from lsp.ui.runtime.feedback import counted
from lsp.ui.widgets import patches
from lsp.ui.widgets.reproduce import command

_BATCH_SIZE = 8
_BYTES_PER_PIXEL = 140  # Of an image model's features.
_MEASURED_WITH = ("patch_size", "stride", "bandwidth", "n_samples", "seed", "window", "context")
_PAIRED_IN_FULL = 2.5e7  # Pairs of patches, beyond which batches keep a click on the map quick.

_make_example = cached("Making images", keep=1)(example_images)
_make_prints = cached("Making images", keep=1)(ensemble_images)
survey = cached("Reading the images")(Survey)


@dataclass(frozen=True, kw_only=True)
class Images:
    """What is measured: `prints` of the library, the command's `example`, or other data.

    Those have a `model`, under whose parts and kernel they are measured.
    """

    inputs: Call[Any]
    title: str
    prints: Sequence[Print] = ()
    example: str | None = None
    data: Data | None = None
    model: Call[Any] | None = None

    @classmethod
    def of(cls, prints: Sequence[Print]) -> "Images":
        noun = "sample print" if prints[0].name in sample_prints() else "uploaded image"
        pixels = Call(each, given_prints(prints, "prints"), "image").named("images")
        return cls(inputs=pixels, title=counted(len(prints), noun), prints=prints)

    def masks(self) -> Call[list[Array]]:
        prints = given_prints(self.prints, "prints")
        return Call(each, prints, "mask").made_by(lambda: _find_masks(prints))


@cached("Finding the prints", keep=1)
def _find_masks(prints: dict[str, Print], progress: Progress) -> list[Array]:
    return list(map_blocks(mask_of, list(prints.values()), progress, "Looking"))


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """A map with its images. `settings` are those of its `call`, as the command takes them."""

    images: Images
    settings: dict[str, Any]
    survey: Call[Survey]
    call: Call[LocalityMap]

    @property
    def result(self) -> LocalityMap:
        return self.call.value

    def headline(self) -> list[Call[Any]]:
        return [self.call.attribute(name) for name in ("gamma", "s", "independent_parts")]

    @property
    def description(self) -> str:
        """The settings in words."""
        similarity = self.result.similarity
        words = [f"{self.result.estimate} estimate", f"{similarity.features} features"]
        if similarity.unit == "position":
            own = self.images.data.model.kwargs if self.images.data else {}
            return f"window {own['window']}, context {own['context']}, σ = {own['bandwidth']:g}"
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

    def commands(self) -> list[str]:
        images = self.images
        if images.data:
            own = {
                name: x for name, x in images.data.model.kwargs.items() if name in _MEASURED_WITH
            }
            return images.data.commands(
                "locality", out="locality", anchor=self.result.anchor, **own
            )
        words = source_of(images.prints).arguments() if images.prints else []
        gamma = controls.FIELD_GAMMA.value if images.example == "field" else None
        made = {"example": images.example, "field_gamma": gamma}
        return [command("locality", *words, **made, out="locality", **self.settings)]


def _example(kind: str) -> Images:
    gamma = controls.FIELD_GAMMA.value
    needed = {"field": {"gamma": gamma}, "identical": {"stride": patches.usable_stride()}}
    pixels = Call(_make_example, kind, **needed.get(kind, {})).named("images")
    what = {
        "natural": "crops of photographs",
        "noise": "images of noise",
        "field": f"random fields of γ = {gamma:g}",
        "identical": "images of identical parts",
    }
    return Images(inputs=pixels, title=f"{len(pixels.value)} {what[kind]}", example=kind)


def other_inputs(kind: str) -> Images:
    """The Images page's set under the model that it teaches, or the sequences."""
    if kind == data.SEQUENCES:
        own = data.sequence_data()
        inputs = Call(unzip_pairs, own.examples).item(0).named("inputs")
        return Images(inputs=inputs, title=own.title, data=own, model=own.model)
    own = data.image_data(exact=False)
    model = own.model
    if can_learn_from(own.examples.value):
        model = Call(fit, own.model.named("unfitted"), own.examples).named("fitted")
    return Images(inputs=own.examples, title=own.title, data=own, model=model)


def _current_images() -> Images:
    kind = controls.DATA.value
    if controls.has_own_model():
        return other_inputs(kind)
    if kind in EXAMPLES:
        return _example(kind)
    if kind == "samples" and controls.ESTIMATE.value == "ensemble":  # Ten would show only noise.
        pixels = Call(_make_prints).named("images")
        return Images(
            inputs=pixels, title=f"{len(pixels.value)} generated prints", example="prints"
        )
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


def current_measurement() -> Measurement:
    """The one that the controls ask for."""
    images, estimate = _current_images(), controls.ESTIMATE.value
    if images.model:
        return measure_under_model(images)
    if estimate == "auto":
        estimate = "ensemble" if images.example else "stationary"
    masked = estimate == "stationary" and bool(images.prints) and controls.MASKED.value
    if masked:
        without = sum(not mask.any() for mask in images.masks().value)
        if without == len(images.prints):
            st.info("No print was found, so the images are measured whole.")
            masked = False
        elif without:
            st.info(f"Images in which no print was found are left out ({without}).")
    similarity = current_similarity(controls.SIMILARITY.value)
    return measure(images, similarity, estimate=estimate, masked=masked)


@cached("Estimating C", keep=6)
def _map_at(prepared: Survey, anchor: tuple[int, int] | None, progress: Progress) -> LocalityMap:
    result = prepared.map_at(anchor, progress)
    _ = result.decay  # It may be deferred, and belongs under the progress bar too.
    return result


def measure(images: Images, similarity: Similarity, *, estimate: str, masked: bool) -> Measurement:
    """`locality_map` around the page's anchor, in its two steps, so that a new anchor is quick."""
    pixels = images.inputs.value
    rows, columns = similarity.grid(pixels[0].shape)
    options: dict[str, Any] = {"estimate": estimate}
    if estimate == "ensemble" and len(pixels) ** 2 * rows * columns > _PAIRED_IN_FULL:
        options["batch_size"] = _BATCH_SIZE
    masks = {"masks": images.masks()} if masked else {}
    compared = asdict(similarity)
    prepared = Call(survey, images.inputs, Call(Similarity, **compared), **options, **masks)
    result = _around_the_anchor(prepared)
    compared["similarity"] = compared.pop("kind")
    settings = compared | options | {"anchor": result.anchor}
    call = Call(locality_map, images.inputs, **masks, **settings).made_by(lambda: result)
    return Measurement(
        images=images, settings=settings | {"masked": masked}, survey=prepared, call=call.named("c")
    )


def measure_under_model(images: Images) -> Measurement:
    """The same under the parts and the kernel of the images' own model."""
    inputs = images.inputs.value
    n_pixels = max(x.known.size for x in inputs.values()) if isinstance(inputs, dict) else 0
    prepared = Call(survey, images.inputs, model=images.model, estimate="stationary")
    result = _around_the_anchor(prepared, n_bytes=_BYTES_PER_PIXEL * n_pixels)
    call = Call(locality_map, images.inputs, model=images.model, anchor=result.anchor)
    call = call.made_by(lambda: result).named("c")
    return Measurement(images=images, settings={"masked": False}, survey=prepared, call=call)


def _around_the_anchor(prepared: Call[Survey], n_bytes: int = 0) -> LocalityMap:
    own = prepared.needing(n_bytes).value
    row, column = (
        count // 2 if pixel == controls.CENTRAL else own.similarity.nearest(pixel, count)
        for pixel, count in zip(controls.anchor_pixel(), own.grid, strict=True)
    )
    if own.estimate == "stationary":
        return Call(_map_at, prepared, None).needing(n_bytes).value.moved((row, column))
    return _map_at(prepared, (row, column))
