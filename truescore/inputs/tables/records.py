"""Tables that carry their own column names: JSON, JSON Lines, Parquet and saved data sets."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from truescore.core.errors import InputError, listing
from truescore.inputs import files, limits
from truescore.inputs.tables.sheet import Expected, Sheet, from_frame, make_sheet

# Numbers stay as they were typed, so that the id 1e3 is not 1000.
_AS_TYPED = {"parse_int": str, "parse_float": str, "parse_constant": str}


def read_json(path: Path, expected: Expected) -> Sheet:
    document = files.load_json(path, **_AS_TYPED)
    if isinstance(document, dict):
        with files.expecting(path, "table"):
            if (frame := _by_columns(document)) is not None:
                return from_frame(frame, str(path), expected)
        lists = [part for part in document.values() if _holds_records(part)]
        document = lists[0] if len(lists) == 1 else None
    if not isinstance(document, list):
        raise InputError(
            f"{path}: this JSON is neither a table nor a log that truescore knows. "
            "Give a list of objects, one for each row."
        )
    return _from_records(path, enumerate(document, 1), expected, "record")


def read_json_lines(path: Path, expected: Expected) -> Sheet:
    return _from_records(path, files.json_lines(path, **_AS_TYPED), expected, "line")


def read_parquet(path: Path, expected: Expected) -> Sheet:
    import pyarrow.parquet as pq

    content = files.unpacked(path)
    with files.expecting(path, "Parquet file"):
        about = pq.read_metadata(content)
        schema = about.schema.to_arrow_schema()
        texts = [field.name for field in schema if field.type in ("string", "large_string")]
        expected.check_size(schema.names, about.num_rows, str(path))
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups), str(path))
        frame = pq.ParquetFile(content, read_dictionary=texts).read().to_pandas(self_destruct=True)
    return from_frame(frame, str(path), expected)


def is_saved_dataset(path: Path) -> bool:
    return (path / "dataset_dict.json").is_file() or (
        (path / "state.json").is_file() and (path / "dataset_info.json").is_file()
    )


def read_saved_dataset(path: Path, expected: Expected) -> Sheet:
    import datasets

    with files.expecting(path, "saved data set"):
        data = datasets.load_from_disk(str(path))
        if isinstance(data, datasets.DatasetDict):
            if len(data) != 1:
                raise InputError(
                    f"{path}: the data set has the splits {listing(data)}. Give the folder of "
                    "each one to read."
                )
            (data,) = data.values()
        expected.check_size(data.column_names, len(data), str(path))
        frame = data.to_pandas()
        for name, feature in data.features.items():
            if isinstance(feature, datasets.ClassLabel):
                frame[name] = frame[name].map(dict(enumerate(feature.names)))
    return from_frame(frame, str(path), expected)


def _holds_records(part: object) -> bool:
    return isinstance(part, list) and bool(part) and isinstance(part[0], dict)


def _by_columns(document: dict[str, Any]) -> pd.DataFrame | None:
    """The layouts of pandas and of `datasets` that are not lists of records."""
    if isinstance(document.get("columns"), list) and not _holds_records(document.get("data", [{}])):
        return pd.DataFrame(
            document["data"], document.get("index"), document["columns"], dtype=object
        )
    parts = list(document.values())
    lists = all(isinstance(part, list) and not _holds_records(part) for part in parts)
    if parts and (lists or all(isinstance(part, dict) for part in parts)):
        return pd.DataFrame(document, dtype=object)
    return None


def _from_records(
    path: Path, records: Iterable[tuple[int, object]], expected: Expected, unit: str
) -> Sheet:
    columns: dict[str, list[object]] = {}
    numbers: list[int] = []
    for number, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{path}, {unit} {number}: not an object. Give one for each row.")
        if record.keys() - columns.keys() or len(numbers) % 10_000 == 0:
            expected.check_size(list(columns | record), len(numbers), str(path))
            for name in record:
                if name not in columns:
                    columns[name] = [None] * len(numbers)
        for name, cells in columns.items():
            cells.append(record.get(name))
        numbers.append(number)
    series = [pd.Series(cells, dtype=object) for cells in columns.values()]
    return make_sheet(str(path), list(columns), series, np.array(numbers), unit)
