import pytest

from tests.ui.pages import finish, press, run, texts, visit


def test_simulation_results_survive_another_page_until_reset():
    def progress():
        return app.get("progress")[-1].proto.text

    app = finish(visit("simulation", dim=10, n=10, most=5, runs=5))
    finish(press(app, "Step"))
    visit("simulation", visit("sequences", app))
    assert progress().startswith("3 of 5 runs")
    press(app, "Reset")
    assert progress().startswith("0 of 5 runs")


def test_the_paper_preset_waits_and_gives_its_time():
    app = visit("simulation", runs=1)
    app.segmented_control(key="preset").set_value("Paper")
    assert "All 100 runs will take about" in texts(run(app).info)


@pytest.mark.parametrize(
    ("query", "message"),
    [({"gammas": ""}, "at least one"), ({"dim": 2000, "n": 400, "most": 500}, "limit")],
)
def test_an_impossible_simulation_is_explained(query, message):
    assert message in texts(visit("simulation", **query).error)
