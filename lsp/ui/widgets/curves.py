"""The curves along the four sliders, and the sentence under the scores. See web/curves.js.

The browser asks until they are whole, and each answer does a moment's work. So the work ends when
the settings change or the tab closes. Each point is a cached call, which all tabs can share.
"""

import json
import math
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from lsp.core import priority
from lsp.core.threads import serial
from lsp.errors import InputError
from lsp.evaluation import curves
from lsp.evaluation.curves import Point, Trial
from lsp.ui.runtime import memory, web_files
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.widgets.settings import Setting, as_word

MOST_PIXELS = 2_000_000
"""The curves leave out a larger image, which would take minutes."""

_SECONDS_OF_AN_ANSWER = 0.3
_VERDICTS = {
    curves.OVERFITS: "These settings overfit: the training error is {training}, and a looser fit "
    "would take the held-out error from {held_out} to {least}.",
    curves.UNDERFITS: "These settings underfit: the training error is {training} and the held-out "
    "error {held_out}, and another λ or σ would lower both.",
    curves.BALANCED: "These settings neither overfit nor underfit: the training error is "
    "{training}, and no other λ or σ does much better than the held-out {held_out}.",
}


@cached("Measuring", keep=500)
def _measure(trial: Trial[Any], **settings: Any) -> Point:
    try:
        return trial.measure(**settings)
    except memory.ServerFull:
        raise
    except InputError:  # The images may be too small for such a patch.
        return Point()


@dataclass(frozen=True)
class Curves:
    """What a page's sliders show.

    Attributes:
        make: gives the trial, whose data and other settings the `key` names.
        present: the value of each of the four controls.
        sliders: those of them that can move, by the same names.
        form: writes an error, as `str.format` does.
        source: says in whole sentences what the errors are measured on.
        caveat: ends the verdict, if its errors are not those of the picture.
    """

    make: Callable[[], Trial[Any]]
    _: KW_ONLY
    key: Hashable
    is_public: bool
    present: Mapping[str, Any]
    sliders: Mapping[str, Setting]
    form: str
    source: str
    caveat: str = ""

    @cached_property
    def _trial(self) -> Call[Trial[Any]]:
        return Given(self.make, key=self.key, is_public=self.is_public)

    def _point(self, name: str, value: Any) -> Call[Point]:
        settings = {**self.present, name: value}
        settings["stride"] = min(settings["stride"], settings["patch_size"])
        return Call(_measure, self._trial, **settings)

    def _wanted(self) -> Iterator[tuple[str, Any]]:
        """The sliders take turns, so that all have a shape before any is fine."""
        orders = []
        for name, slider in self.sliders.items():
            most = self.present["patch_size"] if name == "stride" else math.inf
            stops = curves.coarse_to_fine([stop for stop in slider.options if stop <= most])
            stops.insert(curves.FIRST_SHAPE, self.present[name])
            orders.append([(name, stop) for stop in stops])
        return (wanted for turn in zip_longest(*orders) for wanted in turn if wanted)

    def answer(self, seconds: float = _SECONDS_OF_AN_ANSWER) -> dict[str, Any]:
        """The curves as far as they are known, after about so many more `seconds` of work."""
        deadline, is_whole = time.monotonic() + seconds, True
        known: dict[str, dict[Any, Point]] = {name: {} for name in self.sliders}
        with priority.background(), serial():
            for name, value in self._wanted():
                point = self._point(name, value)
                if point.is_ready or time.monotonic() < deadline:
                    known[name][value] = point.value
                else:
                    is_whole = False
        return {
            "curves": {self.sliders[name].key: self._drawn(name, known[name]) for name in known},
            "verdict": self._verdict(known) if is_whole else "",
            "whole": is_whole,
        }

    def _drawn(self, name: str, curve: Mapping[Any, Point]) -> dict[str, Any] | None:
        stops = list(self.sliders[name].options)
        values = sorted(x for x in curve if x in stops and math.isfinite(curve[x].held_out))
        if len(values) < min(curves.FIRST_SHAPE, self.present["patch_size"]):
            return None
        best = curves.best_of({x: curve[x] for x in values})
        lines = {"held_out": [curve[x].held_out for x in values]}
        note = f"best at {as_word(best)}: {self.form.format(curve[best].held_out)}"
        if name == "stride":
            lines["seconds"] = [curve[x].seconds for x in values]
            times = (f"{1000 * pick(lines['seconds']):,.0f}" for pick in (max, min))
            note += f" · {' to '.join(times)} ms"
        elif name in curves.WITH_TRAINING_ERROR and math.isfinite(curve[best].training):
            lines["training"] = [curve[x].training for x in values]
        places = [stops.index(x) for x in values]
        return {"places": places, "lines": lines, "best": values.index(best), "note": note}

    def _verdict(self, known: Mapping[str, Mapping[Any, Point]]) -> str:
        present = known["lam"][self.present["lam"]]
        others = [
            point for name in curves.WITH_TRAINING_ERROR for point in known.get(name, {}).values()
        ]
        if math.isnan(present.held_out + present.training):
            return ""
        least = min(point.held_out for point in others if math.isfinite(point.held_out))
        errors = {"held_out": present.held_out, "training": present.training, "least": least}
        texts = {name: self.form.format(error) for name, error in errors.items()}
        return _VERDICTS[curves.diagnose(present, others)].format(**texts) + self.caveat


def legend(shown: Curves | None, *, instead: str) -> str:
    """What the curves are, in Markdown; or `instead` why there are none."""
    if shown is None:
        return instead
    return (
        "Above each slider, :blue[solid] is the held-out error, dashed the training error and "
        f":orange[dotted] the time. {shown.source}"
    )


def show_verdict() -> None:
    """The place of the sentence. It is also what has the browser ask for the curves."""
    web_files.mount("curves", key="verdict", data=json.dumps({}))
