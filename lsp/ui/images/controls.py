"""The Images page's settings, and its sidebar."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lsp.evaluation.curves import CONTROLS
from lsp.imaging import masks, reading
from lsp.imaging.model import MODEL_PARAMETERS
from lsp.imaging.reading import MODELS, REGRESS, SEGMENT
from lsp.io.pixels import MOST_CHANNELS
from lsp.ui.widgets.patches import warn_of_gaps
from lsp.ui.widgets.settings import Setting, Tag, more, toggle

UPLOADS = "uploads"

SET = Setting(
    key="image_set",
    label="Images",
    default="textures",
    options={
        "textures": "mosaics of three textures",
        "coins": "coins",
        "tissue": "stained tissue",
        "noise": "noisy photographs",
        UPLOADS: "my uploads",
    },
    help="These are the inputs $x$. The examples are made from pictures that scikit-image ships.",
    kind="select",
)
TASK = Setting.of(reading.TASK, key="image_task", kind="buttons")
BLACK = Setting.of(masks.BLACK)
VALUES = Setting.of(masks.VALUES, key="mask_values")
HIDDEN_CHANNELS = Setting(
    key="hidden_channels",
    label="Channels shown",
    default=0,
    options=range(2**MOST_CHANNELS),  # One bit for each.
    help="Choose the channels in the picture. The model always learns from all of them.",
)
HOLD_OUT = toggle(
    "hold_out_image",
    label="Hold out the shown image",
    help="If another image is labelled, leave this one's labels out of the training, so that its "
    "score is a test score. An image that you paint on is not held out.",
    default=True,
)
BRUSH_WIDTH = Setting(
    key="brush_width",
    label="Brush width",
    default=9,
    options={width: f"{width} px" for width in (1, 3, 5, 9, 15, 25, 41, 81)},
    help="The brush is this many pixels of the image wide.",
)
CLASS = Setting(
    key="paint_with",
    label="Class",
    default=1,
    options=range(2**31),
    help="The brush paints this class.",
)
IMAGE = Tag(key="image", label="Image")
VIEW = Setting(
    key="image_view",
    label="View",
    default="result",
    options={
        "result": "Colour by result",
        "labels": "Colour by labels",
        "confidence": "Colour by confidence",
        "error": "Colour by error",
        "all": "All",
    },
    help="Choose how the prediction is shown.",
)
VIEWS = {"One image": ("result", "labels", "confidence", "error"), "All images": ("all",)}


def _model_controls(task: str) -> dict[str, Setting]:
    defaults = MODELS[task]().settings
    return {
        parameter.name: Setting.of(
            parameter,
            key=f"{task}_{parameter.name}",
            default=defaults[parameter.name],
            kind="number" if parameter.name == "seed" else "slider",
            has_curve=parameter.name in CONTROLS,
        )
        for parameter in MODEL_PARAMETERS
    }


MODEL = {task: _model_controls(task) for task in MODELS}
"""For each task, the control of each of its model's arguments."""

DATA_AND_MODEL = (
    SET,
    TASK,
    BLACK,
    VALUES,
    *(setting for own in MODEL.values() for setting in own.values()),
)
ALL = (*DATA_AND_MODEL, IMAGE, HOLD_OUT, CLASS, BRUSH_WIDTH, VIEW, HIDDEN_CHANNELS)


def task() -> str:
    """The one that is chosen for the uploads, or that the example is made for."""
    if SET.value == UPLOADS:
        return TASK.value
    return REGRESS if SET.value == "noise" else SEGMENT


def model_settings() -> dict[str, Any]:
    """The arguments of the task's model. The stride cannot exceed the patch size."""
    settings = {name: setting.value for name, setting in MODEL[task()].items()}
    return settings | {"stride": min(settings["stride"], settings["patch_size"])}


def sidebar(*, is_saved: bool) -> DeltaGenerator:
    """Draw the choice of images and the model's controls, and return the place for a legend.

    A model that `is_saved` has only its stride and its λ to change.
    """
    with st.sidebar:
        SET.show()
        with st.container():  # It keeps the controls below in their places.
            if SET.value == UPLOADS:
                TASK.show(disabled=is_saved, width="stretch")
        model = MODEL[task()]
        for name in CONTROLS:
            model[name].show(disabled=is_saved and name not in ("stride", "lam"))
        with (notes := st.container()):
            if model["stride"].value > model["patch_size"].value:
                warn_of_gaps(model["patch_size"].value)
        with more([HOLD_OUT]):
            HOLD_OUT.show()
            for name, setting in model.items():
                if name not in CONTROLS:
                    setting.show(disabled=is_saved)
    return notes
