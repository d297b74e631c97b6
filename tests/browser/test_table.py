"""Finding the worst print of a set, opening it and removing others."""

import lsp
from tests.browser import driver
from tests.helpers import encode, read_csv

_TICK, _OPEN, _CONFIDENCE, _HEADER, _ROW = 16, 75, 400, 38, 48  # In pixels.


def test_sort_open_remove_and_download(visit, samples, tmp_path):
    for name, noise in (("a", 0), ("b", 0.4), ("c", 0.8)):
        image = lsp.damage_print(samples[1].image, noise=noise, blotches=noise)
        (tmp_path / f"{name}.png").write_bytes(encode(image))
    page = visit("orientation")
    driver.upload(page, *sorted(tmp_path.glob("*.png")))
    page.wait_for_selector("text=Table (CSV)")
    grid = page.get_by_test_id("stDataFrame")

    def click(x, y):
        grid.scroll_into_view_if_needed()
        grid.click(position={"x": x, "y": y})
        driver.settle(page)

    click(_CONFIDENCE, _HEADER + 1.5 * _ROW)
    page.keyboard.press("ArrowDown")
    click(_CONFIDENCE, _HEADER / 2)
    assert page.get_by_role("combobox", name="Print").input_value() == "a.png"
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") > 0
    click(_OPEN, _HEADER + _ROW / 2)
    assert page.get_by_role("combobox", name="Print").input_value() == "c.png"
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0

    click(_TICK, _HEADER + 1.5 * _ROW)
    click(_TICK, _HEADER + 2.5 * _ROW)
    page.get_by_role("button", name="Remove 2 ticked").click()
    driver.settle(page).get_by_role("button", name="Yes, remove").click()
    page.wait_for_selector("text=Uploaded prints: 1.")
    with page.expect_download() as download:
        driver.settle(page).get_by_role("button", name="Table (CSV)").click()
    (row,) = read_csv(download.value.path())
    assert (row["source"], row["label"]) == ("c.png", "none")
    assert f"{float(row['confidence']):.3f}" == driver.metrics(page)[0]
