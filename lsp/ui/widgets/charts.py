"""Showing a figure, with its downloads and what the pointer does on it. See web/chart.js."""

import json
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from lsp.io.tables import Row, csv_bytes
from lsp.plots.style import Figure, figure_json, figure_rows, plain
from lsp.ui.runtime import session
from lsp.ui.widgets import components

Point = tuple[float, float]

_TITLE_WIDTH = 120  # Letters in a line of a downloaded figure's title.


def download(
    label: str,
    name: str,
    make: Callable[[], bytes],
    help: str | None = None,
    *,
    quiet: bool = False,
    live: bool = False,
) -> None:
    """A button whose file is made only when it is clicked.

    In a view that redraws by itself, such a file would be gone before the click arrives. There it
    must be `live`, and is made on every redraw.
    """
    st.download_button(
        label,
        data=make() if live else make,
        file_name=name,
        key=f"download {label} {name}",
        help=help,
        on_click="ignore",
        type="tertiary" if quiet else "secondary",
        icon=None if label == "CSV" else ":material/download:",
    )


def chart(
    fig: Figure,
    name: str,
    caption: str = "",
    data: Callable[[], Iterable[Row] | bytes] | None = None,
    clicked: Callable[[float, float], None] | None = None,
    *,
    title: str = "",
    boxed: Callable[[Point, Point], None] | None = None,
    stroked: Callable[[list[Point]], None] | None = None,
    live: bool = False,
) -> None:
    """Draw `fig` in place of the last one of this `name`, over its downloads and its caption.

    Args:
        data: makes the CSV file; by default it is the figure's own numbers.
        clicked: gets the exact `x` and `y` of a click or a tap.
        title: names the data and the settings on the downloaded SVG and PNG.
        boxed: gets two opposite corners of a dragged box.
        stroked: gets the points of a drawn stroke.
        live: as for `download`.
    """
    listeners: dict[str, Callable[[list[Point]], None]] = {}
    if clicked:
        listeners["click"] = lambda points: clicked(*points[0])
    if boxed:
        listeners["box"] = lambda points: boxed(*points)
    if stroked:
        listeners["stroke"] = stroked

    def table() -> bytes:
        made = data() if data else figure_rows(fig)
        return made if isinstance(made, bytes) else csv_bytes(made)

    lines = [
        part for line in (title or name).splitlines() for part in textwrap.wrap(line, _TITLE_WIDTH)
    ]
    with st.container(gap=None, key=f"figure-{name}"):
        _mount(fig, name, title=[plain(line) for line in lines], listeners=listeners)
        download(
            "CSV", f"{name}.csv", table, "These are the chart's numbers.", quiet=True, live=live
        )
        if caption:
            st.caption(caption)


def illustration(fig: Figure, name: str, caption: str = "", *, update: int = 0) -> None:
    """Draw a figure that has no numbers worth taking away.

    To draw one `name` several times in a run, as its work goes on, number each `update`.
    """
    with st.container(gap=None):
        _mount(fig, name, title=None, listeners={}, update=update)
        if caption:
            st.caption(caption)


def _mount(
    fig: Figure,
    name: str,
    *,
    title: list[str] | None,
    listeners: dict[str, Callable[[list[Point]], None]],
    update: int = 0,
) -> None:
    def gesture(message: dict[str, Any]) -> None:
        last_heard: dict[str, int] = session.own("gestures", dict)
        for made in message["gestures"]:
            if made["serial"] > last_heard.get(name, 0) and made["kind"] in listeners:
                last_heard[name] = made["serial"]
                listeners[made["kind"]]([(x, y) for x, y in made["points"]])

    about = json.dumps({"name": name, "title": title, "reports": list(listeners)})
    data = f"{about}\n{figure_json(fig)}"
    components.mount("chart", key=f"chart-{name}-{update}", data=data, gesture=gesture)
