"""Tables out, as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

Row = Mapping[str, Any]


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # Text, not a formula.
    return f"{value:.9g}" if isinstance(value, float | np.floating) else value


def csv_bytes(rows: Iterable[Row]) -> bytes:
    """UTF-8 CSV with a column for every key that some row has."""
    rows = list(rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue().encode(errors="replace")


def columns_to_rows(**columns: Any) -> list[Row]:
    """Rows from arrays that broadcast against one another."""
    flat = [column.ravel().tolist() for column in np.broadcast_arrays(*columns.values())]
    return [dict(zip(columns, values, strict=True)) for values in zip(*flat, strict=True)]
