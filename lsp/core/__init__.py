"""The paper's estimator, for any data: parts, kernels, solvers, and losses with their decoders."""

from lsp.core.discrete import HammingLoss, WindowLoss
from lsp.core.estimator import LocalizedEstimator
from lsp.core.kernels import GaussianKernel, LinearKernel, SymbolKernel
from lsp.core.losses import AngularLoss, Decoded, EntrywiseLoss, Loss, SquaredLoss
from lsp.core.parts import Cover, IndexCover, Parts, TaskParts, WindowParts
from lsp.core.stochastic import StochasticLoss

__all__ = [
    "AngularLoss",
    "Cover",
    "Decoded",
    "EntrywiseLoss",
    "GaussianKernel",
    "HammingLoss",
    "IndexCover",
    "LinearKernel",
    "LocalizedEstimator",
    "Loss",
    "Parts",
    "SquaredLoss",
    "StochasticLoss",
    "SymbolKernel",
    "TaskParts",
    "WindowLoss",
    "WindowParts",
]
