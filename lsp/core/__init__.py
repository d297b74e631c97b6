"""The paper's estimator, for any data: parts, kernels, solvers, and losses with their decoders."""

from lsp.core.estimator import LocalizedEstimator
from lsp.core.kernels import GaussianKernel, LinearKernel
from lsp.core.losses import AngularLoss, Decoded, EntrywiseLoss, Loss, SquaredLoss
from lsp.core.parts import Cover, IndexCover, Parts

__all__ = [
    "AngularLoss",
    "Cover",
    "Decoded",
    "EntrywiseLoss",
    "GaussianKernel",
    "IndexCover",
    "LinearKernel",
    "LocalizedEstimator",
    "Loss",
    "Parts",
    "SquaredLoss",
]
