"""The Correct view: strokes, paint and boxes on the picture itself."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from lsp.core.threads import Progress
from lsp.errors import InputError
from lsp.fingerprint.corrections import SMALLEST_BOX, UNCORRECTED, Box, Paint, Stroke
from lsp.fingerprint.finder.finding import print_regions
from lsp.fingerprint.locating import finding_of
from lsp.fingerprint.prints import Print
from lsp.plots import orientation as plots
from lsp.plots.style import BLUE, GREEN, GREY, ask_of_page
from lsp.ui.orientation import controls, lessons
from lsp.ui.orientation.result import PrintResult, encode
from lsp.ui.prints.corrections import correction_history, key_of
from lsp.ui.prints.library import library
from lsp.ui.prints.sources import given_print
from lsp.ui.runtime import mailbox
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.runtime.feedback import counted
from lsp.ui.widgets.brush import Brush, Pen, Step
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.files import download

Points = Sequence[Sequence[float]]

_HEIGHT = 450
_STROKE_WIDTH = 0.35  # In ridge periods.
_BY_TOUCH = "On a touch screen, first tap **{}** under the picture."
_CAPTIONS = {
    "stroke": "Draw along the true ridges where the field is wrong.",
    "in": "Paint over the ridges that the tinted mask leaves out.",
    "out": "Paint over what the tinted mask should leave out.",
}


def show(result: PrintResult) -> None:
    if controls.TOOL.value == "crop":
        _show_crops(result)
    else:
        _show_marks(result)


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
            "give it to lsp.read_prints or a command, and the corrections are back.",
        )


def _corner(item: Print) -> tuple[int, int]:
    """Where the pixels of a print, which may be a crop, start in its whole image."""
    return (item.box.left, item.box.top) if item.box else (0, 0)


def _brush(result: PrintResult, *, corner: tuple[int, int]) -> Brush:
    """For a picture that starts at this `corner` of the whole image."""
    image, title = key_of(result.prediction.item), controls.TOOL.title_of
    width = _STROKE_WIDTH * result.prediction.field.working_period
    return Brush(
        pens=[
            Pen("stroke", title("stroke"), plots.STROKE_COLOUR, width=width),
            Pen("in", title("in"), GREEN),
            Pen("out", title("out"), GREY),
            Pen("crop", title("crop"), BLUE, tool="box"),
        ],
        pen=controls.TOOL,
        width=controls.BRUSH,
        unit=max(max(result.prediction.image.shape) / 100, 1),  # It looks alike on any image.
        draw=mailbox.action(draw, image=image, corner=corner),
        take=mailbox.action(take_step, image=image),
        history=correction_history(),
        image=image,
    )


def _pieces(image: str) -> list[Print]:
    """The print that has these pixels, or its crops."""
    if pieces := [item for item in library().prints.values() if key_of(item) == image]:
        return pieces
    raise InputError("That image has been removed, so nothing can be drawn on it.")


@mailbox.handler
def take_step(*, image: str, step: Step) -> None:
    correction_history().take(step, image)


@mailbox.handler
def draw(
    *, image: str, corner: Sequence[int], kind: str, points: Points, pen: str, width: float
) -> None:
    pieces, places = _pieces(image), np.add(points, corner).tolist()
    item, own = pieces[0], correction_history()
    if kind == "box":
        _crop_to(item, places)
    elif pen == "crop":
        _click_box(item, *places[0])
    elif pen != "stroke":
        paint = Paint(places, radius=width / 2, inside=pen == "in")
        own.correct(item, own.of(item).with_marks([paint]))
    elif kind == "stroke":
        if not any(
            Stroke(np.subtract(places, _corner(piece)).tolist()).crosses(finding_of(piece).mask)
            for piece in pieces
        ):
            raise InputError("The stroke is off the print. Paint the mask in there first.")
        own.correct(item, own.of(item).with_stroke(places))


def paint_all(item: Print) -> None:
    """Put all of a print's pixels into its mask."""
    own, (height, width) = correction_history(), item.image.shape
    centre = np.add(_corner(item), (width / 2, height / 2))
    radius = math.hypot(height, width) / 2 + 2
    own.correct(item, own.of(item).with_paint([centre], radius=radius, inside=True))


def _show_marks(result: PrintResult) -> None:
    item, field, tool = result.prediction.item, result.prediction.field, controls.TOOL.value
    fig = plots.directions(
        result.prediction.image,
        field.angle,
        field.mask,
        height=_HEIGHT,
        picture=result.backdrop(),
        whole=tool == "in",  # Otherwise the print itself needs the room, above all on a phone.
    )
    if tool == "stroke":
        plots.put_points(fig, result.points())
    else:
        plots.put_mask(fig, field.mask)
    plots.put_user_strokes(fig, item.corrections.strokes)
    Chart(
        result.finish(fig),
        "field",
        f"{_CAPTIONS[tool]} {_BY_TOUCH.format('Stroke')}",
        table=result.field_table(),
        title=f"Corrections: {result.describe()}",
        brush=_brush(result, corner=_corner(item)),
    ).show()


@cached("Finding the prints")
def _regions(whole: Print, progress: Progress) -> list[Box]:
    return [
        Box(number=0, left=left, top=top, right=right, bottom=bottom)
        for (top, left, bottom, right), _, _ in print_regions(finding_of(whole, progress=progress))
        if min(bottom - top, right - left) >= SMALLEST_BOX
    ]


def _offered(item: Print) -> list[Box]:
    """The finder's regions of the whole image that no crop holds yet."""
    corrections = correction_history().of(item)
    paint = UNCORRECTED.with_marks(corrections.paints)
    whole = (item.whole or item).read_as(masks="finder", corrections=paint)
    return [
        region
        for region in _regions(given_print(whole))
        if not any(box.holds(*region.centre) for box in corrections.boxes)
    ]


def _add_boxes(item: Print, boxes: Sequence[Box]) -> None:
    corrections = correction_history().of(item)
    for box in boxes:
        corrections = corrections.with_box(
            left=box.left, top=box.top, right=box.right, bottom=box.bottom
        )
    correction_history().correct(item, corrections)


def _crop_to(item: Print, corners: Points) -> None:
    x, y = np.clip(np.add(corners, 0.5), 0, (item.whole or item).image.shape[::-1]).T
    left, top = math.floor(x.min()), math.floor(y.min())
    right, bottom = math.ceil(x.max()), math.ceil(y.max())
    _add_boxes(item, [Box(number=0, left=left, top=top, right=right, bottom=bottom)])


def _click_box(item: Print, x: float, y: float) -> None:
    own = correction_history()
    if held := [box for box in own.of(item).boxes if box.holds(x, y)]:
        own.correct(item, own.of(item).without(held[-1:]))
    else:
        _add_boxes(item, [region for region in _offered(item) if region.holds(x, y)][:1])


def _show_crops(result: PrintResult) -> None:
    item = result.prediction.item
    image, offered = (item.whole or item).image, _offered(item)
    fig = plots.whole_image(encode(Given(lambda: image, key=key_of(item))), image.shape, _HEIGHT)
    boxes = correction_history().of(item).boxes
    plots.put_boxes(fig, boxes, offered=offered)
    Chart(
        ask_of_page(fig, zoom=key_of(item)),
        "field",
        "Drag a box around each print, or click a dashed one, which the finder offers. Each box "
        f"becomes a print of the library, and a click removes it. {_BY_TOUCH.format('Box')}",
        table=Call(list, [vars(box) for box in boxes]),
        title=f"The crops of {item.whole_name}",
        brush=_brush(result, corner=(0, 0)),
    ).show()
    if offered and st.button(
        f"Crop to the finder's {counted(len(offered), 'region')}",
        help="Make a print of each dashed box.",
        icon=":material/crop:",
    ):
        _add_boxes(item, offered)
        st.rerun()
