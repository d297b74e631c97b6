"""The released code, unpacked from git, as a peer to time in the same run."""

import io
import os
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

RELEASE = "373493a"
ROOT = Path(__file__).parents[1]


@contextmanager
def checkout(commit: str) -> Iterator[dict[str, Any]]:
    """The `cwd` and `env` of a subprocess that imports `lsp` as of `commit`, with empty caches."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        own = {"PYTHONPATH": folder, "LSP_CACHE_DIR": str(Path(folder) / "cache")}
        caching = {"PYTHONDONTWRITEBYTECODE": ""}  # Users' later starts find compiled modules.
        yield {"cwd": folder, "env": os.environ | own | caching}
