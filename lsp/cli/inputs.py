"""The prints that a command is given: their options, and their reading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click

from lsp.cli.console import complain
from lsp.cli.options import option, options, stacked
from lsp.cli.results import made_from
from lsp.errors import InputError
from lsp.fingerprint.prints import Print
from lsp.fingerprint.reading import LABEL_UNITS, LABELS, MASKS, Reading
from lsp.io.catalogue import Origin
from lsp.io.pixels import check_patch_fits


@dataclass(kw_only=True)
class Inputs:
    """The paths on a command line, and how to read them.

    Attributes:
        status: what the command should end with: 1 once a file has been skipped.
        origins: where each of the prints that `load` gave came from, by name.
    """

    paths: Sequence[str]
    skip: Sequence[str]
    reading: Reading
    status: int = 0
    origins: dict[str, Origin] = field(default_factory=dict)

    def include(self, path: str | Path) -> bool:
        """Whether `path` is one of the inputs."""
        return Path(path).resolve() in self._resolved

    @cached_property
    def _resolved(self) -> set[Path]:
        return {Path(path).resolve() for path in self.paths}

    def identity(self, prints: Sequence[Print]) -> list[str]:
        """What `Results.claim` takes for a result that is made from all these prints."""
        return made_from(paths=self.paths, contents=[item.image_digest for item in prints])

    def identity_of(self, item: Print) -> list[str]:
        """The same for a result that is made from one print alone."""
        origin = self.origins[item.name]
        crop = item.name.removeprefix(item.whole_name)
        part_of_file = Path(origin.path, Path(origin.title).name + crop)
        return made_from(paths=[part_of_file], contents=[item.image_digest])

    def report_skipped(self, problem: str) -> None:
        complain("Skipped", problem)
        self.status = 1

    def load(self, *, out: Path | None = None, patch_size: int = 1) -> list[Print]:
        """The prints that hold a patch. The others, and unusable files, are named and skipped."""
        if out and self.include(out):
            raise InputError(
                f"{out} is both an input and --out. Write the results to another folder."
            )
        found = self.reading.gather(self.paths, avoid=out)
        prints, problems = found.prints, found.problems
        self.origins = {name: found.origin_of(item) for name, item in prints.items()}
        unknown = set(self.skip) - prints.keys()
        for name, item in list(prints.items()):
            if name in self.skip:
                continue
            try:
                check_patch_fits(item.image.shape, patch_size)
            except InputError as error:
                problems.append(f"{name}: {error}")
                del prints[name]
        if not prints and len(problems) == 1:
            raise InputError(problems[0])
        if not problems:
            found.files.refuse_if_empty()
        for note in found.files.notes:
            complain("Note", note)
        for problem in problems:
            self.report_skipped(problem)
        if unknown:
            raise InputError(
                f"No image is called {min(unknown)}. Give --skip a name as it is printed."
            )
        wanted = [item for name, item in prints.items() if name not in self.skip]
        if not wanted:
            raise InputError("There are no images to work on. Give at least one.")
        return wanted


def takes_prints(required: bool = True) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Add the options for prints to a command, which gets them together as `inputs`."""

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        @wraps(command)
        def with_inputs(
            *,
            images: Sequence[str],
            skip: Sequence[str],
            label_units: str,
            masks: str,
            labels: str | None,
            **others: Any,
        ) -> int:
            reading = Reading(label_units=label_units, masks=masks, labels=labels)
            return command(inputs=Inputs(paths=images, skip=skip, reading=reading), **others)

        return stacked(
            click.argument("images", nargs=-1, required=required),
            click.option(
                "--skip", multiple=True, metavar="NAME", help="Leave out the image of this name."
            ),
            options(LABEL_UNITS, MASKS),
            option(LABELS, more_help="The default is model, or sobel for compare."),
        )(with_inputs)

    return decorate
