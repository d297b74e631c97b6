"""What the browser asks of the Orientation page: the sliders' curves, similar places and votes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lsp.evaluation.curves import CONTROLS
from lsp.fingerprint.model import OrientationModel
from lsp.fingerprint.prints import name_references
from lsp.fingerprint.tuning import PrintTrial, hold_some_out
from lsp.ui.orientation import controls
from lsp.ui.orientation.explanation import Explanation
from lsp.ui.orientation.models import settings_of
from lsp.ui.orientation.result import PrintResult
from lsp.ui.prints.sources import given_print
from lsp.ui.runtime.calls import Call, cached
from lsp.ui.widgets import meaning
from lsp.ui.widgets.curves import MOST_PIXELS, Curves

NO_CURVES = (
    "For the sliders to show their errors, a print of up to 2 megapixels must be held out: show "
    "one that has a label, or train on two or more."
)
_DRAFTED = " The errors come from a smaller fit than the picture's."

_places = cached("Describing the patches", keep=1)(OrientationModel.places)


def curves_of(result: PrintResult) -> Curves | None:
    """On the shown print if that can be a test, and otherwise on some of the training prints."""
    shown, conditions = result.prediction.item, result.conditions
    item = shown.unstroked if shown.corrections.strokes else shown
    choice = replace(result.choice, is_draft=result.choice.is_slow)
    own = replace(choice, holds_out=True).for_print(item)
    is_scored = item.given is not None and bool(result.prediction.scored.any())
    on_shown = is_scored and item.image.size <= MOST_PIXELS and not own.trains_on(item)
    if on_shown:
        choice, source = own, "They are measured on this print."
    elif choice.source == "generated" or _can_hold_some_out(result):
        against = name_references(choice.prints) or "the exact label"
        conditions = {name: value for name, value in conditions.items() if name == "damage"}
        source = f"They are measured on held-out training prints, against {against}."
    else:
        return None
    caveat = "" if on_shown else " That is on training prints, and not on this one."
    if choice.is_draft:
        caveat, source = caveat + _DRAFTED, source + _DRAFTED
    if choice.lessons or shown.corrections.strokes:
        source += " They leave your strokes out."

    def make() -> PrintTrial:
        model, training, held_out = choice.wanted, [], [item]
        if choice.file:
            model = choice.file.model
        else:
            model = replace(model, **choice.sizes)
            training = list(choice.training().value.values())
        if not on_shown:
            clean = list(choice.clean_training().value.values())
            kept, scored = hold_some_out(clean)
            training, held_out = [training[i] for i in kept], [clean[i] for i in scored]
        return PrintTrial(model=model, training=training, held_out=held_out, conditions=conditions)

    settings = settings_of(choice.wanted) | choice.sizes
    present = {name: settings.pop(name) for name in CONTROLS}
    data: list[Call[Any]] = [choice.untaught_fit() if choice.file else choice.training()]
    data += [given_print(item)] if on_shown else []
    movable = ("stride", "lam") if choice.file else CONTROLS
    return Curves(
        make,
        key=(*(call.key for call in data), *settings.items(), *conditions.items()),
        is_public=all(call.is_public for call in data),
        present=present,
        sliders={name: controls.FOUR[name] for name in movable},
        form="{:.1f}°",
        source=source,
        caveat=caveat,
    )


def _can_hold_some_out(result: PrintResult) -> bool:
    prints = result.choice.prints
    are_small = all(item.image.size <= MOST_PIXELS for item in prints)
    return are_small and len({item.image_digest for item in prints}) > 1


def answers(result: PrintResult, curves: Curves | None) -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {}
    if curves and not result.choice.is_draft:  # They would hold up the full fit.
        found["curves"] = curves.answer
    if result.prediction.image.size <= MOST_PIXELS:
        places = Call(_places, result.choice.model(), result.call.attribute("image"), result.field)
        found["similar"] = partial(meaning.distances, places)
    if controls.VIEW.value == "explain":
        found |= Explanation(result).questions
    return found
