import numpy as np
import pytest
from scipy import ndimage

import lsp
from lsp.imaging.channels import as_planes
from lsp.imaging.cues import cue_layers, cue_scales, read_layers
from lsp.imaging.examples import coins, mosaic
from lsp.imaging.filters import smooth_noise
from tests.imaging.scenes import bright_blobs, coloured_blobs, in_bytes, some_rows


@pytest.fixture(scope="module")
def on_textures():
    image, classes = mosaic(0)
    return lsp.Segmenter().fit([image], [some_rows(classes)])


def test_it_tells_textures_apart_on_an_unseen_mosaic(on_textures):
    image, classes = mosaic(1)
    assert np.mean(on_textures.predict(image) == classes) > 0.87


def test_it_is_right_where_it_is_confident_and_doubts_what_it_has_never_seen(on_textures):
    image, classes = mosaic(1)
    decoded = on_textures.decode(image)
    right = decoded.value == classes
    assert right[decoded.confidence > 0.8].mean() > 0.95
    assert right[decoded.confidence < 0.6].mean() < 0.75
    with pytest.warns(UserWarning, match="almost no confidence"):
        on_textures.predict(np.random.default_rng(0).random((64, 64)))


def test_it_outlines_coins_from_the_other_half_of_the_image():
    image, classes = coins()
    model = lsp.Segmenter().fit(image[:, :192], some_rows(classes)[:, :192])
    assert model.score(image[:, 192:], classes[:, 192:]) > 0.985


def test_colour_is_not_drowned_by_the_cues_of_texture():
    image, classes = coloured_blobs(0)
    model = lsp.Segmenter().fit([image], [some_rows(classes, every=32)])
    assert model.score(*coloured_blobs(1)) > 0.97


def test_an_easy_class_does_not_hide_the_hard_ones():
    def with_red(seed):
        image, classes = mosaic(seed)
        red = smooth_noise(classes.shape, 24, np.random.default_rng(seed + 9)) > 0.7
        return image[..., None] * np.where(red[..., None], [1, 0.5, 0.5], 1), classes + 3 * red

    (image, classes), (other, truth) = with_red(0), with_red(1)
    model = lsp.Segmenter().fit(image, some_rows(np.minimum(classes, 4)))
    assert model.score(other, np.minimum(truth, 4)) > 0.87


@pytest.mark.parametrize(
    "change", [in_bytes, lambda x: 1e-3 * x, lambda x: 900 * x - 70, lambda x: np.dstack([x] * 3)]
)
def test_the_units_of_the_images_do_not_matter(change):
    (image, classes), (other, _) = bright_blobs(0), bright_blobs(1)
    expected = lsp.Segmenter().fit(image, classes).predict(other)
    found = lsp.Segmenter().fit(change(image), classes).predict(change(other))
    assert np.mean(found == expected) > 0.998


def test_a_dim_16_bit_image_is_not_stretched():
    image, classes = bright_blobs(0)
    deep = np.rint(8000 * image).astype(np.uint16)
    dark = np.random.default_rng(0).normal(2400, 400, (40, 40)).clip(0, 4000).astype(np.uint16)
    assert (lsp.Segmenter().fit(deep, classes).predict(dark) == 1).all()


def test_it_takes_mixed_images_and_any_class_numbers():
    grey, grey_classes = bright_blobs(0, shape=(50, 70))
    colour, colour_classes = coloured_blobs(0)
    images = [grey, colour, np.zeros((9, 9))]
    model = lsp.Segmenter().fit(images, [100 * grey_classes, colour_classes, np.zeros((9, 9))])
    assert model.classes_.tolist() == [1, 2, 3, 100, 200]
    assert np.mean(model.predict(grey) == 100 * grey_classes) > 0.95
    assert model.decode(np.zeros((1, 3))).value.shape == (1, 3)


def test_labels_on_the_border_and_a_tiny_class_count():
    image = np.zeros((200, 200))
    image[:3, :3] = 1
    found = lsp.Segmenter().fit(image, 1 + (image > 0)).predict(image)
    assert found[0, 0] == 2
    assert (found[8:] == 1).all()


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (np.ones((20, 21), int), r"shape \(20, 21\) but its image \(20, 20\)"),
        (np.arange(400).reshape(20, 20), "399 classes"),
        (np.eye(20, dtype=bool), "add 1 to the mask"),
        (np.zeros((20, 20), int), "No pixel is labelled"),
        (np.full((20, 20), 0.5), "whole numbers"),
        (np.full((20, 20), np.nan), "whole numbers"),
        (-np.ones((20, 20), int), "whole numbers"),
    ],
)
def test_a_bad_label_is_named_and_leaves_the_fit(label, message):
    image, classes = bright_blobs(0, shape=(20, 20))
    model = lsp.Segmenter().fit(image, classes)
    before = model.predict(image)
    with pytest.raises(lsp.InputError, match=message):
        model.fit([image], [label])
    np.testing.assert_array_equal(model.predict(image), before)


def test_cues_are_read_as_scipy_interpolates_them():
    layers = cue_layers(as_planes(coloured_blobs(0, shape=(37, 50))[0]))
    ys, xs = np.random.default_rng(0).uniform(0, 36, (2, 30))
    expected = [
        ndimage.map_coordinates(
            cue, (np.array([ys, xs]) + 0.5) / cell - 0.5, order=1, mode="nearest"
        )
        for values, cell in layers
        for cue in np.moveaxis(values, 2, 0)
    ]
    assert len(expected) == len(cue_scales(channels=3))
    np.testing.assert_allclose(read_layers(layers, ys, xs).T, expected, atol=1e-6)
