"""Read any mix of result files into Verdicts, recognising each file's format."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from truescore.core.errors import InputError, listing
from truescore.core.names import included
from truescore.core.notices import Notice
from truescore.core.progress import progress
from truescore.inputs import limits, roles
from truescore.inputs.align import align
from truescore.inputs.fetch.addresses import source_name
from truescore.inputs.formats.protocol import File, Part, PlainTable
from truescore.inputs.formats.registry import by_format, one_at_a_time, worth_opening
from truescore.inputs.formats.runs import Run
from truescore.inputs.formats.runs.checks import UsedRun, cut_short_in_all
from truescore.inputs.formats.runs.combine import combine
from truescore.inputs.long_table import LongTable, concatenate
from truescore.inputs.named_sources import read_named
from truescore.inputs.options import Reading
from truescore.inputs.published import with_public_names
from truescore.inputs.request import NO_REQUEST, Request
from truescore.inputs.score_tables.reader import read_tables
from truescore.inputs.sources import Located, Source, are_named_by_path, judge_names, locate
from truescore.inputs.verdicts import Origin, Verdicts


@dataclass(frozen=True)
class Unaligned:
    """What one read gave, before its scores are aligned."""

    table: LongTable
    origin: Origin
    runs: tuple[UsedRun, ...] = ()  # of the logs among the sources


def read_verdicts(
    sources: Sequence[Source], reading: Reading, request: Request = NO_REQUEST
) -> Verdicts:
    data = read_unaligned(sources, reading, request)
    verdicts = align(request.complete(data.table, reading.no_score), data.origin, reading)
    return replace(verdicts, cut_short=cut_short_in_all(data.runs))


def read_unaligned(
    sources: Sequence[Source],
    reading: Reading,
    request: Request = NO_REQUEST,
    *,
    alone: bool = True,
) -> Unaligned:
    """The included systems' rows. If not `alone`, they must have ids, to pair with another read."""
    runs: list[UsedRun] = []
    in_parts = not alone or any(isinstance(source, Mapping) for source in sources)

    def read_some(some: Sequence[Source]) -> tuple[LongTable, Origin]:
        located = worth_opening(locate(some, reading.include))
        data = _read(located, _files(located, reading, in_parts), reading, request, alone=alone)
        runs.extend(data.runs)
        return data.table, data.origin

    table, origin = read_named(sources, read_some, reading)
    table = with_public_names(table)
    if reading.include:
        judges = dict(enumerate(table.judge.names))
        table = table.only(included(judges, reading.include, listing(origin.files, 3)))
        runs = [run for run in runs if run.system in table.judge.names]
    return Unaligned(table, origin, tuple(runs))


def _read(
    located: Located, found: Iterable[File], reading: Reading, request: Request, *, alone: bool
) -> Unaligned:
    where = listing(located.origin.files, 3)
    parts: list[Part] = []
    for format, claimed in by_format(found):
        own = list(format.read(one_at_a_time(claimed), reading))
        # Any run's metadata may give its subsets and clusters.
        keys = ("subset", "cluster") if all(isinstance(part, Run) for part in own) else ()
        if unknown := [
            r for r in roles.flagged(reading) if r not in (*format.column_options, *keys)
        ]:
            raise InputError(
                f"{where}: {format.name} have no columns to choose. Drop --{unknown[0]}."
            )
        parts += own

    tables = [part for part in parts if isinstance(part, LongTable)]
    plain = [part for part in parts if isinstance(part, PlainTable)]
    used: tuple[UsedRun, ...] = ()
    if runs := [part for part in parts if isinstance(part, Run)]:
        table, used = combine(runs, reading, request, _command(located))
        tables.insert(0, table)
    if reading.pass_label and not (plain or located.frames):
        raise InputError(
            f"{where}: logs say themselves what their labels score. Drop --pass-label."
        )
    notes = [note for each in plain for note in each.notes]
    # A folder of logs also holds manifests and summaries.
    tools = [table.format for table in tables] + [each.tool for each in plain if each.tool]
    others = {each.path for each in plain if tools and not (each.named or each.tool)}
    if not tables:  # beside a tool's tables, any other that holds the score is one more system
        others = {path for path in others if reading.score not in File(path, "").columns()}
    if others:
        names = listing(sorted({source_name(path) for path in others}))
        notes.append(Notice(f"Files that are not {tools[0]} were skipped: {names}."))
        plain = [each for each in plain if each.path not in others]
    tables += read_tables(
        [each.path for each in plain],
        located.frames,
        {each.path: each.name for each in plain},
        reading,
        request,
        beside_logs=bool(tables) or not alone,
        documents={each.path: each.document for each in plain if each.document},
    )
    if not tables:
        raise InputError(f"{where}: these files hold no per-example scores. Give the run's folder.")
    tables[0].notes.extend(notes)
    return Unaligned(concatenate(tables), located.origin, used)


def _command(located: Located) -> str:
    """The opening of a command that reads these sources again."""
    sources = sorted(map(str, located.named)) + list(located.origin.remote)
    return shlex.join(["truescore", "report", *sources, "-o", "report"])


def _files(located: Located, reading: Reading, in_parts: bool) -> Iterator[File]:
    where = listing(located.origin.files, 3)
    names, paths = judge_names(located.paths), located.paths
    if are_named_by_path(paths):
        paths = included(names, reading.include, where)
        limits.check_judges(len(paths), where)
    with progress("Reading files", len(paths), long=len(paths) > 20) as advance:
        for path in paths:
            yield File(path, names[path], named=path in located.named, in_parts=in_parts)
            advance(1)
