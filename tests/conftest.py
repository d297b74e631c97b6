import os
import shlex
from pathlib import Path

import pytest
from hypothesis import settings

import lsp
from lsp.cli import main

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LSP_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, which LSP_NO_SKIPS forbids: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("LSP_DATA_DIR", "no such folder"))
    if not (folder / "fvc2004").is_dir():
        pytest.skip("LSP_DATA_DIR does not name the folder of real prints")
    return folder.resolve()


@pytest.fixture(scope="session")
def samples():
    return list(lsp.read_prints("samples").values())


@pytest.fixture(scope="session")
def default_model():
    return lsp.OrientationModel.default()


@pytest.fixture(scope="session")
def small_model(samples):
    model = lsp.OrientationModel(n_samples=4000, n_centers=200)
    return model.fit([p.image for p in samples[:4]], [p.given for p in samples[:4]])


@pytest.fixture
def lsp_command(capsys, tmp_path, monkeypatch):
    """Run a command line in a scratch folder, and return its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line.replace("\\\n", ""))[1:])
        return stop.value.code, *capsys.readouterr()

    return run
