"""Plain tables, in any of their file types and shapes: whatever no tool's format claims."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from truescore.core.errors import InputError, listing
from truescore.inputs import limits
from truescore.inputs.files import without_ending
from truescore.inputs.formats.protocol import File, Format
from truescore.inputs.long_table import ONE_JUDGE, LongTable
from truescore.inputs.options import Reading
from truescore.inputs.tables import roles
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.shapes import to_long_table
from truescore.inputs.tables.sheet import Sheet


def read(files: Iterable[File], options: Reading) -> list[LongTable]:
    expected, tables, paths = roles.expected_table(options), [], []
    for file in files:
        sheet = _with_path_columns(load_sheet(file.path, expected), file.path, options)
        tables.append(to_long_table(sheet, options, name=file.name, alone=file.alone))
        paths.append(file.path)
        limits.check_scores(sum(len(table.score) for table in tables), str(file.path))
    if all(table.format == ONE_JUDGE for table in tables):
        _refuse_grid(paths)
    return tables


def read_frame(frame: pd.DataFrame, options: Reading, *, alone: bool) -> LongTable:
    sheet = load_sheet(frame, roles.expected_table(options))
    return to_long_table(sheet, options, name="judge", alone=alone)


def _with_path_columns(sheet: Sheet, path: Path, options: Reading) -> Sheet:
    """`--judge` and `--subset` may name the file or its folder in place of a column."""
    parts = {"file": without_ending(path).name, "folder": path.absolute().parent.name}
    added = {
        key: pd.Series(value, range(len(sheet.numbers)), dtype="category")
        for key, value in parts.items()
        if key in (options.judge, options.subset)
    }
    return replace(sheet, columns=added | sheet.columns)


def _refuse_grid(paths: list[Path]) -> None:
    """In MODEL/TASK.csv, the files are not judges, and nothing says which part is."""
    folders, names = {path.parent for path in paths}, {path.name for path in paths}
    if len(folders) > 1 and 1 < len(names) < len(paths):
        raise InputError(
            f"{paths[0].parent.parent}: several folders hold files of the same names "
            f"({listing(sorted(names), 3)}), so it is unclear which are judges. Pass --judge "
            "folder --subset file, or the reverse."
        )


FORMAT = Format("tables", lambda file: True, read, column_options=roles.NAMES, fallback=True)
