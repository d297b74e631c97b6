import json
import threading

import numpy as np
import pytest

import lsp
from lsp.core.theory import CONDITIONS
from lsp.fingerprint.comparison import Comparison
from lsp.runs import sharing
from lsp.simulation import study
from tests.ui.pages import (
    change,
    charts,
    components,
    finish,
    live_runs,
    press,
    run,
    slide,
    snippets,
    texts,
    visit,
)

SMALL = {"dim": 20, "n": 20, "most": 5, "runs": 5, "simulation_view": "curves"}


def progress(app):
    return app.get("progress")[-1].proto.text


def trace(app, name):
    return next(item for item in json.loads(charts(app)[0])["data"] if item.get("name") == name)


class Engine:
    """Notes each trial that is done, and holds up those of later runs until `gate` is set."""

    def __init__(self, monkeypatch):
        self.trials, self.gate, self.free_runs = [], threading.Event(), 10**6
        self.run_batch = study.run_batch
        monkeypatch.setattr(study, "run_batch", self)

    def __call__(self, problem, trials):
        if trials[0].run >= self.free_runs:
            self.gate.wait(60)
        self.trials += [(problem, trial) for trial in trials]
        return self.run_batch(problem, trials)


@pytest.fixture
def engine(monkeypatch):
    sharing.clear_all()  # Or else another test's tab has done the work.
    watched = Engine(monkeypatch)
    yield watched
    watched.gate.set()


def test_the_paper_preset_draws_its_curves_at_once_and_gives_its_time(engine):
    engine.free_runs = 0
    app = visit("simulation", **SMALL)
    app.segmented_control(key="preset").set_value("Paper")
    curve = trace(run(app), "γ = 0.6")
    assert curve["y"] == pytest.approx(lsp.expected_errors([0.6], curve["x"])["local"][0])
    assert progress(app).startswith("0 of 100 runs; the rest takes about")
    live_runs(app)[-1].pause()
    change(app, simulation_view="scaling")
    live_runs(app)[-1].pause()
    assert not app.error
    assert "too much memory" in texts(app.caption)


def test_results_survive_another_page_and_other_settings_until_reset():
    app = finish(press(finish(visit("simulation", **SMALL)), "Step"))
    visit("simulation", visit("sequences", app))
    assert progress(app).startswith("3 of 5 runs")
    for noise in (0.1, 0.2, 0.3, 0.4, 0.6, 0.5):
        change(app, sd=noise)
    assert progress(app).startswith("3 of 5 runs")
    assert progress(press(app, "Reset")).startswith("0 of 5 runs")


def test_more_runs_another_gamma_and_another_view_redo_nothing(engine):
    app = finish(press(finish(visit("simulation", **SMALL)), "Run"))
    assert progress(change(app, runs=10)).startswith("5 of 10 runs")
    assert progress(finish(change(app, gammas=[0.0, 1.6, 4.0]))).startswith("5 of 10 runs")
    finish(change(app, simulation_view="scaling"))
    assert len(engine.trials) == len(set(engine.trials))


def test_tabs_share_the_work_but_each_sees_only_what_it_asked_for(engine):
    first = finish(press(finish(visit("simulation", **SMALL)), "Run"))
    done = len(engine.trials)
    second = finish(visit("simulation", **SMALL))
    assert progress(second).startswith("2 of 5 runs")
    assert progress(press(first, "Reset")).startswith("0 of 5 runs")
    assert progress(finish(press(second, "Run"))) == "5 of 5 runs"
    assert len(engine.trials) == done


def test_a_run_goes_on_under_other_views_and_a_passing_drag(engine):
    engine.free_runs = 2
    app = press(finish(visit("simulation", **SMALL)), "Run")
    assert progress(app).endswith("left")
    (main,) = live_runs(app)
    slide(app, "sd", 0.6, dragging=True)
    change(slide(app, "sd", 0.5), simulation_view="scaling")
    for gamma in (2.0, 2.5, 3.0, 4.0, 5.0):
        change(app, focus=gamma)
    assert not main.paused
    engine.gate.set()
    assert progress(finish(change(app, simulation_view="curves"))) == "5 of 5 runs"


def test_after_a_pause_the_script_gives_the_dots_on_the_chart(engine, monkeypatch):
    monkeypatch.setattr("lsp.runs.live.n_workers", lambda: 2)
    engine.free_runs = 2
    app = press(press(finish(visit("simulation", **SMALL)), "Run"), "Pause")
    engine.gate.set()
    finish(app)
    (live,) = live_runs(app)
    assert len(live.store.done) > len(live.watch())
    result = snippets(app)[0]["result"]
    assert result.study.runs == 2
    assert trace(app, "γ = 0.6, simulated")["y"] == result.mean("local")[0][2].tolist()


def test_one_number_of_parts_draws_every_method():
    app = finish(visit("simulation", **SMALL, fewest=5))
    for name in ("γ = 10", "Global-LS, γ = 10", "IndependentParts-LS, γ = 10"):
        assert np.ptp(trace(app, name)["x"]) > 0
        assert trace(app, f"{name}, simulated")["x"] == [5]


def test_scaling_states_the_conditions_of_theorem_4():
    app = finish(visit("simulation", **SMALL | {"simulation_view": "scaling"}))
    assert app.query_params["simulation_view"] == "scaling"
    assert CONDITIONS in texts(app.caption)
    assert not app.toast


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"dim": 2000, "n": 400, "fewest": 500, "most": 500}, "only the expected error"),
        (SMALL | {"dim": 100, "n": 40, "sd": 2}, "tries λ only up to 10"),
        (SMALL | {"n": 5}, "only a rough guide"),
    ],
)
def test_the_page_says_where_the_curves_or_the_dots_fall_short(query, message):
    app = finish(visit("simulation", **query))
    assert message in texts(app.caption)
    assert charts(app)
    assert not app.error


def test_no_gamma_is_explained():
    assert "at least one" in texts(visit("simulation", gammas="", simulation_view="curves").error)


def test_compare_redoes_nothing_for_a_curve_or_for_more_splits(monkeypatch):
    jobs = []

    def score(work, job):
        jobs.append(job)
        return {"sin2": 0.1, "rmsd": 9.0, "lam": 1.0, "bandwidth": 1.0, "on_edge": ""}

    monkeypatch.setattr(Comparison, "__call__", score)
    app = finish(visit("compare", patches=300, rank=25, splits=1))
    finish(change(app, compare_view="n"))
    assert progress(change(app, splits=2, reproduce=True)).startswith("1 of 2 splits")
    assert "splits=1" in app.code[0].value
    assert progress(finish(press(app, "Run"))) == "2 of 2 splits"
    assert progress(change(app, compare_view="errors")) == "2 of 2 splits"
    assert len(jobs) == len(set(jobs))


@pytest.mark.parametrize("view", ["curves", "advantage", "scaling"])
def test_reset_leaves_no_dot_of_any_view(view):
    app = finish(visit("simulation", **SMALL))
    finish(change(app, simulation_view="advantage"))
    finish(change(app, simulation_view=view, focus=3.0))
    assert progress(press(app, "Reset")).startswith("0 of 5 runs")
    assert "simulation.csv" not in components(app, "chart")[0]["files"].values()


def test_predictions_follow_the_measure_and_go_with_a_reset():
    app = visit("compare", patches=300, rank=25, splits=1, compare_view="predictions")
    assert "°" not in charts(finish(app))[0]
    assert charts(change(app, measure="rmsd"))[0].count("°") == 5
    assert not charts(press(app, "Reset"))


def test_it_opens_on_one_gamma_with_named_lines_and_the_place_of_prints():
    app = visit("simulation")
    live_runs(app)[-1].pause()
    figure = json.loads(charts(app)[0])
    assert [own["mode"] for own in figure["data"]].count("lines") == 3
    assert len(figure["layout"]["annotations"]) == 3
    expected = lsp.expected_errors([1.6], [100], dim=300, n_train=40)["local"].item()
    assert f"has an error of **{expected:.2f}**" in texts(app.markdown)
    assert 5 < float(press(app, "Prints lie near").query_params["focus"]) < 10
