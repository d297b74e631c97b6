"""LSP Explorer: `streamlit run app.py`."""

import streamlit as st

from lsp.paths import APP_ROOT
from lsp.ui.runtime import internals, routes, warm_up, web_files
from lsp.ui.runtime.server import housekeeping, report_failure

PAGES = (
    "start",
    "orientation",
    "images",
    "locality",
    "simulation",
    "compare",
    "sequences",
    "tasks_and_losses",
    "workspace",
)


def main() -> None:
    web_files.preload()
    warm_up.wait_for_imports()
    # No icons: the browser would fetch a page's Material icon from Google, as its favicon.
    pages = [
        st.Page(APP_ROOT / "pages" / f"{name}.py", title=name.replace("_", " ").capitalize())
        for name in PAGES
    ]
    st.navigation(pages, position="top").run()


# As a plain script, a deep link to a fresh server would skip this file for the pages/ folder.
app = st.App(
    main,
    lifespan=housekeeping,
    routes=routes.ROUTES,
    middleware=routes.MIDDLEWARE,
    on_script_error=report_failure,
)

if internals.in_script_run() and __name__ == "__main__":  # Run as a script, as AppTest does.
    main()
