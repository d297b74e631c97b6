"""A user's own pairs: the controls that take them, and a table of how they were read."""

import hashlib
from dataclasses import dataclass

import streamlit as st

from lsp.io.pairs import MAX_BYTES, PairsRead, Switches, parse_pairs
from lsp.ui.runtime import internals, session
from lsp.ui.runtime.feedback import Prompt, as_text, warn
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
_READ: session.Shelf[PairsRead] = session.Shelf(name="pairs", doing="Reading the pairs", keep=1)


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
        own.file, own.file_name = upload.getvalue(), upload.name
        own.uploads += 1
        FIRST_LINE.set(FIRST_LINE.default)
        internals.release_uploads([upload])


def _remove_file() -> None:
    own = current()
    own.file, own.file_name, own.encoding = None, "", ""
    FIRST_LINE.set(FIRST_LINE.default)
    session.forget()


def _take_pasted() -> None:
    current().pasted = st.session_state["pasted"]


def _take_encoding() -> None:
    current().encoding = st.session_state["pairs-encoding"].strip()


def controls() -> None:
    """The file in use with its encoding, or else places to paste pairs and to add a file."""
    own = current()
    if own.file is None:
        st.session_state["pasted"] = own.pasted
        st.text_area(
            "Paste pairs", key="pasted", help=_HELP, placeholder="ACGT,wxyz", on_change=_take_pasted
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
            st.button("Remove", help="Forget this file, to use other pairs.", on_click=_remove_file)
        st.session_state["pairs-encoding"] = own.encoding
        st.text_input(
            "Encoding",
            key="pairs-encoding",
            placeholder="UTF-8, UTF-16 or Windows-1252",
            help="If the file is in another encoding, name it, such as shift_jis, gbk or cp1251.",
            on_change=_take_encoding,
        )
    FIRST_LINE.show()


def read() -> tuple[PairsRead, tuple[str, str, bool | None]]:
    """The pairs, and a key that names them."""
    own = current()
    if own.file is None and not own.pasted.strip():
        raise Prompt("Paste pairs or add a file in the sidebar. The last quarter is the test.")
    data, encoding = own.data, own.encoding or None
    key = hashlib.sha256(data).hexdigest(), own.encoding, header()
    found = _READ.get(
        key, lambda _: parse_pairs(data, header=header(), encoding=encoding, switches=_SWITCHES)
    )
    return found, key


def show_reading() -> None:
    """The doubts about the reading, and the first rows as they were read."""
    own, (found, _) = current(), read()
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
