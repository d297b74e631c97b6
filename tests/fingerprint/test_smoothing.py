import numpy as np

from lsp.core import Decoded
from lsp.core.angles import wrap_angle
from lsp.fingerprint.decoding import own_and_borrowed, smooth
from lsp.imaging.filters import smooth_noise
from tests.helpers import rmsd

SHAPE = (241, 238)
EVERYWHERE = np.ones(SHAPE, bool)
DOWN, RIGHT = np.indices(SHAPE)
GENTLE = 0.004 * (RIGHT - 120)  # It passes through 0°, where angles wrap.


def smoothed(angle, confidence=0.95, mask=EVERYWHERE):
    confidence = np.broadcast_to(confidence, SHAPE).astype(np.float32)
    return smooth(Decoded(wrap_angle(angle.astype(np.float32)), confidence), mask)


def test_noise_on_a_gentle_flow_is_averaged_out():
    noisy = GENTLE + 0.05 * smooth_noise(SHAPE, 4, np.random.default_rng(0))
    assert rmsd(smoothed(noisy).value, GENTLE) < 0.55 * rmsd(noisy, GENTLE)


def test_a_core_is_spared():
    offset = RIGHT - 120.3 - 1j * (DOWN - 110.3)
    core = np.angle(offset) / 2
    assert rmsd(smoothed(core).value, core, np.abs(offset) < 20) < 0.5


def test_a_doubtful_region_is_bridged_and_stays_doubtful_with_its_islands():
    lost = np.hypot(RIGHT - 120, DOWN - 120) < 35
    island = np.hypot(RIGHT - 120, DOWN - 120) < 6
    result = smoothed(np.where(lost, 1.2, GENTLE), np.where(lost & ~island, 0.2, 0.95))
    assert rmsd(result.value, GENTLE, lost) < 5
    assert result.confidence[lost].max() < 0.3
    assert result.confidence[:40].min() > 0.9


def test_the_background_has_no_say():
    mask = RIGHT < 150
    one, other = (smoothed(np.where(mask, GENTLE, outside), mask=mask) for outside in (0, 1))
    np.testing.assert_array_equal(one.value[mask], other.value[mask])


def test_no_confidence_and_no_mask_give_finite_answers():
    for result in (smoothed(GENTLE, confidence=0), smoothed(GENTLE, mask=~EVERYWHERE)):
        assert np.isfinite(result.confidence).all()
        assert rmsd(result.value, GENTLE) < 3


def test_the_core_of_a_small_doubtful_print_stays_in_place():
    offset = RIGHT - 120.3 - 1j * (DOWN - 110.3)
    core = np.angle(offset) / 2
    small = (np.abs(offset.real) < 60) & (np.abs(offset.imag + 30) < 60)
    assert rmsd(smoothed(core, confidence=0.6, mask=small).value, core, small) < 1.5


def test_votes_are_borrowed_only_where_the_mean_doubt_is_above_a_fifth():
    def borrowed(confidence):
        field = Decoded(np.full(SHAPE, 0.5, np.float32), np.full(SHAPE, confidence, np.float32))
        return own_and_borrowed(field, EVERYWHERE)[1]

    assert not borrowed(0.81).any()
    assert borrowed(0.79).all()
