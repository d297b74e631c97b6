"""`lsp locality`."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, progress_bar
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import option, options, out_option, overwrite_option
from lsp.cli.results import Results, made_from
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.synthetic.synthesis import ensemble_images
from lsp.imaging.parts import PATCH_SIZE, STRIDE
from lsp.locality.fields import EXAMPLES, FIELD_GAMMA, example_images
from lsp.locality.map import BATCH_SIZE, ESTIMATE, MASKED, choose_estimate, locality_map
from lsp.locality.result import FILES, LocalityMap, export_map, summary
from lsp.locality.similarity import BANDWIDTH, FEATURES, SIMILARITY
from lsp.plots.locality import covariance_map, decay_curve
from lsp.plots.style import figures_html


@click.command()
@takes_prints(required=False)
@out_option()
@overwrite_option()
@click.option(
    "--example",
    type=click.Choice([*EXAMPLES, "prints"]),
    help="Use a set of the product's own images in place of files.",
)
@option(FIELD_GAMMA, more_help="It applies to --example field.")
@options(PATCH_SIZE, STRIDE, FEATURES, BANDWIDTH, SIMILARITY)
@click.option(
    "--anchor",
    type=(int, int),
    metavar="ROW COLUMN",
    help="The anchor is the patch at this place on the grid. It is the central one by default.",
)
@option(ESTIMATE, more_help="With auto, it is the ensemble wherever that is possible.")
@options(MASKED, BATCH_SIZE)
def locality(
    inputs: Inputs,
    out: Path | None,
    overwrite: bool,
    example: str | None,
    field_gamma: float,
    **settings: Any,
) -> int:
    """Estimate the map of C_pq and fit its decay."""
    if bool(inputs.paths) == bool(example):
        raise click.UsageError("Give either images or --example.")
    results = Results(out, command="locality", overwrite=overwrite) if out else None
    prints = [] if example else inputs.load(out=out, patch_size=settings["patch_size"])
    if results:
        source = made_from(contents=[example]) if example else inputs.identity(prints)
        results.claim([*FILES, "figures.html"], source)
    if example == "prints":
        pixels = ensemble_images()
    elif example:
        pixels = example_images(example, gamma=field_gamma, stride=settings["stride"])
    else:
        pixels = [item.image for item in prints]
        if settings["masked"] and choose_estimate(pixels, settings["estimate"]) == "stationary":
            settings["masks"] = [mask_of(item) for item in prints]
    with progress_bar() as progress:
        result = locality_map(pixels, **settings, progress=progress)
        notes = result.notes
    for name, value in summary(result).items():
        click.echo(f"{name}: {value}")
    if result.duplicates:
        del notes[0]  # The library has already warned of them.
    for note in notes:
        complain("Note", note)
    if results:
        _write(result, results)
    return inputs.status


def _write(result: LocalityMap, results: Results) -> None:
    results.clear()
    for name in FILES:
        results.write(name, export_map(result, name))
    figures = {"C_pq": covariance_map(result), "Radial decay": decay_curve(result.decay)}
    results.write("figures.html", figures_html(figures))
