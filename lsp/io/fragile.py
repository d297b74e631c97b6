"""Decoders that a damaged file can crash. They run in a process of their own.

That process imports this module, which therefore imports nothing slow.
"""

import atexit
import io
import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

_IDLE_SECONDS = 10  # The process then ends, and with it whatever it has seen.
_PATIENCE_SECONDS = 120

_lock = threading.Lock()  # One at a time, so that a crash takes no other file with it.


def wsq_values(data: bytes) -> Any:
    import wsq  # noqa: F401  (registers itself with Pillow)
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(data), formats=["WSQ"]))


def lossless_jpeg_values(data: bytes) -> Any:
    """Pillow rejects the way in which NBIS numbers the Huffman tables."""
    import imagecodecs

    return np.squeeze(imagecodecs.ljpeg_decode(data))


def _keep_quiet() -> None:
    """What a decoder prints of a damaged file reaches the user as an error."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


@cache
def _process() -> Any:
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(max_workers=1, timeout=_IDLE_SECONDS, initializer=_keep_quiet)


atexit.register(_process.cache_clear)  # Later, loky's own modules may be gone.


def decode_apart(decoder: Callable[[bytes], Any], data: bytes) -> Any:
    """What one of the decoders above gives. After any fault, the next file gets a new process."""
    from loky import BrokenProcessPool

    with _lock:
        try:
            return _process().submit(decoder, data).result(_PATIENCE_SECONDS)
        except Exception as error:
            _process().shutdown(kill_workers=True)
            _process.cache_clear()
            if isinstance(error, BrokenProcessPool | TimeoutError):
                raise ValueError("its decoder broke down") from None
            raise
