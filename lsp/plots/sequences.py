"""Decoded sequences."""

import math
from collections.abc import Sequence

import numpy as np

from lsp.io.pairs import Pair
from lsp.plots.style import Figure, ask_of_page, figure, plain

_SHOWN_PAIRS, _SHOWN_LETTERS = 4, 60
_ROW_NAMES = ("input", "truth", "decoded")
_ROWS_PER_PAIR = len(_ROW_NAMES) + 1  # The last is a gap.
_INPUT, _RIGHT, _WRONG = 0, 1, 2  # Places on the colour scale.
_LETTER_PIXELS, _LABEL_PIXELS = 14, 80


def decoded(pairs: Sequence[Pair], answers: Sequence[str], methods: Sequence[str] = ()) -> Figure:
    """The start of a few test pairs, letter by letter. Wrong letters are filled and underlined.

    `methods` name the answers, if different ones gave them.
    """
    shown = list(zip(pairs[:_SHOWN_PAIRS], answers, strict=False))
    width = min(max(len(answer) for _, answer in shown), _SHOWN_LETTERS)
    shade = np.full((_ROWS_PER_PAIR * len(shown) - 1, width), math.nan)
    text = np.full(shade.shape, "", object)
    named_rows: list[int] = []
    for number, ((source, truth), answer) in enumerate(shown):
        rows = range(_ROWS_PER_PAIR * number, _ROWS_PER_PAIR * number + len(_ROW_NAMES))
        named_rows += rows
        for column, letters in enumerate(zip(source[:width], truth, answer, strict=False)):
            given, wanted, found = map(plain, letters)
            right = found == wanted
            shade[rows, column] = _INPUT, _RIGHT, _RIGHT if right else _WRONG
            text[rows, column] = given, wanted, found if right else f"<b><u>{found}</u></b>"
    fig = figure(x="position", height=60 + 90 * len(shown), margin_t=5)
    fig.add_heatmap(
        x=np.arange(1, width + 1),
        z=shade,
        text=text,
        texttemplate="%{text}",
        textfont={"size": _LETTER_PIXELS},
        zmin=_INPUT,
        zmax=_WRONG,
        colorscale=["#e6e6e6", "#cfe6f7", "#b04600"],
        showscale=False,
        xgap=1,
        ygap=1,
        hoverinfo="skip",
    )
    bare = {"showgrid": False, "zeroline": False, "fixedrange": True}
    fig.update_xaxes(**bare)
    names = [x for own in methods for x in (*_ROW_NAMES[:2], own)] or [*_ROW_NAMES] * len(shown)
    fig.update_yaxes(autorange="reversed", tickvals=named_rows, ticktext=names, **bare)
    return ask_of_page(fig, min_width=_LABEL_PIXELS + _LETTER_PIXELS * width)
