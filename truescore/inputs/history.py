"""Read many runs over time, of one system or several, and align them all by example."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from truescore.core.arrays import Bools, Ints
from truescore.core.errors import InputError, listing
from truescore.core.names import included
from truescore.core.notices import Notice, Topic
from truescore.core.privacy import public_name
from truescore.core.results import Provenance
from truescore.inputs import roles
from truescore.inputs.align import align, merge_spellings
from truescore.inputs.cells import Cells
from truescore.inputs.long_table import ONE_JUDGE, LongTable
from truescore.inputs.options import HistoryReading
from truescore.inputs.read import Unaligned, read_unaligned
from truescore.inputs.request import STEP, Request, named_role
from truescore.inputs.run_folders import (
    CUT_SHORT,
    FEWEST_RUNS,
    UNNAMED,
    read_dictionary,
    read_folder,
)
from truescore.inputs.sources import Source, locate
from truescore.inputs.steps import AmbiguousStepsError, Steps, order_steps
from truescore.inputs.tables.sheet import Labels
from truescore.inputs.verdicts import Origin, Verdicts

SERIES_HINT = Notice(
    "These look like runs in order. `truescore history` finds when the score changed, which "
    "examples broke, and which run is best.",
    Topic.WARNING,
)
_BY_DAY = "day"


@dataclass(frozen=True)
class History:
    """Each row of `verdicts` is one run: a system at a step."""

    verdicts: Verdicts
    systems: list[str]
    steps: Steps
    system: Ints  # of each row
    step: Ints
    cut_short: Bools  # its logs lack much of what was to be run
    column: str  # that held the steps, if one did
    noun: str

    @property
    def origin(self) -> Origin:
        return self.verdicts.origin

    @property
    def provenance(self) -> Provenance:
        return self.verdicts.provenance

    def rows_of(self, system: int) -> Ints:
        """In the order of their steps."""
        rows = np.flatnonzero(self.system == system)
        return rows[np.argsort(self.step[rows])]


def read_history(sources: Sequence[Source], reading: HistoryReading) -> History:
    # `--judge model,format` names a system by several columns.
    judge, *variants = (part.strip() for part in (reading.judge or "").split(","))
    plain = reading.model_copy(update={"judge": judge or None, "include": ()})
    request = Request(tuple(named_role(f"judge {v}", "judge", v, text=True) for v in variants))
    try:
        read, in_table = _read_runs(sources, plain, request)
    except InputError as error:
        # A reader's advice is a whole `report` command, in which only the options matter here.
        if "truescore report " in str(error):
            error.args = (f"{error}\nGive `truescore history` the same options.",)
        raise
    where, column = listing(read.origin.files, 3), read.table.columns.further.get(STEP, "")
    table = _with_variants(request.complete(read.table, reading.no_score), variants)
    if STEP not in table.further:
        table = _judges_as_steps(table, where)
    if reading.include:
        table = table.only(included(dict(enumerate(table.judge.names)), reading.include, where))
    named = table.text(STEP)
    try:
        steps = order_steps(named.names, column)
    except InputError as error:
        advice = "" if isinstance(error, AmbiguousStepsError) else " Name another with --step."
        raise InputError(f"{where}, column {column!r}: {error}{advice}") from None
    step = np.array([steps.index[name] for name in named.names], dtype=np.intp)[named.codes]
    table = _joined_successors(table, step, in_table=in_table)
    systems, _ = merge_spellings(table.judge)

    keys = systems.codes.astype(np.intp) * len(steps.labels) + step
    present = np.bincount(keys) > 0
    system_of, step_of = np.divmod(np.flatnonzero(present), len(steps.labels))
    _refuse_too_few(int(np.bincount(system_of).max()), where)
    labels = [public_name(label) for label in steps.labels]
    names = [f"{systems.names[s]} at {labels[t]}" for s, t in zip(system_of, step_of, strict=True)]
    runs = Labels((np.cumsum(present) - 1)[keys], names).renamed()
    aligned = replace(table, judge=runs, further={}, noun="run")
    _refuse_two_at_a_step(aligned, where, reading)
    verdicts = align(aligned, read.origin, reading, of_runs=True)
    position = {name: at for at, name in enumerate(names)}
    rows = [position[name] for name in verdicts.judges]
    noun = "system" if table.noun == "judge" and "judge" not in table.columns.roles else table.noun
    steps = replace(steps, labels=labels)
    cut = np.zeros(len(names), dtype=bool)
    if CUT_SHORT in table.further:
        cut[(np.cumsum(present) - 1)[keys[table.text(CUT_SHORT).where(bool)]]] = True
    history = History(
        verdicts, systems.names, steps, system_of[rows], step_of[rows], cut[rows], column, noun
    )
    return _with_breaks_checked(history, where)


def with_series_hint(table: LongTable) -> LongTable:
    """For a leaderboard, whose judges or repeats may really be runs in order."""
    if _is_series(table.judge.names) or (table.repeat and _is_series(table.repeat.names, False)):
        return replace(table, notes=[*table.notes, SERIES_HINT])
    return table


def _is_series(names: Sequence[str], or_epochs: bool = True) -> bool:
    """Whether these names are plainly dates or checkpoints. As a repeat, an epoch is a try."""
    words = ("step", "checkpoint", "ckpt", "night", *["epoch"] * or_epochs)
    with suppress(InputError):
        is_worded = all(any(word in name.casefold() for word in words) for name in names)
        steps = order_steps(names)
        # Models carry dates too: gpt-4o-2024-08-06 beside claude-3-haiku-20240307.
        alike = len({"".join(c for c in name if not c.isdigit()) for name in names}) == 1
        return len(steps.labels) >= FEWEST_RUNS and alike and (steps.kind == "date" or is_worded)
    return False


def _read_runs(
    sources: Sequence[Source], reading: HistoryReading, request: Request
) -> tuple[Unaligned, bool]:
    """The rows, and whether their steps are to be found inside a table."""
    if len(sources) == 1 and isinstance(sources[0], Mapping):
        return read_dictionary(sources[0], reading, request), False
    located, by_day = locate(sources), reading.step == _BY_DAY
    by_name = reading.step is None or by_day
    if by_name and (read := read_folder(located, reading, request, by_day=by_day)):
        return read, False
    (role,) = roles.as_chosen([roles.STEP], reading)
    role = replace(role, required=bool(role.given))
    request = replace(request, columns=(role, *request.columns))
    read = read_unaligned([located], reading, request)
    table = request.complete(read.table, reading.no_score) if role.required else read.table
    if located.frames and table.format == ONE_JUDGE and len(table.judge.names) == 1:
        table = replace(table, judge=table.judge.renamed([UNNAMED]))
    return replace(read, table=table), True


def _with_variants(table: LongTable, columns: Sequence[str]) -> LongTable:
    judge = table.judge
    for column in columns:
        variant = table.text(f"judge {column}")
        names = [f"{name} ({v})" if v else name for name in judge.names for v in variant.names]
        codes = judge.codes.astype(np.intp) * len(variant.names) + variant.codes
        judge = Labels(codes, names).pruned().renamed()
    return replace(table, judge=judge)


def _judges_as_steps(table: LongTable, where: str) -> LongTable:
    """With no column of steps, each run may be a column of scores, or be named as a system."""
    if len(names := table.judge.names) == 1:
        raise InputError(
            f"{where}: this is one run, and a history needs {FEWEST_RUNS} or more. Give a folder "
            "of runs, or name the column of steps, dates or versions with --step."
        )
    _refuse_too_few(len(names), where)
    try:
        order_steps(names)
    except InputError as error:
        raise InputError(
            f"{where}: {error} Name each run's file for its date or number, or name a column of "
            "steps with --step."
        ) from None
    note = Notice(f"The names {listing(names, 3)} were read as steps of one system.", Topic.GUESS)
    return replace(
        table,
        judge=Labels.constant(UNNAMED, len(table.score)),
        further=table.further | {STEP: table.judge},
        notes=[*table.notes, note],
    )


def _joined_successors(table: LongTable, step: Ints, *, in_table: bool) -> LongTable:
    """Checkpoints each have a name of their own, and a nightly job's model may be replaced."""
    judge = table.judge
    if len(judge.names) == 1:
        return table
    first, last = np.full(len(judge.names), step.max()), np.zeros(len(judge.names), step.dtype)
    np.minimum.at(first, judge.codes, step)
    np.maximum.at(last, judge.codes, step)
    order = np.argsort(first)
    if (first[order][1:] <= last[order][:-1]).any() or (in_table and (first < last).any()):
        return table
    names = [judge.names[at] for at in order]
    text = f"The names {listing(names, 3)} follow each other, and were read as one system."
    notes = [*table.notes, Notice(text, Topic.GUESS)]
    return replace(table, judge=Labels.constant(UNNAMED, len(step)), notes=notes)


def _with_breaks_checked(history: History, where: str) -> History:
    """Each example is compared only with itself, so no change shows in a run of all new ones."""
    verdicts, held = history.verdicts, ~np.isnan(history.verdicts.scores)
    follows, is_new = np.zeros((2, len(held)), dtype=bool)
    for system in range(len(history.systems)):
        rows = history.rows_of(system)
        rows = rows[held[rows].any(axis=1) & ~history.cut_short[rows]]
        seen = np.logical_or.accumulate(held[rows])
        follows[rows[1:]], is_new[rows[1:]] = True, ~(held[rows[1:]] & seen[:-1]).any(axis=1)
    if not is_new.any():
        return history
    order = np.argsort(history.step, kind="stable")
    breaks = [verdicts.judges[row] for row in order[is_new[order]]]
    last = follows & (history.step == history.step.max())
    if 2 * is_new.sum() > follows.sum() or (last.any() and is_new[last].all()):
        raise InputError(
            f"{where}: no example of the run {breaks[-1]!r} is in an earlier run, so a change "
            "there cannot be seen. An example needs the same id in every run: name the column "
            "of such ids with --example. If the examples were replaced, start a new history."
        )
    text = (
        f"No change can be seen at {listing(breaks, 3)}, where no example is in an earlier run. "
        "Check that the ids stayed the same."
    )
    notices = (*verdicts.origin.notices, Notice(text, Topic.WARNING))
    origin = replace(verdicts.origin, notices=notices)
    return replace(history, verdicts=replace(verdicts, origin=origin))


def _refuse_too_few(runs: int, where: str) -> None:
    if runs < FEWEST_RUNS:
        advice = " For two runs, use `truescore compare BASELINE CANDIDATE`." if runs == 2 else ""
        raise InputError(
            f"{where}: a history needs {FEWEST_RUNS} or more runs of a system, and this has "
            f"{runs}.{advice}"
        )


def _refuse_two_at_a_step(table: LongTable, where: str, reading: HistoryReading) -> None:
    if not (clash := Cells(table, where).clash()):
        return
    advice = "If they are tries of one system, name the column that numbers them with --repeat."
    if unused := table.columns.unused:
        judge = table.columns.roles.get("judge")
        advice += (
            f" If they are different systems, name the column with --judge "
            f"{f'{reading.judge or judge},' if judge else ''}COLUMN; if different steps, with "
            f"--step. The columns not used are {listing(unused)}."
        )
    raise InputError(f"{clash.partition(' Remove one')[0]} That is two runs at one step. {advice}")
