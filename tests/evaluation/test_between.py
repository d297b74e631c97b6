import pickle

import numpy as np
import pytest

import lsp
from lsp.evaluation.learners import learner_of
from lsp.fingerprint.prints import Print
from tests.evaluation import tasks
from tests.helpers import read_csv

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "task", [tasks.letters, tasks.series, tasks.classes, tasks.blurs, tasks.core]
)
def test_a_known_reach_is_found_and_the_position_is_no_help(task):
    found = lsp.between_locality(*task(), radii=[3, 1, 2])
    assert (found.radii, found.reach) == ([1, 2, 3], 2)
    assert found.errors[1] < 0.2 * found.errors[0]
    assert not found.position_helps
    assert "5 across is enough" in found.verdict
    assert pickle.loads(pickle.dumps(found)).rows() == found.rows()


def test_a_change_of_law_is_found_though_its_halves_cancel():
    xs = tasks.random_letters()
    pairs = tasks.as_pairs(xs, (xs + (np.arange(40) >= 20)) % 4)
    images = [(x, 1 + ((x > 0.5) ^ (np.arange(24) >= 12))) for x in tasks.noise_images()]
    for examples, model in ((pairs, lsp.SequenceModel()), (images, lsp.Segmenter())):
        found = lsp.between_locality(examples, model, radii=[0, 1])
        low, high = found.position_interval
        assert 0.3 < low < found.position_gain < high < 0.6
        assert "does not hold" in found.verdict


def test_the_verdict_claims_no_reach_where_nothing_is_learned_or_the_radii_end():
    xs = tasks.random_letters()
    unrelated = tasks.as_pairs(xs, np.random.default_rng(1).integers(4, size=xs.shape))
    assert "cannot tell" in lsp.between_locality(unrelated, lsp.SequenceModel(), [0, 1]).verdict
    assert "may be greater" in lsp.between_locality(*tasks.letters(), radii=[1, 2]).verdict


def test_groups_keep_near_copies_from_passing_for_a_long_reach():
    rng = np.random.default_rng(0)
    xs, ys = rng.integers(4, size=(2, 8, 20)).repeat(6, axis=1)
    xs[:, :3] = rng.integers(4, size=(48, 3))
    pairs, model = tasks.as_pairs(xs, ys), lsp.SequenceModel()
    assert lsp.between_locality(pairs, model, [4]).errors[0] < 0.2
    assert lsp.between_locality(pairs, model, [4], np.arange(48) // 6).errors[0] > 0.6


def test_one_image_is_cut_into_tiles_and_says_so():
    image = np.random.default_rng(0).random((48, 48))
    found = lsp.between_locality(
        [(image, 1 + (np.roll(image, 1, 0) > 0.5))], lsp.Segmenter(), [0, 1, 2]
    )
    assert found.reach == 1
    assert "tiles" in found.verdict


@pytest.mark.parametrize("radius", [0, 3, 14])
@pytest.mark.parametrize(
    "model",
    [
        lsp.Segmenter(),
        lsp.ImageRegressor(),
        *(lsp.OrientationModel(features=x) for x in ("raw", "normalized", "cells", "ridges")),
    ],
)
def test_the_features_see_all_of_their_radius_and_nothing_beyond(model, radius):
    rng = np.random.default_rng(0)
    image, other = rng.random((2, 48, 48), np.float32)
    entry = np.array([[20, 24]])

    def seen(half):
        mixed, kept = other.copy(), np.s_[20 - half : 21 + half, 24 - half : 25 + half]
        mixed[kept] = image[kept]
        example = (mixed, 1 + (other > 0.5))
        if isinstance(model, lsp.OrientationModel):
            example = Print("a", mixed, other, "file", masks="whole")
        return learner_of(model, [example]).surroundings(0, entry, radius)

    np.testing.assert_array_equal(seen(radius), seen(20))
    assert not np.array_equal(seen(radius - 1), seen(20))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radii": []}, "one or more"),
        ({"radii": [-1]}, "Each radius"),
        ({"radii": [1.5]}, "Each radius"),
        ({"groups": [1, 2]}, "24 examples but 2 groups"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(lsp.InputError, match=message):
        lsp.between_locality(*tasks.letters(), **options)


def test_the_three_commands_take_pairs(lsp_command, tmp_path):
    (tmp_path / "pairs.csv").write_text("\n".join(map(",".join, tasks.letters()[0])))
    common = "pairs.csv --task sequences"
    status, output, _ = lsp_command(f"lsp between {common} --radii 1,2,3 --out b")
    assert (status, "reach: 2" in output) == (0, True)
    assert [row["radius"] for row in read_csv("b/loss-by-radius.csv")] == ["1", "2", "3"]
    assert lsp_command(f"lsp compare {common} --quick --context 2 --window 1 --out c")[0] == 0
    assert float(read_csv("c/scores.csv")[0]["error"]) < 0.1
    assert "patch_size: 2" in lsp_command(f"lsp locality {common} --window 2")[1]
    status, _, errors = lsp_command(f"lsp compare {common} --patch-size 9 --out d")
    assert (status, "--patch-size does not apply" in errors) == (2, True)


@pytest.mark.real_data
def test_proteins_are_local(data_dir):
    pairs = lsp.read_pairs(data_dir / "proteins.csv")
    found = lsp.between_locality(pairs, lsp.SequenceModel(), radii=[0, 1, 4, 8])
    assert found.errors[0] - found.errors[2] > 0.05
    assert found.reach >= 4
    assert not found.position_helps
