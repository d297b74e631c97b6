"""A page with one chart, which writes down everything that the chart reports."""

import json

import numpy as np
import streamlit as st

from lsp.plots.orientation import directions
from lsp.ui.runtime import routes
from lsp.ui.widgets.charts import chart
from lsp.ui.widgets.frame import page


def main():
    with page("Gestures"):
        reports = st.session_state.setdefault("reports", [])
        image = np.ones((200, 300), np.float32)
        chart(
            directions(image, image, image > 0),
            "canvas",
            clicked=lambda x, y: reports.append(["click", [[x, y]]]),
            boxed=lambda first, last: reports.append(["box", [first, last]]),
            stroked=lambda points: reports.append(["stroke", points]),
        )
        st.text(json.dumps(reports))


app = st.App(main, routes=routes.ROUTES)
