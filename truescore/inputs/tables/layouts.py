"""Tables that lie another way than expected: with no header, systems in rows, or of votes."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from truescore.core.errors import InputError, OtherKindError
from truescore.inputs.tables.column_names import pattern, words
from truescore.inputs.tables.roles import is_usual_name
from truescore.inputs.tables.scores import is_score, is_text, is_verdict, parse_labels
from truescore.inputs.tables.sheet import Labels, Sheet

_EXAMPLE_PATTERN = re.compile(
    r"(q|question|item|example|ex|e|problem|sample|case|test|task|id|doc|humaneval|mbpp)[_/]?#"
)
_ARENA_WINNERS = {"winner_model_a", "winner_model_b", "winner_tie"}


def refuse_votes(sheet: Sheet) -> None:
    """For a table in which no column is the score."""
    columns = {words(name): cells for name, cells in sheet.columns.items()}
    if {"model_a", "model_b"} <= columns.keys() and (
        columns.keys() >= _ARENA_WINNERS or ("winner" in columns and is_text(columns["model_a"]))
    ):
        raise OtherKindError(
            f"{sheet.source}: each row is a vote between two models, not a score of one. Rank "
            "them with `truescore battles`, in place of this command.",
            kind="battles",
        )


def with_header(sheet: Sheet) -> Sheet | None:
    """A table that has no header, with its columns named by their content; else None."""
    names = list(sheet.columns)
    if "" in names or any(is_usual_name(name) and not is_score(name) for name in names):
        return None
    texts = [name for name in names if is_text(sheet.columns[name])]
    scores = [name for name in names if name not in texts]
    labels = {name: Labels.of(sheet.columns[name]) for name in texts}
    is_numbered = bool(texts) and names == [str(position) for position in range(len(names))]
    if not scores or not all(map(is_score, scores)):
        return None
    if all(map(is_usual_name, scores)) and not any(_is_like(t, labels[t]) for t in texts):
        return None  # "pass" heads a column as readily as it fills one
    # Beside a column of systems, each id comes more than once.
    sizes = [len({*each.names, *([] if is_numbered else [name])}) for name, each in labels.items()]
    is_grid = len(sizes) == 2 and (min(sizes) == 1 or max(sizes) < 0.9 * len(sheet.numbers))
    if len(scores) > 1 or not (len(texts) == 1 or is_grid):
        raise InputError(
            f"{sheet.source}: the table seems to have no header, since its first row holds "
            "scores. Add one, such as judge,example,score, or example and the judges' names."
        )
    # Ids outnumber systems.
    texts.sort(key=lambda name: -len(labels[name].names))
    parts = dict(zip(["score", "example", "judge"], [*scores, *texts], strict=False))
    if is_numbered:  # as pandas names the columns of a file that has no header
        return replace(sheet, columns={role: sheet.columns[name] for role, name in parts.items()})
    columns = {
        role: pd.Series([name, *sheet.columns[name]], dtype=object) for role, name in parts.items()
    }
    return replace(sheet, columns=columns, numbers=np.r_[sheet.numbers[0] - 1, sheet.numbers])


def _is_like(title: str, cells: Labels) -> bool:
    """Whether a column's title is just one more of its cells."""
    return _is_sentence(title) or pattern(title) in map(pattern, cells.names[:1000])


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 4 or text.endswith("?")


def systems_in_rows(sheet: Sheet, roles: dict[str, str], columns: Collection[str]) -> str | None:
    """The column that names the systems, if `columns`, which hold the scores, are examples."""
    shape = _shared_pattern(columns) if len(columns) >= 5 else None
    if len(columns) >= 5 and sum(map(_is_sentence, columns)) >= 0.9 * len(columns):
        shape = "question#"
    if "judge" in roles:
        if roles.get("example"):
            return None
        cells = (parse_labels(Labels.of(sheet.columns[name])) for name in columns)
        are_verdicts = len(columns) >= 8 and all(is_verdict(each).all() for each in cells)
        return roles["judge"] if shape or are_verdicts else None

    first = roles.get("example", next(iter(sheet.columns)))
    if shape is None or first in columns or not is_text(sheet.columns[first]):
        return None
    rows = Labels.of(sheet.columns[first]).names
    rows_shape, is_broad = _shared_pattern(rows), len(columns) > len(rows)
    if len(rows) < len(sheet.numbers) or _EXAMPLE_PATTERN.fullmatch(rows_shape or ""):
        return None
    is_headed_as_ids = bool(roles.get("example"))
    if _EXAMPLE_PATTERN.fullmatch(shape):
        says_more = len(columns) >= 10 and not (is_headed_as_ids or rows_shape)
        return first if is_broad or says_more else None
    is_plain = len(columns) >= 5 * len(rows) if rows_shape else is_broad
    return first if is_plain and not is_headed_as_ids else None


def example_columns(columns: list[str]) -> list[str]:
    """Of a turned table. Among numbered columns, one such as `params` describes the system."""
    if _shared_pattern(columns) is None:
        return columns
    return [name for name in columns if "#" in pattern(name)]


def _shared_pattern(names: Collection[str]) -> str | None:
    """Such as `q#`, if nearly all of the names are numbered in that way."""
    ((commonest, count),) = Counter(map(pattern, names)).most_common(1)
    return commonest if "#" in commonest and count >= max(2, 0.9 * len(names)) else None
