"""LSP Explorer: `streamlit run app.py`."""

import streamlit as st

from lsp.paths import APP_ROOT
from lsp.ui.frame import report_failure, run_page

PAGES = {
    "start": ("Start", "school"),
    "orientation": ("Orientation", "fingerprint"),
    "locality": ("Locality", "radar"),
    "simulation": ("Simulation", "monitoring"),
    "compare": ("Compare", "bar_chart"),
    "sequences": ("Sequences", "abc"),
}


def main() -> None:
    pages = [
        st.Page(APP_ROOT / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:")
        for name, (title, icon) in PAGES.items()
    ]
    run_page(st.navigation(pages, position="top"))


# As a plain script, a deep link to a fresh server would skip this file for the pages/ folder.
app = st.App(main, on_script_error=report_failure)

if st.runtime.exists() and __name__ == "__main__":  # Run as a script, as AppTest does.
    main()
