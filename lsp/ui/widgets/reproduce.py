"""The Python and the command that give the numbers on a page.

The Python is the page's own calls, written out: see runtime/calls.py.
"""

import inspect
import keyword
import operator
import shlex
import shutil
import sys
import sysconfig
import textwrap
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

import lsp
from lsp.ui.runtime import session
from lsp.ui.runtime.calls import Call, Given, each
from lsp.ui.runtime.feedback import as_text
from lsp.ui.widgets.files import download

_WIDTH = 80
_MOST_ROWS_PRINTED = 500
_NEEDED_FILES = "_needed_files"


class Script:
    """Python that is put together from calls. A named call is made once, on a line of its own."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._imports = {"import lsp"}
        self._variables: dict[Hashable, str] = {}
        self._uses: Counter[str] = Counter()

    def __str__(self) -> str:
        imports = sorted(self._imports, key=lambda line: (line != "import lsp", line))
        return "\n".join([*imports, "", *self.lines])

    def code(self, value: Any) -> str:
        """An expression for an argument of a call. The lines that it needs are added."""
        if isinstance(value, Call):
            return self._variable(value) if value.variable else self._expression(value)
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return self._expression(Call(type(value), **value._asdict()))
        if isinstance(value, list) and any(isinstance(item, Call) for item in value):
            return f"[{', '.join(map(self.code, value))}]"
        return repr(value)

    def _variable(self, call: Call[Any]) -> str:
        if call.key not in self._variables:
            expression = "" if isinstance(call, Given) else self._expression(call)
            self._uses[call.variable] += 1
            uses = self._uses[call.variable]
            name = self._variables[call.key] = call.variable + (f"_{uses}" if uses > 1 else "")
            if isinstance(call, Given):
                assert call.write, "These data are only for drawing."
                self.lines.append(call.write(name))
            else:
                self.lines.append(f"{name} = {expression}")
        return self._variables[call.key]

    def _expression(self, call: Call[Any]) -> str:
        function, args = inspect.unwrap(call.function), [self.code(arg) for arg in call.args]
        if function is getattr:
            return f"{args[0]}.{call.args[1]}"
        if function is each:
            return f"[item.{call.args[1]} for item in {args[0]}.values()]"
        if function is operator.getitem:
            return f"{args[0]}[{args[1]}]"
        if function is operator.call:
            name = args.pop(0)
        elif inspect.ismethod(function):  # It is a method of a class itself.
            name = f"{self._name(function.__self__)}.{function.__name__}"
        elif "." in function.__qualname__:
            name = f"{args.pop(0)}.{function.__name__}"
        else:
            name = self._name(function)
        return written(name, *args, *self._keywords(call))

    def _keywords(self, call: Call[Any]) -> Iterator[str]:
        for key, value in call.kwargs.items():
            code = self.code(value)
            is_name = key.isidentifier() and not keyword.iskeyword(key)
            yield f"{key}={code}" if is_name else f"**{{{key!r}: {code}}}"

    def _name(self, function: Any) -> str:
        name = function.__name__
        if name in dir(lsp) and getattr(lsp, name) is function:
            return f"lsp.{name}"
        if function.__module__ != "builtins":
            self._imports.add(f"from {function.__module__} import {name}")
        return name


def written(function: str, *code: str, **values: Any) -> str:
    """A call with arguments that are `code` already, and then `values` by keyword."""
    arguments = [*code, *(f"{key}={value!r}" for key, value in values.items())]
    on_one_line = f"{function}({', '.join(arguments)})"
    if len(on_one_line) < _WIDTH or not arguments:
        return on_one_line
    lines = _fill(arguments, between=", ", line_break=",\n")
    return f"{function}(\n{textwrap.indent(lines, '    ')},\n)"


def command(name: str, *words: str, **options: Any) -> str:
    """A line for a POSIX shell. `True` is a flag, a list is joined by commas, a tuple by spaces."""
    groups = [f"{shlex.quote(_program())} {name}", *map(shlex.quote, words)]
    for key, value in options.items():
        if value is True:
            groups.append(flag(key))
        elif isinstance(value, list | tuple):
            separator = "," if isinstance(value, list) else " "
            groups.append(f"{flag(key)} {separator.join(map(str, value))}")
        elif value is not None and value is not False:
            groups.append(f"{flag(key)} {shlex.quote(str(value))}")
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


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _fill(items: Sequence[str], *, between: str, line_break: str) -> str:
    lines = [items[0]]
    for item in items[1:]:
        if len(lines[-1] + item) < _WIDTH:
            lines[-1] += between + item
        else:
            lines.append(item)
    return line_break.join(lines)


def needs_file(name: str, make: Callable[[], bytes]) -> None:
    """Call this while writing lines that read a file which the user does not have yet."""
    st.session_state[_NEEDED_FILES][name] = make


def table_variable(chart: str) -> str:
    return f"{chart.replace('-', '_')}_table"


def _python(headline: Sequence[Call[Any]]) -> str:
    script = Script()
    for call in headline:
        script.lines.append(f"print({script.code(call)})")
    for chart, table in session.connection().tables.items():
        name = table_variable(chart)
        code = script.code(table)
        script.lines += [f"\n# The numbers of {chart}.csv.", f"{name} = {code}"]
        if not isinstance(table.value, bytes) and len(table.value) <= _MOST_ROWS_PRINTED:
            script.lines.append(f'print(*{name}, sep="\\n")')
    return str(script) if script.lines else ""


def reproduce(*headline: Call[Any], commands: Callable[[], Sequence[str]] = list) -> None:
    """Show the Python that gives the numbers of the charts above, and the files that it needs.

    Args:
        headline: the page's other numbers, which the Python prints first.
        commands: writes the lines that give the numbers in a shell, if any do.
    """
    box = st.expander("Reproduce this in Python or a shell", key="reproduce", on_change="rerun")
    if not box.open:
        return
    needed = st.session_state[_NEEDED_FILES] = {}
    try:
        python, shell = _python(headline), "\n".join(commands())
    finally:
        del st.session_state[_NEEDED_FILES]
    with box:
        if not python:
            st.write("This view has no numbers yet.")
            return
        if needed:
            st.info("The lines need what only this tab holds. Download it first.")
            for name, make in needed.items():
                download(name, name, make)
        st.code(python, "python")
        if shell:
            st.code(shell, "bash")
        st.caption(
            f"Run them in the folder of any files that you uploaded or downloaded. {_setting_up()} "
            "The page's address holds its settings too."
        )


def _setting_up() -> str:
    if not _is_local():
        return "They need LSP Explorer on your own machine."
    return "" if _program() == "lsp" else f"Start Python as {as_text(sys.executable)}."
