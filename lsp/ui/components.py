"""Mounting the JavaScript modules of `lsp/ui/web`, which the app serves along with Plotly's."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from lsp.plots.export import PLOTLY_SCRIPT
from lsp.ui import session

_FILES = {
    path.name: path for path in (*(Path(__file__).parent / "web").glob("*.js"), PLOTLY_SCRIPT)
}

# Data travels as bytes, which Streamlit passes on without looking for data frames in them.
_LOADER = """
export default async (component) => {{
  const module = await import(new URL("{address}", document.baseURI));
  return module.default({{ ...component, text: new TextDecoder().decode(component.data) }});
}}"""


@cache
def _folder() -> str:
    """Named after the files' versions, so that a browser may keep them for good."""
    versions = [(name, path.stat().st_mtime_ns) for name, path in sorted(_FILES.items())]
    return f"lsp-web/{hashlib.sha256(repr(versions).encode()).hexdigest()[:12]}"


async def _serve(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return FileResponse(path, media_type="text/javascript", headers=headers)


ROUTES = [
    Route("/lsp-web/{version}/{name}", _serve),
    Route("/{base_url_path:path}/lsp-web/{version}/{name}", _serve),
]


@cache
def _component(module: str) -> Callable[..., Any]:
    loader = _LOADER.format(address=f"{_folder()}/{module}.js")
    return st.components.v2.component(f"lsp_{module}", js=loader, isolate_styles=False)


def _serials() -> dict[str, int]:
    return session.own("serials", dict)


def last_serial(key: str | None = None) -> int:
    """The number of the last message from the component `key`, or from any of them."""
    return _serials().get(key, 0) if key else max(_serials().values(), default=0)


def is_news(key: str, message: dict[str, Any] | None) -> bool:
    """Whether a message from the component `key` is later than all before it. It is then noted."""
    if not message or message["serial"] <= last_serial(key):
        return False
    _serials()[key] = message["serial"]
    return True


def mount(module: str, *, key: str, data: str, **listeners: Callable[[Any], None]) -> None:
    """Give the JSON `data` to a module's component. A listener gets each message once."""

    def deliver(name: str) -> None:
        message = st.session_state[key].get(name)
        if is_news(key, message):
            listeners[name](message)

    callbacks = {f"on_{name}_change": partial(deliver, name) for name in listeners}
    _component(module)(key=key, data=data.encode(), **callbacks)
