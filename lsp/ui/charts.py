"""Showing a figure, with its data to download and, if wanted, its clicks."""

from collections.abc import Callable, Iterable

import streamlit as st

from lsp.io.tables import Row, csv_bytes
from lsp.plots.export import figure_rows
from lsp.plots.style import Figure


def download(
    label: str, name: str, make: Callable[[], bytes], help: str | None = None, quiet: bool = False
) -> None:
    """A button whose file is made only when it is clicked."""
    st.download_button(
        label,
        make,
        name,
        key=f"download {label} {name}",
        help=help,
        on_click="ignore",
        type="tertiary" if quiet else "secondary",
        icon=":material/download:",
    )


def chart(
    fig: Figure,
    name: str,
    caption: str = "",
    data: Callable[[], Iterable[Row] | bytes] | None = None,
    clicked: Callable[[float, float], None] | None = None,
) -> None:
    """Draw `fig` over its caption and a download of `data`, by default the figure's own numbers.

    `clicked` gets the coordinates of the nearest point of a `clickable` figure.
    """
    key = f"chart-{name}"

    def on_select() -> None:
        points = st.session_state[key].selection.points
        if clicked and points:
            clicked(points[-1]["x"], points[-1]["y"])

    def table() -> bytes:
        made = data() if data else figure_rows(fig)
        return made if isinstance(made, bytes) else csv_bytes(made)

    fig.layout.uirevision = fig.layout.uirevision or name
    unwanted = ["lasso2d", "select2d", "autoScale2d"]
    config = {
        "displaylogo": False,
        "doubleClick": "reset",
        "modeBarButtonsToRemove": unwanted,
        "toImageButtonOptions": {"filename": name, "scale": 2},
    }
    with st.container(gap=None):
        if clicked:
            st.plotly_chart(
                fig, key=key, config=config, on_select=on_select, selection_mode="points"
            )
        else:
            st.plotly_chart(fig, key=key, config=config)
        with st.container(horizontal=True, wrap=False):
            st.caption(caption or " ")
            download("CSV", f"{name}.csv", table, "The numbers behind this chart.", quiet=True)
