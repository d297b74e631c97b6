"""Each page's Python and command give the numbers on the page."""

import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lsp
from lsp.fingerprint.corrections import Corrections
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import corrections_bytes
from lsp.io.archives import zip_bytes
from lsp.io.tables import read_rows
from lsp.simulation.experiment import SimulationResult
from lsp.ui.orientation.controls import BEST
from lsp.ui.widgets.charts import as_csv
from lsp.ui.widgets.reproduce import command, table_variable
from lsp.ui.workspace.actions import PAGE_SETTINGS
from tests.helpers import encode, npy, read_csv, stripes
from tests.ui.pages import (
    change,
    choose,
    components,
    download,
    draw,
    finish,
    live_runs,
    metric,
    press,
    print_result,
    run,
    snippets,
    tab,
    texts,
    upload,
    visit,
)


@pytest.fixture
def shell(lsp_command):
    def run(lines):
        results = [lsp_command(line) for line in lines]
        assert [status for status, _, _ in results] == [0] * len(lines), results
        return results[-1][1]

    return run


@pytest.fixture
def files(samples):
    packed = zip_bytes((f"set/{i}.png", encode(samples[i].image)) for i in range(3))
    return {
        "it's mine.png": encode(samples[4].image),
        "it's mine.npy": npy(samples[4].given),
        "set.zip": packed,
    }


SMALL = {
    "orientation": {"m": 600, "centres": 30, "stride": 10, "noise": 0.2},
    "locality": {"stride": 10, "fixed_m": 300, "radii": "1,4"},
    "simulation": {"dim": 10, "n": 10, "most": 5, "runs": 5},
    "compare": {"patches": 300, "rank": 25, "stride": 10, "folds": 2},
    "images": {"segment_n_centers": 50},
    "sequences": {"seq_count": 5, "seq_noise": 0.1},
    "tasks_and_losses": {"steps": 30},
}
TAKE_UPLOADS = ("start", "orientation", "locality", "compare", "images", "sequences")
VIEWS = [
    pytest.param(page, view, with_uploads, id=f"{page}-{'-'.join(view.values())}-{with_uploads}")
    for page, settings in PAGE_SETTINGS.items()
    for view in [
        {setting.key: option}
        for setting in settings
        if setting.label == "View"
        for option in setting.options
    ]
    or [{}]
    for with_uploads in [False, True][: 1 + (page in TAKE_UPLOADS)]
]


OTHER_DATA = [
    pytest.param(page, {data: kind, key: view}, False, id=f"{page}-{kind}-{view}")
    for page, data, key, views in (
        ("locality", "images", "locality_view", ("between", "map", "theorem", "matrix")),
        ("compare", "prints", "compare_view", ("errors", "predictions", "n")),
    )
    for kind in ("images-page", "sequences")
    for view in views
]
SMALL_MODELS = {
    "segment_n_samples": 500,
    "segment_n_centers": 25,
    "segment_stride": 5,
    "seq_count": 10,
}


def give_uploads(app, page, samples):
    middle = np.s_[100:260, 80:240]
    png = [encode(item.image[middle]) for item in samples[:4]]
    if page == "sequences":
        box = change(app, pairs="own").text_area(key="pasted")
        box.set_value("abab;xyxy\nbbaa;yyxx\nbaab;yxxy\naaba;xxyy").run()
    elif page == "images":
        masks = {f"{n}_mask.png": encode(samples[n].image[middle] > 0.5) for n in (0, 1)}
        files = {"0.png": png[0], "set.zip": zip_bytes([("1.png", png[1]), *masks.items()])}
        change(upload(app, files, keep=True), hold_out_image=True)
    else:
        packed = zip_bytes((f"set/{n}.png", png[n]) for n in (1, 2, 3))
        files = {"it's.png": png[0], "it's.npy": npy(samples[0].given[middle]), "set.zip": packed}
        change(upload(app, files, keep=True), train_on="uploads", hold_out=True)


def bring_out_every_chart(app, page, view):
    """Do what a view needs before it shows all that it has. Live runs are left part done."""
    if view.get("view") in ("correct", "learned"):
        draw(change(app, view="correct"), "stroke", [(60, 100), (110, 60)])
        press(app, "Learn from my corrections")
    change(app, **view)
    if view.get("view") == "side-by-side":
        change(press(app, "Pin"), lam=0.01)
    if "tune" in view.values():
        press(app, "Auto-tune")
    for live in live_runs(app):
        live.pause()
    finish(app)
    for live in live_runs(app):
        live.reset()
    if live_runs(app):
        finish(press(run(app), "Step"))
        assert app.get("progress")[-1].proto.text.startswith("1 of")


@pytest.mark.parametrize(("page", "view", "with_uploads"), VIEWS + OTHER_DATA)
def test_every_view_s_python_gives_the_csv_of_each_of_its_charts(
    page, view, with_uploads, samples, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    other = SMALL_MODELS | view if len(view) > 1 else {}
    app = visit(page, **SMALL.get(page, {}), **other)
    if with_uploads:
        give_uploads(app, page, samples)
    bring_out_every_chart(app, page, view)
    assert not app.error
    made, _ = snippets(app)
    with_numbers = [chart for chart in components(app, "chart") if chart["files"]]
    assert with_numbers
    for chart in with_numbers:
        on_page = read_rows(download(app, chart["files"]["CSV"]))
        scripted = read_rows(as_csv(made[table_variable(chart["name"])]))
        assert len(on_page) == len(scripted) > 0
        for ours, theirs in zip(on_page, scripted, strict=True):
            assert ours == theirs or cells(ours) == pytest.approx(cells(theirs), nan_ok=True)


def cells(row):
    """Those that do not hang on the clock, as numbers if they are any."""

    def number(text):
        try:
            return float(text)
        except ValueError:
            return text

    return {column: number(text) for column, text in row.items() if column != "seconds"}


@pytest.mark.parametrize(
    "settings",
    [
        {"hold_out": True, "noise": 0.3, "creases": 0.5, "lam": 1e-4, "period": 14},
        {
            "train_on": "uploads",
            "features": "raw",
            "bandwidth": 0.3,
            "edges": "wrap",
            "borrow": True,
        },
        {"train_on": "uploads", "hold_out": True, "print": "set/1.png"},
        {"train_on": "uploads", "labels": "sobel", "print": "set/1.png"},
        {**BEST, "lam": 1e-4, "noise": 0.2, "print": "set/2.png"},
    ],
)
def test_orientation(shell, files, settings):
    app = visit("orientation", stride=6)
    change(upload(app, files, keep=True) if "train_on" in settings else app, **settings)
    if "print" in settings:
        choose(app, "print", settings["print"])
    if "labels" in settings:
        app.toggle(key="whole").set_value(True).run()
    made, lines = snippets(app)
    shown, field = made["shown"], made["field"]
    assert_same_prediction(shell, lines, shown, field, print_result(app).prediction)
    if shown.given is not None:
        found = lsp.score(field.angle, shown.label, shown.mask & field.mask)
        assert metric(app, "RMSD") == f"{found.rmsd:.2f}°"


def assert_same_prediction(shell, lines, shown, field, on_page):
    """The page, the Python and the command agree, and only a label gives an error."""
    np.testing.assert_array_equal(field.angle, on_page.field.angle)
    shell(lines)
    row = next(row for row in read_csv("fields/scores.csv") if row["name"] == shown.name)
    assert float(row["confidence"]) == pytest.approx(on_page.quality.confidence, rel=1e-6)
    if shown.given is None:
        assert row["rmsd"] == ""
    else:
        assert float(row["rmsd"]) == pytest.approx(on_page.score.rmsd, rel=1e-6)


def held(prints):
    """The pixels, labels and corrections of some prints, in their order."""
    return [item.digest for item in prints.values()]


def two_sets(app, png, label):
    for name, first in (("DB1.zip", 0), ("DB2.zip", 2)):
        members = {"1_1.png": png[first], "1_1.npy": label[first], "2_1.png": png[first + 1]}
        upload(app, {name: zip_bytes(members.items())}, keep=True)


def two_files_of_one_name(app, png, label):
    upload(app, {"1_1.png": png[0], "1_1.npy": label[0], "z.png": png[1]}, keep=True)
    upload(app, {"1_1.png": png[2], "1_1.npy": label[2]}, keep=True)


def first_of_a_name_removed(app, png, label):
    two_sets(app, png, label)
    remove(app, "1_1.png")


def labels_removed(app, png, label):
    two_sets(app, png, label)
    remove(app, "1_1.npy (2)")


def uploaded_again(app, png, label):
    first_of_a_name_removed(app, png, label)
    upload(app, {"DB1.zip": Path("DB1.zip").read_bytes()})


def deep_and_cropped(app, png, label):
    deep = Image.fromarray((stripes(20, (200, 200)) * 65535).astype(np.uint16))
    upload(app, {"b.png": png[0], "b.npy": label[0], "a.png": encode(deep)}, keep=True)
    boxes = Corrections().with_box(left=0, top=0, right=120, bottom=200)
    boxes = boxes.with_box(left=80, top=0, right=200, bottom=200)
    image = Print("a.png", lsp.read_image("a.png"))
    upload(app, {"a.corrections.json": corrections_bytes(image, boxes)})


def remove(app, name):
    tab(app).objects["library"].files.remove(name)


@pytest.mark.parametrize(
    ("history", "needs_download"),
    [
        (two_sets, False),
        (first_of_a_name_removed, False),
        (two_files_of_one_name, True),
        (labels_removed, True),
        (uploaded_again, True),
        (deep_and_cropped, True),
    ],
)
def test_whatever_the_library_holds(shell, samples, history, needs_download):
    middle = np.s_[100:260, 80:240]
    png = [encode(item.image[middle]) for item in samples[:4]]
    label = [npy(item.given[middle]) for item in samples[:4]]
    app = visit("orientation", train_on="uploads", m=1000, centres=50)
    history(app, png, label)
    choose(app, "print", print_result(run(app)).choice.prints[-1].name)
    made, lines = snippets(app)
    assert needs_download == ("Download it first" in texts(app.info))
    on_page = print_result(app)
    assert held(made["training"]) == [item.digest for item in on_page.choice.prints]
    assert made["shown"].digest == on_page.prediction.item.digest
    assert_same_prediction(shell, lines, made["shown"], made["field"], on_page.prediction)


def test_the_command_is_named_in_full_when_it_is_not_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    program = shlex.split(command("predict"))[0]
    assert Path(program).is_absolute()
    assert subprocess.run([program, "--version"], capture_output=True, check=False).returncode == 0


def test_start(shell):
    app = visit("start")
    made, lines = snippets(app)
    shell(lines)
    np.testing.assert_array_equal(np.load("fields/sample-whorl.npz")["angle"], made["field"].angle)


@pytest.mark.parametrize(
    "settings",
    [
        {"anchor_y": 30, "anchor_x": 60},
        {"images": "field", "field_gamma": 0.05, "similarity": "linear"},
        {"estimate": "stationary", "anchor_y": 20},
        {"images": "noise", "stride": 2, "patch_size": 8},  # This many patches are batched.
    ],
)
def test_locality(shell, files, settings):
    app = change(upload(visit("locality"), files, keep=True), **settings)
    made, lines = snippets(app)
    assert metric(app, "s / r²") == f"{made['c'].s:,.1f}"
    shell(lines)
    with np.load("locality/locality.npz") as file:
        np.testing.assert_array_equal(file["values"], made["c"].values)
        assert json.loads(file["summary"].item())["s"] == made["c"].s
    assert len(read_csv("locality/map.csv")) == made["c"].values.size


def test_simulation(shell):
    app = visit("simulation", dim=10, n=10, most=5, runs=2, variation=0.3, absolute="true")
    for noise in (0.5, 1.0):  # The second command must not meet the first one's journal.
        made, lines = snippets(finish(change(app, sd=noise)))
        on_page = SimulationResult.of(made["result"].study, live_runs(app)[-1].watch()).mse["local"]
        np.testing.assert_array_equal(made["result"].mse["local"], on_page)
        shell(lines)
        folder = lines[0].split("--out ")[1].split()[0]
        rows = [row for row in read_csv(f"{folder}/simulation.csv") if row["method"] == "local"]
        assert [float(row["mse"]) for row in rows] == pytest.approx(on_page.ravel())


def test_compare(shell, files):
    app = finish(upload(visit("compare", patches=500, rank=50, splits=1), files, keep=True))
    on_page = app.dataframe[0].value["sin²"].tolist()
    made, lines = snippets(app)
    shell(lines)
    for rows in (made["result"].scores, read_csv("comparison/scores.csv")):
        assert [float(row["sin2"]) for row in rows[:4]] == pytest.approx(on_page[:4])


def test_sequences(shell):
    app = visit("sequences", seq_width=3, seq_noise=0.1, seq_loss="window")
    made, lines = snippets(app)
    assert metric(app, "Right test letters") == f"{made['answers_and_score'][1]:.1%}" != "100.0%"
    assert shell(lines) == f"right letters: {made['answers_and_score'][1]}\n"


@pytest.mark.parametrize("page", ["locality", "compare"])
def test_the_experiments_commands_take_the_images_pages_uploads(shell, samples, page):
    crops = [item.image[100:180, 80:160] for item in samples[:3]]
    files = {f"{n}.png": encode(x) for n, x in enumerate(crops)}
    files |= {f"{n}_mask.png": encode(x > 0.5) for n, x in enumerate(crops)}
    app = upload(visit("images"), files, keep=True)
    query = {"image_set": "uploads", "segment_n_samples": 500, "segment_n_centers": 25}
    if page == "compare":
        made, lines = snippets(finish(visit(page, app, prints="images-page", splits=1, **query)))
        shell(lines)
        found = [float(row["error"]) for row in read_csv("comparison/scores.csv")]
        assert found == pytest.approx([row["error"] for row in made["result"].scores])
        return
    made, lines = snippets(visit(page, app, images="images-page", **query))
    shell(lines)
    np.testing.assert_array_equal(np.load("locality/locality.npz")["values"], made["c"].values)
    made, lines = snippets(finish(change(app, locality_view="between", radii=[0, 1])))
    shell(lines)
    found = [float(row["error"]) for row in read_csv("between/loss-by-radius.csv")]
    assert found == pytest.approx(made["b"].errors)
