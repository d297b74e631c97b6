"""A user's own pairs: the controls that take them, and a table of how they were read."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from lsp.io.pairs import MAX_BYTES, Pair, PairsRead, Switches, parse_pairs
from lsp.ui.runtime import internals, session
from lsp.ui.runtime.calls import Call, Given, cached
from lsp.ui.runtime.feedback import Prompt, as_text, warn
from lsp.ui.widgets.binding import show_widget
from lsp.ui.widgets.files import name_of, remove_button
from lsp.ui.widgets.reproduce import needs_file, written
from lsp.ui.widgets.settings import Setting

FIRST_LINE = Setting(
    key="first_line",
    label="First line",
    default="auto",
    options={"auto": "Auto", "header": "Header", "pair": "Pair"},
    help="Auto takes the first line for a header if it holds titles such as input and output, or "
    "cannot be a pair.",
    kind="buttons",
)

_SWITCHES = Switches(
    header="set First line to Header",
    no_header="set First line to Pair",
    encoding="type its name under Encoding",
)
_HELP = (
    "Put an input and its output on each line, with a comma, a semicolon or a tab between them. "
    "The two must have the same length."
)
_SHOWN_ROWS, _SHOWN_LETTERS = 3, 12  # Both columns then fit on a phone.
_PASTED_FILE = "pasted-pairs.csv"


@dataclass
class OwnPairs:
    """What a tab was given. The file is used if there is one, and otherwise what was pasted.

    Attributes:
        encoding: of the file, if the user named one.
        uploads: counts the files, so that each gets an empty uploader after it.
    """

    pasted: str = ""
    file: bytes | None = None
    file_name: str = ""
    encoding: str = ""
    uploads: int = 0

    @property
    def data(self) -> bytes:
        return self.pasted.encode(errors="replace") if self.file is None else self.file


def current() -> OwnPairs:
    return session.own("pairs", OwnPairs)


def header() -> bool | None:
    """`read_pairs`'s argument of that name."""
    return {"auto": None, "header": True, "pair": False}[FIRST_LINE.value]


def _take_file(key: str) -> None:
    own, upload = current(), st.session_state[key]
    if upload:
        own.file, own.file_name = upload.getvalue(), name_of(upload)
        own.uploads += 1
        FIRST_LINE.set(FIRST_LINE.default)
        internals.release_uploads([upload])


def _remove_file() -> None:
    own = current()
    own.file, own.file_name, own.encoding = None, "", ""
    FIRST_LINE.set(FIRST_LINE.default)
    session.tab().forget_uploads()


def _take_pasted(text: str) -> None:
    current().pasted = text


def _take_encoding(name: str) -> None:
    current().encoding = name.strip()


def controls() -> None:
    """The file in use with its encoding, or else places to paste pairs and to add a file."""
    own = current()
    if own.file is None:
        show_widget(
            st.text_area,
            "Paste pairs",
            key="pasted",
            value=own.pasted,
            choose=_take_pasted,
            help=_HELP,
            placeholder="ACGT,wxyz",
        )
        key = f"pairs-file-{own.uploads}"
        st.file_uploader(
            "Or add a file",
            key=key,
            help=_HELP,
            on_change=_take_file,
            args=(key,),
            max_upload_size=MAX_BYTES // 10**6,
        )
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(own.file_name, width="stretch")
            remove_button("Remove", what=own.file_name, remove=_remove_file)
        show_widget(
            st.text_input,
            "Encoding",
            key="pairs-encoding",
            value=own.encoding,
            choose=_take_encoding,
            placeholder="UTF-8, UTF-16 or Windows-1252",
            help="If the file is in another encoding, name it, such as shift_jis, gbk or cp1251.",
        )
    FIRST_LINE.show()


@cached("Reading the pairs", keep=1)
def _parse(data: bytes, **reading: Any) -> PairsRead:
    return parse_pairs(data, **reading, switches=_SWITCHES)


def reading() -> dict[str, Any]:
    """The arguments of `read_pairs` that are set."""
    options = {"header": header(), "encoding": current().encoding or None}
    return {name: value for name, value in options.items() if value is not None}


def _read() -> Call[PairsRead]:
    own = current()
    if own.file is None and not own.pasted.strip():
        raise Prompt("Paste pairs or add a file in the sidebar of the Sequences page.")
    data = own.data
    return Call(_parse, Given(lambda: data, key=data), **reading())


def _file_for_scripts() -> str:
    own = current()
    if own.file is None:
        needs_file(_PASTED_FILE, lambda: own.data)
    return own.file_name or _PASTED_FILE


def arguments() -> list[str]:
    """The words that give the pairs to a command."""
    first_line = {None: [], True: ["--header"], False: ["--no-header"]}[header()]
    encoding = [f"--encoding={current().encoding}"] if current().encoding else []
    return [f"./{_file_for_scripts()}", *first_line, *encoding]


def given_pairs() -> Call[list[Pair]]:
    def write(variable: str) -> str:
        return f"{variable} = {written('lsp.read_pairs', repr(_file_for_scripts()), **reading())}"

    read = _read()
    return Given(lambda: read.value.pairs, key=read.key, write=write).named("pairs")


def show_reading() -> None:
    """The doubts about the reading, and the first rows as they were read."""
    own, found = current(), _read().value
    warn(found.doubts)
    source = "The text" if own.file is None else f"{own.file_name}, read as {found.encoding},"
    first = f"a header on line {found.header_line}" if found.header_line else "no header"
    pairs = "one pair" if len(found.pairs) == 1 else f"{len(found.pairs):,} pairs"
    st.caption(as_text(f"{source} has {first} and {pairs}. It begins like this."))
    rows = [
        {"line": line, "input": _shortened(x), "output": _shortened(y)}
        for line, (x, y) in zip(found.lines, found.pairs[:_SHOWN_ROWS], strict=False)
    ]
    st.dataframe(rows, hide_index=True, width="content", row_height=28)


def _shortened(letters: str) -> str:
    return letters if len(letters) <= _SHOWN_LETTERS else f"{letters[:_SHOWN_LETTERS]}…"
