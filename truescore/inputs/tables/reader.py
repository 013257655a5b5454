"""Read files and DataFrames that are plain tables, each into a long table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from truescore.core.errors import InputError, listing
from truescore.inputs import files, limits
from truescore.inputs.long_table import ONE_JUDGE, LongTable
from truescore.inputs.options import Reading
from truescore.inputs.request import NO_REQUEST, Request
from truescore.inputs.tables import roles
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.shapes import to_long_table
from truescore.inputs.tables.sheet import Sheet


def read_tables(
    paths: Sequence[Path],
    frames: Sequence[pd.DataFrame],
    names: Mapping[Path, str],
    reading: Reading,
    request: Request = NO_REQUEST,
    *,
    beside_logs: bool = False,
    documents: Mapping[Path, object] | None = None,
) -> list[LongTable]:
    """`names` are the judges of files that hold one; `documents`, JSON already parsed."""
    expected = roles.expected_table(reading, request)
    alone = len(paths) + len(frames) == 1 and not beside_logs
    where = listing(sorted({path.name for path in paths}), 3)
    tables = []
    for path in paths:
        sheet = _with_path_columns(
            load_sheet(path, expected, (documents or {}).get(path)), path, reading
        )
        tables.append(to_long_table(sheet, reading, request, name=names[path], alone=alone))
        limits.check_scores(sum(len(table.score) for table in tables), where)
    if not beside_logs and all(table.format == ONE_JUDGE for table in tables):
        _refuse_grid(paths, where)
    for frame in frames:
        sheet = load_sheet(frame, expected)
        tables.append(to_long_table(sheet, reading, request, name="judge", alone=alone))
    return tables


def _with_path_columns(sheet: Sheet, path: Path, reading: Reading) -> Sheet:
    """`--judge` and `--subset` may name the file or its folder in place of a column."""
    parts = {"file": files.without_ending(path).name, "folder": path.absolute().parent.name}
    added = {
        key: pd.Series(value, range(len(sheet.numbers)), dtype="category")
        for key, value in parts.items()
        if key in (reading.judge, reading.subset)
    }
    return replace(sheet, columns=added | sheet.columns)


def _refuse_grid(paths: Sequence[Path], where: str) -> None:
    """In MODEL/TASK.csv, the files are not judges, and nothing says which part is."""
    folders, names = {path.parent for path in paths}, {path.name for path in paths}
    if len(folders) > 1 and 1 < len(names) < len(paths):
        raise InputError(
            f"{where}: several folders hold files of the same names ({listing(sorted(names), 3)}), "
            "so it is unclear which are judges. Pass --judge folder --subset file, or the reverse."
        )
