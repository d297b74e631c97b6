"""The tour's steps: each has its words from assets/tour.md, a live figure, and a link onwards."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from lsp.core import theory
from lsp.fingerprint.model import RECIPE
from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import sample_prints
from lsp.imaging.parts import PATCH_SIZE, STRIDE
from lsp.locality.fields import FIELD_GAMMA
from lsp.paths import ASSETS
from lsp.plots import tour as plots
from lsp.plots.orientation import directions, put_field_readout
from lsp.plots.style import MEANINGS, Figure, figure_json
from lsp.ui.orientation.explanation import Explanation
from lsp.ui.orientation.models import ModelChoice
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints import choice
from lsp.ui.runtime import preview, session, web_files
from lsp.ui.runtime.feedback import guarded, off_the_page
from lsp.ui.runtime.preview import Preview
from lsp.ui.runtime.tabs import Connection, Tab
from lsp.ui.tour import experiments
from lsp.ui.widgets import address
from lsp.ui.widgets.charts import Chart
from lsp.ui.widgets.frame import TOUR_STEP
from lsp.ui.widgets.settings import Setting, values

_OPENING_HEIGHT = 470
_SIX_FINGERS = ("whorl", "right-loop", "left-loop", "tented-arch", "arch", "whorl-worn")
_SYMBOLS = {"patch_size": "size", "stride": "stride", "lam": "λ =", "bandwidth": "σ ="}
_VERDICTS = ("Too small", "About right", "Too large")

N_PRINTS = Setting(
    key="tour_n",
    label="Whole prints to learn from, n",
    default=9,
    options=range(1, 10),
    help="The model learns from this many other prints, each with its label.",
)
SIZE = Setting.of(PATCH_SIZE, key="tour_size", default=40, options=range(24, 81, 4))
STEP = Setting.of(STRIDE, key="tour_stride", default=20, options=range(4, 25, 4))
CONTROL = Setting(
    key="tour_control",
    label="Control",
    default="patch_size",
    options={
        "patch_size": "Patch size",
        "stride": "Stride",
        "lam": "λ",
        "bandwidth": "Bandwidth σ",
    },
    help="See this control at three values, with the other three left as they are.",
    kind="buttons",
)
LABELS = tuple(
    Setting(
        key=f"tour_{name}",
        label=f"The {name} label",
        default=degrees,
        options=range(180),
        help=f"This is the {name} of two directions that must be given one answer, in degrees.",
    )
    for name, degrees in (("first", 10), ("second", 170))
)
DIRECTION = Setting(
    key="tour_direction",
    label="Direction in degrees",
    default=45,
    options=range(0, 180, 15),
    help="From each print we take the patch whose ridges run most nearly in this direction.",
)
GAMMA = Setting.of(
    FIELD_GAMMA,
    key="tour_gamma",
    label="How fast likeness fades, γ",
    default=0.05,
    options=(0.02, 0.05, 0.1, 0.2, 0.5),
)
N_PARTS = Setting(
    key="tour_parts",
    label="Patches to learn from, |P|",
    default=16,
    options=(1, 2, 4, 8, 16, 32, 64, 128, 256),
    help="The model learns from only this many patches of one training print.",
)


def _predict(item: Print) -> PrintResult:
    """A sample, from the patches of the others."""
    others = experiments.other_prints(item.whole_name)
    return PrintResult.of(ModelChoice(experiments.MODEL, "samples", others), item)


def _directions(result: PrintResult) -> Figure:
    field = result.prediction.field
    fig = directions(result.prediction.image, field.angle, field.mask, _OPENING_HEIGHT)
    put_field_readout(fig, field)
    return fig


def prepare_opening() -> None:
    """Work out what a first visit opens on, which all tabs share, before any has asked."""
    with session.acting_for(Tab(), Connection()), off_the_page(seconds=math.inf):
        result = _predict(choice.shown_print())
    figure_json(_directions(result))  # Plotly loads its parts on first use.


def opening() -> PrintResult:
    """The print that is shown, with its predicted ridge directions."""
    item = choice.shown_print()
    choice.note_missing_upload()
    if item.whole_name in sample_prints():
        result = _predict(item)
        source = f"a model that has seen only {len(result.choice.prints)} other prints"
    else:  # An upload deserves the best model, and a first visit the quickest.
        result = PrintResult.of(ModelChoice(RECIPE, "generated"), item)
        source = "the default model"
    if not result.prediction.found_print:
        st.warning("No print was found in this image, so there are no directions to draw.")
    Chart(
        _directions(result),
        "opening",
        f"These directions were predicted just now, by {source}. Point at one to read it.",
        table=result.field_table(),
        title=f"Ridge directions of {item.name}\nPredicted by {source}",
    ).show()
    return result


def _whole_prints() -> Chart:
    n, item = N_PRINTS.value, experiments.shown_print()
    fig = plots.from_whole_prints(
        experiments.other_prints()[:n], item, experiments.from_whole_prints(n)
    )
    by_parts = _predict(item).prediction.score.rmsd
    caption = (
        "To be fair to this method, it has the best of several settings for this very print. "
        f"From the parts of the same nine prints, the error is {by_parts:.1f}°."
    )
    return Chart(fig, "whole-prints", caption)


def _parts() -> Chart:
    fig = plots.parts(experiments.shown_print(), SIZE.value, STEP.value)
    return Chart(fig, "parts", "A patch starts at every crossing. Two neighbours are outlined.")


_READINGS = {
    "patch_size": "A tiny patch cannot show which way a ridge runs, and a huge one blurs the "
    "curves.",
    "stride": "A tiny stride gains nothing for twenty times the work. At a large one, each pixel "
    "has a single vote, and seams show.",
    "lam": "Here the training labels are wrong by about 30°. With a tiny λ the model learns the "
    "mistakes by heart, which is overfitting. With a huge one it hardly learns, which is "
    "underfitting.",
    "bandwidth": "With a tiny σ no patch is like any other. With a huge one all are alike.",
}


def _four_controls() -> Chart:
    control = CONTROL.value
    fields = {}
    for verdict, own in zip(_VERDICTS, experiments.three_values(control), strict=True):
        errors = f"training {own.training:.1f}°<br>test {own.test:.1f}°"
        fields[f"<b>{verdict}</b><br>{_SYMBOLS[control]} {own.value:g}<br>{errors}"] = own.angle
    return Chart(
        plots.error_maps(experiments.shown_print(), fields), "controls", _READINGS[control]
    )


def _loss() -> Chart:
    caption = "The thick lines are two ways to give one answer to both labels."
    return Chart(plots.two_means(*(setting.value for setting in LABELS)), "loss", caption)


def _between() -> Chart:
    prints = [sample_prints()[f"sample:{name}"] for name in _SIX_FINGERS]
    caption = "These patches are from six places on six fingers, and have the same label."
    return Chart(plots.same_direction(prints, DIRECTION.value), "between", caption)


def _within() -> Chart:
    caption = "Darker is more alike. It is measured on a hundred such images."
    return Chart(plots.field_and_map(*experiments.random_field(GAMMA.value)), "within", caption)


def _what_they_buy() -> Chart:
    outcomes, size = experiments.two_layouts(N_PARTS.value), experiments.MODEL.patch_size
    fig = plots.layouts(experiments.other_prints()[0], experiments.shown_print(), outcomes, size)
    caption = "Each model learns from the blue patches of a single print, and predicts ours."
    return Chart(fig, "promise", caption)


@dataclass(frozen=True)
class Step:
    """A figure under its `controls`, and the address of each of its `links` by their words.

    The step without a `chart` has the live explanation.
    """

    chart: Callable[[], Chart] | None
    controls: Sequence[Setting] = ()
    links: Mapping[str, str] = field(default_factory=dict)


STEPS = (
    Step(_whole_prints, [N_PRINTS], {"See whole prints lose on more tests": "compare"}),
    Step(
        _parts, [SIZE, STEP], {"See the grid under a prediction": "orientation?grid=true&stride=18"}
    ),
    Step(None, links={"Take apart a prediction on any print": "orientation?view=explain"}),
    Step(_four_controls, [CONTROL], {"Drag the four controls yourself": "orientation"}),
    Step(
        _loss,
        LABELS,
        {"See the squared loss fail on an arch": "orientation?loss=squared&sample=arch&view=error"},
    ),
    Step(
        _between,
        [DIRECTION],
        {"Measure how large a patch must be": "locality?locality_view=between"},
    ),
    Step(_within, [GAMMA], {"Measure γ on the prints": "locality"}),
    Step(
        _what_they_buy,
        [N_PARTS],
        {
            "See the error fall with |P| on prints": "locality?locality_view=theorem",
            "Choose γ yourself, in a simulation": "simulation",
        },
    ),
)
"""Those after the opening, which is the first."""

ALL = (*(setting for step in STEPS for setting in step.controls), *choice.ALL, *choice.POINT)


@cache
def texts() -> list[str]:
    """The words of each step, and last the credits.

    In the file, `[words](patch)` and `\\patch{symbols}` stand for the colour of that thing.
    """
    script = (ASSETS / "tour.md").read_text("utf-8").replace("{conditions}", theory.CONDITIONS)
    for name, colour in MEANINGS.items():
        script = script.replace(f"\\{name}{{", f"\\textcolor{{{colour}}}{{")
        script = re.sub(
            rf"\[([^]]+)\]\({name}\)", rf'**:color[\1]{{foreground="{colour}"}}**', script
        )
    return script.split("\n---\n")


def show_words(text: str) -> None:
    """What follows a line that starts with `+++` is folded away, under the rest of that line."""
    shown, *folds = text.split("\n+++ ")
    st.markdown(shown)
    for fold in folds:
        title, _, body = fold.partition("\n")
        st.expander(title).markdown(body)


def _offer_previews(explanation: Explanation) -> None:
    before = [values(step.controls) for step in STEPS]

    def draw() -> Preview:
        moved = [
            step for step, own in zip(STEPS, before, strict=True) if values(step.controls) != own
        ]
        charts = [step.chart() for step in moved if step.chart]
        return Preview(figures={chart.name: chart.drawn for chart in charts})

    following: dict[str, Any] = {key: x for own in before for key, x in own.items()}
    preview.offer(draw, following=following, questions=explanation.questions)


def show_steps() -> None:
    """All but the opening. Each has its heading, its figure and then its words."""
    explanation = Explanation(_predict(experiments.shown_print()))
    _offer_previews(explanation)
    for number, (step, text) in enumerate(zip(STEPS, texts()[1:], strict=False), 2):
        heading, _, words = text.strip().partition("\n")
        st.divider()
        with st.container(key=f"step-{number}"):
            st.markdown(heading)
            figure, side = (
                st.columns([3, 2], gap="large")
                if step.chart
                else (st.container(), st.container(width=760))
            )
            with figure, guarded():
                _show_figure(step, explanation)
            with side:
                show_words(words)
                for label, url in step.links.items():
                    page, _, query = url.partition("?")
                    address.link(
                        f"**{label}**", page, {**dict(parse_qsl(query)), TOUR_STEP.key: str(number)}
                    )
            if number == TOUR_STEP.value:
                web_files.mount("scroll", key="scroll", data="")


def _show_figure(step: Step, explanation: Explanation) -> None:
    if step.chart is None:
        explanation.show()
        return
    for column, setting in zip(st.columns(len(step.controls)), step.controls, strict=True):
        with column:
            setting.show()
    step.chart().show()
