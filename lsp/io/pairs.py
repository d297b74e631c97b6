"""Pairs of sequences in a text file: an input and its output on each line."""

import codecs
import csv
import re
import unicodedata
from typing import NamedTuple, TypeAlias

from lsp.errors import InputError
from lsp.io.files import Source, read_bytes

Pair: TypeAlias = tuple[str, str]


class _Row(NamedTuple):
    line: int
    cells: list[str]


_Rows: TypeAlias = list[_Row]

MAX_BYTES = 10_000_000
_HEADER_WITHIN = 10  # Rows; a title may stand above it.
_KIND = "s?([ _-]?(seq|sequence|string|text)s?)?"
_TITLES = (
    f"x|in|from|src|seq|(input|source|sequence|text){_KIND}",
    f"y|out|to|tgt|(output|target|label|tag){_KIND}",
)


def read_pairs(source: Source) -> list[Pair]:
    """Read pairs of sequences, an input and its output on each line.

    Commas, semicolons or tabs separate the two, and a header and empty rows are skipped. Under a
    header such as `input,output` the columns may come in any order, among others.

    Args:
        source: a path, bytes or a binary file, in UTF-8, UTF-16 or Windows-1252.

    Returns:
        The `(input, output)` pairs of strings, in the file's order.

    Raises:
        InputError: if there is no pair, or a line does not hold two strings of one length. The
            message gives the line's number.

    >>> import lsp
    >>> lsp.read_pairs(b"input,output\\nACGT,wxyz\\n")
    [('ACGT', 'wxyz')]
    """
    data = read_bytes(source, MAX_BYTES)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return parse_pairs(data.decode("utf-16", "replace"))
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return parse_pairs(text)


def parse_pairs(text: str) -> list[Pair]:
    """`read_pairs` for text."""
    if "\0" in text:
        raise InputError("This is not a text file. Save the pairs as CSV.")
    lines = re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", text.lstrip("\ufeff")))
    if re.fullmatch("sep=.", lines[0]):  # Excel's hint.
        lines[0] = ""
    rows = max((_rows(lines, delimiter) for delimiter in "\t;,"), key=_fitness)
    for number, cells in rows:
        if len(cells) != 2:
            raise InputError(
                f"Line {number} has {len(cells)} column(s). Give an input and an output, separated "
                "by a comma, a semicolon or a tab."
            )
        if len(cells[0]) != len(cells[1]):
            raise InputError(
                f"Line {number} has {len(cells[0])} input letters but {len(cells[1])} output "
                "letters. Give one output letter for each input letter."
            )
    if not rows:
        raise InputError("There are no pairs. Give an input and an output on each line.")
    return [(cells[0], cells[1]) for _, cells in rows]


def _rows(lines: list[str], delimiter: str) -> _Rows:
    """The rows of data, if this is the delimiter."""
    rows = [_Row(number, _cells(line, delimiter)) for number, line in enumerate(lines, 1)]
    rows = [row for row in rows if "".join(row.cells).strip()]
    for place, row in enumerate(rows[:_HEADER_WITHIN]):
        if titled := _titled_columns(row.cells):
            return _keep_columns(rows[place + 1 :], titled)
        if _is_pair(row.cells):
            break
    filled = {column for row in rows for column, cell in enumerate(row.cells) if cell.strip()}
    rows = _keep_columns(rows, sorted(filled))
    return rows[1:] if rows and _starts_with_words(rows) else rows


def _titled_columns(cells: list[str]) -> list[int] | None:
    """The columns of the input and the output, if these cells are a header that names both."""
    names = [cell.strip().casefold() for cell in cells]
    columns = []
    for title in _TITLES:
        matching = [column for column, name in enumerate(names) if re.fullmatch(title, name)]
        if not matching:
            return None
        columns.append(matching[0])
    return columns


def _keep_columns(rows: _Rows, columns: list[int]) -> _Rows:
    return [
        _Row(line, _trim([cells[column] for column in columns if column < len(cells)]))
        for line, cells in rows
    ]


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        quoted = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        if len(quoted) >= 2:
            return quoted
    return line.split(delimiter)


def _trim(cells: list[str]) -> list[str]:
    """Spaces at the ends are letters only if the lengths need them."""
    trimmed = [cell.strip() for cell in cells]
    return cells if _is_pair(cells) and not _is_pair(trimmed) else trimmed


def _is_pair(cells: list[str]) -> bool:
    return len(cells) == 2 and len(cells[0]) == len(cells[1])


def _fitness(rows: _Rows) -> tuple[int, int, int]:
    """The best delimiter gives the most pairs, then splits the most lines, then skips the most."""
    pairs = sum(_is_pair(cells) for _, cells in rows)
    return pairs, sum(len(cells) >= 2 for _, cells in rows), -len(rows)


def _starts_with_words(rows: _Rows) -> bool:
    """Whether the first row is mostly in other letters than those that its columns keep to."""
    first, *others = rows
    for column, title in enumerate(first.cells):
        letters = "".join(cells[column] for _, cells in others if len(cells) > column)
        alphabet, own = set(letters), set(title)
        alphabet_is_settled = len(letters) >= 4 * len(alphabet) > 0
        mostly_foreign = len(own & alphabet) < len(own) / 2
        if not (alphabet_is_settled and mostly_foreign):
            return False
    return True
