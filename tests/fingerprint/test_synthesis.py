import numpy as np
import pytest

import lsp
from lsp.core.angles import angle_difference
from lsp.fingerprint.samples import sample_files
from lsp.fingerprint.synthetic.patterns import PATTERNS, Flow
from lsp.fingerprint.synthetic.synthesis import Anatomy, draw_finger
from tests.helpers import iou, rmsd


def count_cores(angle, mask):
    """Points around which the direction turns by half a revolution with the walker."""
    ring = [angle[:-1, :-1], angle[1:, :-1], angle[1:, 1:], angle[:-1, 1:]]
    turn = sum(angle_difference(ring[(k + 1) % 4], ring[k]) for k in range(4))
    return int(((turn > 2) & mask[1:, 1:]).sum())


@pytest.mark.parametrize(("pattern", "cores"), list(zip(PATTERNS, [0, 1, 1, 1, 2], strict=True)))
def test_ridges_follow_their_label(pattern, cores):
    made = lsp.generate_print(pattern, damage=0, seed=3, rotation=0.3)
    assert rmsd(lsp.sobel_orientation(made.image), made.angle, made.mask) < 7
    assert iou(lsp.foreground_mask(made.image), made.mask) > 0.9
    assert count_cores(made.angle, made.mask) == cores


def test_damage_spoils_the_same_finger():
    clean, worn = (lsp.generate_print(damage=level, seed=5) for level in (0, 0.9))
    np.testing.assert_array_equal(clean.angle, worn.angle)
    errors = [rmsd(lsp.sobel_orientation(p.image), p.angle, p.mask) for p in (clean, worn)]
    assert errors[1] > 1.3 * errors[0]


def test_the_bundled_samples_are_what_the_generator_makes(samples):
    files = dict(sample_files())
    for item in samples:
        made = lsp.read_image(files[f"{item.name.removeprefix('sample:')}.png"])
        assert np.abs(made - item.image).mean() < 0.01


@pytest.mark.parametrize("pattern", PATTERNS[1:])
def test_hairpins_and_elongation_keep_the_cores_and_the_labels(pattern):
    anatomy = Anatomy(flow=Flow(hairpin=0.9, elongation=1.8), wander=0.05)
    rng = np.random.default_rng(0)
    finger = draw_finger(pattern, shape=(400, 320), period=9, rotation=1, anatomy=anatomy, rng=rng)
    mask = finger.depth > 0
    sobel = lsp.sobel_orientation(np.clip(0.5 + 0.3 * finger.ridges, 0, 1))
    assert rmsd(sobel, finger.angle, mask) < 7
    assert count_cores(finger.angle, mask) == (2 if pattern == "whorl" else 1)


def test_a_bad_seed_is_refused():
    with pytest.raises(lsp.InputError, match="seed"):
        lsp.damage_print(np.ones((8, 8)), noise=0.1, seed=-1)
