"""What the server answers besides Streamlit's own requests."""

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from lsp.ui.runtime import memory, tabs, web_files

_SECRET_HEADER = "X-LSP-Tab"  # Unlike an address, a header is not written to logs.
_NOTHING, _NO_ROOM = 204, 507
_SMALL_FILE_BYTES = 100_000_000


async def _preview(request: Request) -> Response:
    tab = tabs.find(request.headers.get(_SECRET_HEADER))
    if tab is None:
        return Response(status_code=_NOTHING)
    from lsp.ui.runtime import preview  # It loads the engine, which the server must not wait for.

    asked = {name: request.path_params[name] for name in ("visit", "key", "index")}
    text = await run_in_threadpool(preview.answer, tab, **asked)
    if text is None:
        return Response(status_code=_NOTHING)
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity"}  # Gzip is too slow.
    return PlainTextResponse(text, headers=headers)


def _guard_uploads(app: ASGIApp) -> ASGIApp:
    """Refuse a large file that would not fit in memory, before it is received.

    Streamlit shows only the status of such a refusal, so a small file is left to the page.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        is_upload = scope["type"] == "http" and "/_stcore/upload_file/" in scope["path"]
        length = Request(scope).headers.get("Content-Length", "") if is_upload else ""
        if length.isdecimal() and int(length) > _SMALL_FILE_BYTES:
            try:
                await run_in_threadpool(memory.admit, int(length))
            except memory.ServerFull as refusal:
                answer = PlainTextResponse(str(refusal), status_code=_NO_ROOM)
        await answer(scope, receive, send)

    return guarded


_ENDPOINTS = {
    "lsp-web/{version}/{name}": web_files.serve,
    "lsp-preview/{visit}/{key}/{index:int}": _preview,
}
ROUTES = [
    Route(f"/{base}{path}", endpoint)
    for path, endpoint in _ENDPOINTS.items()
    for base in ("", "{base_url_path:path}/")
]
MIDDLEWARE = [Middleware(_guard_uploads)]
