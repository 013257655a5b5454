"""Delimited text and spreadsheets: grids in which the header has to be found."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from truescore.core.arrays import Ints
from truescore.core.errors import InputError, listing, nearest
from truescore.core.progress import progress
from truescore.inputs import files, limits
from truescore.inputs.tables.sheet import Expected, Sheet, clean, make_sheet

Row = tuple[int, Sequence[str]]
_SEPARATORS = ",;\t|"
_OPENING_ROWS = 60
_CHUNK_CELLS = 1_000_000


def read_delimited(path: Path, expected: Expected) -> Sheet:
    lines = files.count_lines(path)
    csv.field_size_limit(2**26)  # prompts and answers are long
    with files.open_text(path) as text:
        opening = text.read(2**21)
        separator = max(_SEPARATORS, key=lambda each: _fit(opening, each, expected))
        text.seek(0)
        return _from_rows(str(path), _text_rows(text, separator, path), lines, expected, "line")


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

        openings = {
            s.title: list(islice(rows(s.title), _OPENING_ROWS)) for s in workbook.worksheets
        }
        title = _choose_sheet(path, openings, expected)
        source = f"{path}, sheet {title!r}" if len(openings) > 1 else str(path)
        width = max((len(row) for _, row in openings[title]), default=0)
        padded = ((n, [*row, *[""] * (width - len(row))]) for n, row in rows(title))
        return _from_rows(source, padded, 0, expected, "row")


def _choose_sheet(path: Path, openings: dict[str, list[Row]], expected: Expected) -> str:
    if expected.sheet is not None:
        if expected.sheet not in openings:
            raise InputError(
                f"{path}: no sheet {expected.sheet!r}. {nearest(expected.sheet, openings)}"
            )
        return expected.sheet
    tables = [t for t, rows in openings.items() if sum(_filled(row) > 1 for _, row in rows) > 1]
    known = [t for t in tables if any(_known(row, expected) for _, row in openings[t])]
    choices = known or tables or list(openings)[:1]
    if len(choices) > 1:
        raise InputError(f"{path}: the sheets {listing(choices)} all hold tables. Pass --sheet.")
    return choices[0]


def _text_rows(text: Iterable[str], separator: str, path: Path | None = None) -> Iterator[Row]:
    """With a `path`, a quote that is never properly closed is refused: it would swallow rows."""
    to_parse, as_typed = tee(text)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    reader = csv.reader(to_parse, **dialect)
    start = 1
    for row in reader:
        lines = list(islice(as_typed, reader.line_num + 1 - start))
        if path and len(lines) > 1:
            try:
                next(csv.reader(lines, strict=True, **dialect))
            except csv.Error:
                raise InputError(
                    f"{path}, line {start}: a quotation mark opens here and is not closed where "
                    "its cell ends. Remove it; or the file may be cut short."
                ) from None
        if any(map(str.strip, row)):
            yield start, row
        start = reader.line_num + 1


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _known(row: Sequence[str], expected: Expected) -> int:
    return len({name for cell in row if (name := clean(cell)) and expected.is_header(name)})


def _fit(opening: str, separator: str, expected: Expected) -> tuple[int, int, int]:
    """How well a separator explains the file: by known names first, then by rows of one width."""
    rows = list(islice(_text_rows(io.StringIO(opening, newline=""), separator), _OPENING_ROWS))
    widths = Counter(len(row) for _, row in rows if len(row) > 1)
    if not widths:
        return 0, 0, 0
    width, agreeing = widths.most_common(1)[0]
    return max(_known(row, expected) for _, row in rows if len(row) > 1), agreeing, width


def _header_position(opening: list[Row], expected: Expected) -> int:
    """Titles above a table are narrower than it, and name fewer of the usual columns."""
    widths = sorted(_filled(row) for _, row in opening)
    usual = widths[len(widths) // 2]
    wide = [at for at, (_, row) in enumerate(opening) if _filled(row) >= max(2, usual - 1)]
    if not wide:
        return 0
    known = {at: _known(opening[at][1], expected) for at in wide}
    # A line such as "Dataset,MMLU" names a usual column too, but has only two cells.
    best = max(wide, key=lambda at: (known[at], known[at] and _filled(opening[at][1]) > 2))
    # Below a row of numbers, a known name is only a value that happens to be spelt like one.
    numbers_above = sum(
        cell.strip().replace(".", "").replace(",", "").isdigit()
        for at in wide
        if at < best
        for cell in opening[at][1]
    )
    return wide[0] if numbers_above > 1 and known[best] < 2 else best


def _from_rows(
    source: str, rows: Iterator[Row], total: int, expected: Expected, unit: str
) -> Sheet:
    opening = list(islice(rows, _OPENING_ROWS))
    if not opening:
        raise InputError(f"{source}: the file is empty. Export the results again.")
    at = _header_position(opening, expected)
    header = opening[at][1]
    names = [clean(name) for name in header]
    expected.check_size(names, total - opening[at][0], source)

    body = (row for row in chain(opening[at + 1 :], rows) if row[1] != header)
    chunks: list[list[pd.Series]] = [[] for _ in header]
    numbers: list[Ints] = [np.empty(0, dtype=np.intp)]
    with progress(f"Reading {source}", total, long=total * len(header) > 5e6) as advance:
        while chunk := list(islice(body, max(1, _CHUNK_CELLS // len(header)))):
            even = (
                row if len(row) == len(header) else _trim(row, names, f"{source}, {unit} {number}")
                for number, row in chunk
            )
            for parts, cells in zip(chunks, zip(*even, strict=True), strict=True):
                parts.append(pd.Series(cells, dtype="str"))
            numbers.append(np.array([number for number, _ in chunk]))
            expected.check_size(names, sum(map(len, numbers)), source)
            advance(len(chunk))
    columns = [pd.concat(parts, ignore_index=True) for parts in chunks if parts]
    return make_sheet(source, header, columns, np.concatenate(numbers), unit)


def _trim(row: Sequence[str], header: list[str], place: str) -> Sequence[str]:
    """Separators left over at the end of a row or the header are harmless; nothing else is."""
    if _filled(row[len(header) :]):
        cause = "Quote any value that holds the separator, such as a decimal comma."
    elif any(header[len(row) :]):
        cause = "The file may be cut short, or this is a note to delete."
    else:
        return [*row, *[""] * len(header)][: len(header)]
    raise InputError(
        f"{place}: the header has {len(header)} cells, and this has {len(row)}. {cause}"
    )
