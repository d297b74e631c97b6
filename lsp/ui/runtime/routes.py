"""What the server answers besides Streamlit's own requests."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from lsp.errors import InputError
from lsp.ui.runtime import memory, session, tabs, web_files
from lsp.ui.runtime.tabs import Connection, Tab

_SECRET_HEADER = "X-LSP-Tab"  # Unlike an address, a header is not written to logs.
_NOTHING, _GONE, _REFUSED, _NO_ROOM = 204, 404, 422, 507
_SMALL_FILE_BYTES = 100_000_000
_PRIVATE = {"Cache-Control": "no-store", "Content-Encoding": "identity"}  # Gzip is too slow.
_POINT = ("x", "y")


def _lower_priority() -> None:
    from lsp.core import priority

    priority.lower_this_thread()


# All tabs' curves take turns on one thread, so that they never hold up a preview.
_curves_thread = ThreadPoolExecutor(1, "lsp-curves", initializer=_lower_priority)


def _asker(request: Request) -> tuple[Tab, Connection] | None:
    tab = tabs.find(request.headers.get(_SECRET_HEADER))
    connection = tab.connections.get(request.path_params["connection"]) if tab else None
    return (tab, connection) if tab and connection else None


async def _preview(request: Request) -> Response:
    text = None
    if asker := _asker(request):
        from lsp.ui.runtime import preview  # It loads the engine, which must not hold up a start.

        moved = {name: request.path_params[name] for name in ("key", "word")}
        text = await run_in_threadpool(preview.answer, *asker, **moved)
    return PlainTextResponse(text, headers=_PRIVATE) if text else Response(status_code=_NOTHING)


async def _question(request: Request) -> Response:
    text = None
    if asker := _asker(request):
        from lsp.ui.runtime import preview

        question, query = request.path_params["question"], request.query_params
        numbers = {name: query[name] for name in _POINT if name in query}
        reply = partial(preview.reply, *asker, question=question, numbers=numbers)
        thread = _curves_thread if question == "curves" else None
        text = await asyncio.get_running_loop().run_in_executor(thread, reply)
    return PlainTextResponse(text, headers=_PRIVATE) if text else Response(status_code=_NOTHING)


def _file(tab: Tab, connection: Connection, name: str) -> bytes | None:
    from lsp.ui.runtime import feedback

    make = connection.files.get(name)
    with session.acting_for(tab, connection), feedback.off_the_page(math.inf):
        return make() if make else None


async def _download(request: Request) -> Response:
    """A file that the tab's page offers. Its name may be a user's, so it is the request's body."""
    data = None
    if asker := _asker(request):
        name = (await request.body()).decode(errors="replace")
        try:
            data = await run_in_threadpool(_file, *asker, name)
        except InputError as error:
            return PlainTextResponse(str(error), status_code=_REFUSED, headers=_PRIVATE)
    if data is None:
        return PlainTextResponse("The page no longer offers it.", status_code=_GONE)
    return Response(data, media_type="application/octet-stream", headers=_PRIVATE)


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


_ENDPOINTS = (
    ("GET", "lsp-web/{version}/{name}", web_files.serve),
    ("GET", "lsp-preview/{connection}/{key}/{word}", _preview),
    ("GET", "lsp-question/{connection}/{question}", _question),
    ("POST", "lsp-download/{connection}", _download),
)
ROUTES = [
    Route(f"/{base}{path}", endpoint, methods=[method])
    for method, path, endpoint in _ENDPOINTS
    for base in ("", "{base_url_path:path}/")
]
MIDDLEWARE = [Middleware(_guard_uploads)]
