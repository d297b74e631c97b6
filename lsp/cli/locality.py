"""`lsp locality`."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import out_option, setting_options
from lsp.io.files import write_bytes
from lsp.locality.exports import FILES, export_map, summary
from lsp.locality.fields import EXAMPLES, example_images
from lsp.locality.map import ESTIMATES, locality_map
from lsp.locality.similarity import SIMILARITIES
from lsp.plots.export import figures_html
from lsp.plots.locality import covariance_map, decay_curve


@click.command()
@takes_prints(required=False)
@out_option()
@click.option("--example", type=click.Choice(EXAMPLES), help="Use these images in place of files.")
@click.option("--field-gamma", default=0.1, help="The γ of --example field.")
@setting_options({"patch_size": 20, "stride": 5, "features": "raw", "bandwidth": 0.3})
@click.option(
    "--similarity",
    type=click.Choice(SIMILARITIES),
    default="gaussian",
    help="k², or the inner product.",
)
@click.option(
    "--anchor", type=(int, int), metavar="ROW COLUMN", help="On the grid; central by default."
)
@click.option(
    "--estimate",
    type=click.Choice(ESTIMATES),
    default="auto",
    help="Across images, or within each.",
)
@click.option("--masked", is_flag=True, help="Leave the background out of a stationary estimate.")
def locality(
    inputs: Inputs,
    out: Path | None,
    example: str | None,
    field_gamma: float,
    **settings: Any,
) -> int:
    """Estimate the map of C_pq and fit its decay."""
    if bool(inputs.paths) == bool(example):
        raise click.UsageError("Give either images or --example.")
    if example:
        pixels = example_images(example, field_gamma, settings["stride"])
    else:
        prints = inputs.load(out=out, patch_size=settings["patch_size"])
        pixels = [item.image for item in prints]
    with progress_bar() as progress:
        result = locality_map(pixels, **settings, progress=progress)
        notes = result.notes
    for name, value in summary(result).items():
        click.echo(f"{name}: {value}")
    for note in notes[bool(result.duplicates) :]:  # Duplicates have been warned of.
        complain("Note", note)
    if out:
        for name in FILES:
            write_bytes(out / name, export_map(result, name))
        figures = {"C_pq": covariance_map(result), "Radial decay": decay_curve(result.decay)}
        write_bytes(out / "figures.html", figures_html(figures))
    return inputs.status
