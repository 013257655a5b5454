"""Tables in Excel workbooks."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from truescore.core.errors import InputError, listing, nearest
from truescore.inputs import files, limits
from truescore.inputs.tables.header import (
    OPENING_ROWS,
    Row,
    filled_cells,
    from_rows,
    known_names,
)
from truescore.inputs.tables.sheet import Expected, Sheet, clean


def read_workbook(path: Path, expected: Expected) -> Sheet:
    import openpyxl

    content = files.unpacked(path)
    with files.expecting(path, "xlsx workbook"):
        members = zipfile.ZipFile(content).infolist()
        limits.check_bytes(sum(member.file_size for member in members), str(path))
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)

        def rows(title: str) -> Iterator[Row]:
            # The stored size is often wrong, and would cut rows off.
            workbook[title].reset_dimensions()
            for number, cells in enumerate(workbook[title].iter_rows(values_only=True), 1):
                if any(row := [clean(cell) for cell in cells]):
                    yield number, row

        openings = {s.title: list(islice(rows(s.title), OPENING_ROWS)) for s in workbook.worksheets}
        title = _choose_sheet(path, openings, expected)
        source = f"{path}, sheet {title!r}" if len(openings) > 1 else str(path)
        width = max((len(row) for _, row in openings[title]), default=0)
        padded = ((n, [*row, *[""] * (width - len(row))]) for n, row in rows(title))
        return from_rows(source, padded, 0, expected, "row")


def _choose_sheet(path: Path, openings: dict[str, list[Row]], expected: Expected) -> str:
    if expected.sheet is not None:
        if expected.sheet not in openings:
            raise InputError(
                f"{path}: no sheet {expected.sheet!r}. {nearest(expected.sheet, openings)}"
            )
        return expected.sheet
    tables = [
        t for t, rows in openings.items() if sum(filled_cells(row) > 1 for _, row in rows) > 1
    ]
    known = [t for t in tables if any(known_names(row, expected) for _, row in openings[t])]
    choices = known or tables or list(openings)[:1]
    if len(choices) > 1:
        raise InputError(f"{path}: the sheets {listing(choices)} all hold tables. Pass --sheet.")
    return choices[0]
