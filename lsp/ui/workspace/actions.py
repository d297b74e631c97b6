"""Saving a tab's work to a file, replacing it with a file's, and forgetting it."""

from lsp.io.files import damage_reported
from lsp.io.workspaces import Workspace, read_workspace, workspace_bytes
from lsp.ui import demos
from lsp.ui.compare import controls as compare
from lsp.ui.images import controls as images
from lsp.ui.images.state import show_image
from lsp.ui.locality import controls as locality
from lsp.ui.orientation import controls as orientation
from lsp.ui.prints import choice
from lsp.ui.runtime import memory, session
from lsp.ui.sequences import controls as sequences
from lsp.ui.simulation import controls as simulation
from lsp.ui.tour import steps
from lsp.ui.widgets import live
from lsp.ui.widgets.settings import read_words
from lsp.ui.workspace.contents import current_workspace, store_of, tab_objects

PAGE_SETTINGS = {
    "start": steps.ALL,
    "orientation": orientation.ALL,
    "locality": locality.ALL,
    "simulation": simulation.ALL,
    "compare": compare.ALL,
    "images": images.ALL,
    "sequences": sequences.ALL,
    "tasks_and_losses": demos.ALL,
}


def workspace_file() -> bytes:
    return workspace_bytes(current_workspace())


def open_workspace(data: bytes) -> list[str]:
    """Put a file's work in the place of this tab's, and name the settings that are not offered.

    Raises:
        InputError: if the file cannot be used. The tab is then as it was.
    """
    workspace = read_workspace(data, admit=memory.admit)
    with damage_reported("The workspace is damaged", "Copy it again."):
        objects = tab_objects(workspace)
        stores = [(run, store_of(run)) for run in workspace.runs]
    forget_everything()
    tab, refused = session.tab(), []
    tab.objects.update(objects)
    for run, store in stores:
        live.stores(run.experiment)[run.settings] = store
    for page, settings in PAGE_SETTINGS.items():
        tab.addresses[page], unread = read_words(workspace.addresses.get(page, {}), settings)
        refused += [setting.label for setting in unread]
    _return_to_shown(workspace)
    return refused


def _return_to_shown(workspace: Workspace) -> None:
    for page, name in workspace.shown.items():
        with session.on_page(page):
            if page == "images":
                show_image(name)
            elif item := choice.print_named(name):
                point = [setting.value for setting in choice.POINT]
                choice.show_print(item)
                for setting, value in zip(choice.POINT, point, strict=True):
                    setting.set(value)


def forget_everything() -> None:
    """Free this tab's work, and put every page back to its defaults."""
    session.tab().empty()
    memory.return_to_system()
