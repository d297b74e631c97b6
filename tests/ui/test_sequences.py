import json

import pytest

from tests.ui.pages import change, charts, components, metric, remove, run, snippets, texts, visit

ROWS = "abab;xyxy\nb;y\nbaab;yxxy\naba;xyx\n"


def paste(app, text):
    app.text_area(key="pasted").set_value(text)
    return run(app)


def add_file(app, name, data):
    app.file_uploader[0].set_value((name, data, "text/csv"))
    return run(app)


def first_rows(app):
    return app.dataframe[0].value.to_numpy().tolist()


def test_pasted_pairs():
    app = visit("sequences", pairs="own")
    assert "Line 2 has 3" in texts(paste(app, "ab,xy\nabb,xy").error)
    paste(app, ROWS)
    assert metric(app, "Right test letters") == "100.0%"
    visit("sequences", visit("tasks_and_losses", app))
    assert app.text_area(key="pasted").value == ROWS


def test_the_page_shows_what_it_read_and_takes_a_correction():
    app = paste(visit("sequences", pairs="own"), "NNNN;qqqq\n" + ROWS)
    assert "set First line to Header" in texts(app.warning)
    assert first_rows(app)[0] == [1, "NNNN", "qqqq"]
    change(app, first_line="header")
    assert not app.warning
    assert first_rows(app) == [[2, "abab", "xyxy"], [3, "b", "y"], [4, "baab", "yxxy"]]


def test_a_file_is_listed_for_as_long_as_it_is_used():
    app = add_file(visit("sequences", pairs="own"), "mine.csv", ROWS.encode())
    change(change(app, pairs="generated"), pairs="own")
    visit("sequences", visit("tasks_and_losses", app))
    assert texts(app.sidebar.text) == "mine.csv"
    assert metric(app, "Right test letters") == "100.0%"
    remove(app, "Remove")
    assert not app.sidebar.text
    assert "Paste pairs or add a file" in texts(app.info)


def test_reproduce_reads_a_file_as_the_page_did(lsp_command, tmp_path):
    data = ("xy;ab\n" + ROWS).replace("a", "表").encode("shift_jis")
    (tmp_path / "my pairs.csv").write_bytes(data)
    app = add_file(visit("sequences", pairs="own"), "my pairs.csv", data)
    assert "under Encoding" in texts(app.error)
    app.text_input(key="pairs-encoding").set_value("shift_jis")
    variables, (line,) = snippets(change(app, first_line="pair"))
    assert variables["task"].training[0] == ("xy", "表b")
    assert metric(app, "Right test letters") == f"{variables['answers_and_score'][1]:.1%}"
    assert lsp_command(line) == (0, f"right letters: {variables['answers_and_score'][1]}\n", "")


def test_reproduce_offers_pasted_pairs_as_the_file_that_it_reads(lsp_command, tmp_path):
    app = change(paste(visit("sequences", pairs="own"), ROWS), reproduce=True)
    assert "Download it first" in texts(app.info)
    variables, (line,) = snippets(app)
    assert variables["answers_and_score"][1] == 1
    assert lsp_command(line)[1] == "right letters: 1.0\n"


@pytest.mark.parametrize(
    ("view", "key", "value", "words"),
    [("tasks", "distance", 2.0, "Multi-task"), ("stochastic", "steps", 30, "no closed form")],
)
def test_a_link_opens_its_demonstration(view, key, value, words):
    app = visit("tasks_and_losses", demo=view, **{key: value})
    assert words in texts(app.markdown)
    assert [s["text"] for s in components(app, "slider") if s["key"] == key] == [f"{value:g}"]
    assert metric(visit("sequences", app), "Right test letters")


def test_each_loss_has_one_colour():
    app = visit("tasks_and_losses", demo="stochastic", steps=30)
    traces = [trace for figure in charts(app) for trace in json.loads(figure)["data"]]
    looks = {(trace["name"], trace["line"]["color"]) for trace in traces if "loss" in trace["name"]}
    assert len(looks) == len(dict(looks)) == len(set(dict(looks).values())) == 3
