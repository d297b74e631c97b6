"""The settings of `SequenceModel` and of the generated task."""

from dataclasses import replace
from typing import Any

from lsp.core import parameters as core
from lsp.core.parameters import Parameter, steps

MAX_WINDOW = 1000

WINDOW = Parameter(
    name="window",
    title="Window length",
    default=3,
    help="Each part of the output is a window of this many letters.",
    limits=(1, MAX_WINDOW),
    offered=range(1, 9),
)
CONTEXT = Parameter(
    name="context",
    title="Context",
    default=1,
    help="To predict a window, the model also sees this many input letters on each side of it. A "
    "rule of width w needs a context of w − 1.",
    limits=(0, MAX_WINDOW),
    offered=range(13),
)
LAM = replace(core.LAM, default=1e-4, help=f"{core.LAM.help} Noisy labels need a larger one.")
BANDWIDTH = replace(
    core.BANDWIDTH,
    default=2.0,
    help="Two windows have the kernel exp(−mismatches / σ²). A larger σ lets windows that differ "
    "in more letters count as alike.",
    offered=(0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0),
)
LOSS = Parameter(
    name="loss",
    title="Loss",
    default="hamming",
    help="The Hamming loss counts wrong letters, and is decoded by a vote. The window loss counts "
    "wrong windows, and is decoded by Viterbi's search.",
    choices={"hamming": "Hamming", "window": "0–1 on windows"},
)
MODEL_PARAMETERS: tuple[Parameter[Any], ...] = (WINDOW, CONTEXT, LAM, BANDWIDTH, LOSS)

COUNT = Parameter(
    name="count",
    title="Training sequences n",
    default=20,
    help="This many pairs of sequences are generated to train on.",
    limits=(1, 5000),
    offered=(2, 5, 10, 20, 50, 100),
)
LENGTH = Parameter(
    name="length",
    title="Length",
    default=40,
    help="Each generated sequence has this many letters.",
    limits=(1, MAX_WINDOW),
)
WIDTH = Parameter(
    name="width",
    title="Rule width",
    default=2,
    help="Each output letter is decided by this many input letters, from its own position on.",
    limits=(1, 8),
    offered=range(1, 5),
)
NOISE = Parameter(
    name="noise",
    title="Label noise",
    default=0.0,
    help="This is the chance that an output letter in training is drawn at random.",
    limits=(0.0, 1.0),
    offered=steps(0, 0.6, 0.05),
)
CORRELATION = Parameter(
    name="correlation",
    title="Correlation",
    default=0.0,
    help="This is the chance that an input letter repeats the one before. More of it makes the "
    "windows less independent.",
    limits=(0.0, 1.0),
    offered=steps(0, 0.95, 0.05),
)
