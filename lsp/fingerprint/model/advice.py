"""Whether a fitted model's bandwidth suits the scale of its data."""

import numpy as np
from scipy.spatial.distance import pdist

from lsp.fingerprint.model.orientation import OrientationModel


def bandwidth_hint(model: OrientationModel) -> str | None:
    """A sentence if σ is far from the typical distance between training patches."""
    centers = model.estimator.fitted.solution.centers
    distances = pdist(centers[:: max(1, len(centers) // 60)])
    if not distances.any():
        return None
    typical = float(np.median(distances[distances > 0]))
    if model.bandwidth < typical / 5:
        effect = "no patch resembles any other and predictions fade to nothing"
    elif model.bandwidth > typical * 5:
        effect = "all patches look alike and only a tiny λ tells them apart"
    else:
        return None
    return (
        f"Training patches lie about {typical:.2g} apart. At a bandwidth of {model.bandwidth:g}, "
        f"{effect}. Try about {0.6 * typical:.1g}."
    )
