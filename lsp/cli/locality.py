"""`lsp locality` and `lsp between`: the two localities."""

from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain, print_table, progress_bar
from lsp.cli.options import option, options, out_option, overwrite_option
from lsp.cli.results import Results, made_from
from lsp.cli.tasks import PRINTS, SEQUENCES, TaskInputs, refuse_options, takes_any_task
from lsp.core.parameters import N_SAMPLES, SEED
from lsp.evaluation.between import between_locality
from lsp.fingerprint.locating import mask_of
from lsp.fingerprint.prints import BY_FINGER, fingers_or_error
from lsp.fingerprint.synthetic.synthesis import ensemble_images
from lsp.imaging import parts
from lsp.imaging.parts import PATCH_SIZE, STRIDE
from lsp.imaging.reading import can_learn_from, fit_to
from lsp.io.tables import csv_bytes
from lsp.locality.fields import EXAMPLES, FIELD_GAMMA, example_images
from lsp.locality.map import BATCH_SIZE, ESTIMATE, MASKED, choose_estimate, locality_map
from lsp.locality.result import FILES, LocalityMap, export_map, summary
from lsp.locality.similarity import BANDWIDTH, FEATURES, SIMILARITY
from lsp.plots.locality import covariance_map, decay_curve
from lsp.plots.style import figures_html
from lsp.sequences.parameters import CONTEXT, WINDOW

_OF_ANY_MODEL = (PATCH_SIZE, STRIDE, FEATURES, BANDWIDTH)
_OF_OTHER_MODELS = (WINDOW, CONTEXT, N_SAMPLES, SEED)
_LOSSES = "loss-by-radius.csv"


@click.command()
@takes_any_task(required=False)
@out_option()
@overwrite_option()
@click.option(
    "--example",
    type=click.Choice([*EXAMPLES, "prints"]),
    help="Use a set of the product's own images in place of files.",
)
@option(FIELD_GAMMA, more_help="It applies to --example field.")
@options(*_OF_ANY_MODEL, SIMILARITY, *_OF_OTHER_MODELS)
@click.option(
    "--anchor",
    type=(int, int),
    metavar="ROW COLUMN",
    help="The anchor is the patch at this place on the grid. It is the central one by default.",
)
@option(ESTIMATE, more_help="With auto, it is the ensemble wherever that is possible.")
@options(MASKED, BATCH_SIZE)
def locality(
    data: TaskInputs,
    out: Path | None,
    overwrite: bool,
    example: str | None,
    field_gamma: float,
    **settings: Any,
) -> int:
    """Estimate the map of C_pq and fit its decay: how alike are the parts of one input?

    With another --task than prints, it measures under that model's parts and kernel.
    """
    if bool(data.inputs.paths) == bool(example):
        raise click.UsageError("Give either images or --example.")
    results = Results(out, command="locality", overwrite=overwrite) if out else None
    others = {item.name: settings.pop(item.name) for item in _OF_OTHER_MODELS}
    refuse_options(data.task, [*others] if data.task == PRINTS else ["example", "masked"])
    examples: Any
    if example:
        examples, source = [], made_from(contents=[example])
    else:
        examples, source = data.load(out=out, patch_size=settings["patch_size"])
    if results:
        results.claim([*FILES, "figures.html"], source)
    inputs: Any
    if example == "prints":
        inputs = ensemble_images()
    elif example:
        inputs = example_images(example, gamma=field_gamma, stride=settings["stride"])
    elif data.task == PRINTS:
        inputs = [item.image for item in examples]
        if settings["masked"] and choose_estimate(inputs, settings["estimate"]) == "stationary":
            settings["masks"] = [mask_of(item) for item in examples]
    else:
        model = data.model(others | {item.name: settings.pop(item.name) for item in _OF_ANY_MODEL})
        inputs = [x for x, _ in examples] if data.task == SEQUENCES else examples
        is_taught = data.task != SEQUENCES and can_learn_from(examples)
        settings["model"] = fit_to(model, examples) if is_taught else model
    with progress_bar() as progress:
        result = locality_map(inputs, **settings, progress=progress)
        notes = result.notes
    for name, value in summary(result).items():
        click.echo(f"{name}: {value}")
    if result.duplicates:
        del notes[0]  # The library has already warned of them.
    for note in notes:
        complain("Note", note)
    if results:
        _write(result, results)
    return data.inputs.status


def _write(result: LocalityMap, results: Results) -> None:
    results.clear()
    for name in FILES:
        results.write(name, export_map(result, name))
    figures = {"C_pq": covariance_map(result), "Radial decay": decay_curve(result)}
    results.write("figures.html", figures_html(figures))


def _radii(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(word) for word in text.split(",")]
    except ValueError:
        raise click.BadParameter("Give whole numbers with commas between them.") from None


@click.command()
@takes_any_task()
@out_option()
@overwrite_option()
@click.option(
    "--radii",
    callback=_radii,
    metavar="R,R,...",
    help="See the input this far to each side of an entry. The default suits the task.",
)
@click.option("--folds", type=int, help="Hold out only the first so many of the four folds.")
@options(BY_FINGER, parts.FEATURES, SEED)
def between(
    data: TaskInputs,
    out: Path | None,
    overwrite: bool,
    radii: list[int] | None,
    folds: int | None,
    by_finger: bool,
    **settings: Any,
) -> int:
    """Measure between-locality: is the problem local, and how large must a part be?

    IMAGES are folders, ZIPs or files, with any label files among them, or one file of pairs.
    """
    refuse_options(data.task, [] if data.task == PRINTS else ["by_finger"])
    model = data.model(settings)
    results = Results(out, command="between", overwrite=overwrite) if out else None
    examples, source = data.load(out=out, patch_size=getattr(model, "patch_size", 1))
    if results:
        results.claim([_LOSSES, "figures.html"], source)
    groups = fingers_or_error(examples) if by_finger else None
    with progress_bar() as progress:
        result = between_locality(examples, model, radii, groups, folds=folds, progress=progress)
    print_table(result.rows())
    for name in ("reach", "position_gain", "position_interval"):
        click.echo(f"{name}: {getattr(result, name)}")
    click.echo(result.verdict)
    if results:
        results.clear()
        results.write(_LOSSES, csv_bytes(result.rows()))
        results.write("figures.html", figures_html({"Loss against the radius": result.plot()}))
    return data.inputs.status
