"""The data and the model of an experiment's command: prints, images with labels, or sequences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from lsp.cli.images import CLASS_OPTIONS, PAIRING_OPTIONS, READING, read_and_report
from lsp.cli.inputs import Inputs, takes_prints
from lsp.cli.options import stacked
from lsp.cli.results import made_from
from lsp.cli.sequences import pairs_options, read_and_report_pairs
from lsp.fingerprint.model import OrientationModel
from lsp.imaging.reading import MODELS, REGRESS, SEGMENT
from lsp.sequences.model import SequenceModel

PRINTS, SEQUENCES = "prints", "sequences"
_MODELS: dict[str, Any] = {PRINTS: OrientationModel, **MODELS, SEQUENCES: SequenceModel}
_READ_WITH = {
    PRINTS: {"skip", "label_units", "masks", "labels"},
    SEGMENT: {"label_files", *READING},
    REGRESS: {"label_files", "pairs", "unlabelled"},
    SEQUENCES: {"header", "encoding"},
}


class Loaded(NamedTuple):
    """The examples, and what `Results.claim` takes for a result that is made from them."""

    examples: Any
    identity: list[str]


def _is_given(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source is ParameterSource.COMMANDLINE


def refuse_options(task: str, names: Sequence[str]) -> None:
    """End the command if the user has given one of these, which mean nothing for the task."""
    for name in filter(_is_given, names):
        flags = {own.name: own.opts[0] for own in click.get_current_context().command.params}
        raise click.UsageError(f"{flags[name]} does not apply to --task {task}.")


@dataclass(kw_only=True)
class TaskInputs:
    """The paths on a command line, and how to read them for the `task`."""

    task: str
    inputs: Inputs
    label_files: Sequence[str]
    reading: Mapping[str, Any]
    header: bool | None
    encoding: str | None

    def model(self, settings: Mapping[str, Any]) -> Any:
        """The task's model. The options' defaults are for prints, so others keep their own."""
        known = _MODELS[self.task]().settings.keys() - {"loss" if self.task == PRINTS else ""}
        refuse_options(self.task, [name for name in settings if name not in known])
        wanted = [x for x in settings if x in known and (self.task == PRINTS or _is_given(x))]
        return _MODELS[self.task](**{name: settings[name] for name in wanted})

    def load(self, *, out: Path | None, patch_size: int = 1) -> Loaded:
        """Unusable files are named and skipped."""
        inputs = self.inputs
        if self.task == PRINTS:
            prints = inputs.load(out=out, patch_size=patch_size)
            return Loaded(prints, inputs.identity(prints))
        if self.task == SEQUENCES:
            if len(inputs.paths) != 1:
                raise click.UsageError("Give one file of pairs.")
            return Loaded(*read_and_report_pairs(inputs.paths[0], self.header, self.encoding))
        found = read_and_report(inputs.paths, self.label_files, task=self.task, **self.reading)
        inputs.status = found.status
        return Loaded(
            found.examples, made_from(paths=inputs.paths, contents=found.files.image_digests())
        )


def takes_any_task(required: bool = True) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Add the options for all kinds of examples to a command, which gets them as `data`."""

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        @wraps(command)
        def with_data(*, task: str, inputs: Inputs, **others: Any) -> int:
            refuse_options(task, sorted(set().union(*_READ_WITH.values()) - _READ_WITH[task]))
            own = {name: others.pop(name) for name in ("label_files", "header", "encoding")}
            own["reading"] = {name: others.pop(name) for name in READING}
            return command(data=TaskInputs(task=task, inputs=inputs, **own), **others)

        return stacked(
            takes_prints(required),
            click.option(
                "--task",
                type=click.Choice(list(_MODELS)),
                default=PRINTS,
                help="Say what the files hold. The defaults shown here are for prints; the other "
                "tasks have those of their own commands.",
            ),
            click.option(
                "--label-files",
                multiple=True,
                metavar="PATH",
                help="To segment or regress: this file, folder or ZIP holds labels or targets.",
            ),
            *PAIRING_OPTIONS,
            *CLASS_OPTIONS,
            pairs_options(),
        )(with_data)

    return decorate
