"""The Correct view: strokes, paint and boxes on the picture itself, with undo."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import streamlit as st

from lsp.core.threads import Progress
from lsp.errors import InputError
from lsp.fingerprint.corrections import SMALLEST_BOX, UNCORRECTED, Box, Paint, Stroke
from lsp.fingerprint.finder.finding import print_regions
from lsp.fingerprint.locating import finding_of
from lsp.fingerprint.prints import Print
from lsp.plots import orientation
from lsp.plots.orientation import directions
from lsp.plots.pictures import data_uri
from lsp.plots.style import GREEN, GREY, ask_of_page
from lsp.ui.orientation import controls, lessons
from lsp.ui.orientation.pictures import backdrop, finish_picture, points_of
from lsp.ui.orientation.scene import Scene
from lsp.ui.prints.corrections import correction_history, key_of
from lsp.ui.prints.library import library
from lsp.ui.runtime.feedback import as_text
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import Point, chart, download

_HEIGHT = 450
_STROKE_WIDTH = 0.35  # In ridge periods.
_BY_TOUCH = "On a touch screen, first tap **{}** under the picture."
_CAPTIONS = {
    "stroke": "Draw along the true ridges where the field is wrong.",
    "in": "Paint over the ridges that the tinted mask leaves out.",
    "out": "Paint over what the tinted mask should leave out.",
}

_WHOLE_PICTURES: Shelf[str] = Shelf(name="whole_pictures", doing="Drawing the image", keep=1)
_REGIONS: Shelf[list[Box]] = Shelf(name="regions", doing="Finding the prints", keep=2)


def show(scene: Scene) -> None:
    item = scene.prediction.item
    with st.container(horizontal=True, vertical_alignment="center"):
        tool = controls.TOOL.show(label_visibility="collapsed")
        if tool in ("in", "out"):
            controls.BRUSH.show(label_visibility="collapsed", width=140)
        _undo_buttons(item)
    if tool == "crop":
        _crop(item)
    else:
        _draw(scene, tool)


def actions() -> None:
    """Learning from the corrections, and taking them away."""
    available, learned = lessons.available(), lessons.learned()

    def learn() -> None:
        lessons.learn()
        controls.VIEW.set("learned")

    st.button(
        "Learn from my corrections",
        help="Adapt the model to the strokes on all your prints, so that it reads similar regions "
        "of other prints in the same way.",
        on_click=learn,
        disabled=not available or available.key == learned.key,
        type="primary",
        icon=":material/school:",
    )
    own, prints = correction_history(), library().prints
    if any(map(own.of, prints.values())):
        download(
            "Corrections (ZIP)",
            "corrections.zip",
            partial(own.archive, prints),
            help="It holds a label file for each corrected image. Upload it with those images, or "
            "give it to `lsp.read_prints` or a command, and the corrections are back.",
        )


def _undo_buttons(item: Print) -> None:
    own = correction_history()
    st.button(
        "Undo",
        help="Take back the last change to this image.",
        on_click=partial(own.undo, item),
        disabled=not own.can_undo(item),
        type="tertiary",
        icon=":material/undo:",
    )
    st.button(
        "Clear",
        help="Remove all strokes, paint and boxes from this image. That can be undone too.",
        on_click=partial(own.change, item, UNCORRECTED),
        disabled=not own.of(item),
        type="tertiary",
    )


@contextmanager
def _refusal_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.toast(as_text(str(error)))


def _draw(scene: Scene, tool: str) -> None:
    item, field = scene.prediction.item, scene.prediction.field
    radius = controls.BRUSH.value * _brush_unit(scene) / 2

    def stroked(points: list[Point]) -> None:
        with _refusal_shown():
            if tool != "stroke":
                correction_history().draw(
                    item, Paint(tuple(points), radius=radius, inside=tool == "in")
                )
            elif not (stroke := Stroke(tuple(points))).crosses(field.mask):
                raise InputError("The stroke is off the print. Paint the mask in there first.")
            else:
                correction_history().draw(item, stroke)

    fig = directions(
        scene.prediction.image,
        field.angle,
        field.mask,
        height=_HEIGHT,
        picture=backdrop(scene),
        whole=True,
    )
    if tool == "stroke":
        orientation.put_points(fig, points_of(scene))
        brush = {"colour": orientation.STROKE_COLOUR, "width": _STROKE_WIDTH * field.working_period}
    else:
        orientation.put_mask(fig, field.mask)
        brush = {"colour": GREEN if tool == "in" else GREY, "width": 2 * radius}
    orientation.put_user_strokes(fig, item.corrections.strokes)
    chart(
        ask_of_page(finish_picture(fig, scene), tool="stroke", brush=brush),
        "field",
        f"{_CAPTIONS[tool]} {_BY_TOUCH.format('Stroke')}",
        scene.field_csv,
        clicked=None if tool == "stroke" else lambda x, y: stroked([(x, y)]),
        stroked=stroked,
        title=f"Corrections: {scene.describe()}",
    )


def _brush_unit(scene: Scene) -> float:
    """A hundredth of the image's longer side, so that a brush looks alike on any image."""
    return max(max(scene.prediction.image.shape) / 100, 1)


def _offered(item: Print) -> list[Box]:
    """The finder's regions of the whole image that no crop holds yet."""
    corrections = correction_history().of(item)
    paint = UNCORRECTED.with_marks(corrections.paints)
    whole = (item.whole or item).read_as(masks="finder", corrections=paint)

    def find(progress: Progress) -> list[Box]:
        return [
            Box(number=0, left=left, top=top, right=right, bottom=bottom)
            for top, left, bottom, right in print_regions(finding_of(whole, progress=progress))
            if min(bottom - top, right - left) >= SMALLEST_BOX
        ]

    regions = _REGIONS.get((key_of(item), paint.digest), find)
    return [
        region
        for region in regions
        if not any(box.holds(*region.centre) for box in corrections.boxes)
    ]


def _crop(item: Print) -> None:
    own, image = correction_history(), (item.whole or item).image
    offered = _offered(item)

    def add(*boxes: Box) -> None:
        corrections = own.of(item)
        with _refusal_shown():
            for box in boxes:
                corrections = corrections.with_box(
                    left=box.left, top=box.top, right=box.right, bottom=box.bottom
                )
        own.change(item, corrections)

    def boxed(*corners: Point) -> None:
        x, y = np.clip(np.add(corners, 0.5), 0, image.shape[::-1]).T
        left, top = math.floor(x.min()), math.floor(y.min())
        right, bottom = math.ceil(x.max()), math.ceil(y.max())
        with _refusal_shown():
            add(Box(number=0, left=left, top=top, right=right, bottom=bottom))

    def clicked(x: float, y: float) -> None:
        if held := [box for box in own.of(item).boxes if box.holds(x, y)]:
            own.change(item, own.of(item).without(held[-1:]))
        else:
            add(*[region for region in offered if region.holds(x, y)][:1])

    picture = _WHOLE_PICTURES.get(key_of(item), lambda _: data_uri(image))
    fig = orientation.whole_image(picture, image.shape, _HEIGHT)
    orientation.put_boxes(fig, own.of(item).boxes, offered=offered)
    chart(
        ask_of_page(fig, tool="box", zoom=key_of(item)),
        "field",
        "Drag a box around each print, or click a dashed one, which the finder offers. Each box "
        f"becomes a print of the library, and a click removes it. {_BY_TOUCH.format('Box')}",
        lambda: map(vars, own.of(item).boxes),
        clicked=clicked,
        boxed=boxed,
        title=f"The crops of {item.whole_name}",
    )
    if offered:
        st.button(
            f"Crop to the finder's {lessons.counted(len(offered), 'region')}",
            help="Make a print of each dashed box.",
            on_click=partial(add, *offered),
            icon=":material/crop:",
        )
