"""The Python and the command that give the numbers on a page."""

import shlex
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import streamlit as st

from lsp.fingerprint.reading import Reading

_WIDTH = 80


@dataclass(frozen=True)
class Source:
    """Prints by the files that hold them, less those to `skip`."""

    paths: Sequence[str]
    skip: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)

    def _options(self) -> dict[str, str]:
        """The ways in which the reading is not the default one."""
        usual = asdict(Reading())
        return {name: value for name, value in asdict(self.reading).items() if value != usual[name]}

    def python(self, variable: str) -> str:
        """The lines that read the prints into `variable`."""
        reads = f"{variable} = " + call(
            "lsp.read_prints", *map(repr, self.paths), **self._options()
        )
        return "\n".join([reads, *(f"del {variable}[{name!r}]" for name in self.skip)])

    def arguments(self) -> list[str]:
        """The words that give the prints to a command."""
        return [
            *(f"./{path}" if path.startswith("-") else path for path in self.paths),
            *(f"--skip={name}" for name in self.skip),
            *(f"{_flag(name)}={value}" for name, value in self._options().items()),
        ]


def call(function: str, *code: str, **values: Any) -> str:
    """A call with arguments that are `code` already, and then `values` by keyword."""
    arguments = [*code, *(f"{key}={value!r}" for key, value in values.items())]
    on_one_line = f"{function}({', '.join(arguments)})"
    if len(on_one_line) < _WIDTH:
        return on_one_line
    lines = _fill(arguments, between=", ", line_break=",\n")
    return f"{function}(\n{textwrap.indent(lines, '    ')},\n)"


def command(name: str, *words: str, **options: Any) -> str:
    """A line for a POSIX shell. `True` is a flag, a list is joined by commas, a tuple by spaces."""
    groups = [f"lsp {name}", *map(shlex.quote, words)]
    for key, value in options.items():
        if value is True:
            groups.append(_flag(key))
        elif isinstance(value, list | tuple):
            separator = "," if isinstance(value, list) else " "
            groups.append(f"{_flag(key)} {separator.join(map(str, value))}")
        elif value is not None and value is not False:
            groups.append(f"{_flag(key)} {shlex.quote(str(value))}")
    return _fill(groups, between=" ", line_break=" \\\n    ")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _fill(items: Sequence[str], *, between: str, line_break: str) -> str:
    lines = [items[0]]
    for item in items[1:]:
        if len(lines[-1] + item) < _WIDTH:
            lines[-1] += between + item
        else:
            lines.append(item)
    return line_break.join(lines)


def reproduce(write: Callable[[], Mapping[str, Sequence[str]]]) -> None:
    """Show the lines that `write` gives for "python" and "bash"."""
    box = st.expander("Reproduce this in Python or a shell", key="reproduce", on_change="rerun")
    if box.open:
        for language, lines in write().items():
            box.code("\n".join(lines), language)
        box.caption(
            "Run them in the folder of any files that you uploaded. The page's address holds its "
            "settings too."
        )
