"""The settings of `Segmenter` and `ImageRegressor`. Each class has its own defaults."""

from dataclasses import replace
from typing import Any

from lsp.core import parameters as core
from lsp.core.parameters import Parameter
from lsp.imaging import parameters as imaging

PATCH_SIZE = replace(imaging.PATCH_SIZE, limits=(2, 32), offered=range(2, 17))
STRIDE = replace(imaging.STRIDE, offered=range(1, 17))

MODEL_PARAMETERS: tuple[Parameter[Any], ...] = (
    PATCH_SIZE,
    STRIDE,
    core.LAM,
    core.BANDWIDTH,
    core.N_SAMPLES,
    core.N_CENTERS,
    core.SEED,
)
