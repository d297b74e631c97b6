"""The finder on pictures that are made here, in other ways than its training scenes."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import lsp
from lsp.core.angles import angle_difference
from lsp.fingerprint.finder import levels
from lsp.fingerprint.finder.finding import find_period, find_print
from lsp.imaging.filters import blur, resize, smooth_noise
from lsp.io.pixels import as_image
from tests.helpers import encode, iou, rmsd, stripes

WORDS = "Pay to the order of the bearer, on demand, the sum of nine hundred pounds only. " * 9


@pytest.fixture(scope="module")
def finger():
    return lsp.generate_print("left-loop", seed=77)


def page(size, spacing, shape=(440, 520)):
    sheet = Image.new("L", shape[::-1], 255)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(size)
    for number, top in enumerate(range(10, shape[0] - 10, round(size * spacing))):
        pen.text((10, top), WORDS[number * 7 % 80 :], fill=0, font=font)
    return as_image(sheet)


def zoomed(finger, period):
    shape = [round(side * period / 9) for side in finger.image.shape]
    return np.clip(resize(finger.image, shape, sharp=True), 0, 1), resize(finger.mask, shape) > 0.5


def pressed(finger, background, strength):
    pixels, mask = background.copy(), np.zeros(background.shape, bool)
    place = np.s_[20:420, 100:420]
    pixels[place] *= 1 - strength * (1 - finger.image) * finger.mask
    mask[place] = finger.mask
    return pixels, mask


def polar_mean(power, ring, direction):
    """The mean of a window's `power` under a bell around this frequency and direction."""
    down, across = np.mgrid[-13:14, -13:14]
    turn = angle_difference(np.arctan2(down, across), np.pi * direction / 16)
    radial = (np.hypot(down, across) - ring) / max(0.09 * ring, 0.55)
    angular = turn / max(np.pi / 32, 0.5 / ring)
    return np.average(power[down, across], weights=np.exp(-0.5 * (radial**2 + angular**2)))


def test_local_spectra_are_those_of_each_window():
    evened = np.random.default_rng(0).standard_normal((160, 512), np.float32)
    row, column = 13, 5
    window = np.pad(evened, 12)[8 * row :, 8 * column :][:32, :32]
    taper = np.sin(np.pi * (np.arange(32) + 0.5) / 32) ** 2
    power = np.abs(np.fft.fft2(window * np.outer(taper, taper)) / (32 * taper @ taper)) ** 2
    expected = [[polar_mean(power, ring, k) for k in range(16)] for ring in levels.RINGS]
    np.testing.assert_allclose(levels.local_spectra(evened)[row, ..., column], expected, 1e-3)


@pytest.mark.parametrize("period", [3, 4.2, 6, 13, 23, 40])
def test_any_period_is_found(finger, period):
    pixels, mask = zoomed(finger, period)
    found = find_print(pixels)
    assert found.period == pytest.approx(period, rel=0.08)
    assert iou(found.mask, mask) > 0.88


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(
    "background",
    [
        lambda: page(28, 2.5),
        lambda: 0.4 + 0.6 * as_image(data.camera()),
        lambda: 0.5 + as_image(data.gravel()) / 2,
    ],
    ids=["text", "photograph", "gravel"],
)
def test_a_faint_print_is_found_among_clutter(finger, background, negative):
    pixels, mask = pressed(finger, background(), strength=0.35)
    found = find_print(1 - pixels if negative else pixels)
    assert found.period == pytest.approx(9, rel=0.08)
    assert iou(found.mask, mask) > 0.8


def test_a_card_keeps_its_faint_and_its_small_print_but_not_its_caption(finger):
    card = np.ones((460, 900), np.float32)
    card[:400, :320] = finger.image
    card[:400, 320:640] = 1 - 0.12 * (1 - finger.image)
    card[:130, 660:880] = finger.image[:130, 50:270]
    card[410:] = page(24, 3, shape=(50, 900))
    mask = find_print(card).mask
    assert iou(mask[:400, 320:640], finger.mask) > 0.85
    assert iou(mask[:130, 660:880], finger.mask[:130, 50:270]) > 0.75
    assert mask[415:].mean() < 0.02


def test_a_tiny_print_in_a_dark_frame(finger):
    pixels, _ = zoomed(finger, period=3)
    found = find_print(np.pad(pixels[18:115, 8:98], [(2, 4), (2, 4)]))
    assert found.period == pytest.approx(3, rel=0.08)
    assert found.mask[20:80, 20:75].all()


def test_a_photo_of_thin_bright_ridges_is_not_taken_at_their_overtone(finger):
    pixels, mask = zoomed(finger, period=22)
    rng = np.random.default_rng(0)
    crests = np.maximum(blur(pixels, 4) - blur(pixels, 15) - 0.1, 0) * mask
    skin = 0.55 + 0.01 * crests / crests[mask].std() + 0.02 * smooth_noise(mask.shape, 60, rng)
    photo = resize(as_image(data.camera()), (1200, 1600))
    place = np.s_[100 : 100 + mask.shape[0], 300 : 300 + mask.shape[1]]
    photo[place] += blur(mask, 5) * (skin - photo[place])
    noisy = np.clip(photo + rng.normal(0, 0.006, photo.shape), 0, 1)
    found = find_print(as_image(Image.open(io.BytesIO(encode(noisy, "JPEG", quality=85)))))
    assert found.period == pytest.approx(22, rel=0.08)
    assert iou(found.mask[place], mask) > 0.8


NO_PRINT = {
    "small text": lambda: page(9, 1.2),
    "text": lambda: page(16, 1.2),
    "headlines": lambda: page(34, 1.1),
    "noise": lambda: np.random.default_rng(0).random((300, 300)),
    "portrait": data.astronaut,
    "grass": data.grass,
    "stars": data.hubble_deep_field,
    "scanned page": data.page,
    "blank": lambda: np.ones((200, 200)),
    "one row": lambda: np.random.default_rng(0).random((1, 300)),
}


@pytest.mark.parametrize("name", NO_PRINT)
@pytest.mark.slow
def test_nothing_is_claimed_without_a_print(name):
    pixels = as_image(NO_PRINT[name]())
    found = find_print(pixels)
    assert found.period is None
    assert found.mask.shape == pixels.shape
    assert not found.mask.any()


@pytest.mark.parametrize("sharp", [False, True])
@pytest.mark.parametrize(("degrees", "period"), [(0, 9), (30, 9), (90, 6), (50, 20)])
def test_stripes_from_edge_to_edge_count_as_ridges(degrees, period, sharp):
    waves = stripes(degrees, period=period)
    found = find_print(as_image(waves > 0.5 if sharp else waves))
    assert found.mask.all()
    assert found.period == pytest.approx(period, rel=0.06)


def test_a_close_crop_of_a_print_is_all_print(finger):
    assert find_print(finger.image[70:170, 110:210].copy()).mask.all()


def test_a_mask_chooses_whose_period_is_measured(finger):
    small, small_mask = zoomed(finger, period=5)
    pixels, masks = np.ones((400, 520), np.float32), np.zeros((2, 400, 520), bool)
    pixels[:, :320], masks[0, :, :320] = finger.image, finger.mask
    place = np.s_[: small.shape[0], -small.shape[1] :]
    pixels[place], masks[1][place] = small, small_mask
    assert [find_period(pixels, mask) for mask in masks] == pytest.approx([9, 5], rel=0.08)
    assert find_period(pixels, np.zeros_like(masks[0])) is None


def test_a_given_period_is_kept_and_does_not_cost_the_mask(finger):
    found = find_print(finger.image, period=30)
    assert found.period == 30
    assert iou(found.mask, finger.mask) > 0.9


def test_a_kept_finding_gives_the_same_field_without_a_search(default_model, finger, monkeypatch):
    pixels, _ = zoomed(finger, period=14)
    found, field = find_print(pixels), default_model.predict(pixels)
    monkeypatch.delattr("lsp.fingerprint.finder.finding.best_detection")
    again = default_model.predict(pixels, found.mask, period=found.period)
    np.testing.assert_equal(vars(again), vars(field))


def test_with_no_print_the_model_warns_and_the_whole_image_still_gets_a_field(default_model):
    noise = smooth_noise((200, 10), 0.7, np.random.default_rng(0))
    fibres = np.clip(0.5 + 0.1 * resize(noise, (200, 240)), 0, 1)
    with pytest.warns(UserWarning, match="No print was found"):
        field = default_model.predict(fibres)
    assert not field.mask.any()
    assert field.period is None
    whole = default_model.predict(fibres, np.ones(fibres.shape))
    assert whole.mask.all()
    assert rmsd(whole.angle, 0) < 5


def nearly_parallel(shape, degrees=30, period=10):
    """Ridges that waver a little and break now and then, as on the side of a finger."""
    rng = np.random.default_rng(3)
    y, x = np.indices(shape)
    across = x * np.sin(np.radians(degrees)) + y * np.cos(np.radians(degrees))
    waves = np.cos(2 * np.pi * across / period + 0.5 * smooth_noise(shape, 25, rng))
    return (0.4 + 0.18 * waves + 0.06 * smooth_noise(shape, 1.5, rng)).astype(np.float32)


def test_a_partial_print_on_a_grainy_surface_is_doubtful_and_gets_its_field(default_model):
    y, x = np.indices((400, 400))
    oval = ((x - 200) / 75) ** 2 + ((y - 200) / 150) ** 2 < 1
    surface = 0.75 + 0.1 * smooth_noise(oval.shape, 1.5, np.random.default_rng(0))
    field = default_model.predict(np.where(oval, nearly_parallel(oval.shape), surface).clip(0, 1))
    assert field.doubtful
    assert "doubtful" in repr(field)
    assert iou(field.mask, oval) > 0.8
    assert rmsd(field.angle, np.radians(30), oval & field.mask) < 5


@pytest.mark.parametrize("width", [48, 70])
def test_a_narrow_swipe_is_found(finger, width):
    strip = np.s_[60:340, 60 : 60 + width]
    pixels = np.pad(finger.image[strip], 35, constant_values=0.85)
    found = find_print(pixels)
    assert iou(found.mask, np.pad(finger.mask[strip], 35)) > 0.75
    assert found.period == pytest.approx(9, rel=0.12)


def test_a_whole_print_is_not_doubtful(finger):
    assert not find_print(finger.image).doubtful


def test_each_print_is_predicted_at_its_own_scale(default_model, finger):
    large, large_mask = zoomed(finger, period=20)
    pixels = np.ones((large.shape[0], large.shape[1] + 320), np.float32)
    pixels[:, 320:], pixels[:400, :320] = large, finger.image
    field = default_model.predict(pixels)
    assert iou(field.mask[:400, :320], finger.mask) > 0.9
    assert iou(field.mask[:, 320:], large_mask) > 0.9
    assert rmsd(field.angle[:400, :320], finger.angle, finger.mask) < 5
    assert np.nanmedian(field.periods[:400, :320]) == pytest.approx(9, rel=0.08)
    assert np.nanmedian(field.periods[:, 320:]) == pytest.approx(20, rel=0.08)


def test_a_caption_just_under_a_print_stays_out_of_the_mask(finger):
    card = Image.fromarray(
        np.pad(np.uint8(255 * finger.image[:340]), [(0, 50), (0, 0)], constant_values=250)
    )
    ImageDraw.Draw(card).text((70, 348), "7. L. INDEX", fill=0, font=ImageFont.load_default(24))
    mask = find_print(as_image(card)).mask
    assert not mask[350:].any()
    assert iou(mask[:340], finger.mask[:340]) > 0.9


def test_progress_only_rises(finger):
    shares = []
    pixels, _ = pressed(finger, page(28, 2.5), strength=0.35)
    find_print(pixels, period=30, progress=lambda share, text: shares.append(share))
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1
