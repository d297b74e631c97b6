"""Whether a fitted model's bandwidth suits the scale of its data."""

import numpy as np
from scipy.spatial.distance import pdist

from lsp.fingerprint.model.orientation import OrientationModel

_CENTRES_MEASURED = 60
_FAR = 5  # The factor between σ and the typical distance from which there is a hint.
_GOOD_SHARE = 0.6  # Of the typical distance.


def bandwidth_hint(model: OrientationModel) -> str | None:
    """A sentence if σ is far from the typical distance between training patches."""
    centers = model.estimator.fitted.solution.centers
    every = max(1, len(centers) // _CENTRES_MEASURED)
    distances = pdist(centers[::every])
    if not distances.any():
        return None
    typical = float(np.median(distances[distances > 0]))
    if model.bandwidth < typical / _FAR:
        effect = "no patch resembles any other and predictions fade to nothing"
    elif model.bandwidth > typical * _FAR:
        effect = "all patches look alike and only a tiny λ tells them apart"
    else:
        return None
    return (
        f"Training patches lie about {typical:.2g} apart. At a bandwidth of {model.bandwidth:g}, "
        f"{effect}. Try about {_GOOD_SHARE * typical:.1g}."
    )
