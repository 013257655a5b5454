"""What the rows of a table of scores visibly share. `inputs/groups.py` makes units of it."""

import re

import numpy as np
import pandas as pd

from truescore.core.arrays import Ints
from truescore.core.groups import shared_thing
from truescore.core.names import words
from truescore.inputs.groups import shared_by_ids, shared_columns, what_is_shared
from truescore.inputs.questions import fingerprints
from truescore.inputs.score_tables.plan import Plan
from truescore.inputs.tables.column_names import leaf, pattern
from truescore.inputs.tables.sheet import Labels

_TRY = re.compile(
    r"(sample|try|attempt|rollout|generation|completion|response|candidate|turn|step)"
    r"(_(id|idx|index|no|number))?"
)
_ROW_ID = re.compile(r"id|idx|index|uid|uuid|row|")
_TASK = re.compile(r"task(_name)?")
_CATEGORY = re.compile(
    r"(.+_)?(subset|category|subject|domain|dataset|benchmark|section|topic|split|suite|type|level"
    r"|difficulty|source|config|year|file|folder)(_(name|id))?"
)
# Subsets that pose the same problems in another form.
_VERSION = re.compile(r"lang|language|locale|paraphrase|perturbation|translation")
_FEWEST_PROBLEMS, _PLAINLY_PROBLEMS = 5, 10


def shared_in(plan: Plan, labels: dict[str, Labels], *, named_subset: bool) -> dict[str, Ints]:
    """By column, the likeliest unit first: a hash for each of the sheet's rows, or 0."""
    if plan.is_turned:
        return {}
    example, subset = plan.roles.get("example"), plan.roles.get("subset")
    tasks = [*plan.free, *([subset] if subset and not named_subset else [])]
    columns = {name: Labels.of(plan.sheet.columns[name]) for name in shared_columns(plan.free)}
    found = _parts_of_id(plan, labels)
    # A question's number within its passage is no question.
    for name in sorted(columns, key=lambda name: _is_position(name, columns[name])):
        found.setdefault(name, _hashed(name, columns[name], labels["subset"], subset))
    for name in tasks:
        if _TASK.fullmatch(leaf(name)) and _holds_problems(plan, name, example or "", labels):
            found[name] = fingerprints(Labels.of(plan.sheet.columns[name]))
    if example is None:
        return found
    ids = labels["example"]
    if subset and (_VERSION.fullmatch(leaf(subset)) or _is_text(example, ids)):
        found.setdefault(example or "index", fingerprints(ids))
    return found | shared_by_ids(ids)


def grouping_columns(shared: dict[str, Ints], labels: dict[str, Labels]) -> list[str]:
    """Those that put some examples together but not all, and so are of use."""
    if not shared or "example" not in labels:
        return []
    ids, subsets = labels["example"], labels["subset"]
    examples = len(pd.unique(subsets.codes.astype(np.intp) * len(ids.names) + ids.codes))
    return [name for name, hashes in shared.items() if 1 < len(pd.unique(hashes)) < examples]


def _parts_of_id(plan: Plan, labels: dict[str, Labels]) -> dict[str, Ints]:
    """Of the columns that make an id together, those that name neither a category nor a try."""
    parts = plan.sheet.joined.get(plan.roles.get("example", ""), ())
    cells = {name: Labels.of(plan.sheet.columns[name]) for name in parts}
    categories = [name for name in parts if _CATEGORY.fullmatch(words(name))]
    within = [
        name for name in parts if _TRY.fullmatch(words(name)) or _VERSION.fullmatch(words(name))
    ]
    rest = [name for name in parts if name not in (*categories, *within)]
    found = {}
    for name in rest:
        # The last of `repo,issue` only numbers the examples of the first.
        is_outer = bool(within) or name != rest[-1]
        is_many = len(cells[name].names) >= _FEWEST_PROBLEMS
        if _TASK.fullmatch(words(name)):
            is_many = _holds_problems(plan, name, parts[-1], labels)
        if shared_thing(name) or (is_outer and is_many):
            found[name] = fingerprints(cells[name])
            for category in categories:
                found[name] = _within(found[name], cells[category])
    queries = [name for name in found if shared_thing(name) == "query"]
    return {name: found[name] for name in (*queries, *found)}


def _holds_problems(plan: Plan, column: str, example: str, labels: dict[str, Labels]) -> bool:
    """Whether the values of `task` are problems, as `HumanEval/7` is, and not benchmarks."""
    tasks = Labels.of(plan.sheet.columns[column])
    count, is_numbered = len(tasks.names), _is_numbered(tasks)

    def each_has(other: Labels) -> float:
        keys = [tasks.codes, *([labels["judge"].codes] if "judge" in labels else [])]
        return float(pd.Series(other.codes).groupby(keys).nunique().mean())

    if _TRY.fullmatch(leaf(example)):
        fits = count >= _FEWEST_PROBLEMS and (is_numbered or count >= each_has(labels["example"]))
    else:
        fits = bool(_ROW_ID.fullmatch(leaf(example))) and count >= _PLAINLY_PROBLEMS and is_numbered
    asked = (name for name in plan.free if shared_thing(name) in ("question", "problem", "input"))
    return fits and all(each_has(Labels.of(plan.sheet.columns[name])) < 2 for name in asked)


def _is_numbered(cells: Labels) -> bool:
    """As `sums/0` and `sums/1` are, and `gsm8k` and `squad2` are not."""
    shapes = list(map(pattern, cells.names))
    return all("#" in shape for shape in shapes) and len(set(shapes)) <= len(shapes) / 2


def _is_position(name: str, cells: Labels) -> bool:
    is_id = words(name).endswith("id")
    return shared_thing(name) == "question" and not is_id and all(map(str.isdigit, cells.names))


def _is_text(column: str, ids: Labels) -> bool:
    return bool(shared_thing(column)) and all(name.count(" ") > 1 for name in ids.names[:20])


def _hashed(name: str, cells: Labels, subsets: Labels, subset_column: str | None) -> Ints:
    """Numbers that start again in each subset mean another thing in each."""
    hashes = what_is_shared(name, cells)
    if not subset_column or _VERSION.fullmatch(leaf(subset_column)):
        return hashes
    if not all(map(str.isdigit, cells.names)):
        return hashes
    lowest = pd.Series(np.array(cells.names, dtype=float)[cells.codes]).groupby(subsets.codes).min()
    return _within(hashes, subsets) if lowest.nunique() == 1 else hashes


def _within(hashes: Ints, outer: Labels) -> Ints:
    return np.where(
        hashes == 0, 0, pd.util.hash_array(hashes).astype(np.intp) ^ fingerprints(outer)
    )
