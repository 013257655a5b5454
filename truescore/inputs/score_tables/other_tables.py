"""Refuse tables that would pass for scores of examples: votes, and published totals."""

import re
import shlex
from collections.abc import Collection
from dataclasses import replace

from truescore.core.errors import InputError
from truescore.core.names import words
from truescore.inputs import limits, roles, schema
from truescore.inputs.options import Reading
from truescore.inputs.score_tables.plan import Plan
from truescore.inputs.tables.scores import is_text, is_verdict, parse_labels
from truescore.inputs.tables.sheet import Labels, Sheet

SUMMARY_HINT = (
    "To rank published scores, pass --sample-size N, with the number of examples behind each "
    "score or the column that holds it."
)


def refuse_votes(sheet: Sheet, header: Collection[str]) -> None:
    """With no column of scores, any column of numbers beside the votes would be ranked."""
    if not schema.fits(roles.VOTES, header):
        return
    # Under a plain winner, `model_a` and `model_b` may be two systems' scores.
    is_named = is_text(sheet.columns[schema.matching(roles.MODEL_A, header)[0]])
    if is_named or schema.fits([replace(roles.WINNER, usual="")], header):
        otherwise = "To rank other columns, leave the winner out with --ignore."
        raise schema.other_kind("battles", sheet.source, otherwise)


def refuse_one_score_each(plan: Plan, reading: Reading) -> None:
    """A published leaderboard must not pass for one system's examples."""
    sheet, rows = plan.sheet, len(plan.sheet.numbers)
    if not 1 < rows <= limits.MOST_JUDGES or reading.example:
        return
    listed = schema.matching(roles.LISTED_JUDGE, plan.free)
    if not (systems := plan.roles.get("judge", next(iter(listed), None))):
        return
    own = [systems, plan.roles.get("example", systems)]  # a row's id is as unique as its name
    if any(len({*Labels.of(sheet.columns[name]).names} - {""}) < rows for name in own):
        return
    if not is_text(sheet.columns[systems]):
        return
    numeric = [name for name in plan.free if not is_text(sheet.columns[name])]
    errors = schema.matching(roles.STANDARD_ERROR, numeric)
    beside = errors + [n for n in numeric if words(n) in ("n", "rank", "sample_size")]
    scores = [plan.roles["score"]] if "score" in plan.roles else [*{*numeric} - {*beside}]
    if len(scores) != 1:
        return
    if "judge" not in plan.roles:
        # `name` may as well be that of a test, unless the other columns say otherwise.
        is_total = beside or re.search(r"accuracy|^acc$|rate$", words(scores[0]))
        is_graded = not is_verdict(parse_labels(Labels.of(sheet.columns[scores[0]]))).all()
        if "example" in plan.roles or not (is_graded and (is_total or systems.lower() != "name")):
            return
    raise InputError(
        f"{sheet.source}: each of the {rows:,} names in {systems!r} has one score, so this is a "
        f"summary, with no scores of single examples. {SUMMARY_HINT} If its rows are one system's "
        f"examples, pass --example {shlex.quote(systems)}."
    )
