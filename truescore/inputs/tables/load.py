"""Load a table of any supported format."""

from pathlib import Path

import pandas as pd

from truescore.core.errors import InputError
from truescore.inputs import files
from truescore.inputs.tables import arrow_tables, delimited, json_tables, workbooks
from truescore.inputs.tables.named_columns import from_frame
from truescore.inputs.tables.sheet import Expected, Sheet

_READERS = {
    **dict.fromkeys(files.TEXT_TABLES, delimited.read_delimited),
    **dict.fromkeys(files.JSON_LINES, json_tables.read_json_lines),
    **dict.fromkeys((".xlsx", ".xlsm"), workbooks.read_workbook),
    **dict.fromkeys((".parquet", ".pq"), arrow_tables.read_parquet),
}


def load_sheet(source: Path | pd.DataFrame, expected: Expected, document: object = None) -> Sheet:
    """`document` is the content of a JSON file that has been parsed already."""
    if isinstance(source, pd.DataFrame):
        return from_frame(source, "the DataFrame", expected)
    if source.is_dir():
        return arrow_tables.read_saved_dataset(source, expected)
    if files.ending(source) == ".json":
        return json_tables.read_json(source, expected, document)
    if files.ending(source) not in _READERS:
        raise InputError(
            f"{source}: truescore reads no table with this ending. Save it as .csv, .tsv, .xlsx, "
            ".parquet, .json or .jsonl."
        )
    return _READERS[files.ending(source)](source, expected)
