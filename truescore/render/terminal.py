"""A table as plain text."""

import io

from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from truescore.render.tables.model import Column, Table

_NEVER_WRAP = 100_000


def as_text(table: Table) -> str:
    """Aligned columns, with no styles and no wrapping, so that the output can be piped."""
    ranks = [Column("#", list(map(str, table.ranks)))] if table.ranks else []
    columns = [*ranks, *table.columns]
    grid = Grid(box=None, pad_edge=False)
    for column in columns:
        title = column.full_title if column.title == "Mean" else column.title
        grid.add_column(Text(title), justify="right" if column.numeric else "left")
    for row in zip(*(column.cells for column in columns), strict=True):
        grid.add_row(*map(Text, row))
    text = io.StringIO()
    Console(file=text, width=_NEVER_WRAP, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
