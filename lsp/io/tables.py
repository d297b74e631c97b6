"""Tables as CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lsp.core.arrays import Array

Row = Mapping[str, Any]


# Where a spreadsheet could start a cell, whatever its separator, and take that for a formula.
_CELL_START, _FORMULA = r"(^|[;\t\r\n])", r"""(?=[\s"']*[=+\-@])"""


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(_CELL_START + _FORMULA, r"\1'", value)
    return f"{value:.9g}" if isinstance(value, float | np.floating) else value


def csv_bytes(rows: Iterable[Row], columns: Iterable[str] = ()) -> bytes:
    """UTF-8 CSV with these `columns`, and one for every other key that some row has.

    Unless it is all ASCII, it starts with the byte order mark by which Excel knows UTF-8.
    """
    rows = list(rows)
    text = io.StringIO()
    keys = dict.fromkeys([*columns, *(key for row in rows for key in row)])
    writer = csv.DictWriter(text, list(keys))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    table = text.getvalue()
    return table.encode("ascii" if table.isascii() else "utf-8-sig", errors="replace")


def numbers_csv_bytes(**columns: Array) -> bytes:
    """What `csv_bytes` makes of numeric arrays of one shape, several times as fast."""
    line = ",".join(["%.9g"] * len(columns)) + "\r\n"
    table = np.column_stack([column.ravel() for column in columns.values()])
    body = (line * len(table)) % tuple(table.ravel().tolist())
    return csv_bytes([], columns=columns) + body.encode()


def read_rows(data: bytes) -> list[Row]:
    """The rows that `csv_bytes` wrote, with text in every cell."""

    def text(cell: str) -> str:
        return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell)

    rows = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    return [{key: text(cell) for key, cell in row.items()} for row in rows]


def columns_to_rows(**columns: Any) -> list[Row]:
    """Rows from arrays that broadcast against one another."""
    flat = [column.ravel().tolist() for column in np.broadcast_arrays(*columns.values())]
    return [dict(zip(columns, values, strict=True)) for values in zip(*flat, strict=True)]
