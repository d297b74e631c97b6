"""Pairs of sequences in a text file: an input and its output on each line."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from lsp.errors import InputError
from lsp.io.files import Source, Text, decode_text, read_bytes

_KIND = "s?([ _-]?(seq|sequence|string|text)s?)?"
_TITLES = (
    f"x|in|from|src|seq|(input|source|sequence|text){_KIND}",
    f"y|out|to|tgt|(output|target|label|tag){_KIND}",
)
_SETTLED = 4  # Once each letter has come this many times on average, a new one stands out.
_ROWS_OF_ONE_LENGTH = 3  # With this many, another length stands out.

Pair: TypeAlias = tuple[str, str]

MAX_BYTES = 10_000_000
_ENCODINGS = ("utf-8", "windows-1252")  # UTF-16 has a byte order mark.
_TITLES_WITHIN = 10  # Rows; a heading may stand above the titles.
_SAMPLED_ROWS = 1000
_DIALECTS: list[dict[str, Any]] = [
    {"delimiter": delimiter, **quotes}
    for quotes in ({}, {"skipinitialspace": True}, {"quoting": csv.QUOTE_NONE})
    for delimiter in "\t;,"
]

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


class Verdict(NamedTuple):
    is_header: bool
    is_sure: bool


def is_pair(cells: Sequence[str]) -> bool:
    """Whether there are two cells of one length."""
    return len(cells) == 2 and len(cells[0]) == len(cells[1]) > 0


def titled_columns(cells: Sequence[str]) -> list[int] | None:
    """The columns of the input and the output, if these cells are known titles of both."""
    names = [cell.strip().casefold() for cell in cells]
    columns = []
    for title in _TITLES:
        matching = [column for column, name in enumerate(names) if re.fullmatch(title, name)]
        if not matching:
            return None
        columns.append(matching[0])
    return columns


def judge_first_line(first: Sequence[str], rows: Sequence[Sequence[str]]) -> Verdict:
    """Judge a line without known titles by the `rows` under it.

    One that cannot be a pair is a header. One that can is a pair, and surely so if it is like the
    others. The exception is two words that have nothing in common with many letters of data.
    """
    pairs = [row for row in rows if is_pair(row)]
    if not pairs:
        return Verdict(is_header=bool(rows) and not is_pair(first), is_sure=True)
    if not is_pair(first):
        return Verdict(is_header=True, is_sure=not _in_their_letters(first, pairs))
    # An input letter with its output letter: in a cipher, only the two together give a header away.
    seen = {letters for x, y in pairs for letters in zip(x, y, strict=True)}
    is_new = [letters not in seen for letters in zip(*first, strict=True)]
    is_settled = sum(len(x) for x, _ in pairs) >= _SETTLED * len(seen)
    if is_settled and all(is_new) and all(map(_is_word, first)):
        return Verdict(is_header=True, is_sure=False)
    lengths = {len(x) for x, _ in pairs}
    have_one_length = len(pairs) >= _ROWS_OF_ONE_LENGTH and len(lengths) == 1
    odd_length = have_one_length and len(first[0]) not in lengths
    return Verdict(is_header=False, is_sure=sum(is_new) <= len(is_new) / 2 and not odd_length)


def _in_their_letters(cells: Sequence[str], pairs: Sequence[Sequence[str]]) -> bool:
    """Whether each cell keeps mostly to the letters of its column, as a mistyped pair would."""
    alphabets = [set("".join(column)) for column in zip(*pairs, strict=True)]
    return all(
        sum(letter in alphabet for letter in cell) >= len(cell) / 2
        for cell, alphabet in zip(cells, alphabets, strict=False)
    )


def _is_word(cell: str) -> bool:
    return cell.isalpha() and len(set(cell)) > len(cell) / 2


class Switches(NamedTuple):
    """What a message tells the user to do, in the words of the library, the command or the page."""

    header: str = "pass header=True"
    no_header: str = "pass header=False"
    encoding: str = "pass its name as encoding"


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Table(NamedTuple):
    """The rows of data, and the header above them. `doubtful` is line 1, if it could be either."""

    rows: list[_Row]
    header: _Row | None = None
    doubtful: _Row | None = None


@dataclass(frozen=True, kw_only=True)
class PairsRead:
    """Pairs, and how they were read.

    Attributes:
        lines: the number of each pair's line.
        header_line: the number of the header's line, if there is one.
        doubts: what the user should check.
    """

    pairs: list[Pair]
    lines: list[int]
    header_line: int | None
    encoding: str
    doubts: list[str]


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
    text = unicodedata.normalize("NFC", text.lstrip("\ufeff"))
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # Excel's hint.
    dialect = max(_DIALECTS, key=lambda dialect: _fitness(text, dialect, header))
    table = _table(list(_split(text, dialect)), header)
    for row in table.rows:
        if problem := _problem(row.cells):
            if encoding == "windows-1252" and not "".join(row.cells).isascii():
                problem += f" If the file is not in Windows-1252, {switches.encoding}."
            raise InputError(f"Line {row.line} {problem}")
    if not table.rows:
        raise InputError("There are no pairs. Give an input and an output on each line.")
    doubts = [_doubt(table.doubtful, table, switches)] if table.doubtful else []
    if "quoting" in dialect:
        doubts.append("Quotation marks were read as letters, as the lines are pairs only that way.")
    return PairsRead(
        pairs=[(cells[0], cells[1]) for _, cells in table.rows],
        lines=[row.line for row in table.rows],
        header_line=table.header.line if table.header else None,
        encoding=encoding,
        doubts=doubts,
    )


def _decode(data: bytes, encoding: str | None, switches: Switches) -> Text:
    try:
        text = Text(data.decode(encoding), encoding) if encoding else decode_text(data, _ENCODINGS)
    except UnicodeError:
        expected = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(
            f"The file is not text in {expected}. Save the pairs as CSV or, if they are in "
            f"another encoding, {switches.encoding}."
        ) from None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Give a name such as shift_jis, gbk or cp1251."
        ) from None
    if "\0" in text.letters:
        raise InputError(
            "This is not a text file. Save the pairs as CSV or, if they are in an encoding such "
            f"as utf-16-le, {switches.encoding}."
        )
    return text


def _split(text: str, dialect: dict[str, Any]) -> Iterator[_Row]:
    """The rows that are not empty, each with the line on which it starts."""
    reader, line = csv.reader(io.StringIO(text, newline=None), **dialect), 1
    for cells in reader:
        if "".join(cells).strip():
            yield _Row(line, cells)
        line = reader.line_num + 1


def _fitness(text: str, dialect: dict[str, Any], header: bool | None) -> tuple[int, int]:
    """The best dialect gives the most pairs, or else splits the most lines."""
    sample = list(islice(_split(text, dialect), _SAMPLED_ROWS))
    table = _under_titles(sample) if header is not False else None
    rows = table.rows if table else _filled_columns(sample)
    n_pairs = sum(not _problem(row.cells) for row in rows)
    n_split = sum(len(row.cells) >= 2 for row in sample)
    return n_pairs + bool(table), n_split


def _table(rows: list[_Row], header: bool | None) -> _Table:
    if header is False or not rows:
        return _Table(_filled_columns(rows))
    titled = _under_titles(rows)
    if titled:
        return titled
    first, *others = _filled_columns(rows)
    verdict = Verdict(is_header=True, is_sure=True)
    if header is None:
        verdict = judge_first_line(first.cells, [row.cells for row in others])
    doubtful = None if verdict.is_sure else first
    if verdict.is_header:
        return _Table(_filled_columns(rows[1:]), header=first, doubtful=doubtful)
    return _Table([first, *others], doubtful=doubtful)


def _under_titles(rows: list[_Row]) -> _Table | None:
    """The input and the output of each row, if known titles say which columns they are."""
    for place, row in enumerate(rows[:_TITLES_WITHIN]):
        if columns := titled_columns(row.cells):
            width = len(row.cells)
            # A row with more cells than titles stays whole, and is reported.
            below = [
                other if "".join(other.cells[width:]).strip() else _keep(other, columns)
                for other in rows[place + 1 :]
            ]
            return _Table(below, header=row)
        if is_pair(row.cells):
            break
    return None


def _filled_columns(rows: list[_Row]) -> list[_Row]:
    filled = {column for row in rows for column, cell in enumerate(row.cells) if cell.strip()}
    columns = sorted(filled)
    return [_keep(row, columns) for row in rows]


def _keep(row: _Row, columns: list[int]) -> _Row:
    """These cells. Spaces at their ends are letters only if the lengths need them."""
    cells = [row.cells[column] for column in columns if column < len(row.cells)]
    trimmed = [cell.strip() for cell in cells]
    return _Row(row.line, cells if is_pair(cells) and not is_pair(trimmed) else trimmed)


def _problem(cells: list[str]) -> str | None:
    if any("\n" in cell for cell in cells):
        return "opens a quotation mark that it does not close. Keep each pair on one line."
    if len(cells) != 2:
        return (
            f"has {len(cells)} column(s). Give an input and an output, separated by a comma, a "
            "semicolon or a tab. Among more columns, title these two input and output."
        )
    if not is_pair(cells):
        return (
            f"has {len(cells[0])} input letters but {len(cells[1])} output letters. Give one "
            "output letter for each input letter."
        )
    return None


def _doubt(first: _Row, table: _Table, switches: Switches) -> str:
    shown = ", ".join(cell if len(cell) <= 20 else f"{cell[:20]}…" for cell in first.cells[:2])
    start = f"Line {first.line} ({shown})"
    if not table.header:
        return (
            f"{start} was read as a pair, though it is unlike the others. If it is a header, "
            f"{switches.header}; if not, {switches.no_header}."
        )
    remedy = switches.no_header if is_pair(first.cells) else "correct its lengths"
    return (
        f"{start} was skipped as a header, though it may be meant as a pair. If it is a pair, "
        f"{remedy}; if not, {switches.header}."
    )
