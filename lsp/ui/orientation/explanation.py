"""One prediction taken apart, live, as in the paper's Fig. 2. See web/explainer.js.

The Explain view and the tour both show it.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from lsp.core.angles import angle_difference
from lsp.core.arrays import Array
from lsp.errors import InputError
from lsp.fingerprint.explain import Explainer, Weights, telling_point
from lsp.fingerprint.exports import segment_step, segments
from lsp.fingerprint.model import label_of, with_training_set
from lsp.plots.orientation import directions
from lsp.plots.pictures import faded
from lsp.plots.style import MEANINGS, ask_of_page
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints.choice import POINT, UNCHOSEN
from lsp.ui.runtime import mailbox, web_files
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.settings import tag_of

_CHART = "point"
_HEIGHT, _HEIGHT_ON_A_PHONE = 440, 290
_MOST_VOTES_DRAWN = 100
_NO_PATCHES = "A saved model comes without its training patches. Train one here to see them."

_with_training_set = cached("Drawing the training set", keep=1)(with_training_set)
_prepare = cached("Preparing the patches", keep=1)(Explainer)
_find_weights = cached("Finding the weights α", keep=1)(Explainer.weights)


@mailbox.handler
def _choose(*, x: float, y: float) -> None:
    for setting, at in zip(POINT, (x, y), strict=True):
        setting.set(max(round(at), 0))


def _rounded(values: Any, digits: int = 1) -> Any:
    return np.round(np.asarray(values, float), digits).tolist()


def _thumbnail(pixels: Array, angle: Array) -> dict[str, Any]:
    """A patch, with strokes on a square of side 1."""
    size = len(angle)
    strokes = segments(angle, np.ones(angle.shape, bool), step=max(size // 3, 1))
    return {"picture": faded(pixels), "strokes": _rounded((strokes + 0.5) / size, digits=3)}


@dataclass(frozen=True)
class Explanation:
    """What is said of a `result`, on the page and in answer to the browser's questions."""

    result: PrintResult

    @property
    def _explainer(self) -> Call[Explainer]:
        choice, made = self.result.choice, self.result.call
        fitted = choice.fitted() if choice.file else Call(_with_training_set, choice.fitted())
        model = choice.tuned(fitted).named("with_patches")
        image, mask = made.attribute("image"), made.attribute("mask")
        return Call(_prepare, model, image, self.result.field, mask).named("explainer")

    @property
    def questions(self) -> dict[str, Callable[..., Any]]:
        return {"votes": self._votes, "weights": self._weights, "turns": self._turns}

    @property
    def point(self) -> tuple[int, int]:
        """The chosen `(x, y)`. The first comes from the label, so that no setting moves it."""
        item = self.result.prediction.item
        x, y = (setting.value for setting in POINT)
        if UNCHOSEN in (x, y):
            row, column = telling_point(label_of(item), self.result.prediction.scored)
            x, y = int(column) if x == UNCHOSEN else x, int(row) if y == UNCHOSEN else y
        height, width = item.image.shape
        return min(x, width - 1), min(y, height - 1)

    def _votes(self, *, x: float, y: float) -> dict[str, Any]:
        prediction = self.result.prediction
        row, column = np.clip(np.rint([y, x]), 0, np.subtract(prediction.image.shape, 1)).astype(
            int
        )
        try:
            found = self._explainer.value.votes((row, column))
        except InputError as error:
            return {"problem": str(error)}
        turn = np.degrees(angle_difference(prediction.field.angle[row, column], found.angle))
        is_turned = prediction.item.corrections.strokes and abs(turn) >= 1
        drawn = np.s_[:: found.angles.size // _MOST_VOTES_DRAWN + 1]
        return {
            "count": found.angles.size,
            "corners": _rounded(found.corners[drawn]),
            "patch": _thumbnail(found.pixels, found.part),
            "votes": _rounded(np.column_stack([found.angles, found.strengths])[drawn], digits=5),
            "surroundings": found.surroundings,
            "angle": found.angle,
            "remark": f"Your stroke then turns that by {turn:+.0f}°." if is_turned else "",
        }

    def _weights_call(self, *, x: float, y: float) -> Call[Weights]:
        return Call(_find_weights, self._explainer, (round(y), round(x))).named("weights")

    def _names(self) -> Any:
        choice = self.result.choice
        return Call(list, choice.training()) if choice.prints else ()

    def _weights(self, *, x: float, y: float) -> dict[str, Any]:
        if self.result.choice.file:
            return {"problem": _NO_PATCHES}
        try:
            call = self._weights_call(x=x, y=y)
            found, rows = call.value, Call(Weights.rows, call, self._names()).value
        except InputError as error:
            return {"problem": str(error)}
        neighbours = [
            _thumbnail(own.pixels, own.label) | {"alpha": own.alpha, "from": row["from"]}
            for own, row in zip(found.neighbours, rows, strict=True)
        ]
        return {
            "neighbours": neighbours,
            "count": found.alpha.size,
            "sum": float(found.alpha.sum()),
        }

    def _turns(self) -> dict[str, Any]:
        field = self.result.prediction.field
        step = segment_step(field.mask.shape)
        nodes = step // 2 + step * np.argwhere(field.mask[step // 2 :: step, step // 2 :: step])
        turns = [
            [_rounded(turn.corner), turn.nodes.tolist(), _rounded(turn.votes, digits=5)]
            for turn in self._explainer.value.turns(nodes)
        ]
        return {
            "nodes": nodes.tolist(),
            "step": step,
            "turns": turns,
            "loss": self.result.model.loss,
        }

    def show(self) -> None:
        """The print beside what happens at one point of it."""
        result, (x, y) = self.result, self.point
        image, field = result.prediction.image, result.prediction.field
        weights = self._weights(x=x, y=y)
        about = {
            "chart": _CHART,
            "of": tag_of(repr(self._explainer.key)),
            "shape": image.shape,
            "side": self._explainer.value.side,
            "step": result.model.stride / field.scale,
            "point": [x, y],
            "choose": mailbox.action(_choose),
            "colours": MEANINGS,
            "votes": self._votes(x=x, y=y),
            "weights": weights,
        }
        table: Call[Any] = result.field_table()
        # A script cannot get the training patches of a model that it loads from a file.
        if "neighbours" in weights and not result.choice.lessons:
            table = Call(Weights.rows, self._weights_call(x=x, y=y), self._names())
        left, right = st.columns([4, 5])
        with left:
            fig = directions(image, field.angle, field.mask, _HEIGHT, picture=result.backdrop())
            Chart(
                ask_of_page(
                    result.finish(fig, readout=False), narrow={"height": _HEIGHT_ON_A_PHONE}
                ),
                _CHART,
                table=table,
                title=f"Ridge directions: {result.describe()}",
                on_click=mailbox.action(_choose),
            ).show()
        with right:
            web_files.mount("explainer", key="explainer", data=json.dumps(about))


def show(result: PrintResult) -> None:
    """The Explain view."""
    explanation = Explanation(result)
    explanation.show()
    height, width = result.prediction.image.shape
    with st.container(horizontal=True):
        for setting, at, count in zip(POINT, explanation.point, (width, height), strict=True):
            setting.show_place(at, count)
