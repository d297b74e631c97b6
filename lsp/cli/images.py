"""`lsp segment` and `lsp regress`."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from lsp.cli.console import complain, progress_bar
from lsp.cli.options import options, out_option, overwrite_option, stacked
from lsp.cli.results import Results, made_from
from lsp.core.threads import portion
from lsp.errors import InputError
from lsp.imaging.masks import BLACK, STROKES, VALUES
from lsp.imaging.model import MODEL_PARAMETERS, ImageModel, doubts
from lsp.imaging.reading import (
    MODELS,
    REGRESS,
    SEGMENT,
    Example,
    ImageSet,
    fit_to,
    gather,
    match,
    renamed,
)
from lsp.imaging.results import ENDINGS, MODEL, SCORES, answers, stems
from lsp.io.files import read_bytes
from lsp.io.models import model_bytes
from lsp.io.tables import Row, csv_bytes

_FITTING = 0.3  # Its share of the progress bar.

PAIRING_OPTIONS = (
    click.option(
        "--pair",
        "pairs",
        type=(str, str),
        multiple=True,
        metavar="IMAGE LABEL",
        help="Give this image this label, whatever their names.",
    ),
    click.option(
        "--image",
        "unlabelled",
        multiple=True,
        metavar="NAME",
        help="Take this file as an image without a label, whatever its name.",
    ),
)
CLASS_OPTIONS = (
    options(BLACK, VALUES),
    click.option(
        "--rename",
        type=(str, str),
        multiple=True,
        metavar="CLASS NAME",
        help="Name a class, such as 2, black or #ff0000. Classes with one name are merged.",
    ),
    click.option(
        "--ignore", multiple=True, metavar="CLASS", help="Take this class to be unlabelled."
    ),
)
READING = ("pairs", "unlabelled", "black", "values", "rename", "ignore")
"""The arguments that those options give, which `read_and_report` takes."""


def _task_options(task: str, labels_flag: str) -> Callable[[Any], Any]:
    return stacked(
        click.argument("images", nargs=-1, required=True),
        click.option(
            labels_flag,
            "labels",
            multiple=True,
            metavar="PATH",
            help=f"This file, folder or ZIP holds {labels_flag[2:]}, named like their images.",
        ),
        *PAIRING_OPTIONS,
        out_option(required=True),
        overwrite_option(),
        click.option(
            "--model",
            "model_file",
            metavar="FILE",
            help="Predict with this saved model, and only score against the labels.",
        ),
        options(*MODEL_PARAMETERS, **MODELS[task]().settings),
    )


@click.command()
@_task_options(SEGMENT, "--labels")
@stacked(*CLASS_OPTIONS)
def segment(**arguments: Any) -> int:
    """Learn classes from label images, and segment every image.

    IMAGES are files, folders or ZIPs, or "example:textures". Among them, cells_mask.png or
    masks/cells.png is the label of cells.png. A few strokes on one image will do.
    """
    return _run(SEGMENT, **arguments)


@click.command()
@_task_options(REGRESS, "--targets")
def regress(**arguments: Any) -> int:
    """Learn from images with targets, and predict for every image.

    IMAGES are files, folders or ZIPs, or "example:noise". Among them, cat_clean.png or
    targets/cat.png is the target of cat.png.
    """
    return _run(REGRESS, **arguments)


def _saved_model(task: str, file: str, settings: dict[str, Any]) -> ImageModel:
    """The model in `file`, with the λ and the stride that the command line gives, if any."""
    source = click.get_current_context().get_parameter_source
    given = {name for name in settings if source(name) is not ParameterSource.DEFAULT}
    if fixed := given - {"lam", "stride"}:
        raise InputError(
            f"A saved model keeps its own --{min(fixed).replace('_', '-')}. Only --lam and "
            "--stride can be changed."
        )
    model = MODELS[task].load(file)
    if "lam" in given:
        model = model.with_lam(settings["lam"])
    return model.with_stride(settings["stride"]) if "stride" in given else model


class ReadImages(NamedTuple):
    """The examples, the names of their classes, their files, and the status to end with."""

    examples: dict[str, Example]
    classes: dict[int, str]
    files: ImageSet
    status: int


def read_and_report(
    images: Sequence[str],
    labels: Sequence[str],
    *,
    pairs: Sequence[tuple[str, str]] = (),
    unlabelled: Sequence[str] = (),
    rename: Sequence[tuple[str, str]] = (),
    ignore: Sequence[str] = (),
    **matching: Any,
) -> ReadImages:
    """Read a set, name the files that are skipped, and say what was assumed."""
    files = gather(images, labels, dict.fromkeys(unlabelled) | dict(pairs))
    matched = match(files, **matching)
    problems = files.problems + matched.problems
    for problem in problems:
        complain("Skipped", problem)
    for note in files.notes:
        complain("Note", note)
    for note in matched.notes:
        remedy = "That is --black class." if note == STROKES else "See --values to change that."
        complain("Note", f"{note} {remedy}")
    examples, classes = renamed(matched.examples, dict.fromkeys(ignore) | dict(rename))
    return ReadImages(examples, classes, files, status=int(bool(problems)))


def _run(
    task: str,
    *,
    images: Sequence[str],
    labels: Sequence[str],
    out: Path,
    overwrite: bool,
    model_file: str | None,
    **settings: Any,
) -> int:
    reading = {name: settings.pop(name) for name in READING if name in settings}
    model = _saved_model(task, model_file, settings) if model_file else MODELS[task](**settings)
    results = Results(out, command=task, overwrite=overwrite)
    by_type = bool(model_file) and model.scales_by_type
    examples, names, files, status = read_and_report(
        images, labels, task=task, by_type=by_type, **reading
    )

    stem_of = stems(examples)
    source = made_from(paths=images, contents=files.image_digests())
    results.claim([stem + ending for stem in stem_of.values() for ending in ENDINGS[task]], source)
    results.claim([SCORES] if model_file else [SCORES, MODEL], source)
    stays = [MODEL] if model_file and _may_stay(results, model_file, overwrite=overwrite) else []
    rows = []
    with progress_bar() as progress:
        if not model_file:
            fit_to(model, examples, portion(progress, 0, _FITTING))
        results.clear(sparing=stays)
        if not model_file:
            results.write(MODEL, model_bytes(model))
        for answer in answers(model, examples, portion(progress, _FITTING, 1)):
            for ending in ENDINGS[task]:
                results.write(
                    stem_of[answer.name] + ending,
                    answer.file(ending, files.images[answer.name].dpi),
                )
            for note in doubts(answer.decoded):
                complain("Note", f"{answer.name}: {note}")
            rows.append(answer.row(trained_on=not model_file, classes=names))
            click.echo(_line(rows[-1]))
    results.write(SCORES, csv_bytes(rows))
    return status


def _may_stay(results: Results, model_file: str, *, overwrite: bool) -> bool:
    """Whether the folder's own model, if it has one, is the one that makes the new results."""
    kept = results.folder / MODEL
    if not results.is_own(MODEL) or kept.read_bytes() == read_bytes(model_file):
        return True
    if not overwrite:
        raise InputError(
            f"{kept} is another model than {model_file}, and would stand beside results that it "
            "did not make. Choose another --out, or add --overwrite."
        )
    results.claim([MODEL])
    return False


def _line(row: Row) -> str:
    line = f"{row['name']}: confidence {row['confidence']:.3f}"
    if math.isnan(row.get("accuracy", row.get("rmse"))):
        return line
    score = f"accuracy {row['accuracy']:.1%}" if "accuracy" in row else f"RMSE {row['rmse']:.4g}"
    trained = ", which it was trained on" if row["trained_on"] else ""
    line = f"{line}; {score} on its {row['labelled_pixels']:,} labelled pixels{trained}"
    ious = {key.removeprefix("iou_"): x for key, x in row.items() if key.startswith("iou_")}
    known = [f"{name} {iou:.2f}" for name, iou in ious.items() if not math.isnan(iou)]
    return f"{line}; IoU by class: {', '.join(known)}" if known else line
