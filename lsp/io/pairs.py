"""Pairs of sequences in a text file: an input and its output on each line."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import charset_normalizer

from lsp.errors import InputError
from lsp.io.files import Source, read_bytes

Pair: TypeAlias = tuple[str, str]
_Rows: TypeAlias = dict[int, list[str]]  # The cells of each row, by the number of its line.

MAX_BYTES = 10_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DELIMITERS = "\t;,"
_SNIFFED_LINES = 50
_QUOTED_CELL = re.compile(r'(?<![^\t;,\n ])("[^"\n]*")+(?= *([\t;,\n]|$))')
_KIND = "s?([ _-]?(seq|sequence|string|text)s?)?"
_TITLES = (
    f"x|in|from|src|seq|(input|source|sequence|text){_KIND}",
    f"y|out|to|tgt|(output|target|label|tag){_KIND}",
)
_TITLES_WITHIN = 10  # Rows; a heading may stand above the titles.
_ROWS_OF_ONE_LENGTH = 3  # With this many, another length stands out.
_SHOWN_LETTERS = 20
_LITERAL_QUOTES = "Quotation marks were read as letters, as the lines are pairs only that way."

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


class Switches(NamedTuple):
    """What a message tells the user to do, in the words of the library, the command or the page."""

    header: str = "pass header=True"
    no_header: str = "pass header=False"
    encoding: str = "pass its name as encoding"


@dataclass(frozen=True, kw_only=True)
class PairsRead:
    """Pairs, the number of each one's line and of the header's, and what the user should check."""

    pairs: list[Pair]
    lines: list[int]
    header_line: int | None
    encoding: str
    doubts: list[str]


class _Table(NamedTuple):
    rows: _Rows
    header_line: int | None = None
    has_titles: bool = False
    doubtful: list[str] | None = None  # The first row, if it could be either a header or a pair.


_LIBRARY = Switches()


def read_pairs(
    source: Source, *, header: bool | None = None, encoding: str | None = None
) -> list[Pair]:
    """Read pairs of sequences, an input and its output on each line.

    Commas, semicolons or tabs separate the two, and empty rows are skipped. Under titles such as
    `input,output` the columns may come in any order, among others.

    Args:
        source: a path, bytes or a binary file.
        header: whether the first line is a header. By default it is one if it holds known titles
            or cannot be a pair, and where that is in doubt a warning says how it was read.
        encoding: such as "shift_jis", for a file that is not in UTF-8, UTF-16 or Windows-1252.

    Returns:
        The `(input, output)` pairs of strings, in the file's order.

    Raises:
        InputError: if the file is not text in that encoding, there is no pair, or a line does not
            hold two strings of one length. The message gives the line's number.

    >>> import lsp
    >>> lsp.read_pairs(b"input,output\\nACGT,wxyz\\n")
    [('ACGT', 'wxyz')]
    """
    read = parse_pairs(source, header=header, encoding=encoding)
    for doubt in read.doubts:
        warnings.warn(doubt, stacklevel=2)
    return read.pairs


def parse_pairs(
    source: Source,
    *,
    header: bool | None = None,
    encoding: str | None = None,
    switches: Switches = _LIBRARY,
) -> PairsRead:
    """`read_pairs`, with an account of the reading in place of the warnings."""
    if header not in (None, True, False):
        raise InputError(f"The header must be True, False or None, not {header!r}.")
    text, encoding = _decode(read_bytes(source, MAX_BYTES), encoding, switches)
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")))
    text = re.sub(r"\Asep=.(?=\n)", "", text)  # Excel's hint.
    dialect = _sniff(text)
    table = quoted = _table(_split(text, **dialect), header)
    if '"' in text:  # A script may have joined its strings without quoting them.
        literal = _table(_split(text, **dialect, quoting=csv.QUOTE_NONE), header)
        table = max(quoted, literal, key=_count_understood)
    for line, cells in table.rows.items():
        if problem := _problem(cells):
            if encoding == "cp1252" and not "".join(cells).isascii():
                problem += f" If the file is not in Windows-1252, {switches.encoding}."
            raise InputError(f"Line {line} {problem}")
    if not table.rows:
        raise InputError("There are no pairs. Give an input and an output on each line.")
    return PairsRead(
        pairs=[(x, y) for x, y in table.rows.values()],
        lines=list(table.rows),
        header_line=table.header_line,
        encoding=encoding,
        doubts=_header_doubts(table, switches) + ([] if table is quoted else [_LITERAL_QUOTES]),
    )


def _decode(data: bytes, encoding: str | None, switches: Switches) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    remedy = f"Save the pairs as CSV or, if they are in another encoding, {switches.encoding}."
    if not encoding:
        # Sequences read like no language. With no chunk to judge, the first that fits is taken.
        match = charset_normalizer.from_bytes(
            data, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
        ).best()
        if match is None:
            raise InputError(f"The file is not text in UTF-8, UTF-16 or Windows-1252. {remedy}")
        encoding = match.encoding
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise InputError(f"The file is not text in {encoding}. {remedy}") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Give a name such as shift_jis, gbk or cp1251."
        ) from None
    if "\0" in text:
        raise InputError(f"This is not a text file, unless it is in utf-16-le or -be. {remedy}")
    return text, codecs.lookup(encoding).name


def _sniff(text: str) -> dict[str, Any]:
    """The arguments for `csv.reader`, judged by the first lines."""
    start = "\n".join(text.lstrip("\n").split("\n", _SNIFFED_LINES)[:_SNIFFED_LINES])
    # The sniffer would take an apostrophe for a quotation mark, and count the commas in a cell.
    sample = re.sub("['\"]", "_", _QUOTED_CELL.sub("\0", start))

    def likelihood(mark: str) -> int:
        """A line that this mark splits counts once, and twice if it gives a pair."""
        rows = [line.split(mark) for line in sample.split("\n") if mark in line]
        return sum(1 + _is_pair([cell.strip() for cell in row if cell.strip()]) for row in rows)

    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(_DELIMITERS, key=likelihood, reverse=True)
    try:
        delimiter = sniffer.sniff(sample, delimiters=_DELIMITERS).delimiter
    except csv.Error:  # The rows are uneven, under a heading or by a mistake.
        delimiter = sniffer.preferred[0]
    # Spaces can be letters, so they are skipped only to reach a quoted cell.
    return {"delimiter": delimiter, "skipinitialspace": bool(re.search(f"{delimiter} +\0", sample))}


def _split(text: str, **dialect: Any) -> _Rows:
    """The rows that are not empty, each under the line on which it starts."""
    reader, rows, line = csv.reader(io.StringIO(text), **dialect), {}, 1
    for cells in reader:
        if "".join(cells).strip():
            rows[line] = cells
        line = reader.line_num + 1
    return rows


def _table(rows: _Rows, header: bool | None) -> _Table:
    """Set the header apart, and cut the other rows down to their input and output."""
    if header is False or not rows:
        return _Table(_filled_columns(rows))
    for line, titles in list(rows.items())[:_TITLES_WITHIN]:
        if columns := _titled_columns(titles):
            below = {  # A row with more cells than titles stays whole, and is reported.
                number: cells if "".join(cells[len(titles) :]).strip() else _keep(cells, columns)
                for number, cells in rows.items()
                if number > line
            }
            return _Table(below, header_line=line, has_titles=True)
        if _is_pair(titles):
            break
    filled = _filled_columns(rows)
    first, *others = filled.values()
    doubtful = first if header is None and _is_doubtful(first, others) else None
    if header or (others and not _is_pair(first)):
        line = min(rows)
        below = {number: cells for number, cells in rows.items() if number > line}
        return _Table(_filled_columns(below), header_line=line, doubtful=doubtful)
    return _Table(filled, doubtful=doubtful)


def _titled_columns(cells: list[str]) -> list[int]:
    """The columns of the input and the output, if these cells hold known titles of both."""
    names = [cell.strip().casefold() for cell in cells]
    found = [[i for i, name in enumerate(names) if re.fullmatch(title, name)] for title in _TITLES]
    return [columns[0] for columns in found] if all(found) else []


def _filled_columns(rows: _Rows) -> _Rows:
    filled = sorted({i for cells in rows.values() for i, cell in enumerate(cells) if cell.strip()})
    return {line: _keep(cells, filled) for line, cells in rows.items()}


def _keep(cells: list[str], columns: list[int]) -> list[str]:
    """These columns. Spaces at their ends are letters only if the lengths need them."""
    kept = [cells[column] for column in columns if column < len(cells)]
    trimmed = [cell.strip() for cell in kept]
    return kept if _is_pair(kept) and not _is_pair(trimmed) else trimmed


def _is_pair(cells: list[str]) -> bool:
    return len(cells) == 2 and len(cells[0]) == len(cells[1]) > 0


def _count_understood(table: _Table) -> int:
    return table.has_titles + sum(not _problem(cells) for cells in table.rows.values())


def _is_doubtful(first: list[str], others: list[list[str]]) -> bool:
    """Whether a first row is a pair unlike the others, or no pair but in their letters."""
    pairs = list(filter(_is_pair, others))
    if not pairs:
        return False
    if not _is_pair(first):
        alphabets = [set("".join(column)) for column in zip(*pairs, strict=True)]
        return all(map(_is_mostly_in, first, alphabets))
    lengths = {len(x) for x, _ in pairs}
    if len(pairs) >= _ROWS_OF_ONE_LENGTH and len(lengths) == 1 and len(first[0]) not in lengths:
        return True
    # An input letter with its output letter: in a cipher, only the two together give a header away.
    seen = {letters for x, y in pairs for letters in zip(x, y, strict=True)}
    return not _is_mostly_in(list(zip(*first, strict=True)), seen)


def _is_mostly_in(letters: Sequence[Any], known: set[Any]) -> bool:
    return sum(letter in known for letter in letters) >= len(letters) / 2


def _problem(cells: list[str]) -> str | None:
    if any("\n" in cell for cell in cells):
        return "opens a quotation mark that it does not close. Keep each pair on one line."
    if len(cells) != 2:
        return (
            f"has {len(cells)} column(s). Give an input and an output, separated by a comma, a "
            "semicolon or a tab. Among more columns, title these two input and output."
        )
    if not _is_pair(cells):
        return (
            f"has {len(cells[0])} input letters but {len(cells[1])} output letters. Give one "
            "output letter for each input letter."
        )
    return None


def _header_doubts(table: _Table, switches: Switches) -> list[str]:
    if not table.doubtful:
        return []
    shown = ", ".join(
        cell if len(cell) <= _SHOWN_LETTERS else f"{cell[:_SHOWN_LETTERS]}…"
        for cell in table.doubtful[:2]
    )
    if table.header_line:
        return [
            f"Line {table.header_line} ({shown}) was skipped as a header, though it may be meant "
            f"as a pair. If it is a pair, correct its lengths; if not, {switches.header}."
        ]
    return [
        f"Line {min(table.rows)} ({shown}) was read as a pair, though it is unlike the others. "
        f"If it is a header, {switches.header}; if not, {switches.no_header}."
    ]
