"""The Explain view: a clicked pixel's patch, its weights α and the votes on it."""

from functools import partial

import numpy as np
import streamlit as st

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.errors import InputError
from lsp.fingerprint.model.explain import Explanation, explain
from lsp.fingerprint.model.fitting import with_training_set
from lsp.io.tables import Row
from lsp.plots import explain as explain_plots
from lsp.ui import session
from lsp.ui.charts import chart
from lsp.ui.feedback import guarded
from lsp.ui.orientation import controls
from lsp.ui.orientation.scene import Scene


def _point(mask: Array) -> tuple[int, int]:
    """The chosen `(x, y)`, or else the foreground pixel nearest the print's middle."""
    x, y = (setting.value for setting in controls.POINT)
    if min(x, y) < 0:
        rows, columns = np.nonzero(mask if mask.any() else ~mask)
        nearest = np.hypot(rows - rows.mean(), columns - columns.mean()).argmin()
        x, y = (int(line[nearest]) if at < 0 else at for at, line in ((x, columns), (y, rows)))
    return min(x, mask.shape[1] - 1), min(y, len(mask) - 1)


def _explanation(scene: Scene, x: int, y: int) -> Explanation:
    prediction = scene.prediction
    if scene.training.kind == "saved":
        raise InputError("A saved model comes without its training patches. Train one here.")

    def compute(progress: Progress) -> Explanation:
        whole = session.remember(
            "Drawing the training set", scene.fit_key, partial(with_training_set, scene.model), 1
        )
        model = whole.with_lam(scene.model.lam).with_stride(scene.model.stride)
        mask = prediction.item.mask if any(scene.damage) else None
        return explain(model, prediction.image, prediction.field, (y, x), mask)

    return session.remember("Finding the weights α", (scene.key, x, y), compute, 1)


def _choose(x: float, y: float) -> None:
    for setting, at in zip(controls.POINT, (x, y), strict=True):
        setting.set(round(at))


def show(scene: Scene) -> None:
    found, image, field = None, scene.prediction.image, scene.prediction.field
    point = _point(field.mask)
    with st.container(), guarded():
        found = _explanation(scene, *point)
    left, right = st.columns(2)
    with left:
        fig = explain_plots.choose_point(image, field.angle, field.mask, found)
        chart(fig, "point", "Click a point of the print.", scene.field_csv, _choose)
    if found:
        with right:
            chart(
                explain_plots.votes(found),
                "votes",
                "The patches over that pixel vote, and the votes add up to its angle.",
            )
        names = [item.name for item in scene.training.listed]
        rows: list[Row] = [
            {
                "patch": k,
                "weight α": n.alpha,
                "from": names[n.example] if names else f"generated:{n.example + 1}",
            }
            | {"x": n.corner[1], "y": n.corner[0]}
            for k, n in enumerate(found.neighbours, 1)
        ]
        caption = (
            f"The outlined patch's prediction is Σ α × label over all {found.alpha.size:,} "
            "training patches. These have the largest and the most negative weights; Σ α = "
            f"{found.alpha.sum():.2f}."
        )
        chart(explain_plots.neighbours(found), "weights", caption, lambda: rows)
        st.dataframe(rows, hide_index=True)
    with st.container(horizontal=True):
        for setting, at, side in zip(controls.POINT, point, image.shape[::-1], strict=True):
            setting.show_place(at, side)
