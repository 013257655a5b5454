"""Decide which column plays which part."""

from collections.abc import Collection, Sequence

from truescore.core.errors import InputError, listing, nearest
from truescore.inputs import limits
from truescore.inputs.options import Reading
from truescore.inputs.request import NO_REQUEST, Request
from truescore.inputs.tables.column_names import leaf, words
from truescore.inputs.tables.mends import UnclearTableError
from truescore.inputs.tables.sheet import Expected, Sheet, simplified

# For each role, its own name wins, then the usual names, then the last resorts.
_USUAL = {
    "judge": "model system judge_name judge_id model_name model_id system_name reward_model "
    "evaluator annotator rater | method generator",
    "example": "id example_id question_id item item_id sample sample_id doc_id prompt_id "
    "instance_id problem_id task_id case_id test_id qid uid "
    "| question prompt instruction | idx index",
    "subset": "task category subject subset_name task_name domain "
    "| dataset benchmark section topic",
    "score": "correct is_correct verdict result results accuracy acc pass passed success outcome "
    "| value reward rating grade",
    "cluster": "cluster_id",
    "repeat": "epoch order trial replicate repetition attempt | run run_id seed",
}
NAMES = {
    role: [[role], *(tier.split() for tier in names.split("|"))] for role, names in _USUAL.items()
}
_ALL_NAMES = {name for tiers in NAMES.values() for tier in tiers for name in tier}
_RAW_VERDICTS = [
    ["verdict"],
    ["pick", "prediction", "predicted", "judgment", "judgement", "choice"],
]
CLUSTER_KEYWORDS = ("rewardbench", "none")


def is_usual_name(name: str) -> bool:
    return simplified(name) in _ALL_NAMES


def has_usual(header: Collection[str], role: str) -> bool:
    return any(simplified(name) in tier for tier in NAMES[role] for name in header)


def like_role(role: str, header: Collection[str]) -> list[str]:
    """The columns whose name, or the end of whose dotted path, is usual for a role; best first."""
    return [name for tier in NAMES[role] for name in sorted(header) if leaf(name) in tier]


def by_leaf(role: str, header: Collection[str]) -> list[str]:
    """The dotted paths that end in a usual name for a role, if several are of equal standing."""
    paths = sorted(name for name in header if "." in name)
    # `model.name` is as good as `model_name`.
    tiers = (
        [path for path in paths if {leaf(path), "_".join(words(path).split("_")[-2:])} & {*tier}]
        for tier in NAMES[role]
    )
    return next(filter(None, tiers), [])


def named_column(wanted: str, header: Collection[str], source: str, flag: str) -> str:
    """The column that the user named, allowing for case, spacing, and the end of a dotted path."""
    if wanted in header:
        return wanted
    matches = [name for name in header if simplified(name) == simplified(wanted)] or [
        name for name in header if simplified(name).endswith("." + simplified(wanted))
    ]
    if len(matches) == 1:
        return matches[0]
    raise InputError(
        f"{source}: there is no column {wanted!r} for --{flag}; the columns are "
        f"{listing(header, 20)}. {nearest(wanted, header)}"
    )


def ambiguous(
    matches: Collection[str], header: Collection[str], source: str, flag: str
) -> UnclearTableError:
    return UnclearTableError(
        f"{source}: the columns {listing(matches)} could each be the {flag}. "
        f"Choose one with --{flag}.",
        header,
        [{flag: name} for name in matches if flag in NAMES],
    )


def usual_column(
    tiers: Sequence[Sequence[str]], header: Collection[str], source: str, flag: str
) -> str | None:
    for tier in tiers:
        matches = sorted(name for name in header if simplified(name) in tier)
        if len(matches) > 1:
            raise ambiguous(matches, header, source, flag)
        if matches:
            return matches[0]
    return None


def ignored_columns(sheet: Sheet, reading: Reading, *, must_exist: bool = False) -> set[str]:
    """Those that `--ignore` names. Naming a nested record names all its fields."""
    ignored = set()
    for wanted in reading.ignore:
        plain = simplified(wanted)
        found = {name for name in sheet.columns if simplified(name) == plain}
        found |= {name for name in sheet.nested if simplified(name).startswith(f"{plain}.")}
        found = found or {name for name in sheet.nested if simplified(name).endswith(f".{plain}")}
        if must_exist and not found:
            found = {named_column(wanted, sheet.columns, sheet.source, "ignore")}
        ignored |= found
    return ignored


def assign_roles(
    sheet: Sheet,
    reading: Reading,
    further: Collection[str] = (),
    *,
    raw_verdicts: bool = False,
) -> dict[str, str]:
    """Each role that the table fills, and its column. A `further` one can only group rows."""
    header, source = sheet.columns, sheet.source
    declined = {
        role for role in ("subset", "cluster", "repeat") if getattr(reading, role) == "none"
    }
    if reading.cluster in CLUSTER_KEYWORDS:
        declined.add("cluster")
    roles = {
        role: named_column(wanted, header, source, role)
        for role in NAMES
        if role not in declined and (wanted := getattr(reading, role))
    }
    if len(set(roles.values())) < len(roles) - (roles.get("cluster") in _other(roles)):
        raise InputError(f"{source}: one column is named for two parts. Give each its own.")
    ignored = ignored_columns(sheet, reading)
    ignored.update(sheet.joined.get(roles.get("example", ""), ()))
    for role, tiers in NAMES.items():
        free = [n for n in header if n not in roles.values() and n not in ignored]
        if role in ("judge", "example", "score"):
            free = [name for name in free if name not in further]
        if role == "score" and raw_verdicts:
            tiers = [*_RAW_VERDICTS, *tiers]
        open_ = role not in roles and role not in declined
        try:
            if open_ and (column := usual_column(tiers, free, source, role)):
                roles[role] = column
        except UnclearTableError as error:
            error.columns = list(header)
            raise
    # Clustering by the subset or the example's id leaves that column its usual part too.
    if (shared := roles.get("cluster")) is not None:
        for role in {"subset", "example"} - roles.keys() - declined:
            if usual_column(NAMES[role], [shared], source, role):
                roles[role] = shared
    if "example" not in roles and "" in header:
        roles["example"] = ""
    return roles


def _other(roles: dict[str, str]) -> list[str]:
    return [column for role, column in roles.items() if role != "cluster"]


def expected_table(reading: Reading, request: Request = NO_REQUEST) -> Expected:
    given = {simplified(name) for role in NAMES if (name := getattr(reading, role))}
    given |= {simplified(wanted.column) for wanted in request.columns if wanted.column}
    score_names = {name for tier in NAMES["score"] for name in tier}

    def is_header(name: str) -> bool:
        return simplified(name) in _ALL_NAMES or simplified(name) in given

    def check_size(header: Sequence[str], rows: int, source: str) -> None:
        long = reading.score or any(simplified(name) in score_names for name in header)
        judges = 1 if long else sum(1 for name in header if name and not is_header(name))
        # Past the limit, the columns may yet be the examples of a few systems in rows.
        if not 0 < rows <= limits.MOST_JUDGES:
            limits.check_judges(judges, source)
        limits.check_scores(judges * rows, source)

    return Expected(is_header, check_size, reading.sheet)
