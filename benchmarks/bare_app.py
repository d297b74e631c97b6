"""The least that a Streamlit app with a figure can be: the floor under any time to start."""

import streamlit as st

st.plotly_chart({"data": [{"y": [0, 1]}], "layout": {"shapes": [{"type": "path", "path": "M0,0"}]}})
