"""A class of thirty on one server, as clients that speak Streamlit's protocol.

Each case has a fresh server, whose engine is compiled and whose pages are imported.
"""

import asyncio
import re
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlencode

import psutil

from benchmarks.clients import Client, tab
from lsp.core.parameters import LAM
from lsp.ui.orientation.controls import BEST
from lsp.ui.simulation.controls import SEED
from lsp.ui.widgets.settings import as_word
from tests.browser import driver

STUDENTS = 30
LARGEST = "m=300000&centres=4000&patch_size=64&stride=2"
FULL_SIZE = "simulation_view=curves&dim=1000&n=100&most=200&runs=100"
MOVES = 12
PAUSE_SECONDS = 0.4  # Between two moves of a slider.

has_strokes = re.compile(rb'"type":"path"').search
has_dots = re.compile(rb'"error_y":\{"array":\[[^]]').search
has_scores = re.compile(rb'"name": "scores"').search


def best(**changes: object) -> str:
    return urlencode({key: as_word(value) for key, value in (BEST | changes).items()})


@asynccontextmanager
async def tabs(address: str, page: str, count: int = STUDENTS) -> AsyncIterator[list[Client]]:
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(tab(address, page)) for _ in range(count)]


async def all_see(
    clients: list[Client], queries: list[str], pattern: Callable[[bytes], object]
) -> float:
    """The seconds until the last of them has it, when all ask at once."""
    start = time.perf_counter()
    await asyncio.gather(*map(Client.ask, clients, queries))
    await asyncio.gather(*(client.sees(pattern) for client in clients))
    return time.perf_counter() - start


async def open_orientation(address: str) -> str:
    async def opening(count: int, seed: int) -> float:
        async with tabs(address, "orientation", count) as clients:
            return max(await asyncio.gather(*(each.timed(f"seed={seed}") for each in clients)))

    alone = statistics.median([await opening(1, seed) for seed in (1, 2, 3)])
    together = statistics.median([await opening(STUDENTS, seed) for seed in (4, 5, 6)])
    return f"{together:.1f} s; one alone {alone:.2f} s; {together / alone:.1f}× (at most 12)"


async def wait_for_curves(address: str) -> str:
    async def waiting(count: int, seed: int) -> float:
        async with tabs(address, "orientation", count) as clients:
            await asyncio.gather(*(each.timed(f"seed={seed}") for each in clients))
            start = time.perf_counter()
            await asyncio.gather(*(each.gets_curves(address) for each in clients))
            return time.perf_counter() - start

    alone, together = await waiting(1, seed=1), await waiting(STUDENTS, seed=2)
    return f"whole after {together:.1f} s; for one alone {alone:.1f} s; {together / alone:.1f}×"


async def open_simulation(address: str) -> str:
    async with tabs(address, "simulation") as clients:
        return f"all have dots after {await all_see(clients, [''] * STUDENTS, has_dots):.1f} s"


async def open_compare(address: str) -> str:
    async with tabs(address, "compare") as clients:
        return f"all have bars after {await all_see(clients, [''] * STUDENTS, has_scores):.1f} s"


async def tune_the_best_model(address: str) -> str:
    async with tabs(address, "orientation") as clients:
        await asyncio.gather(*(client.timed(best()) for client in clients))
        alike = await all_see(clients, [best(patch_size=20)] * STUDENTS, has_strokes)
        sizes = [best(patch_size=22 + 2 * (number % 10)) for number in range(STUDENTS)]
        unlike = await all_see(clients, sizes, has_strokes)
    return f"all have a draft after {alike:.1f} s, and after {unlike:.1f} s at ten different sizes"


async def slider_times(address: str, sample: str) -> list[float]:
    """Whole runs of the page for values of λ that nobody has asked for."""
    async with tab(address, "orientation") as client:
        await client.timed(f"sample={sample}")
        times = []
        for lam in [lam for lam in LAM.offered if lam != LAM.default][:MOVES]:
            await asyncio.sleep(PAUSE_SECONDS)
            times.append(await client.timed(f"sample={sample}&lam={lam:g}"))
        return times


async def beside(address: str, load: Callable[[AsyncExitStack], Awaitable[object]]) -> str:
    alone = statistics.median(await slider_times(address, sample="left-loop"))
    async with AsyncExitStack() as stack:
        await load(stack)
        loaded = await slider_times(address, sample="right-loop")
    usual, worst = statistics.median(loaded), max(loaded)
    return (
        f"{usual:.2f} s, at worst {worst:.2f} s; alone {alone:.2f} s; "
        f"{usual / alone:.1f}× and {worst / alone:.1f}× (at most 3)"
    )


async def slider_beside_simulations(address: str) -> str:
    async def ten_different_runs(stack: AsyncExitStack) -> None:
        clients = await stack.enter_async_context(tabs(address, "simulation", count=10))
        for seed, client in enumerate(clients):
            await client.timed(f"{FULL_SIZE}&{SEED.key}={seed + 1}")
            await client.ask(press="Run")
        await asyncio.sleep(3)

    return await beside(address, ten_different_runs)


async def slider_beside_the_largest_fit(address: str) -> str:
    async def one_large_fit(stack: AsyncExitStack) -> None:
        client = await stack.enter_async_context(tab(address, "orientation"))
        await client.ask(LARGEST)

    return await beside(address, one_large_fit)


CASES = (
    open_orientation,
    wait_for_curves,
    open_simulation,
    open_compare,
    tune_the_best_model,
    slider_beside_simulations,
    slider_beside_the_largest_fit,
)


async def warmed(address: str, case: Callable[[str], Awaitable[str]]) -> str:
    for page, query in (("orientation", "seed=99"), ("simulation", "dim=20&n=20&most=5")):
        async with tab(address, page) as client:
            await client.timed(query)
    try:
        return await case(address)
    except TimeoutError:
        return "no result in time"


def main() -> None:
    for case in CASES:
        if case.__name__ in (sys.argv[1:] or [case.__name__]):
            with driver.serve() as (address, process):
                result = asyncio.run(warmed(address, case))
                megabytes = psutil.Process(process.pid).memory_info().rss / 1e6
            print(f"{case.__name__.replace('_', ' ')}: {result}; {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
