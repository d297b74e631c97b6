"""The Locality page's headline: what the numbers mean, the numbers, and any doubts about them."""

import math

import streamlit as st

from lsp.fingerprint.prints import fingers
from lsp.locality.stationary import IMAGES_AS_UNITS
from lsp.ui.locality import controls
from lsp.ui.locality.measurement import Measurement
from lsp.ui.runtime.feedback import warn

_UNKNOWN = "cannot tell"
_NAMED_COPIES = 5
_TILE_WIDTH = 165  # Pixels. Two tiles fit side by side on a phone.


def written(value: float, form: str) -> str:
    """A number in this format, or what stands in its place."""
    if math.isnan(value):
        return _UNKNOWN
    return "∞" if math.isinf(value) else format(value, form)


def _interval(ends: tuple[float, float], form: str) -> str | None:
    low, high = ends
    return None if math.isnan(low) else f"95%: {written(low, form)} to {written(high, form)}"


def _reciprocal(value: float) -> float:
    return math.inf if value == 0 else 1 / value


def _about(count: float) -> str:
    """Two significant digits, since the intervals allow no more."""
    return f"{float(f'{count:.2g}'):,g}"


def meaning(measured: Measurement) -> str:
    """A sentence on what the numbers say of these images."""
    result, where = measured.result, f"In {measured.images.title}"
    unit = result.similarity.unit
    parts, whole = ("patches", "image") if unit == "pixel" else ("windows", "sequence")
    if math.isinf(result.gamma):
        return (
            f"{where}, even neighbours show no correlation above the noise, so each of the "
            f"{result.n_parts:,} {parts} of one {whole} counts as an example of its own."
        )
    if math.isfinite(result.gamma_bound):
        least = _about(math.log(2) / result.gamma_bound)
        decay = f"{where}, the correlation between {parts} takes at least {least} {unit}s to halve"
    elif math.isnan(result.gamma):
        decay = f"{where}, this estimate cannot tell how fast the correlation between {parts} fades"
    elif result.gamma == 0:
        decay = f"{where}, the correlation between {parts} does not fade with distance"
    else:
        halving = math.log(2) / result.gamma
        nearby = float(result.decay.correlation(result.similarity.stride))
        decay = (
            f"{where}, nearby {parts} are about {_about(100 * nearby)}% correlated, which halves "
            f"every {_about(halving)} {unit}s"
        )
    if math.isnan(result.s):
        return f"{decay}. These cannot tell what one {whole} is worth."
    worth = _about(result.independent_parts)
    return (
        f"{decay}. The {result.n_parts:,} {parts} of one {whole} are worth about **{worth} "
        f"independent {'one' if worth == '1' else 'ones'}**."
    )


def numbers(measured: Measurement) -> None:
    """Show the sentence, and under it each number with its interval."""
    result = measured.result
    low, high = result.decay.interval
    st.markdown(meaning(measured))
    with st.container(horizontal=True):
        _tile(
            f"γ per {result.similarity.unit}",
            result.gamma,
            (low, high),
            form=".3f",
            help=r"This is the rate in $C_{pq} \approx a \exp(-\gamma d)$, fitted over the whole "
            "map without the anchor itself.",
        )
        _tile(
            "Correlation length",
            _reciprocal(result.gamma),
            (_reciprocal(high), _reciprocal(low)),
            form=",.1f",
            help=r"This is $1/\gamma$. Over this distance, $C$ falls to 37%.",
        )
        _tile(
            "s / r²",
            result.s,
            result.s_interval,
            form=",.1f",
            help=r"About this many parts move as one. It is $\sum_q |C_{pq}| / C_{pp}$ along the "
            "fitted curve.",
        )
        _tile(
            "Independent parts",
            result.independent_parts,
            result.independent_parts_interval,
            form=",.0f",
            help=f"This is $|P| / s$, with $|P|$ = {result.n_parts:,} parts in one input.",
        )


def _tile(label: str, value: float, ends: tuple[float, float], *, form: str, help: str) -> None:
    st.metric(
        label,
        value=written(value, form),
        delta=_interval(ends, form),
        help=help,
        delta_color="off",
        delta_arrow="off",
        width=_TILE_WIDTH,
    )


def notes(measured: Measurement) -> None:
    """Show the reasons to distrust the numbers."""
    found, prints = measured.result.notes, measured.images.prints
    if prints and measured.result.duplicates:
        copies = [
            f"{prints[copy].name} is a copy of {prints[first].name}."
            for first, copy in measured.result.duplicates[:_NAMED_COPIES]
        ]
        found[0] = " ".join([*copies, found[0]])
    warn(found)
    if measured.images.example == "field" and not controls.matches_field():
        st.info(
            f"The field's γ of {controls.FIELD_GAMMA.value:g} is that of its pixels, which the "
            "inner product of raw pixels measures. Any other similarity or features bend the "
            "correlation, so C has a rate of its own."
        )
        st.button(
            "Use the matching similarity",
            help="This chooses the inner product and raw features.",
            on_click=controls.match_field,
        )


def scope_of_intervals(measured: Measurement) -> str:
    """What the intervals do not cover, if there is anything."""
    result, prints = measured.result, measured.images.prints
    if result.estimate == "stationary" and result.n_images < IMAGES_AS_UNITS:
        return (
            f"With fewer than {IMAGES_AS_UNITS} inputs the intervals come from tiles of them, so "
            "others may lie outside."
        )
    names = fingers(prints) if prints else None
    if names and len(set(names)) < len(names):
        return (
            "Some prints are of the same finger. The intervals count them as independent, so "
            "other fingers may lie outside."
        )
    return ""
