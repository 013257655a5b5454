"""Make each field of a nested record a column, named by its dotted path."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd

from truescore.inputs.tables.sheet import Sheet, clean

_DEEPEST = 6
_MOST_FIELDS = 2_000  # past this the keys are data, such as tokens, and not names of fields


def flattened(sheet: Sheet, keep: Callable[[str], bool]) -> Sheet:
    """A column of records gives way to its fields, and stays beside them if `keep` says so."""
    columns, nested = dict(sheet.columns), set()
    for name, cells in sheet.columns.items():
        fields = dict(_fields(name, cells, _DEEPEST))
        nested |= fields.keys() - columns.keys()
        columns |= {path: values for path, values in fields.items() if path not in columns}
        if fields and not keep(name):
            del columns[name]
    return replace(sheet, columns=columns, nested=frozenset(nested))


def _fields(name: str, cells: "pd.Series", depth: int) -> Iterator[tuple[str, "pd.Series"]]:
    if cells.dtype != object or not depth:
        return
    records = [cell if isinstance(cell, dict) else {} for cell in cells.tolist()]
    keys = dict.fromkeys(key for record in records for key in record)
    for key in keys if len(keys) <= _MOST_FIELDS else ():
        path = f"{name}.{clean(key)}"
        values = pd.Series([record.get(key) for record in records], dtype=object)
        yield from list(_fields(path, values, depth - 1)) or [(path, values)]
