"""The wheel, outside the checkout, with nowhere to write a cache."""

import os
import subprocess
import sys
import zipfile

import psutil
import pytest

from tests.browser import driver
from tests.helpers import ROOT, read_csv

pytestmark = pytest.mark.browser


def test_a_read_only_install_trains_predicts_and_serves(browser, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert sorted(path.name.split("-")[0] for path in site.iterdir()) == ["lsp", "lsp_explorer"]
    for folder in {path.parent for path in site.rglob("*.py")}:
        (folder / "__pycache__").touch()  # Unlike permissions, a file in the way stops root too.
    nowhere = str(site / "lsp" / "__pycache__")
    environment = os.environ | dict.fromkeys(["XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)
    options = {"cwd": tmp_path, "env": environment | {"PYTHONPATH": str(site)}}
    script = f"""
import contextlib, lsp.cli
assert lsp.__file__.startswith({str(site)!r})
with contextlib.suppress(SystemExit):
    lsp.cli.main("train samples --out model --n-samples 2000 --n-centers 100".split())
lsp.cli.main("predict sample:arch --model model --out fields".split())
"""
    subprocess.run([sys.executable, "-c", script], check=True, **options)
    assert float(read_csv(tmp_path / "fields/scores.csv")[0]["rmsd"]) < 10

    with driver.serve(**options) as (address, process):
        page = driver.open_page(browser, f"{address}/sequences")
        assert driver.metrics(page) == ["100.0%"]
        assert page.get_by_role("button", name="Deploy").count() == 0  # The bundled settings hold.
        sockets = psutil.Process(process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} <= {"127.0.0.1", "::1"}
        page.close()
