"""The Orientation page's figure, in each of its views."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.fingerprint.enhancement import enhance
from lsp.fingerprint.field import score
from lsp.fingerprint.model import label_of
from lsp.fingerprint.prints import REFERENCES, Print
from lsp.io.tables import Row, columns_to_rows
from lsp.plots import orientation as plots
from lsp.plots.orientation import put_points, put_user_strokes
from lsp.plots.style import Figure
from lsp.ui.orientation import controls, correcting, explanation, learning, scores, tuning
from lsp.ui.orientation.current import current_scenes
from lsp.ui.orientation.pictures import backdrop, finish_picture, original, points_of
from lsp.ui.orientation.scene import Scene
from lsp.ui.runtime.feedback import Prompt
from lsp.ui.runtime.preview import Preview
from lsp.ui.widgets.charts import chart
from lsp.ui.widgets.settings import values

_CSV_STEP = 8
_WITH_CONTROLS = {
    "tune": tuning.show,
    "explain": explanation.show,
    "correct": correcting.show,
    "learned": learning.show,
}
_POINTS_LEGEND = "Circles mark cores, and triangles deltas."


class Picture(NamedTuple):
    """A view that is one chart, with the arguments of `chart`."""

    fig: Figure
    name: str
    caption: str
    data: Callable[[], Iterable[Row] | bytes] | None
    title: str


def show(scene: Scene, view: str, pinned: Scene | None) -> None:
    if drawn := picture(scene, view, pinned):
        chart(drawn.fig, drawn.name, drawn.caption, drawn.data, title=drawn.title)
    else:
        _WITH_CONTROLS[view](scene)


def preview(item: Print) -> Preview | None:
    """The picture and the scores for a slider that is still moving."""
    scene, pinned = current_scenes(item)
    drawn = picture(scene, controls.VIEW.value, pinned)
    return drawn and Preview(figures={drawn.name: drawn.fig}, metrics=scores.texts(scene))


def picture(scene: Scene, view: str, pinned: Scene | None) -> Picture | None:
    """The view, if it is one chart. This calls nothing of Streamlit, so a preview may use it."""
    if view in ("error", "histogram", "explain", "enhanced") and not scene.prediction.found_print:
        view = "directions"
    if view in _WITH_CONTROLS:
        return None
    if view == "enhanced":
        return _enhanced(scene)
    if view == "histogram":
        return _histogram(scene)
    if view == "side-by-side":
        return _pair(scene, pinned) if pinned else _against_others(scene)
    return _one_picture(scene, view)


def _histogram(scene: Scene) -> Picture:
    item, field = scene.prediction.item, scene.prediction.field
    reference = REFERENCES[item.label_source]
    return Picture(
        fig=plots.histogram(field.angle, label_of(item), scene.prediction.scored, reference),
        name="histogram",
        caption="Each bin is 5° wide. 0° and 180° are the same direction.",
        data=None,
        title=f"The spread of the ridge directions: {scene.describe()}",
    )


def _enhanced(scene: Scene) -> Picture:
    image, field = scene.prediction.image, scene.prediction.field
    fig = plots.enhanced_pair(original(scene), enhance(image, field), field.mask)
    put_points(fig, points_of(scene), panel=1)
    return Picture(
        fig=finish_picture(fig, scene),
        name="field",
        caption="The print is filtered along the predicted ridges. Where the field is wrong, it "
        f"turns grey or its ridges differ from the print's. {_POINTS_LEGEND}",
        data=scene.field_csv,
        title=f"The enhanced print: {scene.describe()}",
    )


def _one_picture(scene: Scene, view: str) -> Picture:
    item, image, field = scene.prediction.item, scene.prediction.image, scene.prediction.field
    if view == "hue":
        fig = plots.hue_map(image, field.angle, field.mask)
        subject, caption = "Ridge directions", "Each direction has the colour of that spoke."
    elif view == "error":
        if scene.is_own_reference:
            raise Prompt(
                "This print has no label, and this is the default model's own field. Add a label "
                "file, or change a setting to see how the field departs from this one."
            )
        fig = plots.error_map(image, field.angle, label_of(item), scene.prediction.scored)
        measure = "difference from" if item.given is None else "error against"
        subject = f"The {measure} {REFERENCES[item.label_source]}"
        caption = f"{subject} is shown at each pixel."
    elif view == "confidence":
        fig = plots.confidence_map(image, field.confidence, field.mask)
        subject = "Confidence"
        caption = (
            "This is how firmly the patches over a pixel agree. Errors gather where it is low."
        )
    else:
        fig = plots.directions(image, field.angle, field.mask, picture=backdrop(scene))
        put_user_strokes(fig, item.corrections.strokes)
        put_points(fig, points_of(scene))
        subject = "Ridge directions"
        caption = f"{_POINTS_LEGEND} Drag a box to zoom in, and point to read the angle."
    if controls.GRID.value:
        model = scene.model
        plots.put_patch_grid(
            fig,
            image.shape,
            size=model.patch_size,
            stride=model.stride,
            wrap=model.edges == "wrap",
            scale=field.scale,
        )
    finish_picture(fig, scene)
    return Picture(fig, "field", caption, scene.field_csv, title=f"{subject}: {scene.describe()}")


def _titled(name: str, angle: Array, scene: Scene) -> str:
    if not scene.prediction.scored.any():
        return name
    found = score(angle, label_of(scene.prediction.item), scene.prediction.scored)
    return f"{name}: {found.rmsd:.1f}°"


def _panels(
    fig: Figure, scene: Scene, fields: dict[str, Array], *, caption: str, title: str
) -> Picture:
    def rows() -> list[Row]:
        height, width = scene.prediction.image.shape
        y, x = np.mgrid[0:height:_CSV_STEP, 0:width:_CSV_STEP]
        angles = {f"{name}_radians": angle[y, x] for name, angle in fields.items()}
        return columns_to_rows(
            x=x, y_down=y, foreground=scene.prediction.field.mask[y, x], **angles
        )

    return Picture(finish_picture(fig, scene, readout=False), "field", caption, rows, title=title)


def _against_others(scene: Scene) -> Picture:
    item, image, field = scene.prediction.item, scene.prediction.image, scene.prediction.field
    reference = REFERENCES[item.label_source]
    fields = {"reference": label_of(item)}
    titled = {reference.removeprefix("the ").capitalize(): label_of(item)}
    if not scene.is_own_reference:
        fields["estimator"] = titled[_titled("This model", field.angle, scene)] = field.angle
    if (sobel := scene.sobel()) is not None:
        fields["sobel"] = titled[_titled("Sobel", sobel, scene)] = sobel
    return _panels(
        plots.side_by_side(image, titled, scene.prediction.scored, picture=backdrop(scene)),
        scene,
        fields,
        caption=f"The titles give the RMSD from {reference}. Press **Pin** in the sidebar to "
        "compare two settings here.",
        title=f"Side by side, with the RMSD from {reference}: {scene.describe()}",
    )


def _changes() -> str:
    kept, now = controls.PIN.tuned or {}, values(controls.TUNED)
    changes = [
        f"{setting.label} from {setting.title_of(kept[setting.key])} to "
        f"{setting.title_of(now[setting.key])}"
        for setting in controls.TUNED
        if kept[setting.key] != now[setting.key]
    ]
    if not changes:
        return "Now change a setting, and see what it does."
    return f"Since the pin you have changed: {'; '.join(changes)}."


def _pair(scene: Scene, pinned: Scene) -> Picture:
    now, kept = scene.prediction.field, pinned.prediction.field
    reference = REFERENCES[scene.prediction.item.label_source]
    titled = {
        _titled("Pinned", kept.angle, pinned): kept.angle,
        _titled("Now", now.angle, scene): now.angle,
    }
    *_, pinned_settings = pinned.describe().splitlines()
    return _panels(
        plots.pair(scene.prediction.image, titled, now.mask & kept.mask, picture=backdrop(scene)),
        scene,
        {"pinned": kept.angle, "now": now.angle},
        caption=f"{_changes()} The first two titles give the RMSD from {reference}.",
        title=f"Two settings, with the RMSD from {reference}: {scene.describe()}\n"
        f"Pinned: {pinned_settings}",
    )
