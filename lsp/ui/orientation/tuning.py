"""The Tune view: a search over λ and the bandwidth, and sweeps of the patch size and the stride."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import streamlit as st

from lsp.core.threads import Progress
from lsp.evaluation.cross_validation import Search, cross_validate
from lsp.evaluation.splits import FOLDS
from lsp.fingerprint.prints import DEFAULT_MODEL, Print, fingers, name_references
from lsp.fingerprint.tuning import affordable, sweep, tune_for
from lsp.io.tables import Row
from lsp.plots.comparison import search_map, sweep_curve
from lsp.ui.orientation import controls
from lsp.ui.orientation.scene import Scene
from lsp.ui.prints import library
from lsp.ui.runtime.feedback import Prompt, guarded, warn
from lsp.ui.runtime.session import Shelf
from lsp.ui.widgets.charts import chart, illustration
from lsp.ui.widgets.patches import BANDWIDTH

_SYMBOLS = {"lam": "λ", "bandwidth": "σ"}


class Tuned(NamedTuple):
    """A search, and a sentence on how its cells were scored."""

    search: Search
    method: str


SEARCHES: Shelf[Tuned] = Shelf(name="searches", doing="Auto-tuning")
_SWEEPS: Shelf[list[Row]] = Shelf(name="sweeps", doing="Sweeping", keep=4)


def ask() -> None:
    """Open this view, and start the search."""
    controls.VIEW.set("tune")
    _request("search")


def _request(work: str) -> None:
    st.session_state[f"_run_{work}"] = True


def _take_request(work: str) -> bool:
    return bool(st.session_state.pop(f"_run_{work}", False))


def show(scene: Scene) -> None:
    with st.container(), guarded():
        _search(scene, asked=_take_request("search"))
    for column, setting in zip(st.columns(2), ("patch_size", "stride"), strict=True):
        with column, guarded():
            _sweep(scene, setting)


def _apply(lam: float, bandwidth: float) -> None:
    controls.LAM.set(lam)
    BANDWIDTH.set(bandwidth)


def _run(
    scene: Scene, uploads: list[Print], watch: Callable[[Search], None], progress: Progress
) -> Tuned:
    """Score on the `uploads` if there are any, and otherwise by cross-validation."""
    training = scene.training.prints(progress)
    if uploads:
        targets = affordable(uploads)
        search = tune_for(
            scene.wanted, training=training, targets=targets, progress=progress, watch=watch
        )
        scored = f"{len(targets)} of your {len(uploads)} uploads" if uploads[1:] else "your upload"
        return Tuned(
            search, f"Each cell is scored on {scored}, against {name_references(targets)}."
        )
    by_finger = len(set(fingers(training) or ())) >= FOLDS.default
    search = cross_validate(
        scene.wanted, training, by_finger=by_finger, progress=progress, watch=watch
    )
    source = controls.TRAIN_ON.title_of(scene.training.kind).replace("my ", "your ")
    return Tuned(
        search,
        f"Each cell is cross-validated on {source}, in {search.errors.shape[2]} folds of whole "
        f"{'fingers' if by_finger else 'images'}, against {name_references(training)}.",
    )


def _search(scene: Scene, asked: bool) -> None:
    model, uploads = scene.wanted, list[Print]()
    if scene.training.kind != "uploads":
        uploads = library.usable_uploads(model.patch_size, need_print=True)
    other_settings = tuple(replace(model, lam=0, bandwidth=1).settings.items())
    key = other_settings, scene.training.key, tuple(item.digest for item in uploads)
    slot, steps = st.empty(), count()

    def watch(search: Search) -> None:
        with slot:
            illustration(search_map(search), "search", update=next(steps) + 1)

    tuned = SEARCHES.get(key, partial(_run, scene, uploads, watch)) if asked else SEARCHES.peek(key)
    if tuned is None:
        raise Prompt("Press Auto-tune in the sidebar to try a grid of λ and σ for these settings.")
    search, best = tuned.search, tuned.search.best

    def clicked(column: float, row: float) -> None:
        _apply(
            lam=search.lams[min(max(round(column), 0), len(search.lams) - 1)],
            bandwidth=search.bandwidths[min(max(round(row), 0), len(search.bandwidths) - 1)],
        )

    with slot.container():
        chart(
            search_map(search, applied={"lam": model.lam, "bandwidth": model.bandwidth}),
            "search",
            f"{tuned.method} The numbers are the mean sin². The best cell has an orange frame, "
            "and the one in use a dot. Click any cell to use it.",
            search.rows,
            clicked=clicked,
            title=f"Mean sin² over λ and σ: {scene.describe()}\n{tuned.method}",
        )
        st.button(
            f"Apply the best: λ = {best['lam']:g}, σ = {best['bandwidth']:g}",
            help="Set λ and σ to those of the framed cell.",
            type="primary",
            on_click=partial(_apply, **best),
        )
        warn([*search.notes, *_cautions(scene, search, uploads)])


def _cautions(scene: Scene, search: Search, uploads: list[Print]) -> list[str]:
    cautions = []
    if edge := " and ".join(_SYMBOLS[name] for name in search.on_edge):
        cautions.append(f"The best {edge} is on the grid's edge, so a better one may lie beyond.")
    model_labelled = any(item.label_source == DEFAULT_MODEL for item in uploads)
    if model_labelled and scene.training.kind == "generated":
        cautions.append(
            "Without label files, the settings nearest to the default model's own are bound to "
            "win here. Add label files to find out whether others suit your prints better."
        )
    return cautions


def _sweep(scene: Scene, setting: str) -> None:
    name, model = setting.replace("_", " "), scene.wanted
    others = {key: value for key, value in model.settings.items() if key != setting}
    key = setting, tuple(others.items()), scene.training.key

    def run(progress: Progress) -> list[Row]:
        return list(sweep(model, scene.training.prints(progress), setting, progress))

    help = f"Measure the error and the time at each {name}, on a fifth of the training prints."
    st.button(f"Sweep the {name}", help=help, on_click=partial(_request, setting))
    asked = _take_request(setting)
    rows = _SWEEPS.get(key, run) if asked else _SWEEPS.peek(key)
    if rows:
        reference = name_references(scene.training.listed) or "the exact label"
        chart(
            sweep_curve(rows, setting),
            f"sweep-{setting}",
            f"Each point is labelled with its {name}. It is scored on held-out training prints, "
            f"against {reference}.",
            lambda: rows,
            title=f"Error against time as the {name} varies: {scene.describe()}",
        )
