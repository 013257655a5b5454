"""Read any mix of result files into Verdicts, recognising each file's format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice
from truescore.core.progress import progress
from truescore.inputs import limits
from truescore.inputs.align import align
from truescore.inputs.formats import claims, plain_tables
from truescore.inputs.formats.protocol import File, Format
from truescore.inputs.formats.runs import Run
from truescore.inputs.formats.runs.combine import combine
from truescore.inputs.included import select
from truescore.inputs.long_table import LongTable, concatenate
from truescore.inputs.options import Reading
from truescore.inputs.sources import Located, Source, are_named_by_path, judge_names, locate
from truescore.inputs.tables import roles
from truescore.inputs.verdicts import Verdicts

# Files that wait for their format's turn stay parsed, up to this many bytes on disk.
_WAITING_BYTES = 2**25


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
    parts: list[Run | LongTable] = []
    skipped: set[str] = set()
    for format, claimed in _by_format(_files(located, reading, where)):
        if format.fallback:
            # A folder of logs also holds manifests and summaries.
            claimed = list(claimed)
            skipped = {file.path.name for file in claimed if parts and not file.named}
            claimed = [file for file in claimed if file.named or not parts]
            for file in claimed:
                file.alone = len(claimed) + len(located.frames) + len(parts) == 1
        _refuse_column_options(format, reading, where)
        parts += format.read(_one_at_a_time(claimed), reading)

    tables = [part for part in parts if isinstance(part, LongTable)]
    if runs := [part for part in parts if isinstance(part, Run)]:
        tables.insert(0, combine(runs, reading))
    if skipped:
        names = listing(sorted(skipped))
        tables[0].notes.append(
            Notice(f"Files that are not {tables[0].format} were skipped: {names}.")
        )
    alone = len(tables) + len(located.frames) == 1
    return tables + [plain_tables.read_frame(each, reading, alone=alone) for each in located.frames]


def _files(located: Located, reading: Reading, where: str) -> Iterator[File]:
    names, paths = judge_names(located.paths), located.paths
    if are_named_by_path(paths):
        paths = select(names, reading.include, where)
        limits.check_judges(len(paths), where)
    with progress("Reading files", len(paths), long=len(paths) > 20) as advance:
        for path in paths:
            yield File(path, names[path], named=path in located.named)
            advance(1)


def _by_format(files: Iterable[File]) -> Iterator[tuple[Format, Iterable[File]]]:
    """Each format with its files, the fallback last.

    The first format reads while the other files are still being recognised, so that a folder of
    large files is parsed once and never held in memory together.
    """
    stream = ((_format_of(file), file) for file in files)
    waiting: dict[str, tuple[Format, list[File]]] = {}
    held = 0

    def wait(format: Format, file: File) -> None:
        nonlocal held
        waiting.setdefault(format.name, (format, []))[1].append(file)
        held += file.path.stat().st_size
        if held > _WAITING_BYTES:
            file.release()

    def more_of(wanted: Format) -> Iterator[File]:
        for format, file in stream:
            if format is wanted:
                yield file
            else:
                wait(format, file)

    for format, file in stream:
        if format.fallback:
            wait(format, file)
        else:
            yield format, chain([file], more_of(format))
    yield from sorted(waiting.values(), key=lambda pair: pair[0].fallback)


def _format_of(file: File) -> Format:
    found = claims(file)
    if len(found) > 1:
        raise InputError(
            f"{file.path}: this has the fields of {' and of '.join(each.name for each in found)}. "
            "Give the file as its tool wrote it, or save the scores as a CSV table."
        )
    return found[0]


def _one_at_a_time(files: Iterable[File]) -> Iterator[File]:
    for file in files:
        yield file
        file.release()


def _refuse_column_options(format: Format, reading: Reading, where: str) -> None:
    for role in roles.NAMES:
        keyword = role == "cluster" and reading.cluster in roles.CLUSTER_KEYWORDS
        if getattr(reading, role) and role not in format.column_options and not keyword:
            raise InputError(f"{where}: {format.name} have no columns to choose. Drop --{role}.")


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
