"""Find the scores, or the verdicts, of a table in which no column has a name for them."""

from collections.abc import Callable, Collection

import numpy as np

from truescore.core.errors import InputError
from truescore.inputs.options import Reading
from truescore.inputs.request import Request
from truescore.inputs.schema import UnclearTableError
from truescore.inputs.score_tables import layouts, wide
from truescore.inputs.score_tables.other_tables import SUMMARY_HINT
from truescore.inputs.score_tables.plan import Plan
from truescore.inputs.tables import column_names
from truescore.inputs.tables.scores import GOLD_HINT, is_text
from truescore.inputs.tables.sheet import Labels, Sheet, simplified
from truescore.inputs.tables.summaries import without_summary_systems


def find_verdicts(plan: Plan, like: str, request: Request) -> None:
    sheet = plan.sheet
    columns = [
        name
        for name in plan.free
        if not (column_names.is_measure(name) or column_names.is_id(name))
    ]
    if "judge" not in plan.roles:
        plan.scores = _columns_like(
            sheet, like, wide.possible_judges(sheet, columns), request.meaning
        )
    if not plan.scores:
        raise UnclearTableError(
            f"{sheet.source}: no column is recognised as the verdicts to compare with {like!r}. "
            "Name it with --score.",
            sheet.columns,
            [{"score": name} for name in _columns_like(sheet, like, columns, request.meaning)],
        )


def _columns_like(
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


def find_scores(plan: Plan, reading: Reading) -> None:
    """With no score column, there is a column for each system, or else for each example."""
    sheet = plan.sheet
    candidates = wide.possible_judges(sheet, plan.free)
    scores = wide.score_columns(sheet, plan.free, plan.guesses)

    def suggestions() -> list[dict[str, str]]:
        numeric = scores or [name for name in plan.free if not is_text(sheet.columns[name])]
        return [{"score": name} for name in wide.likeliest_scores(sheet, numeric)]

    systems = None if reading.example else layouts.systems_in_rows(sheet, plan.roles, scores)
    if systems is not None:
        plan.roles.pop("example", None)
        plan.roles["judge"] = systems
        plan.sheet = without_summary_systems(sheet, systems, plan.notes)
        scores = layouts.example_columns(scores)
        plan.guesses.append(
            "The table seems to have a row for each system and a column for each example, so it "
            "was turned. If each row is an example, name the column of ids with --example."
        )
    elif "judge" in plan.roles:
        raise UnclearTableError(
            f"{sheet.source}: column {plan.roles['judge']!r} names the judges, but no column is "
            "recognised as the score. Name it with --score. There must be a row for each judge "
            f"and example; averages alone cannot be tested in pairs. {SUMMARY_HINT} {GOLD_HINT}",
            sheet.columns,
            [{"ignore": plan.roles["judge"]}, *suggestions()]
            if _is_a_grader(plan, scores)
            else suggestions(),
        )
    elif not scores or ("example" not in plan.roles and len(scores) == 1 < len(candidates)):
        raise UnclearTableError(
            f"{sheet.source}: the columns are not recognised. The table needs a header, and "
            "either judge, example and score columns or a column of scores for each judge. Name "
            f"them with --judge, --example and --score. {GOLD_HINT}",
            sheet.columns,
            [{**_likely_judge(plan), **flags} for flags in suggestions()],
        )
    elif "example" not in plan.roles and all(n.replace(".", "").isdigit() for n in scores):
        raise InputError(f"{sheet.source}: the table seems to have no header. Add one.")
    else:
        wide.refuse_metrics(sheet, scores)
        if len(scores) > len(sheet.numbers) and not plan.roles.get("example"):
            plan.guesses.append("There are more columns than rows; is each row really an example?")
    plan.scores = scores


def _is_a_grader(plan: Plan, scores: list[str]) -> bool:
    """Whether the judge column only says who graded the systems of a wide table."""
    is_constant = len(Labels.of(plan.sheet.columns[plan.roles["judge"]]).names) == 1
    return is_constant and len(scores) > 1 and "judge" in simplified(plan.roles["judge"])


def _likely_judge(plan: Plan) -> dict[str, str]:
    """Of columns of text with unknown names, the one with the fewest values that varies."""
    columns = plan.sheet.columns
    sizes = {c: len(Labels.of(columns[c]).names) for c in plan.free if is_text(columns[c])}
    few = [name for name, size in sizes.items() if 1 < size <= len(plan.sheet.numbers) / 2]
    return {"judge": min(few, key=sizes.__getitem__)} if len(few) > 1 else {}
