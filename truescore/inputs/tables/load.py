"""Load a table of any supported format."""

from pathlib import Path

import pandas as pd

from truescore.core.errors import InputError
from truescore.inputs import files
from truescore.inputs.tables import grids, records
from truescore.inputs.tables.sheet import Expected, Sheet, from_frame

_READERS = {
    **dict.fromkeys(files.TEXT_TABLES, grids.read_delimited),
    **dict.fromkeys(files.JSON_LINES, records.read_json_lines),
    **dict.fromkeys((".xlsx", ".xlsm"), grids.read_workbook),
    **dict.fromkeys((".parquet", ".pq"), records.read_parquet),
    ".json": records.read_json,
}


def load_sheet(source: Path | pd.DataFrame, expected: Expected) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return from_frame(source, "the DataFrame", expected)
    if source.is_dir():
        return records.read_saved_dataset(source, expected)
    if files.ending(source) not in _READERS:
        raise InputError(
            f"{source}: truescore reads no table with this ending. Save it as .csv, .tsv, .xlsx, "
            ".parquet, .json or .jsonl."
        )
    return _READERS[files.ending(source)](source, expected)
