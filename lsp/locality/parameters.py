"""The settings of `locality_map` and `example_images`."""

from dataclasses import replace

from lsp.core import parameters as core
from lsp.core.parameters import Parameter
from lsp.imaging import parameters as imaging

# The library starts from the paper's kernel, where the models start from normalized features.
FEATURES = replace(imaging.FEATURES, default="raw")
BANDWIDTH = replace(core.BANDWIDTH, default=0.3)

SIMILARITY = Parameter(
    name="similarity",
    title="Similarity",
    default="gaussian",
    help="This is how two patches are compared: by the square of the Gaussian kernel, as in the "
    "paper's Fig. 4, or by their inner product (linear), as in its Fig. 1.",
    choices={"gaussian": "squared kernel", "linear": "inner product"},
)
ESTIMATE = Parameter(
    name="estimate",
    title="Estimate",
    default="auto",
    help="The ensemble estimate is the paper's. It compares one place across many images of one "
    "size. The stationary estimate averages over the places within each image, so it needs far "
    "fewer images.",
    choices=("auto", "ensemble", "stationary"),
)
MASKED = Parameter(
    name="masked",
    title="Leave out the background",
    default=False,
    help="The stationary estimate then uses only the patches whose centre is on the finger.",
)
BATCH_SIZE: Parameter[int | None] = Parameter(
    name="batch_size",
    title="Batch size",
    default=None,
    help="The ensemble estimate compares each image with the others in a batch of at most this "
    "many. That is faster than comparing all pairs, as unbiased, and slightly noisier.",
    limits=(8, 10_000),
)
FIELD_GAMMA = Parameter(
    name="field_gamma",
    title="The field's γ",
    default=0.1,
    help="Two pixels of the random field that lie d apart have the correlation exp(−γd).",
    limits=(0.01, 100.0),
    offered=(0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0),
)
