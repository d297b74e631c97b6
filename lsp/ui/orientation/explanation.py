"""The Explain view: a clicked pixel's patch, its weights α and the votes on it."""

from functools import partial

import numpy as np
import streamlit as st

from lsp.core.angles import angle_difference
from lsp.core.threads import Progress
from lsp.fingerprint.explain import Explanation, explain, telling_point
from lsp.fingerprint.model import OrientationModel, label_of, with_training_set
from lsp.io.tables import Row
from lsp.plots import explain as plots
from lsp.plots.orientation import directions
from lsp.ui.orientation import controls
from lsp.ui.orientation.pictures import backdrop, finish_picture
from lsp.ui.orientation.scene import Scene
from lsp.ui.runtime.feedback import Prompt, guarded
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import chart

_WITH_EXAMPLES: Shelf[OrientationModel] = Shelf(
    name="with_examples", doing="Drawing the training set", keep=1
)
_EXPLANATIONS: Shelf[Explanation] = Shelf(
    name="explanations", doing="Finding the weights α", keep=1
)


def _point(scene: Scene) -> tuple[int, int]:
    """The chosen `(x, y)`. The first comes from the label, so that no setting moves it."""
    item = scene.prediction.item
    x, y = (setting.value for setting in controls.POINT)
    if controls.UNCHOSEN in (x, y):
        row, column = telling_point(label_of(item), scene.prediction.scored)
        x = column if x == controls.UNCHOSEN else x
        y = row if y == controls.UNCHOSEN else y
    height, width = item.image.shape
    return min(x, width - 1), min(y, height - 1)


def _explanation(scene: Scene, x: int, y: int) -> Explanation:
    prediction = scene.prediction
    if scene.training.kind == "saved":
        raise Prompt("A saved model comes without its training patches. Train one here.")
    if scene.lessons:
        raise Prompt("An adapted model keeps no training patches. Press “Forget” to see them.")
    whole = _WITH_EXAMPLES.get(scene.fit_key, partial(with_training_set, scene.model))

    def compute(progress: Progress) -> Explanation:
        model = whole.with_lam(scene.model.lam).with_stride(scene.model.stride)
        return explain(model, prediction.image, prediction.field, (y, x), prediction.mask)

    return _EXPLANATIONS.get((scene.key, x, y), compute)


def _choose(x: float, y: float) -> None:
    for setting, at in zip(controls.POINT, (x, y), strict=True):
        setting.set(max(round(at), 0))


def _neighbour_rows(scene: Scene, found: Explanation) -> list[Row]:
    names = [item.name for item in scene.training.listed]
    return [
        {
            "patch": number,
            "weight α": neighbour.alpha,
            "from": names[neighbour.example] if names else f"generated:{neighbour.example + 1}",
            "x": neighbour.corner[1],
            "y": neighbour.corner[0],
        }
        for number, neighbour in enumerate(found.neighbours, 1)
    ]


def show(scene: Scene) -> None:
    image, field = scene.prediction.image, scene.prediction.field
    x, y = _point(scene)
    subject = f"at ({x}, {y}): {scene.describe()}"
    found = None
    with st.container(), guarded():
        found = _explanation(scene, x, y)
    left, right = st.columns(2)
    with left:
        fig = directions(image, field.angle, field.mask, height=330, picture=backdrop(scene))
        plots.mark_point(fig, x=x, y=y, found=found)
        chart(
            finish_picture(fig, scene),
            "point",
            "Click a point of the print.",
            scene.field_csv,
            clicked=_choose,
            title=f"The patch {subject}",
        )
    if found:
        with right:
            caption = "The patches over that pixel vote, and the votes add up to its angle."
            turn = np.degrees(angle_difference(field.angle[y, x], found.angle))
            if scene.prediction.item.corrections.strokes and abs(turn) >= 1:
                caption += f" Your stroke's vote then turns that by {turn:+.0f}°."
            chart(plots.votes(found), "votes", caption, title=f"The votes {subject}")
        rows = _neighbour_rows(scene, found)
        caption = (
            f"The outlined patch's prediction is Σ α × label over all {found.alpha.size:,} "
            "training patches. These have the largest and the most negative weights. All the "
            f"weights add up to {found.alpha.sum():.2f}."
        )
        title = f"The largest weights α {subject}"
        chart(plots.neighbours(found), "weights", caption, lambda: rows, title=title)
        st.dataframe(rows, hide_index=True)
    height, width = image.shape
    with st.container(horizontal=True):
        for setting, at, count in zip(controls.POINT, (x, y), (width, height), strict=True):
            setting.show_place(at, count)
