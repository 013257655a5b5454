"""Make a long table from a sheet that is long, wide, or holds one judge."""

import numpy as np

from truescore.arrays import Floats
from truescore.errors import InputError, listing
from truescore.readers.long_table import ONLY_SUBSET, LongTable
from truescore.readers.roles import NAMES, assign_roles, named_column
from truescore.readers.scores import is_text, read_scores
from truescore.readers.sheet import Labels, Sheet, simplified
from truescore.settings import Reading

_SUMMARIES = frozenset(
    {"total", "totals", "grand_total", "sum", "mean", "average", "avg", "overall"}
)


def to_long_table(sheet: Sheet, reading: Reading, *, name: str, alone: bool) -> LongTable:
    """`name` is the judge of a sheet that holds one; `alone`, that there is no other file."""
    roles = assign_roles(sheet.columns, reading, sheet.source)
    for wanted in reading.ignore if alone else ():
        named_column(wanted, sheet.columns, sheet.source, "ignore")
    notes: list[str] = []
    sheet = _without_summary_rows(sheet, roles, notes)
    rest = sorted(set(sheet.columns) - set(roles.values()) - {""})
    if "judge" in roles and "score" not in roles:
        raise InputError(
            f"{sheet.source}: column {roles['judge']!r} names the judges, but no column is "
            f"recognised as the score among {listing(rest)}. Name it with --score. There must be "
            "a row for each judge and example; averages alone cannot be tested."
        )
    wide = "score" not in roles
    if "example" not in roles and ("judge" in roles or not alone):
        raise InputError(
            f"{sheet.source}: no column is recognised as the example's id among "
            f"{listing(sheet.columns)}, so scores cannot be paired. Name it with --example."
        )

    rows = len(sheet.numbers)
    if wide:
        scores = _judge_columns(sheet, rest, reading, has_ids="example" in roles)
        rest = [column for column in rest if column not in scores]
        judge = Labels(np.repeat(np.arange(len(scores), dtype=np.int16), rows), list(scores))
    else:
        scores = {roles["score"]: read_scores(sheet, roles["score"])}
        judge = sheet.labels(roles["judge"]) if "judge" in roles else Labels.constant(name, rows)

    labels: dict[str, Labels] = {
        r: sheet.labels(roles[r]) for r in ("subset", "example") if r in roles
    }
    labels |= {r: Labels.of(sheet.columns[roles[r]]) for r in ("cluster", "repeat") if r in roles}
    labels.setdefault("subset", Labels.constant(ONLY_SUBSET, rows))
    if "example" not in roles:
        # Numbered by content, so that the order of the rows leaves no trace.
        order = np.lexsort([*scores.values(), *(each.codes for each in labels.values())])
        labels["example"] = Labels(np.argsort(order), [str(row) for row in range(rows)]).renamed()
        notes.append("The table has no column of ids, so each row is one example.")
    tiled = {r: Labels(np.tile(each.codes, len(scores)), each.names) for r, each in labels.items()}

    parts = [f"{role} from {roles[role] or 'the index'!r}" for role in NAMES if role in roles]
    if "judge" not in roles:
        parts.insert(0, "one judge for each column of scores" if wide else "judge from file name")
    notes.append(f"Columns were read as: {', '.join(parts)}.")
    if rest:
        # In a wide table, a column that was passed over may have been meant as a judge.
        opening = "Not read as judges" if wide else "Columns not used"
        notes.append(f"{opening}: {listing(rest, 20)}.")
    score = np.concatenate(list(scores.values()))
    source, numbers, unit = sheet.source, sheet.numbers, sheet.unit
    return LongTable(
        format="wide table" if wide else "long table",
        noun=_noun(roles.get("judge"), score),
        judge=judge,
        subset=tiled["subset"],
        example=tiled["example"],
        score=score,
        place=lambda row: f"{source}, {unit} {numbers[row % rows]}",
        cluster=tiled.get("cluster"),
        repeat=tiled.get("repeat"),
        notes=notes,
    )


def _noun(judge_column: str | None, score: Floats) -> str:
    if judge_column is None:
        return "judge" if _are_verdicts(score) else "system"
    word = simplified(judge_column)
    if any(part in word for part in ("judge", "evaluator", "annotator", "rater")):
        return "judge"
    return "model" if "model" in word else "system"


def _are_verdicts(score: Floats) -> bool:
    return bool(np.all((score == 0) | (score == 1) | (score == 0.5) | np.isnan(score)))


def _without_summary_rows(sheet: Sheet, roles: dict[str, str], notes: list[str]) -> Sheet:
    """Drop the row of totals that a spreadsheet often carries."""
    column = roles.get("example", next(iter(sheet.columns)))
    ids = Labels.of(sheet.columns[column])
    found = [name for name in ids.names if simplified(name).rstrip(":") in _SUMMARIES]
    # Where ids are words, "sum" and "mean" may well be real examples.
    wordy = sum(not any(map(str.isdigit, name)) for name in ids.names[:1000] if name not in found)
    if not found or len(found) == len(ids.names):
        return sheet
    if wordy > min(len(ids.names), 1000) / 2:
        notes.append(f"The id {listing(found)} was read as an example; delete it if it is a total.")
        return sheet
    notes.append(f"Rows labelled {listing(found)} were left out as summaries of the others.")
    return sheet.take(~ids.where(found.__contains__))


def _judge_columns(
    sheet: Sheet, columns: list[str], reading: Reading, *, has_ids: bool
) -> dict[str, Floats]:
    unwanted = _SUMMARIES | {simplified(name) for name in reading.ignore}
    if reading.cluster:
        unwanted |= {"cluster", "cluster_id"}
    scores = {
        column: read_scores(sheet, column)
        for column in columns
        if simplified(column) not in unwanted and not is_text(sheet.columns[column])
    }
    if not scores:
        raise InputError(
            f"{sheet.source}: no column holds scores among {listing(sheet.columns)}. The table "
            "needs a header, and either judge, example and score columns or a column for each "
            "judge. Name them with --judge, --example and --score."
        )
    if not has_ids and all(name.replace(".", "").isdigit() for name in scores):
        raise InputError(f"{sheet.source}: the table seems to have no header. Add one.")
    _refuse_strays(sheet, scores, has_ids)
    text = [c for c in columns if c not in scores and simplified(c) not in unwanted]
    if not has_ids and len(scores) == 1 and text:
        raise InputError(
            f"{sheet.source}: the columns {listing(sheet.columns)} are not recognised. "
            "Name them with --judge, --example and --score."
        )
    return scores


def _refuse_strays(sheet: Sheet, scores: dict[str, Floats], has_ids: bool) -> None:
    """A column of lengths or row numbers must not become a judge."""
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
        if not has_ids and len(scores[name]) > 5 and np.all(np.diff(np.sort(scores[name])) == 1):
            raise InputError(
                f"{sheet.source}: column {name!r} counts the rows, so it is hardly a judge. "
                f"Pass --example {name!r}."
            )
