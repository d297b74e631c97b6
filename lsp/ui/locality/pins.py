"""Radial profiles that are kept, to compare with those of other settings or images."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from lsp.io.tables import csv_bytes
from lsp.locality.decay import Decay
from lsp.locality.result import profile_rows
from lsp.ui.locality.measurement import Measurement
from lsp.ui.locality.numbers import written
from lsp.ui.runtime import session
from lsp.ui.widgets.files import remove_button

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


def pins() -> dict[int, Pin]:
    """This tab's pins, by their numbers."""
    return session.own("pins", dict)


def pinned_curves() -> dict[str, Decay]:
    """Each pinned profile, by its name in the legend."""
    return {pin.legend: pin.decay for pin in pins().values()}


def pins_csv() -> bytes:
    return csv_bytes(
        {"pin": pin.number, "of": f"{pin.images}, {pin.description}", **row}
        for pin in pins().values()
        for row in profile_rows(pin.decay)
    )


def _add(*, images: str, description: str, decay: Decay) -> None:
    """A curve is known by its numbers, because other images may have the same description."""
    kept = pins()
    if not any(
        np.array_equal(pin.decay.profile, decay.profile, equal_nan=True) for pin in kept.values()
    ):
        number = 1 + max(kept, default=0)
        kept[number] = Pin(number, images, description=description, decay=decay)


def pin_controls(measured: Measurement) -> None:
    """Draw the buttons, and say what each pin is of."""
    kept = pins()
    with st.container(horizontal=True):
        st.button(
            "Pin this curve",
            help=f"Keep it, to compare with other settings or images. {_MOST_PINNED} pins fit.",
            on_click=_add,
            # Streamlit keeps these for good, so they must not hold the images.
            kwargs={
                "images": measured.images.title,
                "description": measured.description,
                "decay": measured.result.decay,
            },
            icon=":material/push_pin:",
            disabled=len(kept) >= _MOST_PINNED,
        )
        if kept:
            remove_button("Unpin all", what="the pinned curves", remove=kept.clear)
    for pin in kept.values():
        st.caption(f"**{pin.legend.replace('pin', 'Pin')}.** {pin.images}, {pin.description}.")
