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
    help="Listen on this address. 0.0.0.0 serves everyone who can reach this machine.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--memory",
    type=click.FloatRange(min=0.5),
    envvar=MEMORY_VARIABLE,
    help="Let all users together take this many GB. The default is half of the machine's memory.",
)
def app(port: int | None, address: str, no_browser: bool, memory: float | None) -> None:
    """Open the app."""
    if memory is not None:
        os.environ[MEMORY_VARIABLE] = str(memory)
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.address={address}"]
    if port is not None:
        sys.argv.append(f"--server.port={port}")
    if no_browser:
        sys.argv.append("--server.headless=true")
    runpy.run_module("streamlit", run_name="__main__")
