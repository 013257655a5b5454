"""Decide how a sheet lies and what each of its columns is, before any score is read."""

from collections.abc import Collection, Sequence

from truescore.core.errors import listing
from truescore.inputs import limits, roles, schema
from truescore.inputs.options import LeaderboardReading, Reading
from truescore.inputs.request import NO_REQUEST, STEP, Request
from truescore.inputs.schema import UnclearTableError
from truescore.inputs.score_tables import layouts, wide
from truescore.inputs.score_tables.other_tables import refuse_one_score_each, refuse_votes
from truescore.inputs.score_tables.plan import Plan
from truescore.inputs.score_tables.score_columns import find_scores, find_verdicts
from truescore.inputs.tables import column_names
from truescore.inputs.tables.sheet import Expected, Labels, Sheet, simplified
from truescore.inputs.tables.summaries import without_summary_rows


def expected_table(reading: Reading, request: Request = NO_REQUEST) -> Expected:
    def check_size(header: Sequence[str], rows: int, source: str) -> None:
        long = reading.score or schema.matching(roles.SCORE, header)
        judges = 1 if long else sum(1 for name in header if name and not table.is_header(name))
        # Past the limit, the columns may yet be the examples of a few systems in rows.
        if not 0 < rows <= limits.MOST_JUDGES:
            limits.check_judges(judges, source)
        limits.check_scores(judges * rows, source)

    named = [role for role in request.columns if role.given]
    known = [*roles.SCORES, *roles.as_chosen(roles.SCORES, reading), *named]
    table = schema.expected(known, check_size, reading.sheet)
    return table


def assign_roles(
    sheet: Sheet, reading: Reading, further: Collection[str] = (), *, raw_verdicts: bool = False
) -> dict[str, str]:
    """Each role of a table of scores that a whole name fills, and its column."""
    declared = [roles.RAW_VERDICT if raw_verdicts and r is roles.SCORE else r for r in roles.SCORES]
    chosen = roles.as_chosen(declared, reading)
    ignored = schema.ignored_columns(sheet, reading.ignore)
    ignored.update(sheet.joined.get(reading.example or "", ()))
    found = schema.assign(sheet, chosen, ignored=ignored, taken=further).roles
    # Clustering by the subset or the example's id leaves that column its usual part too.
    for role in chosen if "cluster" in found else ():
        if role.name in ("subset", "example") and schema.matching(role, [found["cluster"]]):
            found.setdefault(role.name, found["cluster"])
    if "" in sheet.columns:
        found.setdefault("example", "")
    return found


def plan_reading(sheet: Sheet, reading: Reading, request: Request, *, alone: bool) -> Plan:
    """`alone` says that there is no other table, so that rows need no ids to be paired."""
    guesses = []
    is_named = reading.judge or reading.example or reading.score or request.columns
    if not is_named and (headed := layouts.with_header(sheet)):
        sheet = headed
        guesses.append(
            "The table has no header, so its columns were given these names by their content."
        )
    further = schema.assign(sheet, request.columns).roles
    like = further.get(request.verdicts_like or "")
    ignored = schema.ignored_columns(sheet, reading.ignore, must_exist=alone)
    if not (reading.score or like or schema.matching(roles.SCORE, sheet.columns)):
        refuse_votes(sheet, sheet.columns.keys() - ignored)
    if STEP in further:  # a column such as `run` then numbers no repeats
        reading = reading.model_copy(update={"ignore": (*reading.ignore, further[STEP])})
    assigned = assign_roles(sheet, reading, further.values(), raw_verdicts=like is not None)
    plan = Plan(sheet, assigned, further=further, ignored=ignored, guesses=guesses)
    _look_inside_records(plan, reading, alone=alone)
    if alone and not (like or reading.score):
        _doubt_last_resort_score(plan)
    plan.sheet = without_summary_rows(sheet, plan.roles, plan.notes)

    if alone and like is None and isinstance(reading, LeaderboardReading):
        refuse_one_score_each(plan, reading)
    if "score" in plan.roles:
        plan.scores = [plan.roles["score"]]
    elif like is not None:
        find_verdicts(plan, like, request)
    else:
        find_scores(plan, reading)
    if "example" not in plan.roles and not plan.is_turned and ("judge" in plan.roles or not alone):
        _find_ids(plan)
    if alone and not reading.judge and {"judge", "example", "repeat"} <= plan.roles.keys():
        _replace_constant_judge(plan)
    return plan


def _replace_constant_judge(plan: Plan) -> None:
    """A constant column names no systems, though a column of repeats may hide that it does not."""
    judge = plan.roles["judge"]
    for name in schema.matching_leaves(roles.JUDGE, plan.free):
        is_constant = len(Labels.of(plan.sheet.columns[judge]).names) == 1
        example = [plan.roles[role] for role in ("subset", "example") if role in plan.roles]
        if is_constant and layouts.divides(plan.sheet, name, example):
            plan.roles["judge"] = name
            plan.guesses.append(
                f"Column {judge!r} has one value throughout, so it names no systems."
            )
            return


def _look_inside_records(plan: Plan, reading: Reading, *, alone: bool) -> None:
    """Where no whole name gives the score, the last part of a dotted one may: `metrics.acc`."""
    if "score" in plan.roles:
        # Rows that can be read without a nested field are, so that it never regroups them.
        wanted = [roles.EXAMPLE] if "judge" in plan.roles or not alone else []
        if plan.roles["score"] in plan.sheet.nested:
            wanted = [roles.EXAMPLE, roles.JUDGE]
    else:
        found = schema.best_paths(roles.SCORE, plan.free)
        others = [name for name in plan.free if name not in found and "." not in name]
        is_long = "judge" in plan.roles or schema.best_paths(roles.JUDGE, plan.free)
        # `a.correct` beside `b.correct` are two systems.
        is_wide = len(found) > 1 == len(set(map(column_names.leaf, found)))
        is_wide |= len(wide.score_columns(plan.sheet, others, [])) > 1
        wanted = [roles.SCORE, *roles.SCORES] if found and (is_long or not is_wide) else []
    for role in wanted:
        # A whole record names a system less well than its field does: `model`, `model.name`.
        fields = [n for n in plan.free if n.startswith(f"{plan.roles.get(role.name)}.")]
        if getattr(reading, role.name):
            continue
        if roles.SCORE in wanted and schema.best_paths(role, fields):
            del plan.roles[role.name]
        if role.name not in plan.roles:
            found = schema.best_paths(role, plan.free)
            if len(found) > 1 and not role.groups:
                raise schema.ambiguous(role, found, plan.sheet)
            if len(found) == 1:
                plan.roles[role.name] = found[0]
                plan.guesses.append("Nested fields were matched by the ends of their paths.")


def _doubt_last_resort_score(plan: Plan) -> None:
    """A system may be called `reward` or `value`, which are last resorts for the score."""
    score = plan.roles.get("score")
    if score is None or "judge" in plan.roles or simplified(score) not in roles.SCORE.tiers[2]:
        return
    if any(column_names.leaf(name) == "completion" for name in plan.free):
        return  # one answer in a row is one system's, and its other numbers are metrics
    rivals = wide.rivals_of(plan.sheet, score, plan.free)
    if len(rivals) > 1:
        del plan.roles["score"]
        plan.guesses.append(
            f"{score!r} was read as one more system, since {listing(rivals)} hold scores like it. "
            f"If it is the only score, pass --score {score!r}."
        )
    elif rivals:
        plan.guesses.append(
            f"{rivals[0]!r} holds scores like those of {score!r}, and was not used. If the two "
            f"are systems, give {score!r} another name."
        )


def _find_ids(plan: Plan) -> None:
    ids = list(filter(column_names.is_id, plan.free))
    sizes = {name: len(Labels.of(plan.sheet.columns[name]).names) for name in plan.free}
    rows, judge = len(plan.sheet.numbers), plan.roles.get("judge")
    judges = len(Labels.of(plan.sheet.columns[judge]).names) if judge else 1
    # An example's id recurs for each judge; a request's or a run's does not.
    fitting = [name for name in ids if 0.9 * rows <= sizes[name] * judges <= 1.1 * rows]
    if len(fitting) != 1:
        likely = sorted(plan.free, key=lambda name: abs(sizes[name] * judges - rows))
        raise UnclearTableError(
            f"{plan.sheet.source}: no column is recognised as the example's id, so scores cannot "
            "be paired. Name it with --example.",
            plan.sheet.columns,
            [{"example": name} for name in likely],
        )
    plan.roles["example"] = fitting[0]
    plan.guesses.append(f"No column has a usual name for ids; {fitting[0]!r} is named like one.")
