"""Tabs without a browser, which speak Streamlit's protocol and poll as its page does."""

import asyncio
import json
import re
import time
import urllib.request
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

PATIENCE_SECONDS = 55


class Client:
    """One tab on one page.

    Attributes:
        drawn: each element that the server has sent since the last `ask`, as bytes.
        buttons: the id of each button, by its label.
    """

    def __init__(self, socket: ClientConnection, page: str) -> None:
        self.drawn: list[bytes] = []
        self.buttons: dict[str, str] = {}
        self._socket, self._page, self._query = socket, page, ""
        self._page_hash = ""
        self._polls: dict[str, tuple[float, asyncio.Task[None]]] = {}
        self._news = asyncio.Condition()
        self._has_finished = False

    def _request(self) -> BackMsg:
        request = BackMsg()
        request.rerun_script.page_name = self._page
        request.rerun_script.page_script_hash = self._page_hash
        request.rerun_script.query_string = self._query
        return request

    async def ask(self, query: str | None = None, *, press: str | None = None) -> None:
        """Run the page with the settings in this `query`, or after a `press` on a button."""
        self._query = self._query if query is None else query
        request = self._request()
        if press:
            states = request.rerun_script.widget_states.widgets
            states.add(id=self.buttons[press], trigger_value=True)
        self.drawn.clear()
        self._has_finished = False
        await self._socket.send(request.SerializeToString())

    async def until(self, condition: Callable[[], bool]) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS), self._news:
            await self._news.wait_for(condition)

    async def sees(self, pattern: Callable[[bytes], object]) -> None:
        """Wait for an element that `pattern` accepts."""
        await self.until(lambda: any(map(pattern, self.drawn)))

    async def finishes(self) -> None:
        await self.until(lambda: self._has_finished)

    async def timed(self, query: str) -> float:
        """The seconds until the page has been drawn for `query`."""
        start = time.perf_counter()
        await self.ask(query)
        await self.finishes()
        return time.perf_counter() - start

    async def gets_curves(self, address: str) -> None:
        """Ask for the sliders' curves until they are whole, as a browser does."""
        said = b"".join(self.drawn).decode(errors="replace")
        secret, name = (
            re.findall(f'"{key}": "(.+?)"', said)[-1] for key in ("secret", "connection")
        )
        url = f"{address}/lsp-question/{name}/curves"
        request = urllib.request.Request(url, headers={"X-LSP-Tab": secret})
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while not json.load(await asyncio.to_thread(direct.open, request))["whole"]:
            pass

    async def listen(self) -> None:
        try:
            async for data in self._socket:
                self._take(ForwardMsg.FromString(data))
                async with self._news:
                    self._news.notify_all()
        finally:
            self._stop_polling(*self._polls)

    def _take(self, message: ForwardMsg) -> None:
        match message.WhichOneof("type"):
            case "delta":
                self.drawn.append(message.delta.SerializeToString())
                if button := message.delta.new_element.button.id:
                    self.buttons[message.delta.new_element.button.label] = button
            case "navigation":
                self._page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "new_session" if not message.metadata.run.fragment_ids:
                self._stop_polling(*self._polls)
            case "auto_rerun":
                self._poll_every(message.auto_rerun.fragment_id, message.auto_rerun.interval)
            case "stop_auto_rerun":
                self._stop_polling(*message.stop_auto_rerun.fragment_ids)
            case "script_finished":
                self._has_finished |= message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY

    def _poll_every(self, fragment: str, seconds: float) -> None:
        async def poll() -> None:
            while True:
                await asyncio.sleep(seconds)
                request = self._request()
                request.rerun_script.fragment_id = fragment
                request.rerun_script.is_auto_rerun = True
                await self._socket.send(request.SerializeToString())

        if fragment not in self._polls or self._polls[fragment][0] != seconds:
            self._stop_polling(fragment)
            self._polls[fragment] = seconds, asyncio.create_task(poll())

    def _stop_polling(self, *fragments: str) -> None:
        for fragment in set(fragments) & set(self._polls):
            self._polls.pop(fragment)[1].cancel()


@asynccontextmanager
async def tab(address: str, page: str) -> AsyncIterator[Client]:
    """A client of the server at `address`, which has asked for nothing yet."""
    stream = f"{address.replace('http', 'ws', 1)}/_stcore/stream"
    options = {"subprotocols": ["streamlit"], "max_size": None, "proxy": None}
    async with connect(stream, **options, ping_interval=None) as socket:
        client = Client(socket, page)
        listening = asyncio.create_task(client.listen())
        try:
            yield client
        finally:
            if not listening.cancel():
                listening.result()  # It has ended early, and this says why.
