"""Serving the JavaScript modules of `lsp/ui/web`, and the script of the installed Plotly."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response

_PLOTLY = Path(str(resources.files("plotly"))) / "package_data" / "plotly.min.js"
_FILES = {path.name: path for path in (*(Path(__file__).parents[1] / "web").glob("*.js"), _PLOTLY)}
_VERSIONS = [(name, path.stat().st_mtime_ns) for name, path in sorted(_FILES.items())]

FOLDER = f"lsp-web/{hashlib.sha256(repr(_VERSIONS).encode()).hexdigest()[:12]}"
"""Their address. It changes with the files, so a browser may keep them for good."""

# Data travels as bytes, which Streamlit passes on without looking for data frames in them.
_LOADER = """
export default async (component) => {{
  const module = await import(new URL("{address}", document.baseURI));
  return module.default({{ ...component, text: new TextDecoder().decode(component.data) }});
}}"""


async def serve(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    headers = {
        "Cache-Control": "max-age=31536000, immutable",
        "Content-Encoding": "identity",  # Compressing Plotly takes longer than sending it.
    }
    return FileResponse(path, media_type="text/javascript", headers=headers)


@cache
def component(module: str) -> Callable[..., Any]:
    """What mounts a module's default export on the page."""
    loader = _LOADER.format(address=f"{FOLDER}/{module}.js")
    return st.components.v2.component(f"lsp_{module}", js=loader, isolate_styles=False)


def mount(module: str, *, key: str, data: str) -> None:
    """Put a module's component on the page, with the JSON `data`."""
    component(module)(key=key, data=data.encode())
