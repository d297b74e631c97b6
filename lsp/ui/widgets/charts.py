"""Showing a figure, with its download menu and what the pointer does on it. See web/chart.js."""

import json
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import streamlit as st

from lsp.io.tables import csv_bytes
from lsp.plots.style import Figure, figure_json, figure_rows, plain
from lsp.ui.runtime import session, web_files
from lsp.ui.runtime.calls import Call, value_of
from lsp.ui.runtime.mailbox import Action
from lsp.ui.widgets import files
from lsp.ui.widgets.brush import Brush

_TITLE_WIDTH = 120  # Letters in a line of a downloaded figure's title.


@dataclass(frozen=True)
class Chart:
    """A figure, which is drawn in place of the last one of its `name`.

    Attributes:
        table: gives the chart's numbers, as rows or as a CSV file, for the menu and for Reproduce.
            If the `figure` is a call, they are by default the ones that it plots. A chart without
            numbers has no menu.
        title: names the data and the settings on the downloaded SVG and PNG.
        more_files: the name of each other file in the menu, and what makes it, by its label.
        on_click: gets the exact `x` and `y` of a click or a tap.
    """

    figure: Figure | Call[Figure]
    name: str
    caption: str = ""
    _: KW_ONLY
    table: Call[Any] | None = None
    title: str = ""
    more_files: Mapping[str, tuple[str, Callable[[], bytes]]] = field(default_factory=dict)
    on_click: Action | None = None
    brush: Brush | None = None

    @property
    def drawn(self) -> Figure:
        return value_of(self.figure)

    def show(self, *, update: int = 0) -> None:
        """To show one `name` several times in a run, as its work goes on, number each `update`."""
        lines = (self.title or self.name).splitlines()
        about = {
            "name": self.name,
            "title": [plain(part) for line in lines for part in textwrap.wrap(line, _TITLE_WIDTH)],
            "files": self._offer_files(),
            "click": self.on_click,
            "brush": self.brush and self.brush.data(),
        }
        data = f"{json.dumps(about)}\n{figure_json(self.drawn)}"
        with st.container(gap=None):
            web_files.mount("chart", key=f"chart-{self.name}-{update}", data=data)
            if self.caption:
                st.caption(self.caption)

    def _offer_files(self) -> dict[str, str]:
        """Returns the name of each file by its label."""
        table = self.table
        if table is None and isinstance(self.figure, Call):
            table = Call(figure_rows, self.figure)
        if table is None:
            return {}
        session.connection().tables[self.name] = table
        offered = {"CSV": (f"{self.name}.csv", lambda: as_csv(table.value)), **self.more_files}
        for name, make in offered.values():
            files.offer(name, make)
        return {label: name for label, (name, _) in offered.items()}


def as_csv(table: Any) -> bytes:
    """A table is such a file already, or has rows that are mappings or named tuples."""
    if isinstance(table, bytes):
        return table
    return csv_bytes(row._asdict() if hasattr(row, "_asdict") else row for row in table)
