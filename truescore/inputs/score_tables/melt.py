"""Make a long table from a sheet that is long, wide, turned, or holds one judge."""

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.core.errors import listing
from truescore.core.names import words
from truescore.core.notices import Notice, Topic
from truescore.inputs import no_score, roles, unexplained
from truescore.inputs.direction import Measure
from truescore.inputs.long_table import ONE_JUDGE, ONLY_SUBSET, ColumnsRead, LongTable
from truescore.inputs.options import Reading, RunReading
from truescore.inputs.questions import fingerprints
from truescore.inputs.request import NO_REQUEST, OUT_OF, VERDICT, Request
from truescore.inputs.schema import matching_leaves, read_labels, read_numbers
from truescore.inputs.score_tables import layouts, totals, unused, wide
from truescore.inputs.score_tables.plan import Plan
from truescore.inputs.score_tables.planning import plan_reading
from truescore.inputs.score_tables.related import grouping_columns, shared_in
from truescore.inputs.score_tables.texts import contents_in
from truescore.inputs.score_tables.tries import with_tries
from truescore.inputs.tables.column_names import is_judge
from truescore.inputs.tables.scores import is_verdict, read_passes
from truescore.inputs.tables.sheet import Labels, Sheet, narrowest, simplified
from truescore.inputs.tables.summaries import derived_columns


def to_long_table(
    sheet: Sheet, reading: Reading, request: Request = NO_REQUEST, *, name: str, alone: bool
) -> LongTable:
    """`name` is the judge of a sheet that holds one; `alone`, that there is no other file."""
    plan = plan_reading(sheet, reading, request, alone=alone)
    sheet, rows, copies = plan.sheet, len(plan.sheet.numbers), len(plan.scores)
    further: dict[str, Floats | Labels] = {
        role.name: read_numbers(sheet, role, column, no_score=reading.no_score)
        if role.is_numeric
        else read_labels(sheet, role, column)
        for role in request.columns
        if (column := plan.further.get(role.name)) is not None
    }
    verdicts: list[Labels] = []
    failures: dict[str, Bools] = {}
    if request.verdicts_like in plan.further:
        verdicts = [Labels.of(sheet.columns[column]) for column in plan.scores]
        scores = np.full((copies, rows), np.nan)
        verdicts, results = _read_verdicts(plan, reading, verdicts)
    else:
        scores, failures = _read_scores(plan, reading)
        unused.refuse_gold(plan, reading, results := scores)
    plan.notes += unexplained.check_status(sheet, plan.free, results, reading.no_score)
    advice = "Give each example a row of its own."
    if isinstance(reading, RunReading):
        advice += " If the score is a count out of that many samples, pass --out-of {}."
    unexplained.refuse_weights(sheet, plan.free, advice)
    metric = unused.metric_of(plan, reading) or plan.roles.get("score")

    labels = _labels(plan, name)
    if "example" not in plan.roles and not plan.is_turned:
        labels["example"] = _numbered([*further.values(), *verdicts, *scores, *labels.values()])
        plan.notes.append(Notice("The table has no column of ids, so each row is one example."))
    elif simplified(plan.roles.get("example", "-")) in ("", "index", "idx") and not (
        plan.is_wide and alone
    ):
        plan.notes.append(
            Notice("Examples are paired by their index, which assumes one order for every judge.")
        )
    shared = shared_in(plan, labels, named_subset=bool(reading.subset))
    grouping = grouping_columns(shared, labels)
    labels = {role: each.tiled(copies) for role, each in labels.items()}
    if "score" not in plan.roles:
        headings = Labels(np.repeat(np.arange(copies, dtype=narrowest(copies)), rows), plan.scores)
        labels["example" if plan.is_turned else "judge"] = headings
    further = {
        key: each.tiled(copies) if isinstance(each, Labels) else np.tile(each, copies)
        for key, each in further.items()
    }
    if verdicts:
        further[VERDICT] = Labels.joined(verdicts)

    question = None if plan.is_wide and alone and copies > 1 else _question_column(plan)
    systems = len(labels["judge"].names) if "judge" in plan.roles else 1
    has_rivals = "example" in plan.roles and (systems > 1 or not alone)
    text = question or (unused.likely_question(plan, systems) if has_rivals else None)
    if "score" in plan.roles and "example" in plan.roles and not reading.judge:
        plan.guesses += _pooled(plan, reading, question)
    hashes = fingerprints(Labels.of(sheet.columns[text])) if text else None
    source, numbers, unit = sheet.source, sheet.numbers, sheet.unit
    table = LongTable(
        format=_format(plan),
        noun=_noun(plan.roles.get("judge"), scores),
        judge=labels["judge"],
        subset=labels["subset"],
        example=labels["example"],
        score=scores.ravel(),
        place=lambda row: f"{source}, {unit} {numbers[row % rows]}",
        cluster=labels.get("cluster"),
        shared={by: np.tile(each, copies) for by, each in shared.items()},
        notes=[*plan.notes, *_notes_on_columns(plan, grouping, reading)],
        further=further,
        score_name=plan.roles.get("score"),
        question=None if hashes is None else np.tile(hashes, copies),
        contents=contents_in(plan, raw_verdicts=bool(verdicts)) if reading.keeps_text else None,
        parts=(Measure(None if verdicts else metric, source),),
        columns=ColumnsRead(
            roles=plan.roles,
            judges=tuple(plan.scores) if plan.is_wide else (),
            unused=tuple(plan.unused),
            further=plan.further,
            question=text,
            guesses=tuple(plan.guesses),
            is_numbered="example" not in plan.roles and not plan.is_turned,
        ),
    )
    table = with_tries(table, labels, reading)
    if failures:
        failed = np.logical_or.reduce(list(failures.values())).ravel()
        table.notes.append(no_score.count_of_failures(table, failed, failures))
    if OUT_OF not in further:  # a count may well equal the sum of the others
        totals.refuse_totals(table)
    return table


def _read_verdicts(
    plan: Plan, reading: Reading, cells: list[Labels]
) -> tuple[list[Labels], Floats]:
    """Blank in the rows that the user marked as failed; and as numbers, with NaN for a blank."""
    for rows in unexplained.marked_rows(plan.sheet, reading.no_score, plan.free).values():
        cells = [
            Labels(np.where(rows, len(each.names), each.codes.astype(int)), [*each.names, ""])
            .renamed()
            .pruned()
            for each in cells
        ]
    return cells, np.array([np.where(each.where(bool), each.codes, np.nan) for each in cells])


def _read_scores(plan: Plan, reading: Reading) -> tuple[Floats, dict[str, Bools]]:
    """A row for each column of scores; and each column that marks failed grades, with them."""
    sheet, shape = plan.sheet, (len(plan.scores), len(plan.sheet.numbers))
    failures = {
        column: np.outer(_concerned(column, plan.scores), rows)
        for column, rows in (
            no_score.failed_rows(sheet, plan.free, ranks_judges=_ranks_judges(plan))
            | unexplained.marked_rows(sheet, reading.no_score, plan.free)
        ).items()
    }
    marked = np.zeros(shape, dtype=bool)

    def read(position: int, column: str) -> Floats:
        cells, blank = sheet.columns[column], [each[position] for each in failures.values()]
        if (codes := no_score.marked_cells(cells, reading.no_score, column)) is not None:
            marked[position] = codes
            blank.append(codes)
        failed = np.logical_or.reduce(blank) if blank else None
        if reading.pass_label:
            return read_passes(sheet, column, reading.pass_label, failed)
        return read_numbers(sheet, roles.SCORE, column, failed)

    if len(plan.scores) == 1:
        scores = read(0, plan.scores[0])[np.newaxis]
    else:
        scores = np.fromiter(map(read, range(shape[0]), plan.scores), (float, shape[1:]), shape[0])
    if plan.is_wide:
        wide.check_scales(sheet, plan.scores, scores, plan.guesses)
        plan.notes += derived_columns(plan.scores, scores)
    for position in np.flatnonzero(marked.any(axis=1)):
        failures[plan.scores[position]] = marked
    return scores, failures


def _ranks_judges(plan: Plan) -> bool:
    return _noun(plan.roles.get("judge", ""), np.empty(0)) == "judge"


def _concerned(error_column: str, scores: list[str]) -> list[bool]:
    """`a_grader_error` is about the system `a`, and `grader_error` about all."""
    named = [words(error_column).startswith(f"{words(column)}_") for column in scores]
    return named if any(named) else [True] * len(scores)


def _labels(plan: Plan, name: str) -> dict[str, Labels]:
    rows = len(plan.sheet.numbers)
    found = [role for role in roles.SCORES if role.name in plan.roles and not role.is_numeric]
    labels = {role.name: plan.labels(role) for role in found}
    labels.setdefault("subset", Labels.constant(ONLY_SUBSET, rows))
    if not plan.is_wide:
        labels.setdefault("judge", Labels.constant(name, rows))
    return labels


def _numbered(content: list[Labels | Floats]) -> Labels:
    """Rows numbered by their content, so that their order leaves no trace."""
    order = np.lexsort([each.codes if isinstance(each, Labels) else each for each in content])
    return Labels(np.argsort(order), [str(row) for row in range(len(order))]).renamed()


def _question_column(plan: Plan) -> str | None:
    found = matching_leaves(roles.QUESTION, plan.free)
    return found[0] if found and "example" in plan.roles else None


def _pooled(plan: Plan, reading: Reading, question: str | None) -> list[str]:
    columns, repeat = layouts.system_columns(plan.free), plan.roles.get("repeat", "")
    is_unnamed_run = simplified(repeat) == "run" and not (reading.repeat or "judge" in plan.roles)
    if is_unnamed_run and layouts.holds_names(plan.sheet, repeat):
        columns.append(repeat)
    within = [plan.roles[role] for role in ("judge", "subset") if role in plan.roles]
    return layouts.pooled_guess(plan.sheet, columns, [*within, question or plan.roles["example"]])


def _format(plan: Plan) -> str:
    if "score" not in plan.roles:
        return "wide table"
    return "long table" if "judge" in plan.roles else ONE_JUDGE


def _notes_on_columns(plan: Plan, grouping: list[str], reading: Reading) -> list[Notice]:
    parts = plan.described(roles.SCORES)
    if plan.is_turned:
        parts.append("one example for each column of scores")
    elif "judge" not in plan.roles:
        parts.insert(0, f"one judge for each {'column of scores' if plan.is_wide else 'table'}")
    notes = [Notice(f"Columns were read as: {', '.join(parts)}.", Topic.READING)]
    if left := [name for name in plan.unused if name not in grouping]:
        # In a wide table, a column that was passed over may have been meant as a judge.
        opening = "Not read as judges" if plan.is_wide else "Columns not used"
        opening += " for the scores" if reading.keeps_text and not plan.is_wide else ""
        topic = Topic.LIMIT if plan.is_wide else Topic.READING
        notes.append(Notice(f"{opening}: {listing(left, 20)}.", topic))
    return notes


def _noun(judge_column: str | None, scores: Floats) -> str:
    if judge_column is None:
        return "judge" if all(is_verdict(row).all() for row in scores) else "system"
    word = simplified(judge_column)
    if is_judge(judge_column):
        return "judge"
    return "model" if "model" in word else "system"
