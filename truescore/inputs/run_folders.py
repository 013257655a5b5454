"""Read runs that are kept apart, as files, folders or a dictionary, each named for its step."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from truescore.core.errors import InputError
from truescore.core.notices import Notice, Topic
from truescore.core.progress import progress
from truescore.inputs import files
from truescore.inputs.formats.runs.checks import shares_held
from truescore.inputs.long_table import LongTable, concatenate
from truescore.inputs.options import Reading
from truescore.inputs.read import Unaligned, read_unaligned
from truescore.inputs.request import STEP, Request
from truescore.inputs.sources import Located, Source, judge_names
from truescore.inputs.steps import AmbiguousStepsError, Steps, order_steps, without_step
from truescore.inputs.tables.sheet import Labels, clean
from truescore.inputs.verdicts import Origin

FEWEST_RUNS = 3
UNNAMED = "system"
CUT_SHORT = "cut short"  # the key of a further column
_LEAST_HELD = 0.9  # of what was to be run


def read_folder(
    located: Located, reading: Reading, request: Request, *, by_day: bool
) -> Unaligned | None:
    """None if no part of the files' paths is a step. Each step's files are read as one source."""
    if located.frames or len(located.paths) < 2:
        return None
    root = Path(os.path.commonpath([path.absolute().parent for path in located.paths]))
    parts = {p: files.without_ending(p.absolute().relative_to(root)).parts for p in located.paths}
    if (found := _level_of_steps(list(parts.values()))) is None:
        return None
    level, steps = found
    groups = defaultdict(list)
    for path, own in parts.items():
        label = steps.labels[steps.index[own[level]]]
        groups[label[:10] if by_day and steps.kind == "date" else label].append(path)
    # A file that names no system takes its name from what its path says besides the step.
    names = {
        path: "/".join(filter(None, [*own[:level], without_step(own[level]), *own[level + 1 :]]))
        for path, own in parts.items()
    }
    if len(set(names.values())) == 1:
        names = dict.fromkeys(names, root.name or UNNAMED)

    reads = {}
    with progress("Reading runs", len(groups), long=len(groups) > 20) as advance:
        for step, paths in groups.items():
            one = replace(located, paths=paths, named=located.named & {*paths})
            read = _read_step(one, reading, request)
            renamed = {name: names[path] for path, name in judge_names(paths).items()}
            judge = read.table.judge
            judge = judge.renamed([clean(renamed.get(name, name)) for name in judge.names])
            reads[step] = replace(read, table=replace(read.table, judge=judge))
            advance(1)
    return _joined(reads, "the names of the files or their folders")


def read_dictionary(runs: Mapping[Any, Any], reading: Reading, request: Request) -> Unaligned:
    """From each step to its run: a path, a DataFrame, or a Series indexed by example."""
    if not runs:
        raise InputError("the dictionary is empty. Give it a run for each step.")
    reads = {}
    for step, run in runs.items():
        source = {UNNAMED: run} if isinstance(run, pd.Series) else run
        read = _read_step(source, reading, request)
        table = read.table
        if len(table.judge.names) == 1 and "judge" not in table.columns.roles:
            table = replace(table, judge=table.judge.renamed([UNNAMED]))
        reads[clean(step)] = replace(read, table=table)
    return _joined(reads, "the keys of the dictionary")


def _read_step(source: Source, reading: Reading, request: Request) -> Unaligned:
    """With the rows of each system whose logs were cut short marked."""
    read = read_unaligned([source], reading, request, alone=False)
    shares, table = shares_held(read.runs, lambda run: run.system), read.table
    marks = ["cut" if shares.get(name, 1) < _LEAST_HELD else "" for name in table.judge.names]
    if not any(marks):
        return read
    further = table.further | {CUT_SHORT: table.judge.renamed(marks)}
    return replace(read, table=replace(table, further=further))


def _level_of_steps(paths: Sequence[tuple[str, ...]]) -> tuple[int, Steps] | None:
    """The first part of the paths that has an order; or a later one, if it spans several days."""
    found = []
    for level in range(min(map(len, paths))):
        if len(names := sorted({own[level] for own in paths})) > 1:
            try:
                found.append((level, order_steps(names)))
            except AmbiguousStepsError:
                raise
            except InputError:
                continue
    for level, steps in found[1:]:  # llama-2/2026-01-05.csv, beside llama-3/2026-01-05.csv
        days = {(own[found[0][0]], steps.labels[steps.index[own[level]]][:10]) for own in paths}
        if steps.kind == "date" and len(days) >= FEWEST_RUNS * len(found[0][1].labels):
            return level, steps
    return found[0] if found else None


def _joined(reads: Mapping[str, Unaligned], named_by: str) -> Unaligned:
    def dated(step: str, table: LongTable) -> LongTable:
        return replace(
            table, further=table.further | {STEP: Labels.constant(step, len(table.score))}
        )

    def united(part: str) -> tuple[Any, ...]:
        return tuple(sorted({x for read in reads.values() for x in getattr(read.origin, part)}))

    table = concatenate([dated(step, read.table) for step, read in reads.items()])
    table.notes.append(Notice(f"The steps were taken from {named_by}.", Topic.READING))
    origin = Origin("", united("source"), united("files"), united("remote"), united("notices"))
    return Unaligned(table, origin, tuple(run for read in reads.values() for run in read.runs))
