"""Find and read the columns that an analysis asks for besides the scores."""

from collections.abc import Callable, Collection

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.errors import InputError, listing
from truescore.inputs.request import Request, Wanted
from truescore.inputs.tables.roles import named_column, usual_column
from truescore.inputs.tables.scores import is_text, read_scores
from truescore.inputs.tables.sheet import Labels, Sheet


def find_further(sheet: Sheet, request: Request) -> dict[str, str]:
    """Each key that the table can answer, and its column."""
    found = {wanted.key: _find(sheet, wanted) for wanted in request.columns}
    return {key: column for key, column in found.items() if column is not None}


def _find(sheet: Sheet, wanted: Wanted) -> str | None:
    if wanted.column:
        return named_column(wanted.column, sheet.columns, sheet.source, wanted.flag)
    tiers = [[name] for name in wanted.usual]
    column = usual_column(tiers, sheet.columns, sheet.source, wanted.flag)
    if column is None and wanted.required:
        raise InputError(
            f"{sheet.source}: --{wanted.flag} needs a column named {listing(wanted.usual)}; the "
            f"columns are {listing(sheet.columns, 20)}. Add or rename one."
        )
    return column


def read_further(
    sheet: Sheet, request: Request, columns: dict[str, str]
) -> dict[str, Floats | Labels]:
    return {
        wanted.key: Labels.of(sheet.columns[column])
        if wanted.text
        else read_scores(sheet, column, what=f"number for --{wanted.flag}")
        for wanted in request.columns
        if (column := columns.get(wanted.key)) is not None
    }


def columns_like(
    sheet: Sheet, model: str, candidates: Collection[str], meaning: Callable[[str], str]
) -> list[str]:
    """Those columns that hold the same sort of verdict as `model`: scores, or its labels."""
    are_scores = not is_text(sheet.columns[model])
    known = set(map(meaning, Labels.of(sheet.columns[model]).names)) - {""}

    def speaks_alike(column: str) -> bool:
        if are_scores and not is_text(sheet.columns[column]):
            return True
        labels = Labels.of(sheet.columns[column])
        alike = labels.where(lambda name: meaning(name) in known)
        # A judge may well fail to give a verdict most of the time.
        return bool(np.count_nonzero(alike) > np.count_nonzero(labels.where(bool)) / 5)

    return list(filter(speaks_alike, candidates))
