"""Where the app's own files are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"

MEMORY_VARIABLE = "LSP_MEMORY_GB"
"""The environment variable in which the server looks for its budget of memory."""

MAIN_PAGES = ("start", "orientation", "locality", "simulation", "compare")
OTHER_PAGES = ("images", "sequences", "tasks_and_losses", "workspace")
PAGES = (*MAIN_PAGES, *OTHER_PAGES)
"""The scripts in `pages/`, whose names are their addresses too."""
