"""Loading the engine while the browser loads the page, so that the first figure comes sooner.

The engine is imported inside the functions here, because the server must not wait for it.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
_FIRST_PAGE = "lsp.ui.tour.steps"
# Plotly uses pandas if that is in `sys.modules`, and fails while a table in another tab imports it.
_PAGE_MODULES = ("lsp.ui.widgets.frame", _FIRST_PAGE, "lsp.ui.uploads", "pandas")
_OBJECTS_PER_COLLECTION = 200_000  # At Python's usual 700, imports spend much time on collecting.

_importing = threading.Lock()


def wait_for_imports() -> None:
    """Two threads that import numba at once can be handed each other's half-made modules."""
    with _importing:
        pass


def _load() -> None:
    """Work out the first figure, which loads the kernels or else compiles them."""
    try:
        for module in _PAGE_MODULES:
            import_module(module)
    finally:
        _importing.release()
    import_module(_FIRST_PAGE).prepare_opening()


def _compile_the_rest() -> None:
    """Fill numba's cache, beginning with the kernels that `_load` needs last."""
    import numpy as np

    import lsp
    from lsp.core.angles import to_polar
    from lsp.imaging.patches import GridCover

    image = lsp.read_prints("sample:whorl")["sample:whorl"].image
    to_polar(image, image)
    cover = GridCover.of(image >= 0, size=20, stride=20, wrap=False, taper=False)
    cover.average([(slice(1), np.ones((1, 2, 400), np.float32))], channels=2)
    lsp.foreground_mask(image)
    lsp.OrientationModel.default().predict(image)


def _is_first_start() -> bool:
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or _PACKAGE)
    return os.access(cache, os.W_OK) and not any(cache.rglob("*.nbi"))


@contextmanager
def in_background() -> Iterator[None]:
    """numba compiles one kernel at a time, so on a first start a second process shares the work."""
    compiler = None
    if _is_first_start():
        compiler = subprocess.Popen([sys.executable, "-m", __name__], cwd=_PACKAGE.parent)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    _importing.acquire()
    threading.Thread(target=_load, name="lsp-warm-up").start()
    try:
        yield
    finally:
        if compiler:
            compiler.kill()
            compiler.wait()


if __name__ == "__main__":
    _compile_the_rest()
