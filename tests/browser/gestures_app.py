"""A page with one chart, which writes down everything that the chart reports."""

import json

import numpy as np
import streamlit as st

from lsp.plots.orientation import directions
from lsp.ui.runtime import mailbox, routes, session
from lsp.ui.widgets.brush import Brush, MarkHistory, Pen
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.frame import page
from lsp.ui.widgets.settings import Setting

PEN = Setting(key="pen", label="Pen", default="line", options=("line", "frame"), help="")
WIDTH = Setting(key="width", label="Width", default=3, options=(3, 9), help="")


@mailbox.handler
def note(*, kind, points, pen, width):
    session.own("reports", list).append([kind, points])


def main():
    if not mailbox.connect():
        return
    with page("start", [PEN, WIDTH]):
        image = np.ones((200, 300), np.float32)
        brush = Brush(
            pens=[Pen("line", "Line", "red"), Pen("frame", "Frame", "blue", tool="box")],
            pen=PEN,
            width=WIDTH,
            draw=mailbox.action(note),
            take=mailbox.action(note),
            history=MarkHistory(),
            image="",
        )
        Chart(directions(image, image, image > 0), "canvas", brush=brush).show()
        st.text(json.dumps(session.own("reports", list)))


app = st.App(main, routes=routes.ROUTES)
