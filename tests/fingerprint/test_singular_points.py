"""Cores and deltas, against the points that generated prints were made from."""

from dataclasses import replace

import numpy as np
import pytest

import lsp
from lsp.fingerprint.field import SingularPoint
from lsp.fingerprint.synthetic.patterns import PATTERNS
from tests.helpers import count_matches, referenced


def exact_field(made, period=None):
    return lsp.OrientationField(made.angle, np.ones_like(made.angle), made.mask, period)


def zero_pole_field(cores, deltas, shape=(120, 160)):
    """Places are `x + iy` with y pointing down, as a point has them."""
    rows, columns = np.indices(shape)
    places = columns + 1j * rows
    turn = sum(np.angle(places - p) for p in deltas) - sum(np.angle(places - p) for p in cores)
    return lsp.OrientationField(turn / 2 % np.pi, np.ones(shape), np.ones(shape, bool))


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize(("period", "rotation"), [(9, 0), (6, 0.7), (18, -2)])
def test_an_exact_field_gives_the_points_it_was_made_from(pattern, period, rotation):
    shape = (50 * period, 44 * period)
    made = lsp.generate_print(pattern, shape, damage=0, seed=1, period=period, rotation=rotation)
    found = lsp.singular_points(exact_field(made, period))
    assert len(made.points) == {"arch": 0, "whorl": 4}.get(pattern, 2)
    assert len(found) == count_matches(found, made.points, within=period / 3) == len(made.points)


@pytest.mark.slow
def test_predicted_points_of_generated_prints():
    model = lsp.OrientationModel.default()
    counts = []
    for seed, pattern in enumerate(PATTERNS * 3):
        made = lsp.generate_print(pattern, damage=0.3, seed=seed, rotation=0.1 * seed)
        found = lsp.singular_points(model.predict(made.image))
        counts.append([count_matches(found, made.points, within=20), len(found), len(made.points)])
    right, found, known = np.sum(counts, axis=0)
    assert right / found >= 0.85
    assert right / known >= 0.85


def test_kinds_places_and_order():
    found = lsp.singular_points(zero_pole_field([101.3 + 71.7j, 41.6 + 29.4j], [61.4 + 93.5j]))
    assert found == [(41.5, 29.5, "core"), (101.5, 71.5, "core"), (61.5, 93.5, "delta")]


def test_a_close_core_and_delta_cancel_but_two_close_cores_stay():
    assert lsp.singular_points(zero_pole_field([80.2 + 60.1j], [85.2 + 62.1j])) == []
    assert len(lsp.singular_points(zero_pole_field([80.2 + 60.1j, 85.2 + 62.1j], []))) == 2


def test_no_point_on_the_rim_in_doubt_or_without_a_print():
    field = zero_pole_field([80.2 + 60.1j], [3.2 + 60.1j])
    assert [point.kind for point in lsp.singular_points(field)] == ["core"]
    assert lsp.singular_points(replace(field, confidence=0.3 * field.confidence)) == []
    assert lsp.singular_points(replace(field, mask=~field.mask)) == []
    assert lsp.singular_points(replace(field, angle=np.full((120, 160), np.nan))) == []


def test_what_is_no_field_is_refused():
    field = zero_pole_field([80 + 60j], [])
    with pytest.raises(lsp.InputError, match="OrientationField"):
        lsp.singular_points(field.angle)
    with pytest.raises(lsp.InputError, match="one shape"):
        lsp.singular_points(replace(field, mask=field.mask[1:]))


def test_a_point_is_matched_once_and_only_to_its_kind():
    core, delta = SingularPoint(10, 10, "core"), SingularPoint(10, 10, "delta")
    assert count_matches([core, core], [core, delta], within=20) == 1
    assert count_matches([], [core], within=20) == count_matches([core], [], within=20) == 0


@pytest.mark.real_data
@pytest.mark.slow
def test_real_prints_against_the_model_labelled_reference(data_dir):
    model, counts = lsp.OrientationModel.default(), []
    for name in ("DB1_B", "DB2_B"):
        for image, angle, mask in list(referenced(data_dir, name))[::4]:
            known = lsp.singular_points(lsp.OrientationField(angle, np.ones(mask.shape), mask))
            found = lsp.singular_points(model.predict(image))
            counts.append([count_matches(found, known, within=20), len(found), len(known)])
    right, found, known = np.sum(counts, axis=0)
    assert min(right / found, right / known) >= 0.85
