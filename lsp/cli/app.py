"""`lsp app`."""

import os
import runpy
import sys

import click

from lsp.paths import APP_ROOT, MEMORY_VARIABLE


@click.command()
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="Listen on this port. The default is 8501, or the next free one.",
)
@click.option(
    "--address",
    default="localhost",
    envvar="STREAMLIT_SERVER_ADDRESS",
    help="Listen on this address. 0.0.0.0 serves everyone who can reach this machine.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--embedded",
    is_flag=True,
    help="Take uploads inside another site's page, such as a course's. This needs HTTPS.",
)
@click.option(
    "--memory",
    type=click.FloatRange(min=0.5),
    envvar=MEMORY_VARIABLE,
    help="Let all users together take this many GB. The default is half of the machine's memory.",
)
def app(
    port: int | None, address: str, no_browser: bool, embedded: bool, memory: float | None
) -> None:
    """Open the app."""
    if memory is not None:
        os.environ[MEMORY_VARIABLE] = str(memory)
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.address={address}"]
    if port is not None:
        sys.argv.append(f"--server.port={port}")
    if no_browser:
        sys.argv.append("--server.headless=true")
    elif os.environ.get("BROWSER") and "STREAMLIT_SERVER_HEADLESS" not in os.environ:
        sys.argv.append("--server.headless=false")  # As under WSL, which has no display.
    if embedded:  # Browsers send no other kind of cookie from a frame, and uploads need theirs.
        sys.argv += ["--server.xsrfCookieSameSite=none", "--server.xsrfCookiePartitioned=true"]
    runpy.run_module("streamlit", run_name="__main__")
