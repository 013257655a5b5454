"""Keep a spreadsheet's totals, row numbers and lengths from becoming examples or judges."""

import re

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice
from truescore.inputs.options import Reading
from truescore.inputs.tables.scores import is_text, is_verdict, read_scores
from truescore.inputs.tables.sheet import Labels, Sheet, simplified

_SUMMARY = re.compile(
    r"(grand_|overall_)?(totals?|sum|mean|average|avg|median|overall|all|accuracy|std|stdev|sd)"
    r"(_(score|scores|correct|accuracy|rating))?:?"
)
_ABOUT_THE_EXAMPLE = re.compile(
    r"((n|num|prompt|input|output|response|total)_)?(length|tokens|latency|duration)|cluster(_id)?"
)


def is_summary(name: str) -> bool:
    return bool(_SUMMARY.fullmatch(simplified(name)))


def without_summary_rows(sheet: Sheet, roles: dict[str, str], notes: list[Notice]) -> Sheet:
    column = roles.get("example", next(iter(sheet.columns)))
    ids = Labels.of(sheet.columns[column])
    found = [
        name for name in ids.names if name[:1].isalpha() and len(name) < 25 and is_summary(name)
    ]
    if not found or len(found) == len(ids.names):
        return sheet
    # Where ids are words, "sum" and "mean" may well be real examples.
    wordy = sum(not any(map(str.isdigit, name)) for name in ids.names[:1000] if name not in found)
    if wordy > min(len(ids.names), 1000) / 2:
        notes.append(
            Notice(f"The id {listing(found)} was read as an example; delete it if it is a total.")
        )
        return sheet
    notes.append(
        Notice(f"Rows labelled {listing(found)} were left out as summaries of the others.")
    )
    return sheet.take(~ids.where(found.__contains__))


def possible_judges(columns: list[str], reading: Reading) -> list[str]:
    ignored = {simplified(name) for name in reading.ignore}
    return [
        column
        for column in columns
        if not (
            simplified(column) in ignored
            or is_summary(column)
            or _ABOUT_THE_EXAMPLE.fullmatch(simplified(column))
        )
    ]


def judge_columns(
    sheet: Sheet, columns: list[str], reading: Reading, notes: list[Notice], *, has_ids: bool
) -> dict[str, Floats]:
    """The scores of those columns of a wide table that are judges."""
    candidates = possible_judges(columns, reading)
    scores = {c: read_scores(sheet, c) for c in candidates if not is_text(sheet.columns[c])}
    if not scores or (not has_ids and len(scores) == 1 < len(candidates)):
        raise InputError(
            f"{sheet.source}: the columns {listing(sheet.columns)} are not recognised. The table "
            "needs a header, and either judge, example and score columns or a column of scores "
            "for each judge. Name them with --judge, --example and --score."
        )
    if not has_ids and all(name.replace(".", "").isdigit() for name in scores):
        raise InputError(f"{sheet.source}: the table seems to have no header. Add one.")
    table = np.array(list(scores.values()))
    _refuse_stray_columns(sheet, scores)
    _refuse_stray_rows(sheet, table)
    notes += derived_columns(list(scores), table)
    return scores


def derived_columns(names: list[str], table: Floats) -> list[Notice]:
    """Notes on the rows of (J, n) scores that are, to rounding, the mean or sum of the others."""
    if len(table) < 3 or table.shape[1] < 10:
        return []
    total, notes = table.sum(axis=0), []
    for name, own in zip(names, table, strict=True):
        for what, divisor in (("mean", len(table) - 1), ("sum", 1)):
            derived = np.allclose(own, (total - own) / divisor, rtol=0, atol=0.0051)
            if derived and np.abs(table - own).max() > 0.05:
                notes.append(
                    Notice(f"{name!r} is the {what} of the other columns; is it really a judge?")
                )
    return notes


def _refuse_stray_columns(sheet: Sheet, scores: dict[str, Floats]) -> None:
    outside = {name: (values < 0) | (values > 1) for name, values in scores.items()}
    strays = [name for name, rows in outside.items() if rows.any()]
    if strays and len(strays) <= len(scores) / 2:
        row = int(outside[strays[0]].argmax())
        raise InputError(
            f"{sheet.place(row, strays[0])}: {scores[strays[0]][row]:g} is outside 0 to 1, where "
            "the other columns lie. Correct it, or if this column is not a judge, name its part "
            f"(--example, --subset) or pass --ignore {strays[0]!r}. If the scales really do "
            "differ, use a long table."
        )
    for name in strays:
        if len(scores[name]) > 7 and np.all(np.diff(np.sort(scores[name])) == 1):
            raise InputError(
                f"{sheet.source}: column {name!r} counts the rows, so it is hardly a judge. "
                f"Pass --example {name!r} or --ignore {name!r}."
            )


def _refuse_stray_rows(sheet: Sheet, table: Floats) -> None:
    """Among verdicts, a row of sums or means gives itself away whatever its label."""
    odd = np.flatnonzero(~is_verdict(table).all(axis=0))
    if not 0 < len(odd) <= 3 or table.shape[1] < 8:
        return
    sums = np.nansum(np.delete(table, odd, axis=1), axis=1)
    means = sums / (table.shape[1] - len(odd))
    for row in odd.tolist():
        summaries = (sums, 0), (means, 0.0051), (100 * means, 0.51)
        if any(np.allclose(table[:, row], each, rtol=0, atol=slack) for each, slack in summaries):
            raise InputError(
                f"{sheet.place(row)}: this row holds the sums or means of the others, so it is no "
                "example. Delete it, or label it Total."
            )
