"""A program that follows the manual of 1df6945 keeps working.

`manual.md` holds that manual's examples and links verbatim. They run here on generated files of the
names that they use. The other tests follow what its prose and tables say.
"""

import re
import zipfile
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from PIL import Image

import lsp
from tests.helpers import encode, iou, npy, read_csv, rmsd, stripes
from tests.release.released import RELEASED, succeed
from tests.ui.pages import press, visit

MANUAL = (RELEASED / "manual.md").read_text("utf-8")
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE))
LINKS = list(dict.fromkeys(re.findall(r"\(http://localhost:8501/(\w+)\?(\S+?)\)", MANUAL)))
SMALL = "--n-samples 400 --n-centers 20"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shell(lsp_command):
    return lambda line: succeed(lsp_command, line)[0]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def python(page):
    """The variables that each of a page's examples leaves."""
    made = []
    for block in blocks(page, "python"):
        exec(block, variables := {})
        made.append(variables)
    return made


def lines(page):
    return [line.partition("#")[0] for line in "".join(blocks(page, "bash")).splitlines()]


def write(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data)


def files_in(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def fingers():
    patterns = ("left-loop", "whorl", "arch", "right-loop")
    return {
        f"10{number}_1": lsp.generate_print(pattern, (200, 160), seed=number)
        for number, pattern in enumerate(patterns, 1)
    }


@pytest.fixture
def db1_b(fingers):
    """The folder `DB1_B` and `DB1_B.zip`, with no label files."""
    with zipfile.ZipFile("DB1_B.zip", "w") as archive:
        for name, made in fingers.items():
            archive.writestr(f"{name}.tif", encode(made.image, "TIFF"))
        archive.extractall("DB1_B")


def discs(seed):
    """A noisy image of bright discs, and where they are."""
    rng = np.random.default_rng(seed)
    down, right = np.indices((64, 64))
    inside = np.any([np.hypot(down - y, right - x) < 11 for y, x in rng.uniform(8, 56, (4, 2))], 0)
    return np.clip(0.3 + 0.4 * inside + rng.normal(0, 0.08, inside.shape), 0, 1), inside


def test_the_readme(shell, fingers):
    made = fingers["101_1"]
    write("print.tif", encode(made.image, "TIFF"))
    field = python("README.md")[0]["field"]
    assert iou(field.mask, made.mask) > 0.8
    assert rmsd(field.angle, made.angle, field.mask & made.mask) < 8
    assert field.confidence[field.mask].mean() > 0.8

    shell(*lines("README.md"))
    expected = {"print.npz", "print.csv", "print.gt", "print-overlay.png", "scores.csv"}
    assert expected <= files_in("fields")
    written = np.load("fields/print.npz")
    assert {"angle", "confidence", "mask", "convention"} <= set(written)
    assert rmsd(written["angle"], field.angle, field.mask & written["mask"]) < 1


@pytest.mark.usefixtures("db1_b")
def test_the_page_on_commands(shell, fingers):
    shell(*lines("docs/commands.md"))
    endings = (".gt", "-points.csv", "-enhanced.png")
    expected = {name + ending for name in fingers for ending in endings}
    assert files_in("fields") == expected | {"scores.csv", ".lsp-results.jsonl"}
    assert Path("fields/101_1.gt").read_bytes().startswith(b"DIRIMG00")
    points = read_csv("fields/101_1-points.csv")
    assert {"x", "y_down", "kind"} <= set(points[0])
    assert "core" in [point["kind"] for point in points]
    row = read_csv("fields/scores.csv")[0]
    columns = "scored_against sin2 rmsd period scale confidence readable cores deltas corrections"
    assert set(columns.split()) <= set(row)
    assert (row["name"], row["label"], row["source"]) == (
        "101_1.tif",
        "none",
        "DB1_B.zip/101_1.tif",
    )
    assert set(row["files"].split("|")) == {f"101_1{ending}" for ending in endings}


def test_the_page_on_correcting():
    (made,) = python("docs/correcting.md")
    field, image = made["field"], made["image"]
    assert not field.mask[380, 160]
    assert np.degrees(field.angle[130, 105]) == pytest.approx(53, abs=5)  # The stroke's slope.
    assert made["enhanced"].shape == image.shape
    assert made["point"].kind in ("core", "delta")
    before, after = (made[name].predict(image).angle for name in ("model", "adapted"))
    assert rmsd(after, before, field.mask) > 0
    assert Path("loop.corrections.json").exists()


def test_the_page_on_extending():
    (made,) = python("docs/extending.md")
    alarms, events = made["alarms"], made["events"][40:] > 0
    assert alarms[events].mean() > 0.98
    assert 0 < alarms[~events].mean() < 0.2


def test_the_python_of_the_page_on_images():
    own, with_sklearn = python("docs/images.md")
    np.testing.assert_array_equal(own["result"].value, own["classes"])
    assert set(np.unique(own["classes"])) == set(np.unique(own["labels"][0])) - {0}
    assert own["confidence"].mean() > 0.6
    assert own["model"].lam == 1e-3
    assert own["search"].best["lam"] in (1e-6, 0.1)

    assert with_sklearn["grid"].best_params_ == {"bandwidth": 0.8}
    for field, item in zip(with_sklearn["fields"], with_sklearn["prints"], strict=True):
        assert rmsd(field.angle, item.label, item.mask & field.mask) < 12


def test_the_commands_of_the_page_on_images(shell):
    (image, inside), (other, other_inside) = discs(0), discs(1)
    clean = 0.3 + 0.4 * inside
    for name, pixels in {
        "cells/a.png": image,
        "cells/a_mask.png": 1.0 * inside,
        "more-cells/b.png": other,
        "noisy/c.png": image,
        "clean/c.png": clean,
    }.items():
        write(name, encode(pixels))
    train, apply, regress = lines("docs/images.md")

    shell(train)
    assert {"a-classes.png", "a-confidence.png", "scores.csv", "model.npz"} <= files_in("results")
    shell(apply)
    classes = np.array(Image.open("more-results/b-classes.png").convert("L"))
    assert np.mean((classes == 255) == other_inside) > 0.95

    Path("results").rename("segmented")  # No command replaces another's model.
    shell(regress)
    assert {"c-prediction.png", "c-confidence.png", "model.npz"} <= files_in("results")
    assert np.std(np.load("results/c-prediction.npy") - clean) < np.std(image - clean) / 2


def test_the_library_page():
    orientation, rest = python("docs/library.md")
    image, field, model = (orientation[name] for name in ("image", "field", "model"))
    assert rmsd(field.angle, lsp.sobel_orientation(image), field.mask) < 15
    assert model.lam == orientation["search"].best["lam"]
    assert rmsd(model.predict(image).angle, field.angle, field.mask) < 15

    c, r, curves = rest["c"], rest["r"], rest["curves"]
    assert c.gamma == pytest.approx(0.1, rel=0.25)
    errors = np.mean(curves.errors("scattered", 4), axis=0)
    assert errors[-1] < errors[0]
    assert r.mse["local"][1, 1].mean() < r.mse["global"][1, 1].mean()
    np.testing.assert_allclose(r.expected()["local"], rest["e"]["local"], rtol=1e-6)
    assert rest["model"].predict(["TACG"]) == ["zwxy"]
    for figure in (field.plot(image), c.plot("map"), c.plot("decay"), r.plot(), curves.plot()):
        assert figure.data


def test_the_page_on_serving(shell):
    warm_up, serve = lines("docs/serving.md")
    shell(warm_up)
    rows = read_csv("warm-up/scores.csv")
    assert [row["label"] for row in rows] == ["exact"] * 10
    assert max(float(row["rmsd"]) for row in rows) < 15
    shell(
        f"{serve} --memory 4 --help"
    )  # An unknown flag is refused even so, and nothing is served.


@pytest.mark.usefixtures("db1_b")
def test_the_comparison_of_the_page_on_results(shell):
    (line,) = lines("docs/results.md")
    assert "Sobel" in shell(f"{line} --quick --folds 2 {SMALL}")  # In full it takes minutes.
    assert {"figures.html", "compare-journal.jsonl"} <= files_in("raw")
    rows = read_csv("raw/scores.csv")
    columns = "split method sin2 rmsd bandwidth lam on_edge n_train n_samples"
    assert set(columns.split()) <= set(rows[0])
    assert min(rows, key=lambda row: float(row["sin2"]))["method"] == "local-delta"


@pytest.mark.usefixtures("db1_b")
def test_train_and_predict_as_the_app_does(shell, fingers):
    shell(f"lsp train DB1_B --out model.npz --masks finder --labels model {SMALL}")
    shell("lsp predict DB1_B --model model.npz --out fields --masks finder --labels model")
    written, made = np.load("fields/103_1.npz"), fingers["103_1"]
    assert iou(written["mask"], made.mask) > 0.8
    assert rmsd(written["angle"], made.angle, written["mask"] & made.mask) < 20


def test_whole_masks_label_units_and_overwriting(shell, lsp_command):
    write("wood/a.png", encode(stripes(3)))
    write("wood/a.npy", npy(np.full((128, 128), 3.0)))
    write("fields/a.csv", b"mine")
    line = "lsp predict wood --out fields --masks whole --label-units degrees"
    assert lsp_command(line)[0] == 1
    assert lsp_command(f"{line} --no-such-option")[0] == 2
    shell(f"{line} --overwrite")
    (row,) = read_csv("fields/scores.csv")
    assert row["label"] == "file"
    assert float(row["rmsd"]) < 2
    assert np.load("fields/a.npz")["mask"].all()


@pytest.mark.parametrize(
    ("line", "tables", "others"),
    [
        (
            "locality DB1_B",
            {"map.csv": "top left c", "profile.csv": "radius profile low high ring_floor negative"},
            {"locality.npz", "figures.html"},
        ),
        (
            "simulate --runs 2 --gammas 0,4 --n-parts 1,4 --dim 10 --n-train 10",
            {
                "simulation.csv": "mse lam",
                "means.csv": "method gamma n_parts n_train expected_mse simulated_mse runs",
            },
            {"figures.html", "simulation-journal.jsonl"},
        ),
        ("sequences", {"decoded.csv": ""}, set()),
        ("samples", {}, {"whorl.png"}),
    ],
    ids=["locality", "simulate", "sequences", "samples"],
)
@pytest.mark.usefixtures("db1_b")
def test_a_command_writes_what_the_tables_say(shell, line, tables, others):
    shell(f"lsp {line} --out out")
    assert others <= files_in("out")
    for name, columns in tables.items():
        assert set(columns.split()) <= set(read_csv(f"out/{name}")[0])


@pytest.mark.parametrize(
    "line",
    [
        "refit --out models --only finder",
        "simulate --out run --scheduler ADDRESS",
        "compare DB1_B --out run --scheduler ADDRESS",
        "segment cells --labels masks --black auto --out results",
    ],
)
def test_a_command_that_is_not_run_here_knows_its_flags(shell, line):
    shell(f"lsp {line} --help")


@pytest.mark.parametrize(("flag", "header"), [("--header", True), ("--no-header", False)])
def test_pairs_with_a_header_and_an_encoding(shell, flag, header):
    pairs = [("b表", "yx"), ("表b表b", "xyxy"), ("b", "y"), ("b表表b", "yxxy"), ("表b表", "xyx")]
    write("pairs.csv", "".join(f"{x};{y}\n" for x, y in pairs).encode("shift_jis"))
    assert lsp.read_pairs("pairs.csv", header=header, encoding="shift_jis") == pairs[header:]
    shell(f"lsp sequences pairs.csv {flag} --encoding shift_jis --out out")
    assert "表b表" in Path("out/decoded.csv").read_text("utf-8")


@pytest.mark.usefixtures("db1_b")
@pytest.mark.parametrize(
    ("masks", "labels", "source"),
    [("gradient", "sobel", "Sobel"), ("finder", "model", "default model")],
)
def test_a_print_without_a_label_file_has_a_label_and_a_mask(fingers, masks, labels, source):
    p = lsp.read_prints("DB1_B.zip", masks=masks, labels=labels)["103_1.tif"]
    made = fingers["103_1"]
    assert p.label_source == source
    assert iou(p.mask, made.mask) > 0.7
    assert rmsd(p.label, made.angle, p.mask & made.mask) < 10


@pytest.mark.usefixtures("db1_b")
def test_prints_read_with_the_defaults_can_be_passed_on_with_their_labels(fingers):
    prints = lsp.read_prints("DB1_B").values()
    model = lsp.OrientationModel(n_samples=1500, n_centers=100)
    images, labels = [p.image for p in prints], [p.label for p in prints]
    assert all(p.mask.any() and p.label_source for p in prints)
    assert model.fit(images, labels).score(images, labels) > 0.9


def test_a_model_with_the_finder_says_that_there_is_no_print(fingers, default_model):
    own = lsp.OrientationModel(n_samples=400, n_centers=20, foreground="finder")
    own.fit([made.image for made in fingers.values()])
    for model in (own, default_model):
        with pytest.warns(UserWarning, match="print"):
            field = model.predict(discs(0)[0])
        assert not field.mask.any()
        assert field.period is None


def test_reading_in_colour_bad_input_and_cancelling():
    red = encode(Image.new("RGB", (40, 30), "red"))
    assert lsp.read_image(red).shape == (30, 40)
    assert lsp.read_image(red, colour=True)[0, 0].tolist() == [1, 0, 0]
    assert issubclass(lsp.InputError, ValueError)
    with pytest.raises(lsp.InputError):
        lsp.read_image(b"no image")
    with pytest.raises(ZeroDivisionError):
        lsp.simulate([0], [1], dim=5, n_train=5, runs=2, progress=lambda share, text: 1 / 0)


def paused(app):
    """Leave no run going behind the test."""
    return press(app, "Pause") if "Pause" in [button.label for button in app.button] else app


@pytest.mark.parametrize(("page", "query"), LINKS)
def test_a_link_of_the_lesson_opens_without_a_warning(page, query):
    app = visit(page, **dict(parse_qsl(query)))
    complaints = [item.value for item in (*app.error, *app.warning, *app.toast)]
    paused(app)
    assert complaints == []


@pytest.mark.parametrize("page", sorted(dict(LINKS)))
def test_a_page_reads_every_key_of_the_lessons_links(page):
    """A page warns of each value that it cannot use, and is silent about keys it does not read."""
    keys = {key for to, query in LINKS if to == page for key, _ in parse_qsl(query)}
    app = visit(page, **dict.fromkeys(keys, "no-such-value"))
    warnings = len(app.toast)
    paused(app)
    assert warnings == len(keys)
