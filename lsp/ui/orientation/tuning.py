"""The Tune view: a search over λ and the bandwidth together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import streamlit as st

from lsp.evaluation.cross_validation import Search, cross_validate
from lsp.evaluation.splits import FOLDS
from lsp.fingerprint.prints import DEFAULT_MODEL, Print, fingers, name_references
from lsp.fingerprint.tuning import affordable, tune_for
from lsp.plots.comparison import search_map
from lsp.ui.orientation import controls
from lsp.ui.orientation.models import ModelChoice, unfitted
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints import library
from lsp.ui.prints.sources import given_prints
from lsp.ui.runtime import mailbox
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.runtime.feedback import warn
from lsp.ui.widgets.charts import Chart

_SYMBOLS = {"lam": "λ", "bandwidth": "σ"}

_tune_for = cached("Auto-tuning", keep=3)(tune_for)
_cross_validate = cached("Auto-tuning", keep=3)(cross_validate)


def show(result: PrintResult) -> None:
    choice = replace(result.choice, is_draft=False)
    choice.training()  # A saved model has none, and this says so.
    _show_search(choice, result.describe())


def _apply(*, lam: float, bandwidth: float) -> None:
    controls.LAM.set(lam)
    controls.BANDWIDTH.set(bandwidth)


@mailbox.handler
def _apply_cell(*, lams: Sequence[float], bandwidths: Sequence[float], x: float, y: float) -> None:
    _apply(
        lam=float(lams[min(max(round(x), 0), len(lams) - 1)]),
        bandwidth=float(bandwidths[min(max(round(y), 0), len(bandwidths) - 1)]),
    )


def _references(choice: ModelChoice) -> str:
    return name_references(choice.prints) or "the exact label"


def _search(choice: ModelChoice, uploads: list[Print]) -> tuple[Call[Search], str]:
    """Score on the `uploads` if there are any, or by cross-validation; and say so in a sentence."""
    model = unfitted(choice.wanted, lam=controls.LAM.default, bandwidth=controls.BANDWIDTH.default)
    if uploads:
        targets = affordable(uploads)
        scored = f"{len(targets)} of your {len(uploads)} uploads" if uploads[1:] else "your upload"
        return (
            Call(
                _tune_for, model, training=choice.training(), targets=given_prints(targets, "own")
            ),
            f"Each cell is scored on {scored}, against {name_references(targets)}.",
        )
    by_finger = bool(choice.prints) and len(set(fingers(choice.prints) or ())) >= FOLDS.default
    source = controls.TRAIN_ON.title_of(choice.source).replace("my ", "your ")
    return (
        Call(_cross_validate, model, choice.training(), by_finger=by_finger),
        f"Each cell is cross-validated on {source}, in folds of whole "
        f"{'fingers' if by_finger else 'images'}, against {_references(choice)}.",
    )


def _show_search(choice: ModelChoice, title: str) -> None:
    model, uploads = choice.wanted, list[Print]()
    if choice.source != "uploads":
        uploads = library.usable_uploads(model.patch_size, need_print=True)
    call, method = _search(choice, uploads)
    slot, steps = st.empty(), count(1)
    if not call.is_ready:
        help = "Try a grid of λ and σ, and score each pair on prints that it was not fitted to."
        if not slot.button("Auto-tune", help=help, type="primary", icon=":material/tune:"):
            st.caption(f"This tries a grid of λ and σ at the other settings. {method}")
            return

    def watch(search: Search) -> None:
        with slot:
            Chart(search_map(search), "search").show(update=next(steps))

    search = call.make(watch=watch)
    grid = {name: list(map(float, getattr(search, name))) for name in ("lams", "bandwidths")}
    with slot.container():
        Chart(
            search_map(search, applied={"lam": model.lam, "bandwidth": model.bandwidth}),
            "search",
            f"{method} The numbers are the mean sin². The best cell has an orange frame, and the "
            "one in use a dot. Click any cell to use it.",
            table=Call(Search.rows, call.named("search")),
            title=f"Mean sin² over λ and σ: {title}\n{method}",
            on_click=mailbox.action(_apply_cell, **grid),
        ).show()
        best = search.best
        st.button(
            f"Apply the best: λ = {best['lam']:g}, σ = {best['bandwidth']:g}",
            help="Set λ and σ to those of the framed cell.",
            type="primary",
            on_click=partial(_apply, **best),
        )
        warn([*search.notes, *_cautions(choice, search, uploads)])


def _cautions(choice: ModelChoice, search: Search, uploads: list[Print]) -> list[str]:
    cautions = []
    if edge := " and ".join(_SYMBOLS[name] for name in search.on_edge):
        cautions.append(f"The best {edge} is on the grid's edge, so a better one may lie beyond.")
    model_labelled = any(item.label_source == DEFAULT_MODEL for item in uploads)
    if model_labelled and choice.source == "generated":
        cautions.append(
            "Without label files, the settings nearest to the default model's own are bound to "
            "win here. Add label files to find out whether others suit your prints better."
        )
    return cautions
