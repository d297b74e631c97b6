"""LSP Explorer: `streamlit run app.py`."""

import streamlit as st

from lsp.paths import APP_ROOT, MAIN_PAGES, OTHER_PAGES
from lsp.ui.runtime import internals, mailbox, routes, warm_up
from lsp.ui.runtime.server import housekeeping, report_failure


def main() -> None:
    # No icons: the browser would fetch a page's Material icon from Google, as its favicon.
    sections = {
        section: [
            st.Page(APP_ROOT / "pages" / f"{name}.py", title=name.replace("_", " ").capitalize())
            for name in names
        ]
        for section, names in {"": MAIN_PAGES, "More": OTHER_PAGES}.items()
    }
    page = st.navigation(sections, position="top")
    if mailbox.connect():
        warm_up.wait_for_imports()
        page.run()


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
