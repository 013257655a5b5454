"""Make a sheet from a header and its columns, or from a DataFrame."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from truescore.core.arrays import Ints
from truescore.core.errors import InputError
from truescore.inputs.tables.scores import is_score
from truescore.inputs.tables.sheet import Expected, Labels, Sheet, clean, simplified


def make_sheet(
    source: str,
    header: Sequence[object],
    columns: "Sequence[pd.Series]",
    numbers: Ints | pd.RangeIndex,
    unit: str = "row",
) -> Sheet:
    """Name the columns, and drop those that have neither a name nor content."""
    if not len(numbers):
        raise InputError(f"{source}: there are no rows of data. Export the results again.")
    named: dict[str, pd.Series] = {}
    for position, (title, cells) in enumerate(zip(header, columns, strict=True), 1):
        name = re.sub(r"^(Unnamed: \d+|__index_level_0__)$", "", clean(title))
        old_index = not name and clean(title) and named  # left by saving a frame twice
        if old_index or (not name and Labels.of(cells).names == [""]):
            continue
        if not name and named:
            raise InputError(f"{source}, column {position}: it has values but no name. Name it.")
        if name in named:
            mend = "Add a header if there is none." if is_score(name) else "Rename or delete one."
            raise InputError(f"{source}: two columns are named {name!r}. {mend}")
        named[name] = cells.reset_index(drop=True)
    return _without_repeated_headers(Sheet(source, named, numbers, unit))


def _without_repeated_headers(sheet: Sheet) -> Sheet:
    """Files that were joined end to end leave each one's header among the rows."""
    columns = {name: cells for name, cells in sheet.columns.items() if name}
    if not columns or any(map(pd.api.types.is_numeric_dtype, columns.values())):
        return sheet

    def title(cell: object) -> str:
        return simplified(clean(cell).strip('"'))  # a byte-order mark hides the quoting

    titles = [title(name) for name in columns]
    # Each distinct cell is cleaned, so look in a column that has few.
    plainest = min(list(columns.values())[:8], key=lambda cells: len(set(map(str, cells[:200]))))
    known = set(titles)
    rows = np.flatnonzero(Labels.of(plainest).where(lambda name: title(name) in known))
    for column in columns.values():  # a `winner` column is full of the title `model_a`
        rows = rows[Labels.of(column.iloc[rows]).where(lambda name: title(name) in known)]
    found = pd.DataFrame({name: cells.iloc[rows] for name, cells in columns.items()})
    is_data = np.ones(len(sheet.numbers), dtype=bool)
    for row, cells in zip(rows.tolist(), found.itertuples(index=False), strict=True):
        if (typed := [title(cell) for cell in cells]) == titles:
            is_data[row] = False
        elif sorted(typed) == sorted(titles):
            raise InputError(
                f"{sheet.place(row)}: the header comes again, with its columns in another order. "
                "Give the files that were joined here one by one."
            )
    if not is_data.any():
        raise InputError(f"{sheet.source}: there are no rows of data. Export the results again.")
    return sheet if is_data.all() else sheet.take(is_data)


def from_frame(frame: pd.DataFrame, source: str, expected: Expected) -> Sheet:
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        unnamed = (
            [""] if frame.index.nlevels == 1 else [f"level_{n}" for n in range(frame.index.nlevels)]
        )
        titles = [name or spare for name, spare in zip(frame.index.names, unnamed, strict=True)]
        fresh = [title for title in titles if title not in frame.columns]
        frame = frame.rename_axis(titles).reset_index(level=fresh)
    expected.check_size([clean(name) for name in frame.columns], len(frame), source)
    columns = [cells for _, cells in frame.items()]
    filled = np.zeros(len(frame), dtype=bool)
    for cells in columns:
        filled |= cells.notna().to_numpy()
    if filled.all():
        return make_sheet(source, list(frame.columns), columns, pd.RangeIndex(1, len(frame) + 1))
    columns = [cells[filled] for cells in columns]
    return make_sheet(source, list(frame.columns), columns, np.flatnonzero(filled) + 1)
