"""Serving the JavaScript modules of `lsp/ui/web`, and the script of the installed Plotly."""

import hashlib
from importlib import resources
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response

_PLOTLY = Path(str(resources.files("plotly"))) / "package_data" / "plotly.min.js"
_FILES = {path.name: path for path in (*Path(__file__).with_name("web").glob("*.js"), _PLOTLY)}
_VERSIONS = [(name, path.stat().st_mtime_ns) for name, path in sorted(_FILES.items())]

FOLDER = f"lsp-web/{hashlib.sha256(repr(_VERSIONS).encode()).hexdigest()[:12]}"
"""Their address. It changes with the files, so a browser may keep them for good."""


async def serve(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    headers = {
        "Cache-Control": "max-age=31536000, immutable",
        "Content-Encoding": "identity",  # Compressing Plotly takes longer than sending it.
    }
    return FileResponse(path, media_type="text/javascript", headers=headers)
