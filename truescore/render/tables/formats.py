"""Write a table as CSV or Markdown. In each, a user's text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from functools import lru_cache

from truescore.render.tables.model import Column, Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_{}\[\]|#!]")
_MARKDOWN_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "~": "&#126;"}
)


def to_csv(table: Table) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(table.data)
    writer.writerows(zip(*map(_csv_column, table.data.values()), strict=True))
    return out.getvalue()


def _csv_column(values: Sequence[object]) -> Sequence[object]:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, bool):
        return [None if value is None else "true" if value else "false" for value in values]
    if isinstance(first, str):
        return [
            f"'{v}" if isinstance(v, str) and v.startswith(_FORMULA_STARTS) else v for v in values
        ]
    return values


def to_markdown(table: Table, caption: str) -> str:
    columns = table.columns_with_ranks
    rows = [
        [_markdown(column.full_title) for column in columns],
        ["---:" if column.numeric else ":---" for column in columns],
        *zip(*map(_markdown_cells, columns), strict=True),
    ]
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{body}\n{_markdown(caption)}\n" if caption else body


def _markdown_cells(column: Column) -> list[str]:
    cells = enumerate(map(_markdown, column.cells))
    return [f"**{cell}**" if column.is_bold(row) else cell for row, cell in cells]


@lru_cache(maxsize=4096)
def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text).translate(_MARKDOWN_ENTITIES)
