"""The Python and the command that give the numbers on a page."""

import shlex
import shutil
import sys
import sysconfig
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from lsp.fingerprint.reading import Reading
from lsp.ui.runtime import session
from lsp.ui.runtime.feedback import as_text
from lsp.ui.widgets.charts import download

_WIDTH = 80


@dataclass(frozen=True)
class Source:
    """Prints by the files that hold them, less those to `skip`. A script gets them as `names`.

    The `usual_labels` are those that the script's next step takes if none are asked for.
    """

    paths: Sequence[str]
    skip: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    names: Sequence[str] = ()
    usual_labels: str = "model"

    def _options(self) -> dict[str, str]:
        """The ways in which the reading is not the default one."""
        usual = asdict(Reading(labels=self.usual_labels))
        return {
            name: value
            for name, value in asdict(self.reading).items()
            if value not in (None, usual[name])
        }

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
    groups = [f"{shlex.quote(_program())} {name}", *map(shlex.quote, words)]
    for key, value in options.items():
        if value is True:
            groups.append(_flag(key))
        elif isinstance(value, list | tuple):
            separator = "," if isinstance(value, list) else " "
            groups.append(f"{_flag(key)} {separator.join(map(str, value))}")
        elif value is not None and value is not False:
            groups.append(f"{_flag(key)} {shlex.quote(str(value))}")
    return _fill(groups, between=" ", line_break=" \\\n    ")


def _is_local() -> bool:
    """Whether the user sits at the machine that serves the page."""
    return urlsplit(st.context.url or "").hostname in (None, "localhost", "127.0.0.1", "::1")


def _program() -> str:
    """`lsp`, by its whole path if its environment is not activated, as after `make run`."""
    own = shutil.which("lsp", path=sysconfig.get_path("scripts"))
    on_path = shutil.which("lsp")
    if own and _is_local() and not (on_path and Path(on_path).samefile(own)):
        return own
    return "lsp"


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


def offer_file(name: str, make: Callable[[], bytes]) -> None:
    """Call this while writing lines that read a file which the user does not have yet."""
    session.until_removal("offered files")[name] = make


def reproduce(write: Callable[[], Mapping[str, Sequence[str]]], *, live: bool = False) -> None:
    """Show the lines that `write` gives for "python" and "bash", and the files that they need.

    In a view that redraws by itself, the files must be `live`, as for `download`.
    """
    box = st.expander("Reproduce this in Python or a shell", key="reproduce", on_change="rerun")
    if not box.open:
        return
    offered = session.until_removal("offered files")
    offered.clear()
    snippets = write()
    with box:
        if offered:
            st.info("The lines need what only this tab holds. Download it first.")
            for name, make in offered.items():
                download(str(name), str(name), make, live=live)
        for language, lines in snippets.items():
            st.code("\n".join(lines), language)
        st.caption(
            f"Run them in the folder of any files that you uploaded or downloaded. {_setting_up()} "
            "The page's address holds its settings too."
        )


def _setting_up() -> str:
    if not _is_local():
        return "They need LSP Explorer on your own machine."
    return "" if _program() == "lsp" else f"Start Python as {as_text(sys.executable)}."
