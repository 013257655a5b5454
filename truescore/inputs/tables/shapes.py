"""Make a long table from a sheet that is long, wide, or holds one judge."""

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.inputs.long_table import ONE_JUDGE, ONLY_SUBSET, ColumnsRead, LongTable
from truescore.inputs.options import Reading
from truescore.inputs.request import NO_REQUEST, VERDICT, Request
from truescore.inputs.tables.further_columns import columns_like, find_further, read_further
from truescore.inputs.tables.non_scores import judge_columns, possible_judges, without_summary_rows
from truescore.inputs.tables.roles import NAMES, assign_roles, named_column
from truescore.inputs.tables.scores import is_verdict, read_scores
from truescore.inputs.tables.sheet import Labels, Sheet, simplified


def to_long_table(
    sheet: Sheet, reading: Reading, request: Request = NO_REQUEST, *, name: str, alone: bool
) -> LongTable:
    """`name` is the judge of a sheet that holds one; `alone`, that there is no other file."""
    asked = find_further(sheet, request)
    like = asked.get(request.verdicts_like or "")
    roles = assign_roles(
        sheet.columns, reading, sheet.source, asked.values(), raw_verdicts=like is not None
    )
    for wanted in reading.ignore if alone else ():
        named_column(wanted, sheet.columns, sheet.source, "ignore")
    notes: list[Notice] = []
    sheet = without_summary_rows(sheet, roles, notes)
    rest = sorted(set(sheet.columns) - {*roles.values(), *asked.values(), ""})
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
    raw: dict[str, Labels] = {}
    if like is not None:
        chosen = (
            columns_like(sheet, like, possible_judges(rest, reading)) if wide else [roles["score"]]
        )
        if not chosen:
            raise InputError(
                f"{sheet.source}: none of the columns {listing(rest)} holds verdicts like those "
                f"of {like!r}. Name the verdicts with --score, and the judges with --judge."
            )
        raw = {column: Labels.of(sheet.columns[column]) for column in chosen}
        scores = dict.fromkeys(raw, np.full(rows, np.nan))
    elif wide:
        scores = judge_columns(sheet, rest, reading, notes, has_ids="example" in roles)
    else:
        scores = {roles["score"]: read_scores(sheet, roles["score"])}
    further = read_further(sheet, request, asked)
    if wide:
        rest = [column for column in rest if column not in scores]
        judge = Labels(np.repeat(np.arange(len(scores), dtype=np.int16), rows), list(scores))
    else:
        judge = sheet.labels(roles["judge"]) if "judge" in roles else Labels.constant(name, rows)

    labels: dict[str, Labels] = {
        r: sheet.labels(roles[r]) for r in ("subset", "example") if r in roles
    }
    labels |= {r: Labels.of(sheet.columns[roles[r]]) for r in ("cluster", "repeat") if r in roles}
    labels.setdefault("subset", Labels.constant(ONLY_SUBSET, rows))
    if "example" not in roles:
        # Numbered by content, so that the order of the rows leaves no trace.
        content = [*further.values(), *raw.values(), *scores.values(), *labels.values()]
        order = np.lexsort([each.codes if isinstance(each, Labels) else each for each in content])
        labels["example"] = Labels(np.argsort(order), [str(row) for row in range(rows)]).renamed()
        notes.append(Notice("The table has no column of ids, so each row is one example."))
    elif simplified(roles["example"]) in ("", "index", "idx") and not (wide and alone):
        notes.append(
            Notice("Examples are paired by their index, which assumes one order for every judge.")
        )
    tiled = {r: each.tiled(len(scores)) for r, each in labels.items()}
    further = {
        key: each.tiled(len(scores)) if isinstance(each, Labels) else np.tile(each, len(scores))
        for key, each in further.items()
    }
    if raw:
        further[VERDICT] = Labels.joined(list(raw.values()))

    parts = [f"{role} from {roles[role] or 'the index'!r}" for role in NAMES if role in roles]
    if "judge" not in roles:
        parts.insert(0, "one judge for each column of scores" if wide else "judge from file name")
    notes.append(Notice(f"Columns were read as: {', '.join(parts)}.", Topic.READING))
    if rest:
        # In a wide table, a column that was passed over may have been meant as a judge.
        opening = "Not read as judges" if wide else "Columns not used"
        topic = Topic.LIMIT if wide else Topic.READING
        notes.append(Notice(f"{opening}: {listing(rest, 20)}.", topic))
    score = np.concatenate(list(scores.values()))
    source, numbers, unit = sheet.source, sheet.numbers, sheet.unit
    return LongTable(
        format="wide table" if wide else "long table" if "judge" in roles else ONE_JUDGE,
        noun=_noun(roles.get("judge"), score),
        judge=judge,
        subset=tiled["subset"],
        example=tiled["example"],
        score=score,
        place=lambda row: f"{source}, {unit} {numbers[row % rows]}",
        cluster=tiled.get("cluster"),
        repeat=tiled.get("repeat"),
        notes=notes,
        further=further,
        score_name=roles.get("score"),
        columns=ColumnsRead(tuple(scores) if wide else (), tuple(rest), asked),
    )


def _noun(judge_column: str | None, score: Floats) -> str:
    if judge_column is None:
        return "judge" if is_verdict(score).all() else "system"
    word = simplified(judge_column)
    if any(part in word for part in ("judge", "evaluator", "annotator", "rater")):
        return "judge"
    return "model" if "model" in word else "system"
