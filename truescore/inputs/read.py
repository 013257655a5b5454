"""Read any mix of result files into Verdicts, recognising each file's format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice
from truescore.core.progress import progress
from truescore.inputs import files, limits
from truescore.inputs.align import align
from truescore.inputs.formats import (
    inspect_logs,
    lm_eval_logs,
    promptfoo_logs,
    rewardbench_files,
    runs,
)
from truescore.inputs.included import select
from truescore.inputs.long_table import ONE_JUDGE, LongTable, concatenate
from truescore.inputs.options import Reading
from truescore.inputs.sources import Located, Source, are_named_by_path, judge_names, locate
from truescore.inputs.tables import roles
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.shapes import to_long_table
from truescore.inputs.tables.sheet import Sheet
from truescore.inputs.verdicts import Verdicts


@dataclass
class _Sorted:
    """The files, by format."""

    logs: list[runs.Run] = field(default_factory=list)
    results: list[rewardbench_files.ResultFile] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)


def read_verdicts(sources: Sequence[Source], reading: Reading) -> Verdicts:
    located = locate(sources, reading.include)
    where = listing(located.origin.files, 3)
    table = concatenate(_long_tables(located, reading, where))
    if reading.include:
        table = _only(table, select(dict(enumerate(table.judge.names)), reading.include, where))
    verdicts = align(table, located.origin, reading)
    if reading.cluster in roles.CLUSTER_KEYWORDS:
        return verdicts.with_clustering(reading.cluster)
    return verdicts


def _long_tables(located: Located, reading: Reading, where: str) -> list[LongTable]:
    names = judge_names(located.paths)
    paths = located.paths
    if are_named_by_path(paths):
        paths = select(names, reading.include, where)
        limits.check_judges(len(paths), where)
    found = _sort_by_format(paths, names, located.named)

    tables = []
    if found.logs:
        tables.append(runs.combine(found.logs, reading.score))
    if found.results:
        tables.append(rewardbench_files.combine(found.results))
    if tables:
        _refuse_column_options(reading, tables[0].format, where, has_metrics=bool(found.logs))
        # A folder of logs also holds manifests and summaries.
        if others := [path for path in found.tables if path not in located.named]:
            skipped = listing(sorted({path.name for path in others}))
            tables[0].notes.append(
                Notice(f"Files that are not {tables[0].format} were skipped: {skipped}.")
            )
        found.tables = [path for path in found.tables if path in located.named]

    expected = roles.expected_table(reading)
    alone = len(found.tables) + len(located.frames) + len(tables) == 1
    for path in found.tables:
        sheet = _with_path_columns(load_sheet(path, expected), path, reading)
        tables.append(to_long_table(sheet, reading, name=names[path], alone=alone))
        limits.check_scores(sum(len(table.score) for table in tables), where)
    if tables and all(table.format == ONE_JUDGE for table in tables):
        _refuse_grid(found.tables, where)
    for frame in located.frames:
        tables.append(
            to_long_table(load_sheet(frame, expected), reading, name="judge", alone=alone)
        )
    if not tables:
        raise InputError(
            f"{where}: this is lm-evaluation-harness's summary, and no samples_*.jsonl is beside "
            "it. Run the harness again with --log_samples."
        )
    return tables


def _with_path_columns(sheet: Sheet, path: Path, reading: Reading) -> Sheet:
    """`--judge` and `--subset` may name the file or its folder in place of a column."""
    parts = {"file": files.without_ending(path).name, "folder": path.absolute().parent.name}
    added = {
        key: pd.Series(value, range(len(sheet.numbers)), dtype="category")
        for key, value in parts.items()
        if key in (reading.judge, reading.subset)
    }
    return replace(sheet, columns=added | sheet.columns)


def _refuse_grid(paths: list[Path], where: str) -> None:
    """In MODEL/TASK.csv, the files are not judges, and nothing says which part is."""
    folders, names = {path.parent for path in paths}, {path.name for path in paths}
    if len(folders) > 1 and 1 < len(names) < len(paths):
        raise InputError(
            f"{where}: several folders hold files of the same names ({listing(sorted(names), 3)}), "
            "so it is unclear which are judges. Pass --judge folder --subset file, or the reverse."
        )


def _sort_by_format(paths: list[Path], names: dict[Path, str], named: set[Path]) -> _Sorted:
    found, queue = _Sorted(), list(paths)
    with progress("Reading files", len(paths), long=len(paths) > 20) as advance:
        for path in queue:
            if files.ending(path) == ".eval":
                found.logs += inspect_logs.read_archive(path)
            elif lm_eval_logs.recognises(path):
                found.logs += lm_eval_logs.read_samples(path)
            elif files.ending(path) != ".json" or path.is_dir():
                found.tables.append(path)
            elif rewardbench_files.recognises(document := files.load_json(path)):
                found.results.append(rewardbench_files.extract(path, document, names[path]))
            elif inspect_logs.recognises(document):
                found.logs += inspect_logs.extract(path, document)
            elif promptfoo_logs.recognises(document):
                found.logs += promptfoo_logs.extract(path, document)
            elif not lm_eval_logs.is_summary(document):
                found.tables.append(path)
            elif path in named:
                queue += [each for each in lm_eval_logs.samples_beside(path) if each not in queue]
            advance(1)
    return found


def _refuse_column_options(reading: Reading, format: str, where: str, *, has_metrics: bool) -> None:
    given = [role for role in roles.NAMES if getattr(reading, role)]
    for role in given:
        if role == "cluster" and reading.cluster in roles.CLUSTER_KEYWORDS:
            continue
        if role != "score" or not has_metrics:
            raise InputError(f"{where}: {format} have no columns to choose. Drop --{role}.")


def _only(table: LongTable, judges: list[int]) -> LongTable:
    if len(judges) == len(table.judge.names):
        return table
    rows = np.flatnonzero(np.isin(table.judge.codes, judges))
    left_out = len(table.judge.names) - len(judges)
    return replace(
        table,
        judge=table.judge.take(rows),
        subset=table.subset.take(rows),
        example=table.example.take(rows),
        score=table.score[rows],
        place=lambda row: table.place(int(rows[row])),
        cluster=table.cluster and table.cluster.take(rows),
        repeat=table.repeat and table.repeat.take(rows),
        file_order=None if table.file_order is None else table.file_order[rows],
        notes=[
            *table.notes,
            Notice(f"Only the included names were read; the data has {left_out} more."),
        ],
    )
