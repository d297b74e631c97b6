"""The one choice of data that Locality and Compare have: prints, images or sequences.

The images and the sequences are those of their own pages, under those pages' models. Each page
has its own values of their settings, and starts from the ones that it is handed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from lsp.evaluation.curves import CONTROLS
from lsp.fingerprint.prints import Print
from lsp.imaging.examples import example
from lsp.imaging.reading import MODELS, Example
from lsp.ui.images import controls as images
from lsp.ui.images import state
from lsp.ui.images.result import current_labels
from lsp.ui.prints.sources import given_prints, is_sample, source_of
from lsp.ui.runtime import session
from lsp.ui.runtime.calls import Call
from lsp.ui.runtime.feedback import counted
from lsp.ui.sequences import controls as sequences
from lsp.ui.sequences import own_pairs
from lsp.ui.widgets.address import link
from lsp.ui.widgets.reproduce import command, flag
from lsp.ui.widgets.settings import Setting, more, read_words

IMAGES, SEQUENCES = "images-page", "sequences"
PRINTS = ("uploads", "samples")
_PAGES = {IMAGES: ("images", images.DATA_AND_MODEL), SEQUENCES: ("sequences", sequences.ALL)}
SETTINGS = (*images.DATA_AND_MODEL, *sequences.ALL)
"""Those that a page must have to offer the images and the sequences."""


def choice(
    key: str,
    *,
    help: str,
    others: Mapping[str, str] | None = None,
    changed: Callable[[str], None] = lambda before: None,
) -> Setting:
    """The control. A page may offer `others`, and have more to do when the data are `changed`."""

    def take_over(before: str) -> None:
        page, settings = _PAGES.get(setting.value, ("", ()))
        for own in settings:
            with session.on_page(page):
                value = own.value
            own.set(value)
        changed(before)

    options = {
        "uploads": "my prints",
        "samples": "the sample prints",
        IMAGES: "the Images page's set",
        SEQUENCES: "the sequences",
        **(others or {}),
    }
    setting = Setting(key, "Data", "samples", options, help=help, kind="select", changed=take_over)
    return setting


def show_controls(kind: str, *, without: Sequence[str] = (), has_model: bool = True) -> None:
    """Which images or sequences, and their model's settings but for those named `without`."""
    if kind == IMAGES:
        if replace(images.SET, label="Which of them").show() == images.UPLOADS:
            images.TASK.show(width="stretch")
        model = images.MODEL[images.task()]
        first, rest = (
            [model[name] for name in CONTROLS],
            [model[x] for x in model if x not in CONTROLS],
        )
    else:
        is_generated = sequences.DATA.show() == "generated"
        first, rest = list(sequences.MODEL), list(sequences.TASK * is_generated)
    for setting in first if has_model else ():
        if not setting.key.endswith(tuple(without)):
            replace(setting, has_curve=False).show(live=False)
    if rest and (has_model or kind == SEQUENCES):
        with more(rest, "Sampling" if kind == IMAGES else "How the pairs are generated"):
            for setting in rest:
                setting.show(live=False)


@dataclass(frozen=True, kw_only=True)
class Data:
    """Examples with an unfitted model.

    Attributes:
        words: gives those that name the examples to a command, or nothing if none can.
        prints: the examples, if that is what they are.
    """

    examples: Call[Any]
    model: Call[Any]
    title: str
    words: Callable[[], list[str]]
    prints: Sequence[Print] = ()

    @classmethod
    def of_prints(
        cls, prints: Sequence[Print], model: Call[Any], *, labels: str = "model"
    ) -> "Data":
        """`labels` are those that the library gives by default to a print that has none."""
        return cls(
            examples=given_prints(prints, "prints", usual_labels=labels),
            model=model.named("model"),
            title=counted(
                len(prints), "sample print" if is_sample(prints[0]) else "uploaded image"
            ),
            words=lambda: source_of(prints, usual_labels=labels).arguments(),
            prints=prints,
        )

    def with_plain_model(self, **settings: Any) -> "Data":
        """With a model of the same kind that has only these settings."""
        return replace(self, model=Call(self.model.function, **settings).named("model"))

    def commands(self, name: str, **options: Any) -> list[str]:
        words = self.words()
        return [command(name, *words, **options)] if words else []


def with_labels(examples: Mapping[str, Example], labels: Mapping[str, Any]) -> dict[str, Example]:
    return {name: example._replace(label=labels[name]) for name, example in examples.items()}


def image_data(*, exact: bool = True) -> Data:
    """The Images page's set. An example's `exact` answers stand in for its few labels."""
    labels = current_labels()
    examples, is_exact = labels.given(), exact and bool(state.shipped().truth)
    if is_exact:
        truth = Call(example, images.SET.value).attribute("truth")
        examples = Call(with_labels, examples, truth).named("labelled")

    def words() -> list[str]:
        paths, label_files, reading = labels.files()
        options = [
            ("task", labels.task),
            *reading.items(),
            *(("label_files", x) for x in label_files),
        ]
        return [
            *(f"./{x}" if x.startswith("-") else x for x in paths),
            *(f"{flag(k)}={x}" for k, x in options),
        ]

    return Data(
        examples=examples,
        model=Call(MODELS[labels.task], **images.model_settings()).named("model"),
        title=f"{counted(len(labels.examples), 'image')} of the Images page",
        words=list if is_exact else words,
    )


def sequence_data() -> Data:
    """The Sequences page's training pairs, or all of a user's own."""
    if sequences.is_generated():
        pairs, noun = (
            sequences.current_task().attribute("training").named("pairs"),
            "generated sequence",
        )
    else:
        pairs, noun = own_pairs.given_pairs(), "sequence"
    return Data(
        examples=pairs,
        model=sequences.current_model(),
        title=counted(len(pairs.value), noun),
        words=list
        if sequences.is_generated()
        else lambda: [*own_pairs.arguments(), "--task=sequences"],
    )


def other_data(kind: str) -> Data:
    """That of `IMAGES` or `SEQUENCES`."""
    return image_data() if kind == IMAGES else sequence_data()


def links(kind: str) -> None:
    """From the Images or the Sequences page to the experiments on its data and its model."""
    address, _ = read_words(session.connection().address, _PAGES[kind][1])
    with st.container(gap=None):
        link("How local is this problem?", "locality", {"images": kind} | address)
        link("Score it against the global method", "compare", {"prints": kind} | address)
