"""The paper's estimator, for any data: parts, kernels, solvers, and losses with their decoders."""

from lsp.core.discrete import HammingLoss, WindowLoss
from lsp.core.estimator import LocalizedEstimator
from lsp.core.kernels import GaussianKernel, LinearKernel
from lsp.core.losses import AngularLoss, Decoded, EntrywiseLoss, Loss, SquaredLoss
from lsp.core.parts import Cover, IndexCover, Parts
from lsp.core.stochastic import StochasticLoss
from lsp.core.tasks import TaskParts
from lsp.core.windows import SymbolKernel, WindowParts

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
