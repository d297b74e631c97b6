"""Saving a tab's work to a file, replacing it with a file's, and forgetting it."""

from collections.abc import Callable

from lsp.io.files import damage_reported
from lsp.io.workspaces import read_workspace, workspace_bytes
from lsp.ui.orientation import panel
from lsp.ui.runtime import memory, session
from lsp.ui.widgets import live, settings
from lsp.ui.workspace.contents import current_workspace, store_of, tab_objects


def file_maker() -> Callable[[], bytes]:
    """A function, for any thread, that writes this tab's workspace as it then is."""
    tab, values = session.tab(), session.current_settings()

    def make() -> bytes:
        with session.acting_for(tab, values):
            return workspace_bytes(current_workspace())

    return make


def open_workspace(data: bytes) -> None:
    """Put a file's work in the place of this tab's. Call this from a callback.

    Raises:
        InputError: if the file cannot be used. The tab is then as it was.
    """
    workspace = read_workspace(data, admit=memory.admit)
    with damage_reported("The workspace is damaged", "Copy it again."):
        objects = tab_objects(workspace)
        stores = [(run.experiment, run.settings, store_of(run)) for run in workspace.runs]
    forget_everything()
    session.tab().objects.update(objects)
    for store in stores:
        live.put_store(*store)
    panel.return_to_print(workspace.shown)
    settings.unread_words().update(workspace.settings)


def forget_everything() -> None:
    """Free this tab's work, and put its controls back. Call this from a callback."""
    session.tab().empty()
    session.reset_settings()
    memory.return_to_system()
