"""Radial profiles that are kept, to compare with those of other settings or images."""

from collections.abc import Hashable
from typing import NamedTuple

import streamlit as st

from lsp.locality.decay import Decay
from lsp.ui.locality.numbers import written
from lsp.ui.locality.scene import Scene
from lsp.ui.runtime import session

_MOST_PINNED = 6


class Pin(NamedTuple):
    """A profile, with a `number` that it keeps while it is pinned."""

    number: int
    images: str
    description: str
    decay: Decay

    @property
    def legend(self) -> str:
        return f"pin {self.number}: γ = {written(self.decay.gamma, '.3f')}"


def pins() -> dict[Hashable, Pin]:
    """This tab's pins."""
    return session.own("pins", dict)


def pinned_curves() -> dict[str, Decay]:
    """Each pinned profile, by its name in the legend."""
    return {pin.legend: pin.decay for pin in pins().values()}


def _add(key: Hashable, *, images: str, description: str, decay: Decay) -> None:
    kept = pins().values()
    if any((pin.images, pin.description) == (images, description) for pin in kept):
        return
    number = 1 + max((pin.number for pin in kept), default=0)
    pins().setdefault(key, Pin(number, images, description=description, decay=decay))


def pin_controls(scene: Scene) -> None:
    """Draw the buttons, and say what each pin is of."""
    kept = pins()
    with st.container(horizontal=True):
        st.button(
            "Pin this curve",
            help=f"Keep it, to compare with other settings or images. {_MOST_PINNED} pins fit.",
            on_click=_add,
            # Streamlit keeps these for good, so they must not hold the images.
            kwargs={
                "key": (scene.key, scene.result.anchor),
                "images": scene.images.title,
                "description": scene.description,
                "decay": scene.result.decay,
            },
            icon=":material/push_pin:",
            disabled=len(kept) >= _MOST_PINNED,
        )
        st.button(
            "Unpin all", help="Remove the pinned curves.", on_click=kept.clear, disabled=not kept
        )
    for pin in kept.values():
        st.caption(f"**{pin.legend.replace('pin', 'Pin')}.** {pin.images}, {pin.description}.")
