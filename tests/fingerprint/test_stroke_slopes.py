import numpy as np
import pytest
from scipy.signal import savgol_filter

from lsp.fingerprint.strokes import _slopes


@pytest.mark.parametrize(("count", "window"), [(3, 3), (9, 9), (40, 7)])
def test_they_are_savitzky_and_golay_s(count, window):
    places = np.random.default_rng(0).normal(300, 20, (count, 2))
    expected = savgol_filter(places, window, polyorder=2, deriv=1, axis=0)
    assert _slopes(places, window) == pytest.approx(expected)
