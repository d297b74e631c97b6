"""Pairs of sequences in a text file: an input and its output on each line."""

import codecs
import csv
import re
import unicodedata
from typing import TypeAlias

from lsp.errors import InputError
from lsp.io.files import Source, read_bytes

Pair: TypeAlias = tuple[str, str]
_Rows: TypeAlias = list[tuple[int, list[str]]]

MAX_BYTES = 10_000_000
_KIND = "s?([ _-]?(seq|sequence|string|text)s?)?"
_TITLES = (
    f"x|in|from|src|seq|(input|source|sequence|text){_KIND}",
    f"y|out|to|tgt|(output|target|label|tag){_KIND}",
)


def read_pairs(source: Source) -> list[Pair]:
    """Read a path or bytes; see `parse_pairs`. UTF-8, UTF-16 and Windows-1252 are understood."""
    data = read_bytes(source, MAX_BYTES)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return parse_pairs(data.decode("utf-16", "replace"))
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return parse_pairs(text)


def parse_pairs(text: str) -> list[Pair]:
    """Two columns, separated by commas, semicolons or tabs. A header and empty rows are skipped.

    Under a header such as `input,output` the columns may come in any order, among others.
    """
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
    """The numbered rows of data, if this is the delimiter."""
    split = ((number, _cells(line, delimiter)) for number, line in enumerate(lines, 1))
    rows = [(number, cells) for number, cells in split if "".join(cells).strip()]
    columns = sorted({k for _, cells in rows for k, cell in enumerate(cells) if cell.strip()})
    titled = False
    for place, (_, cells) in enumerate(rows[:10]):
        found = [
            [k for k, cell in enumerate(cells) if re.fullmatch(title, cell.strip().casefold())]
            for title in _TITLES
        ]
        if all(found):
            rows, columns, titled = rows[place + 1 :], [found[0][0], found[1][0]], True
            break
        if _is_pair(cells):
            break
    rows = [(number, _trim([c[k] for k in columns if k < len(c)])) for number, c in rows]
    return rows[1:] if not titled and rows and _starts_with_words(rows) else rows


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
    pairs = sum(_is_pair(cells) for _, cells in rows)
    return pairs, sum(len(cells) >= 2 for _, cells in rows), -len(rows)


def _starts_with_words(rows: _Rows) -> bool:
    """Whether the first row is mostly in other letters than those that its columns keep to."""
    for column, title in enumerate(rows[0][1]):
        letters = "".join(cells[column] for _, cells in rows[1:] if len(cells) > column)
        known, own = set(letters), set(title)
        if not known or len(letters) < 4 * len(known) or 2 * len(own & known) >= len(own):
            return False
    return True
