"""Tables as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lsp.core.arrays import Array

Row = Mapping[str, Any]


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))


def _cell(value: Any) -> Any:
    if isinstance(value, str) and _is_formula(value):
        return f"'{value}"  # Text, not a formula.
    return f"{value:.9g}" if isinstance(value, float | np.floating) else value


def csv_bytes(rows: Iterable[Row], columns: Iterable[str] = ()) -> bytes:
    """UTF-8 CSV with these `columns`, and one for every other key that some row has."""
    rows = list(rows)
    text = io.StringIO()
    keys = dict.fromkeys([*columns, *(key for row in rows for key in row)])
    writer = csv.DictWriter(text, list(keys))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue().encode(errors="replace")


def numbers_csv_bytes(**columns: Array) -> bytes:
    """What `csv_bytes` makes of numeric arrays of one shape, several times as fast."""
    line = ",".join(["%.9g"] * len(columns)) + "\r\n"
    table = np.column_stack([column.ravel() for column in columns.values()])
    body = (line * len(table)) % tuple(table.ravel().tolist())
    return csv_bytes([], columns=columns) + body.encode()


def read_rows(data: bytes) -> list[Row]:
    """The rows that `csv_bytes` wrote, with text in every cell."""

    def text(cell: str) -> str:
        return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell

    rows = csv.DictReader(io.StringIO(data.decode(), newline=""))
    return [{key: text(cell) for key, cell in row.items()} for row in rows]


def columns_to_rows(**columns: Any) -> list[Row]:
    """Rows from arrays that broadcast against one another."""
    flat = [column.ravel().tolist() for column in np.broadcast_arrays(*columns.values())]
    return [dict(zip(columns, values, strict=True)) for values in zip(*flat, strict=True)]
