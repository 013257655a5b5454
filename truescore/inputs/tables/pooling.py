"""Notice where the rows of what may be several systems would be averaged as one."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from truescore.inputs.tables import roles
from truescore.inputs.tables.column_names import pattern, words
from truescore.inputs.tables.sheet import Labels, Sheet

_SETTING = re.compile(
    r"(.+_)?(variant|pipeline|config|configuration|experiment|checkpoint|solver|retriever"
    r"|temperature|shots?|prompt_(style|version|name|template))"
)


def system_columns(columns: Collection[str]) -> list[str]:
    """Those named like a system or like one of its settings; likeliest first."""
    settings = sorted(name for name in columns if _SETTING.fullmatch(words(name)))
    return [*roles.like_role("judge", columns), *settings]


def divides(sheet: Sheet, column: str, example: Sequence[str]) -> bool:
    """Whether rows that agree in the `example` columns mostly come under several of its values."""
    values = Labels.of(sheet.columns[column])
    if not 1 < len(values.names) <= len(sheet.numbers) / 2:
        return False
    keys = [Labels.of(sheet.columns[name]).codes for name in example]
    return bool((pd.Series(values.codes).groupby(keys).nunique() > 1).mean() > 0.5)


def holds_names(sheet: Sheet, column: str) -> bool:
    """Such as `base` and `tuned`, and unlike `run1` and `run2`."""
    return len(set(map(pattern, Labels.of(sheet.columns[column]).names))) > 1


def pooled_guess(sheet: Sheet, columns: Sequence[str], example: Sequence[str]) -> list[str]:
    """A sentence on the first of `columns` that tells apart several rows of one example."""
    found = next((name for name in columns if divides(sheet, name, example)), None)
    if found is None:
        return []
    return [
        f"Rows that differ in {found!r} were pooled as one system's. If they are different "
        f"systems, pass --judge {found!r}, or a column that names each in full."
    ]
