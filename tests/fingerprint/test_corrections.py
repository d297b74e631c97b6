"""Strokes, paint and boxes; their files; sparse labels; and learning from them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import lsp
from lsp.core import GaussianKernel
from lsp.core.angles import angle_difference
from lsp.core.solvers import solve_exact, solve_nystrom
from lsp.fingerprint.finder.finding import Finding, print_regions
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.predictions import Prediction
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import corrections_bytes, find_corrected
from lsp.fingerprint.strokes import follow_strokes, stroke_label
from lsp.fingerprint.synthetic.patterns import PATTERNS
from lsp.io.labels import is_corrections, read_corrections
from tests.helpers import saved
from tests.strokes import along_ridges

NONE = lsp.Corrections()
DIAGONAL = NONE.with_stroke([(120, 240), (200, 160)])
MARKED = (
    DIAGONAL.with_paint([(100, 100), (140, 100)], radius=12, inside=False)
    .with_paint([(10, 10)], radius=8, inside=True)
    .with_box(left=80, top=60, right=280, bottom=300)
)


@pytest.fixture(scope="module")
def made():
    return lsp.generate_print("left-loop")


@pytest.fixture(scope="module")
def model():
    return lsp.OrientationModel.default()


def level_field(period=9):
    shape = (400, 320)
    angle, confidence = np.zeros(shape, np.float32), np.full(shape, 0.9, np.float32)
    return lsp.OrientationField(angle, confidence, np.ones(shape, bool), period)


def degrees_apart(first, second):
    return np.degrees(np.abs(angle_difference(first, second)))


def test_the_field_follows_a_stroke_blends_and_is_its_own_far_away():
    before = level_field()
    after = follow_strokes(before, DIAGONAL.strokes)
    across = np.degrees(np.diagonal(after.angle[200:, 160:]))
    assert across[0] == pytest.approx(45, abs=0.5)
    assert (np.diff(across) <= 1e-3).all()
    assert np.abs(np.diff(across)).max() < 3
    assert (after.angle[330:] == 0).all()
    assert (after.confidence[330:] == before.confidence[330:]).all()
    assert not before.angle.any()


def test_a_strokes_heading_pace_and_tremor_do_not_matter():
    steady = follow_strokes(level_field(), DIAGONAL.strokes).angle
    along = np.linspace(1, 0, 80)[:, None] ** 2
    shaky = np.rint([120, 240] + along * [80, -80] + np.sin(np.arange(160).reshape(80, 2)) / 2)
    angle = follow_strokes(level_field(), NONE.with_stroke(shaky).strokes).angle
    assert lsp.score(angle, steady, steady > 0.1).rmsd < 2.5


def test_a_stroke_along_a_right_field_leaves_it_right(made, model):
    label = np.where(made.mask, made.angle, np.nan)
    field = model.predict(made.image)
    core = made.points[0]
    corrections = NONE.with_stroke(along_ridges(label, round(core.x), round(core.y) - 12))
    after = follow_strokes(field, corrections.with_stroke(along_ridges(label, 90, 120)).strokes)
    assert lsp.score(after.angle, label).rmsd < lsp.score(field.angle, label).rmsd + 0.1


def test_a_stroke_off_the_image_changes_nothing():
    strokes = NONE.with_stroke([(-900, -900), (-800, -950)]).strokes
    assert not follow_strokes(level_field(), strokes).angle.any()


def test_later_paint_covers_earlier_paint():
    wide = NONE.with_paint([(10, 20), (50, 20)], radius=8, inside=True)
    mask = wide.with_paint([(30, 20)], radius=3, inside=False).painted(np.zeros((40, 70), bool))
    assert mask[20, [3, 20, 57]].all()
    assert not mask[[20, 20, 30], [30, 60, 20]].any()


def test_a_print_that_the_finder_missed_can_be_painted_in(model):
    image = lsp.generate_print("arch", period=14).image
    corrections = NONE.with_paint([(160, 200)], radius=900, inside=False)
    assert not lsp.predict_corrected(model, image, corrections).mask.any()
    corrections = corrections.with_paint([(160, 200)], radius=90, inside=True)
    field = lsp.predict_corrected(model, image, corrections, mask=np.zeros(image.shape))
    assert field.mask.sum() == pytest.approx(np.pi * 90**2, rel=0.03)
    assert field.period == pytest.approx(14, rel=0.15)


@pytest.mark.parametrize("foreground", ["finder", "gradient"])
def test_a_corrected_print_predicts_as_the_function_does(made, model, foreground):
    model = model.with_learned(model.learned, foreground=foreground)
    corrections = MARKED.without(MARKED.boxes)
    plain = Print("a", made.image, masks=foreground)
    (item,) = plain.corrected(corrections)
    field = lsp.predict_corrected(model, made.image, corrections)
    assert np.array_equal(Prediction.of(model, item).field.angle, field.angle)
    assert np.array_equal(mask_of(item), field.mask)
    assert (field.mask[10, 10], field.mask[100, 120]) == (True, False)
    assert (mask_of(plain)[10, 10], mask_of(plain)[100, 120]) == (False, True)
    assert item.digest != plain.digest


def test_boxes_cut_the_image_its_label_and_its_marks(made):
    whole = Print("card.png", made.image, made.angle, "file")
    first, second = whole.corrected(MARKED.with_box(left=0, top=330, right=50, bottom=400))
    assert (first.name, second.name) == ("card.png (box 1)", "card.png (box 2)")
    assert np.array_equal(first.image, made.image[60:300, 80:280])
    assert np.array_equal(first.given, made.angle[60:300, 80:280])
    assert first.corrections.strokes[0].points == ((40, 180), (120, 100))
    assert (len(first.corrections.marks), len(second.corrections.marks)) == (2, 0)


@pytest.mark.parametrize(
    "mark",
    [
        lambda: NONE.with_stroke([(5, 5), (5, 6)]),
        lambda: NONE.with_stroke([(5, 5), (np.nan, 60)]),
        lambda: NONE.with_stroke([1, 2, 3]),
        lambda: NONE.with_stroke("up"),
        lambda: NONE.with_stroke([(0, 0), (90_000, 0), (0, 0)]),
        lambda: MARKED.with_marks(MARKED.boxes),
        lambda: NONE.with_paint([], radius=3, inside=True),
        lambda: NONE.with_paint([(1, 1)], radius=-3, inside=True),
        lambda: NONE.with_box(left=0, top=0, right=20, bottom=200),
    ],
)
def test_a_bad_mark_is_refused(mark):
    with pytest.raises(lsp.InputError):
        mark()


def test_a_file_comes_back_and_finds_its_image_by_the_pixels(made):
    data = corrections_bytes(Print("a.tif", made.image), MARKED)
    reindented = json.dumps(json.loads(data), indent=2).encode("utf-8-sig")
    assert is_corrections(reindented)
    file = read_corrections(reindented)
    namesake, renamed = Print("a.tif", made.image[::-1]), Print("b.png", made.image)
    found = find_corrected({"a.json": file}, [namesake, renamed])
    assert found == ({renamed.image_digest: MARKED}, [])
    _, (problem,) = find_corrected({"a.json": file}, [namesake])
    assert "no image here has its pixels" in problem
    rivals = {"a.json": file, "b.json": replace(file, marks=DIAGONAL.stored())}
    assert "Keep one of the two" in find_corrected(rivals, [renamed])[1][0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"}]}", b"", "damaged"),
        (b'"paint"', b'"spray"', "damaged"),
        (b'"version": 1', b'"version": 2', "newer"),
        (b"12.0", b"NaN", "radius"),
    ],
)
def test_a_bad_file_names_its_fault(made, old, new, cause):
    data = corrections_bytes(Print("a", made.image), MARKED).replace(old, new)
    with pytest.raises(lsp.InputError, match=cause):
        lsp.Corrections.from_stored(read_corrections(data).marks)


def test_the_label_of_a_stroke_is_one_ridge_wide():
    label = stroke_label(NONE.with_stroke([(50, 20), (50, 80)]).strokes, (100, 100), period=9)
    assert np.flatnonzero(~np.isnan(label[50])).tolist() == list(range(46, 55))
    assert np.nanmax(degrees_apart(label, np.pi / 2)) < 0.01


def sparse_label(made, kind):
    rows, columns = np.indices(made.mask.shape)
    known = {
        "dots": (rows % 8 == 0) & (columns % 8 == 0),
        "lines": rows % 40 < 3,
        "blocks": (rows % 100 < 32) & (columns % 100 < 32),
    }[kind]
    return np.where(known & made.mask, made.angle, np.nan)


@pytest.mark.parametrize("kind", ["dots", "lines", "blocks"])
def test_a_sparse_label_trains_a_model_and_is_not_the_mask(made, kind):
    training = [lsp.generate_print(pattern, seed=3, rotation=1) for pattern in PATTERNS[2:]]
    model = lsp.OrientationModel(features="ridges", bandwidth=1.5, n_samples=3000, n_centers=200)
    model.fit([item.image for item in training], [sparse_label(item, kind) for item in training])
    assert lsp.score(model.predict(made.image).angle, made.angle, made.mask).rmsd < 7
    item = Print("a", made.image, sparse_label(made, kind), "file")
    assert mask_of(item)[made.mask].mean() > 0.95
    assert np.isfinite(Prediction.of(model, item).score.rmsd)


def test_a_whole_label_of_one_print_on_a_card_stays_the_mask(made):
    card = np.tile(made.image, (2, 3))
    label = np.full(card.shape, np.nan, np.float32)
    label[:400, :320] = np.where(made.mask, made.angle, np.nan)
    assert np.array_equal(mask_of(Print("card", card, label, "file")), ~np.isnan(label))


@pytest.mark.parametrize("exact", [False, True])
def test_an_extended_solution_is_the_weighted_regression(exact):
    rng, kernel = np.random.default_rng(0), GaussianKernel(1.0)
    inputs, targets = rng.normal(size=(70, 4)), rng.normal(size=(70, 3))
    centres = inputs[: 60 if exact else 25]
    if exact:
        solution = solve_exact(kernel, centres, targets[:60])
    else:
        solution = solve_nystrom(kernel, centres, lambda rows: (inputs[rows], targets[rows]), 60)
    extended = solution.extended(kernel, inputs[60:], targets[60:], weight=7)
    weighted = np.repeat([1, 7], [60, 10]) * kernel(inputs, centres).T
    matrix = weighted @ kernel(inputs, centres) + 60 * 1e-3 * kernel(centres, centres)
    plain = kernel(inputs, centres) @ np.linalg.solve(matrix, weighted @ targets)
    ours = kernel(inputs, extended.centers) @ extended.coefficients(1e-3)
    assert ours == pytest.approx(plain, abs=1e-6)


def scratched(made):
    """Straight lines at the ridges' own period mislead the model in one band."""
    rows, columns = np.indices(made.mask.shape)
    band = np.abs(rows - 110) < 30
    return np.where(band, 0.6 * made.image + 0.2 * (1 + np.sin(0.7 * columns)), made.image), band


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.slow
def test_strokes_on_two_fingers_improve_a_third(model, as_array):
    *taught, tested = (lsp.generate_print("arch", seed=seed) for seed in range(3))
    labels = []
    for item in taught:
        label, corrections = np.where(item.mask, item.angle, np.nan), NONE
        for x, y in [(110, 105), (160, 95), (160, 120), (210, 105)]:
            corrections = corrections.with_stroke(along_ridges(label, x, y))
        labels.append(
            stroke_label(corrections.strokes, label.shape, 9) if as_array else corrections
        )
    image, band = scratched(tested)
    before = model.predict(image).angle
    adapted = lsp.adapt(model, [scratched(item)[0] for item in taught], labels)
    after = adapted.predict(image).angle

    def error(angle, where):
        return lsp.score(angle, tested.angle, tested.mask & where).rmsd

    assert error(after, band) < error(before, band) - 0.5
    assert error(after, ~band) < error(before, ~band) + 0.3
    assert np.array_equal(model.predict(image).angle, before)
    reloaded = lsp.OrientationModel.load(saved(adapted)).with_lam(model.lam)
    assert np.array_equal(reloaded.predict(image).angle, after)


def test_a_model_learns_from_a_print_that_it_rescales(model):
    image = lsp.generate_print("arch", (600, 480), period=18).image
    corrections = NONE.with_stroke([(180, 520), (300, 400)])
    before = model.predict(image).angle[460, 240]
    after = lsp.adapt(model, [image], [corrections]).predict(image).angle[460, 240]
    assert degrees_apart(after, np.pi / 4) < degrees_apart(before, np.pi / 4) - 1


def test_nothing_to_learn_from_is_refused(made, model):
    off_the_print = NONE.with_stroke([(2, 2), (12, 2)])
    for labels, cause in [([NONE], "nothing"), ([off_the_print], "nothing"), ([], "1 images")]:
        with pytest.raises(lsp.InputError, match=cause):
            lsp.adapt(model, [made.image], labels)
    with pytest.raises(lsp.InputError, match="not fitted"):
        lsp.adapt(lsp.OrientationModel(), [made.image], [DIAGONAL])


def test_the_finders_regions_are_the_prints_in_reading_order():
    mask = np.zeros((400, 400), bool)
    mask[30:130, 5:90] = mask[10:120, 200:300] = mask[250:395, 100:200] = mask[300:310, 300:310] = (
        True
    )
    regions = print_regions(Finding(mask, period=8))
    assert [region.edges for region in regions] == [
        (18, 0, 142, 102),
        (0, 188, 132, 312),
        (238, 88, 400, 212),
    ]
