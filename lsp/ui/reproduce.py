"""The Python and the command that give the numbers on a page."""

import shlex
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass(frozen=True)
class Source:
    """Prints by the files that hold them, less those to `skip`."""

    paths: Sequence[str]
    skip: Sequence[str] = ()
    units: str = "auto"

    def python(self, name: str) -> str:
        units = {} if self.units == "auto" else {"label_units": self.units}
        lines = [f"{name} = " + call("lsp.read_prints", *map(repr, self.paths), **units)]
        return "\n".join(lines + [f"del {name}[{item!r}]" for item in self.skip])

    def arguments(self) -> list[str]:
        words = [f"./{path}" if path.startswith("-") else path for path in self.paths]
        words += [f"--skip={name}" for name in self.skip]
        return words if self.units == "auto" else [*words, f"--label-units={self.units}"]


def call(function: str, *code: str, **values: Any) -> str:
    """A call with arguments that are `code` already, and then `values` by keyword."""
    arguments = [*code, *(f"{key}={value!r}" for key, value in values.items())]
    if len(function + ", ".join(arguments)) < 76:
        return f"{function}({', '.join(arguments)})"
    return f"{function}(\n{textwrap.indent(_fill(arguments, ', ', ',' + chr(10)), '    ')},\n)"


def command(name: str, *words: str, **options: Any) -> str:
    """A line for a POSIX shell. `True` is a flag, a list is joined by commas, a tuple by spaces."""
    groups = [f"lsp {name}", *map(shlex.quote, words)]
    for key, value in options.items():
        flag = f"--{key.replace('_', '-')}"
        if value is True:
            groups.append(flag)
        elif isinstance(value, list | tuple):
            groups.append(
                f"{flag} " + ("," if isinstance(value, list) else " ").join(map(str, value))
            )
        elif value is not None and value is not False:
            groups.append(f"{flag} {shlex.quote(str(value))}")
    return _fill(groups, " ", " \\\n    ")


def _fill(items: Sequence[str], between: str, line_break: str) -> str:
    lines = [items[0]]
    for item in items[1:]:
        if len(lines[-1] + item) < 80:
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
            "Run them beside any files that you uploaded. The page's address holds its settings "
            "too."
        )
