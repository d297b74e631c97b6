"""Correcting prints on the Orientation page. The gestures themselves are in the browser's tests."""

import io
import json
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import lsp
from lsp.cli import lsp as command_group
from lsp.fingerprint.corrections import Paint, Stroke
from lsp.fingerprint.samples import sample_prints
from lsp.io.images import png_bytes, to_pillow
from lsp.ui.orientation import controls, switcher
from lsp.ui.orientation.scene import SCENES
from tests.ui.pages import change, charts, metric, press, run, shelved, tab, texts, upload, visit

STROKE = Stroke(((120, 140), (200, 60)))
QUICK = {"m": 1000, "centres": 50}


@pytest.fixture(scope="module")
def card():
    prints = [lsp.generate_print(name, (280, 240)).image for name in ("whorl", "arch")]
    return {"card.png": png_bytes(to_pillow(np.hstack(prints)))}


def notebook(app):
    return tab(app).objects["corrections"]


def shown(app):
    return shelved(app, SCENES)[-1].prediction


def draw(app, mark):
    notebook(app).draw(shown(app).item, mark)
    return run(app)


def names(app):
    return [name for name in app.selectbox(key="print").options if name not in sample_prints()]


def test_every_view_is_in_one_group_and_its_address_opens_it():
    grouped = [view for views in switcher.GROUPS.values() for view in views]
    assert sorted(grouped) == sorted(controls.VIEW.options)
    app = visit("orientation", view="error", **QUICK)
    assert app.session_state["view-group"] == "Errors"
    run(app.selectbox(key="view-within").set_value("side-by-side").run())
    assert app.query_params["view"] in ("side-by-side", ["side-by-side"])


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
    stroked = metric(draw(app, STROKE), "RMSD")
    assert stroked != plain
    assert metric(visit("orientation", **QUICK), "RMSD") == plain
    draw(app, Paint(((160, 300),), radius=20, inside=False))
    assert not shown(app).field.mask[300, 160]
    assert metric(press(app, "Undo"), "RMSD") == stroked
    assert metric(press(app, "Clear"), "RMSD") == plain
    assert metric(press(app, "Undo"), "RMSD") == stroked


def test_a_card_splits_and_its_corrections_come_back(card):
    app = upload(visit("orientation", view="correct", tool="crop"), card)
    press(app, "Crop to the finder's 2 regions")
    assert names(app) == ["card.png (box 1)", "card.png (box 2)"]
    assert names(press(app, "Undo")) == ["card.png"]
    press(app, "Crop to the finder's")
    run(app.selectbox(key="print").set_value("card.png (box 2)").run())
    second = shown(draw(app, STROKE))
    assert second.item.box.left > 200
    assert np.degrees(second.field.angle[100, 160]) == pytest.approx(45, abs=1)

    archive = notebook(app).archive({second.item.name: second.item})
    again = upload(visit("orientation"), card | {"corrections.zip": archive})
    run(again.selectbox(key="print").set_value("card.png (box 2)").run())
    assert np.array_equal(shown(again).field.angle, second.field.angle)
    alone = upload(visit("orientation", **QUICK), {"corrections.zip": archive})
    assert "made on card.png" in texts(alone.error)


def test_learning_shows_its_effect_on_the_other_prints_until_it_is_forgotten():
    app = visit("orientation", view="learned", **QUICK)
    assert "Draw strokes" in texts(app.info)
    before = metric(draw(change(app, view="correct"), STROKE), "RMSD")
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
def test_reproduce_gives_the_corrected_field_of_the_adapted_model(
    card, noise, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    app = upload(visit("orientation", view="correct", tool="crop", noise=noise), card)
    draw(press(app, "Crop to the finder's"), STROKE)
    draw(app, Paint(((100, 200),), radius=15, inside=False))
    press(app, "Learn from my corrections")
    python, shell = (block.value for block in change(app, view="hue", reproduce=True).code)
    for name, make in tab(app).shelves["offered files"].items():
        (tmp_path / name).write_bytes(make())
    made = {}
    exec(python, made)
    assert np.array_equal(made["field"].angle, shown(app).field.angle)
    assert np.array_equal(made["field"].mask, shown(app).field.mask)
    result = CliRunner().invoke(command_group, shlex.split(shell.replace("\\\n", ""))[1:])
    assert result.exit_code == 0, result.output
    written = [np.load(path)["angle"] for path in (tmp_path / "fields").glob("*.npz")]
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
