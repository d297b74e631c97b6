"""NumPy's file formats, read without trusting their headers."""

import io
import math
from typing import Any

import numpy as np

from lsp.core.arrays import Array
from lsp.io.decoding import damage_reported


def read_npy(data: bytes) -> Array:
    """The array in a `.npy` file. It runs no pickle, and allocates no more than it holds."""
    file = io.BytesIO(data)
    with damage_reported("The .npy file cannot be read", "Save it again with numpy.save."):
        if np.lib.format.read_magic(file) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(file)
        if math.prod(shape) * dtype.itemsize > len(data):
            raise ValueError("it is shorter than its header says")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def npz_bytes(**arrays: Any) -> bytes:
    """A compressed `.npz` file of arrays, numbers and strings."""
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()
