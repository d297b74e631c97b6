import pickle

import numpy as np
import pytest

import lsp
from lsp.locality import ensemble
from lsp.locality.fields import example_images, random_fields
from lsp.locality.result import coarse_matrix
from lsp.locality.stationary import add_by_offset, centre_on_far_pairs


def plain_map(images, size, stride, features, similarity, bandwidth, anchor):
    def patch(image, i, j):
        v = image[i * stride :, j * stride :][:size, :size].astype(float).ravel()
        if features == "raw":
            return v / size
        return (v - v.mean()) / max(np.linalg.norm(v - v.mean()), 1e-3 * size)

    def s(a, b):
        return (
            a @ b
            if similarity == "linear"
            else np.exp(-((a - b) @ (a - b)) / 2 / bandwidth**2) ** 2
        )

    out = np.zeros([(side - size) // stride + 1 for side in images[0].shape])
    for q in np.ndindex(out.shape):
        table = np.array([[s(patch(x, *anchor), patch(y, *q)) for y in images] for x in images])
        own = np.eye(len(images), dtype=bool)
        out[q] = table[own].mean() - table[~own].mean()
    return out


@pytest.fixture(scope="module")
def crops(samples):
    images = [item.image[150:191, 100:153].copy() for item in samples[:7]]
    for image in images[:4]:
        image[20:, :35] = 1  # Runs of equal patches take a shortcut.
    return images


@pytest.mark.parametrize("n", [2, 7])
@pytest.mark.parametrize(("size", "stride"), [(10, 5), (7, 3), (8, 8)])
@pytest.mark.parametrize("features", ["raw", "normalized"])
@pytest.mark.parametrize("similarity", ["gaussian", "linear"])
@pytest.mark.slow
def test_the_map_is_the_definition(crops, similarity, features, size, stride, n):
    settings = crops[:n], size, stride, features, similarity, 0.6, (1, 3)
    plain, found = plain_map(*settings), lsp.locality_map(*settings)
    np.testing.assert_allclose(found.values, plain, atol=1e-4 * np.abs(plain).max())
    assert found.decay.profile[0] == pytest.approx(abs(plain[1, 3]), rel=1e-4)


def test_faint_images_keep_their_digits(crops):
    for similarity in ("gaussian", "linear"):
        settings = [0.9 + 0.01 * x for x in crops], 10, 5, "raw", similarity, 0.004, (2, 2)
        plain = plain_map(*settings)
        np.testing.assert_allclose(
            lsp.locality_map(*settings).values, plain, atol=1e-3 * plain.max()
        )


def test_pseudo_values_are_the_jackknifes():
    table = np.random.default_rng(0).random((6, 6))

    def estimate(t):
        return (len(t) * np.trace(t) - t.sum()) / (len(t) * (len(t) - 1))

    left_out = [estimate(np.delete(np.delete(table, i, 0), i, 1)) for i in range(6)]
    own = np.diag(table)[None]
    touching = table.sum(axis=0) + table.sum(axis=1) - 2 * own
    found = ensemble.pseudo_values(own, touching)
    np.testing.assert_allclose(found[0], 6 * estimate(table) - 5 * np.array(left_out))


def test_pairing_in_batches_changes_little():
    images = random_fields(0.1, 300, 40)
    whole = lsp.locality_map(images, 8, 4, bandwidth=1.5).values
    batched = lsp.locality_map(images, 8, 4, bandwidth=1.5, batch_size=128).values
    assert 0 < np.abs(batched - whole).max() < 0.02 * whole.max()


@pytest.mark.slow
def test_a_costly_set_is_paired_in_batches_unasked():
    """The patches of a row are equal here, which makes the test cheap and leaves the guess high."""
    images = np.random.default_rng(0).random((300, 88, 1), np.float32).repeat(88, axis=2)
    unasked, halves, whole = (
        lsp.locality_map(images, 64, 1, batch_size=size).values for size in (None, 150, 300)
    )
    np.testing.assert_array_equal(unasked, halves)
    assert not np.array_equal(unasked, whole)


@pytest.mark.parametrize("similarity", ["gaussian", "linear"])
def test_each_row_of_the_coarse_matrix_is_a_map(crops, similarity):
    settings = crops, 10, 3, "raw", similarity
    matrix, places = coarse_matrix(crops, lsp.locality_map(*settings))
    row = lsp.locality_map(*settings, anchor=places[12]).values[tuple(places.T)]
    np.testing.assert_allclose(matrix[12], row, atol=1e-4 * row.max())


def test_the_stationary_kernels_match_numpy():
    places, chosen = np.argwhere(np.ones((6, 7))), np.array([0, 9, 20, 41])
    table = np.random.default_rng(0).random((42, 4), np.float32)
    offsets = places[:, None] - places[chosen]
    far = (offsets**2).sum(axis=2) >= 9
    plain = table - table.mean(1, where=far)[:, None] - table.mean(0, where=far) + table[far].mean()
    centre_on_far_pairs(table, places, chosen, 9.0)
    np.testing.assert_allclose(table, plain, atol=1e-5)
    sums, counts = np.zeros((2, 1, 3, 5), np.float32)
    add_by_offset(table, places, chosen, np.zeros(4, int), sums, counts)
    for i, j in np.ndindex(3, 5):
        pairs = (offsets == (i - 1, j - 2)).all(axis=2)
        assert (sums[0, i, j], counts[0, i, j]) == pytest.approx((table[pairs].sum(), pairs.sum()))


def test_one_image_or_mixed_sizes_give_the_stationary_estimate():
    fields = random_fields(0.1, 3, 400)
    for images in (fields[:1], [fields[0], fields[1][:300], fields[2][:, :350]]):
        found = lsp.locality_map(images, similarity="linear", anchor=(20, 31))
        assert found.estimate == "stationary"
        assert np.unravel_index(np.nanargmax(found.values), found.values.shape) == (20, 31)
        assert found.gamma == pytest.approx(0.1, rel=0.25)
        matrix, _ = coarse_matrix(images, found)
        assert (np.diag(matrix) == np.nanmax(found.values)).all()


def test_the_background_can_be_left_out(samples):
    images = [np.pad(item.image, 100, constant_values=1) for item in samples]
    whole, masked = (
        lsp.locality_map(images, estimate="stationary", masked=m) for m in (False, True)
    )
    assert masked.n_parts < 0.4 * whole.n_parts
    assert masked.s < masked.n_parts / 20
    assert whole.s > 10 * masked.s  # The blank margin is one part that reaches across the image.


def test_given_masks_replace_the_found_ones(samples):
    images = [item.image[:200] for item in samples[:2]]
    found = lsp.locality_map(images, estimate="stationary", masked=True)
    masks = [lsp.foreground_mask(image) for image in images]
    given = lsp.locality_map(images, estimate="stationary", masks=masks)
    np.testing.assert_array_equal(given.values, found.values)
    left = [np.broadcast_to(np.arange(320) < 160, (200, 320))] * 2
    assert lsp.locality_map(images, estimate="stationary", masks=left).n_parts == 37 * 30
    across = lsp.locality_map(images, masks=left)
    assert across.n_parts == 37 * 30
    np.testing.assert_array_equal(across.values, lsp.locality_map(images).values)


@pytest.mark.parametrize("estimate", ["ensemble", "stationary"])
@pytest.mark.parametrize(
    ("masks", "message"),
    [
        ([np.ones((41, 53))], "2 images but 1 masks"),
        ([np.ones((9, 9))] * 2, "one value per pixel"),
        ([np.zeros((41, 53))] * 2, "No print|no patch"),
    ],
)
def test_masks_that_do_not_fit_are_refused(crops, estimate, masks, message):
    with pytest.raises(lsp.InputError, match=message):
        lsp.locality_map(crops[:2], 10, masks=masks, estimate=estimate)


@pytest.mark.parametrize("estimate", ["ensemble", "stationary"])
@pytest.mark.parametrize("similarity", ["gaussian", "linear"])
def test_a_map_pickles_without_its_images(similarity, estimate):
    images = random_fields(0.1, 60, 80)
    found = lsp.locality_map(images, similarity=similarity, bandwidth=2, estimate=estimate)
    stored = pickle.dumps(found)
    assert len(stored) < images.nbytes / 20
    assert pickle.loads(stored).gamma == found.gamma
    np.testing.assert_array_equal(pickle.loads(stored).values, found.values)


def test_batches_are_dealt_in_turn_and_each_is_the_definition():
    images = list(random_fields(0.1, 16, 24))
    settings = 8, 4, "raw", "gaussian", 1.5, (1, 2)
    plain = (plain_map(images[::2], *settings) + plain_map(images[1::2], *settings)) / 2
    found = lsp.locality_map(images, *settings, batch_size=8)
    np.testing.assert_allclose(found.values, plain, atol=1e-4 * plain.max())


def test_duplicates_are_noticed(crops):
    with pytest.warns(UserWarning, match="image 8 equals image 3"):
        found = lsp.locality_map([*crops, crops[2].copy()])
    assert found.duplicates == [(2, 7)]


def test_natural_images_need_no_download_and_decay_slowly():
    assert 0.003 < lsp.locality_map(example_images("natural"), similarity="linear").gamma < 0.03


@pytest.mark.parametrize("side", [8, 32, 45])
@pytest.mark.parametrize("estimate", ["auto", "stationary"])
def test_a_thumbnail_changes_nothing(side, estimate):
    images = list(random_fields(0.1, 8, 240))
    estimate = "stationary" if side == 45 else estimate  # It is not of the others' size.
    plain, found = (
        lsp.locality_map(own, similarity="linear", estimate=estimate)
        for own in (images, [images[0][:side, :side], *images])
    )
    np.testing.assert_array_equal(found.values, plain.values)
    assert found.gamma == plain.gamma
    assert "left out (1)" in found.notes[0]


def test_a_moved_anchor_has_measured_values_or_none():
    images = random_fields(0.1, 8, 120)
    found = lsp.locality_map(images, similarity="linear", estimate="stationary")
    assert np.isfinite(found.values).all()
    values = found.moved((0, 0)).values
    assert (values != 0).all()
    assert np.isfinite(values[:17, :17]).all()
    assert np.isnan(values[-1, -1])
