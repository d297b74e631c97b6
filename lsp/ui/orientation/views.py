"""The Orientation page's figure, in each of its views."""

from collections.abc import Mapping

import streamlit as st

from lsp.core.arrays import Array
from lsp.fingerprint.enhancement import enhance
from lsp.fingerprint.exports import angle_rows
from lsp.fingerprint.field import score
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import REFERENCES, Print
from lsp.plots import orientation as plots
from lsp.plots.style import Figure
from lsp.ui.orientation import controls, correcting, explanation, learning, scores, tuning
from lsp.ui.orientation.result import PrintResult, current_choice, pinned_result, result_of
from lsp.ui.runtime.calls import Call
from lsp.ui.runtime.feedback import Prompt
from lsp.ui.runtime.preview import Preview
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.settings import values

_WITH_CONTROLS = {
    "tune": tuning.show,
    "explain": explanation.show,
    "correct": correcting.show,
    "learned": learning.show,
}
_NEED_A_PRINT = ("error", "period", "histogram", "explain", "enhanced")
_POINTS_LEGEND = "Circles mark cores, and triangles deltas."


def show(result: PrintResult, view: str, pinned: PrintResult | None) -> None:
    if chart := _chart(result, view, pinned):
        chart.show()
    else:
        _WITH_CONTROLS[view](result)
    if view == "side-by-side":
        _pin_button()


def preview(item: Print) -> Preview | None:
    """The picture and the scores for a slider that is still moving."""
    result = result_of(current_choice(), item)
    chart = _chart(result, controls.VIEW.value, pinned_result(item))
    if chart is None:
        return None
    return Preview(figures={chart.name: chart.drawn}, metrics=scores.texts(result))


def _pin_button() -> None:
    if controls.PIN.value:
        label, help = "Unpin", "Forget the pinned settings."
    else:
        label, help = "Pin these settings", "Keep them, to see beside the next ones."

    def toggle() -> None:
        if controls.PIN.value:
            controls.PIN.set("")
        else:
            controls.PIN.keep(values(controls.TUNED))

    st.button(label, key="pin", help=help, on_click=toggle, icon=":material/push_pin:")


def _chart(result: PrintResult, view: str, pinned: PrintResult | None) -> Chart | None:
    """The view, if it is one chart. This calls nothing of Streamlit, so a preview may use it."""
    if view in _NEED_A_PRINT and not result.prediction.found_print:
        view = "directions"
    if view in _WITH_CONTROLS:
        return None
    if view == "enhanced":
        return _enhanced(result)
    if view == "histogram":
        return _histogram(result)
    if view == "side-by-side":
        return _pair(result, pinned) if pinned else _against_others(result)
    return _field(result, colour=view)


def _histogram(result: PrintResult) -> Chart:
    reference = REFERENCES[result.prediction.item.label_source]
    angle, label = result.field.attribute("angle"), Call(label_of, result.shown)
    return Chart(
        Call(plots.histogram, angle, label, result.call.attribute("scored"), reference),
        "histogram",
        "Each bin is 5° wide. 0° and 180° are the same direction.",
        title=f"The spread of the ridge directions: {result.describe()}",
    )


def _enhanced(result: PrintResult) -> Chart:
    image, field = result.prediction.image, result.prediction.field
    fig = plots.enhanced_pair(result.original(), enhance(image, field), field.mask)
    plots.put_points(fig, result.points(), panel=1)
    return Chart(
        result.finish(fig),
        "field",
        "The print is filtered along the predicted ridges. Where the field is wrong, it turns grey "
        f"or its ridges differ from the print's. {_POINTS_LEGEND}",
        table=result.field_table(),
        title=f"The enhanced print: {result.describe()}",
    )


def _coloured(result: PrintResult, colour: str) -> tuple[Figure, str, str]:
    """The print in these colours, what they show, and a caption."""
    item, image, field = result.prediction.item, result.prediction.image, result.prediction.field
    if colour == "hue":
        fig = plots.hue_map(image, field.angle, field.mask)
        return fig, "Ridge directions", "Each direction has the colour of that spoke."
    if colour == "confidence":
        if not result.model.has_confidence:
            raise Prompt("This saved model cannot tell how sure it is. Train it again to see that.")
        caption = "The colour is how firmly the patches agree. Errors gather where that is low."
        return plots.confidence_map(image, field.confidence, field.mask), "Confidence", caption
    if colour == "period":
        caption = "The colour is the distance from one ridge to the next."
        return plots.period_map(image, field.periods, field.mask), "The ridge period", caption
    if result.is_own_reference:
        raise Prompt(
            "This print has no label, and this is the default model's own field. Add a label "
            "file, or change a setting to see how the field departs from this one."
        )
    measure = "difference from" if item.given is None else "error against"
    subject = f"The {measure} {REFERENCES[item.label_source]}"
    fig = plots.error_map(image, field.angle, label_of(item), result.prediction.scored)
    return fig, subject, f"{subject} gives each pixel its colour."


def _field(result: PrintResult, colour: str) -> Chart:
    item, image, field = result.prediction.item, result.prediction.image, result.prediction.field
    if colour == "directions":
        fig = plots.directions(image, field.angle, field.mask, picture=result.backdrop())
        subject, caption = "Ridge directions", "Drag a box to zoom in, and point to read the angle."
    else:
        fig, subject, caption = _coloured(result, colour)
        plots.put_field_over_colours(fig, field)
    plots.put_user_strokes(fig, item.corrections.strokes)
    plots.put_points(fig, result.points())
    if controls.GRID.value:
        model = result.model
        plots.put_patch_grid(
            fig,
            image.shape,
            size=model.patch_size,
            stride=model.stride,
            wrap=model.edges == "wrap",
            scale=field.scale,
        )
    return Chart(
        result.finish(fig),
        "field",
        f"{_POINTS_LEGEND} {caption}",
        table=result.field_table(),
        title=f"{subject}: {result.describe()}",
    )


def _titled(name: str, angle: Array, result: PrintResult) -> str:
    if not result.prediction.scored.any():
        return name
    found = score(angle, label_of(result.prediction.item), result.prediction.scored)
    return f"{name}: {found.rmsd:.1f}°"


def _panels(
    fig: Figure, result: PrintResult, fields: Mapping[str, Call[Array]], *, caption: str, title: str
) -> Chart:
    table = Call(angle_rows, result.field.attribute("mask"), **fields)
    return Chart(result.finish(fig, readout=False), "field", caption, table=table, title=title)


def _against_others(result: PrintResult) -> Chart:
    item, image, field = result.prediction.item, result.prediction.image, result.prediction.field
    reference = REFERENCES[item.label_source]
    fields = {"reference": Call(label_of, result.shown)}
    titled = {reference.removeprefix("the ").capitalize(): label_of(item)}
    if not result.is_own_reference:
        fields["estimator"] = result.field.attribute("angle")
        titled[_titled("This model", field.angle, result)] = field.angle
    if sobel := result.sobel():
        fields["sobel"] = sobel
        titled[_titled("Sobel", sobel.value, result)] = sobel.value
    return _panels(
        plots.side_by_side(image, titled, result.prediction.scored, picture=result.backdrop()),
        result,
        fields,
        caption=f"The titles give the RMSD from {reference}. Pin these settings to compare them "
        "with others here.",
        title=f"Side by side, with the RMSD from {reference}: {result.describe()}",
    )


def _changes() -> str:
    kept, now = controls.PIN.tuned or {}, values(controls.TUNED)
    changes = [
        f"{setting.label} from {setting.title_of(kept[setting.key]) or 'none'} to "
        f"{setting.title_of(now[setting.key]) or 'none'}"
        for setting in controls.TUNED
        if kept[setting.key] != now[setting.key]
    ]
    if not changes:
        return "Now change a setting, and see what it does."
    return f"Since the pin you have changed: {'; '.join(changes)}."


def _pair(result: PrintResult, pinned: PrintResult) -> Chart:
    now, kept = result.prediction.field, pinned.prediction.field
    reference = REFERENCES[result.prediction.item.label_source]
    titled = {
        _titled("Pinned", kept.angle, pinned): kept.angle,
        _titled("Now", now.angle, result): now.angle,
    }
    *_, pinned_settings = pinned.describe().splitlines()
    mask = now.mask & kept.mask
    return _panels(
        plots.pair(result.prediction.image, titled, mask, picture=result.backdrop()),
        result,
        {"pinned": pinned.field.attribute("angle"), "now": result.field.attribute("angle")},
        caption=f"{_changes()} The first two titles give the RMSD from {reference}.",
        title=f"Two settings, with the RMSD from {reference}: {result.describe()}\n"
        f"Pinned: {pinned_settings}",
    )
