"""The settings of any model whose parts are square patches."""

from lsp.core.parameters import Parameter
from lsp.errors import InputError
from lsp.imaging.features import FEATURE_KINDS

MAX_PATCH_SIZE = 128

PATCH_SIZE = Parameter(
    name="patch_size",
    title="Patch size",
    default=20,
    help="Each part is a square patch of the image, with a side of this many pixels.",
    limits=(2, MAX_PATCH_SIZE),
    offered=range(4, 65),
)
STRIDE = Parameter(
    name="stride",
    title="Stride",
    default=5,
    help="Neighbouring patches start this many pixels apart. A smaller stride gives more parts.",
    limits=(1, MAX_PATCH_SIZE),
    offered=range(1, 33),
)
FEATURES = Parameter(
    name="features",
    title="Features",
    default="normalized",
    help="This is what the kernel sees of a patch. "
    + " ".join(kind.help for kind in FEATURE_KINDS.values()),
    choices=tuple(FEATURE_KINDS),
)
EDGES = Parameter(
    name="edges",
    title="Edges",
    default="reflect",
    help="With reflect, patches stay inside the image. With wrap, they run over its border and "
    "come back on the other side, as in the paper.",
    choices=("reflect", "wrap"),
)
WEIGHTING = Parameter(
    name="weighting",
    title="Patch weighting",
    default="uniform",
    help="With uniform, a patch's vote counts the same at all its pixels, as in the paper. With "
    "hann, it counts most at the patch's centre.",
    choices=("uniform", "hann"),
)


def check_patches(patch_size: int, stride: int) -> None:
    """Refuse a patch size past the limit, or a stride that would leave gaps."""
    PATCH_SIZE.check(patch_size)
    STRIDE.check(stride)
    if stride > patch_size:
        raise InputError(
            f"A stride of {stride} would leave gaps between patches of size {patch_size}. "
            "Use a stride of at most the patch size."
        )
