"""Correcting prints on the Orientation page. The gestures themselves are in the browser's tests."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

import lsp
from lsp.fingerprint.samples import sample_prints
from lsp.io.images import png_bytes, to_pillow
from lsp.ui.orientation import controls
from lsp.ui.prints.table import BOX, GRID
from tests.helpers import encode
from tests.ui.pages import (
    brush,
    change,
    charts,
    choose,
    download,
    draw,
    gesture,
    metric,
    post,
    press,
    print_result,
    remove,
    run,
    snippets,
    take_step,
    texts,
    upload,
    visit,
)

STROKE = [(120, 140), (200, 60)]
QUICK = {"m": 1000, "centres": 50}


@pytest.fixture(scope="module")
def card():
    prints = [lsp.generate_print(name, (280, 240)).image for name in ("whorl", "arch")]
    return {"card.png": png_bytes(to_pillow(np.hstack(prints)))}


def shown(app):
    return print_result(app).prediction


def stroke(app):
    return draw(change(app, view="correct", tool="stroke"), "stroke", STROKE)


def names(app):
    return [name for name in app.selectbox(key="print").options if name not in sample_prints()]


def test_every_view_is_in_one_group_and_its_address_opens_it():
    grouped = [view for views in controls.VIEWS.values() for view in views]
    assert sorted(grouped) == sorted(controls.VIEW.options)
    app = visit("orientation", view="histogram", **QUICK)
    assert app.session_state["view-group"] == "Side by side"
    assert (
        choose(app, "view-in-Side by side", "side-by-side").query_params["view"] == "side-by-side"
    )


@pytest.mark.parametrize("view", ["directions", "enhanced"])
def test_cores_and_deltas_are_marked(view):
    app = visit("orientation", view=view, sample="left-loop")
    traces = json.loads(charts(app)[0])["data"]
    marked = [(*t["x"], *t["y"], t["name"]) for t in traces if t.get("name") in ("core", "delta")]
    assert marked == lsp.singular_points(shown(app).field)
    assert len(marked) == 2


def test_undo_and_clear_and_no_other_tab_sees_a_corrected_sample():
    app = visit("orientation", view="correct", **QUICK)
    plain = metric(app, "RMSD")
    stroked = metric(stroke(app), "RMSD")
    assert stroked != plain
    assert metric(visit("orientation", **QUICK), "RMSD") == plain
    draw(app, "out", [(160, 300)], width=40, kind="click")
    assert not shown(app).field.mask[300, 160]
    assert metric(take_step(app, "undo"), "RMSD") == stroked
    assert metric(take_step(app, "clear"), "RMSD") == plain
    assert metric(take_step(app, "undo"), "RMSD") == stroked


def test_an_undo_that_comes_with_its_stroke_takes_back_that_one_and_redo_returns_it():
    app = stroke(visit("orientation", **QUICK))
    one = shown(app).item.corrections
    second = gesture(app, "stroke", [(100, 300), (180, 280)])
    post(app, second, (brush(app)["take"], {"step": "undo"}))
    assert shown(run(app)).item.corrections == one  # Nor does another run handle them again.
    assert len(shown(take_step(app, "redo")).item.corrections.strokes) == 2
    assert brush(app)["steps"] == {"undo": True, "redo": False, "clear": True}


def test_removing_a_duplicate_keeps_the_strokes_of_the_other_copy(samples):
    png = encode(samples[0].image[10:])
    app = stroke(upload(visit("orientation", **QUICK), {"a.png": png, "b.png": png}))
    late = gesture(app, "stroke", STROKE)
    ticked = {GRID: {"selection": {"rows": [0]}}, BOX: True}
    for key, value in ticked.items():
        change(app, **ticked).session_state[key] = value
    app.session_state[GRID] = ticked[GRID]
    kept = shown(remove(app, "remove-ticked")).item
    assert (kept.name, len(kept.corrections.strokes)) == ("b.png", 1)
    change(app, **{BOX: True}).session_state[BOX] = True
    assert "has been removed" in texts(post(remove(app, "Remove all uploads"), late).toast)


def test_a_card_splits_and_its_corrections_come_back(card):
    app = upload(visit("orientation", view="correct", tool="crop"), card)
    press(app, "Crop to the finder's 2 regions")
    assert names(app) == ["card.png (box 1)", "card.png (box 2)"]
    assert names(take_step(app, "undo")) == ["card.png"]
    press(app, "Crop to the finder's")
    run(app.selectbox(key="print").set_value("card.png (box 2)").run())
    second = shown(stroke(app))
    assert second.item.box.left > 200
    assert np.degrees(second.field.angle[100, 160]) == pytest.approx(45, abs=1)

    archive = download(app, "corrections.zip")
    again = upload(visit("orientation"), card | {"corrections.zip": archive})
    run(again.selectbox(key="print").set_value("card.png (box 2)").run())
    assert np.array_equal(shown(again).field.angle, second.field.angle)
    alone = upload(visit("orientation", **QUICK), {"corrections.zip": archive})
    assert "made on card.png" in texts(alone.error)


def test_learning_shows_its_effect_on_the_other_prints_until_it_is_forgotten():
    app = visit("orientation", view="learned", hold_out="false", **QUICK)
    assert "Draw strokes" in texts(app.info)
    before = metric(stroke(app), "RMSD")
    press(app, "Learn from my corrections")
    effects = app.dataframe[0].value.set_index("name")
    assert sorted(effects.index) == sorted(set(sample_prints()) - {"sample:whorl"})
    assert "1 stroke on 1 print" in texts(app.caption)
    arch = effects.loc["sample:arch"]
    assert metric(change(app, view="hue", sample="arch"), "RMSD") == f"{arch.rmsd_after:.2f}°"
    assert metric(press(app, "Forget"), "RMSD") == f"{arch.rmsd_before:.2f}°"
    assert arch.rmsd_before != arch.rmsd_after
    assert metric(change(app, sample="whorl"), "RMSD") == before


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_reproduce_gives_the_corrected_field_of_the_adapted_model(card, noise, lsp_command):
    app = upload(visit("orientation", view="correct", tool="crop", noise=noise), card)
    stroke(press(app, "Crop to the finder's"))
    draw(app, "out", [(100, 200)], width=30, kind="click")
    press(app, "Learn from my corrections")
    made, (line,) = snippets(change(app, view="hue"))
    assert np.array_equal(made["field"].angle, shown(app).field.angle)
    assert np.array_equal(made["field"].mask, shown(app).field.mask)
    assert lsp_command(line)[0] == 0
    written = [np.load(path)["angle"] for path in Path("fields").glob("*.npz")]
    assert any(np.array_equal(angle, shown(app).field.angle) for angle in written)


def test_a_sparse_label_is_scored_and_trained_on_where_it_is():
    made = lsp.generate_print("left-loop")
    rows, _ = np.indices(made.mask.shape)
    label, file = np.where(made.mask & (rows % 40 < 4), made.angle, np.nan), io.BytesIO()
    np.save(file, label)
    files = {"a.png": png_bytes(to_pillow(made.image)), "a.npy": file.getvalue()}
    app = upload(visit("orientation", train_on="uploads", **QUICK), files)
    field = shown(app).field
    assert field.mask[made.mask].mean() > 0.95
    assert metric(app, "RMSD") == f"{lsp.score(field.angle, label, field.mask).rmsd:.2f}°"
    assert "Only 10% of the print is scored" in texts(app.caption)
    for view in ("side-by-side", "error", "histogram", "explain"):
        assert charts(change(app, view=view))
