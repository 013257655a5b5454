"""Read files and DataFrames that are plain tables, and settle what no single one of them can."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from truescore.core.errors import InputError, listing
from truescore.core.options import non_defaults
from truescore.inputs import files, limits, roles, schema
from truescore.inputs.cells import Cells
from truescore.inputs.long_table import ONE_JUDGE, LongTable, concatenate
from truescore.inputs.no_score import without_codes
from truescore.inputs.options import Reading
from truescore.inputs.request import NO_REQUEST, OUT_OF, STEP, Request
from truescore.inputs.schema import Suggestion, UnclearTableError
from truescore.inputs.score_tables.melt import to_long_table
from truescore.inputs.score_tables.planning import expected_table
from truescore.inputs.tables.column_names import leaf, mentions_measure
from truescore.inputs.tables.load import flattened, load_sheet
from truescore.inputs.tables.sheet import Labels, Sheet

_MOST_TRIES = 12


def read_tables(
    paths: Sequence[Path],
    frames: Sequence[pd.DataFrame],
    names: Mapping[Path, str],
    reading: Reading,
    request: Request = NO_REQUEST,
    *,
    beside_logs: bool = False,
    documents: Mapping[Path, object] | None = None,
) -> list[LongTable]:
    """`names` are the judges of files that hold one; `documents`, JSON already parsed."""
    if not paths and not frames:
        return []
    tables = _Tables(paths, frames, names, request, beside_logs, documents or {})
    try:
        table = tables.read(reading)
    except UnclearTableError as error:
        if (repaired := tables.repair(error, reading)) is None:
            raise _with_command(error, reading, tables.reads_well, tables.as_typed()) from None
        table = repaired
    del tables  # and with it a sheet, which may be large
    return [table if OUT_OF in table.further else without_codes(table, reading)]


class _ClashError(UnclearTableError):
    """Two rows give one judge's score on one example."""

    table: LongTable


@dataclass
class _Tables:
    """All the plain tables of one run, to be read in one way or another."""

    paths: Sequence[Path]
    frames: Sequence[pd.DataFrame]
    names: Mapping[Path, str]
    request: Request
    beside_logs: bool
    documents: Mapping[Path, object]
    first: list[Sheet] = field(default_factory=list)  # kept, since it is often the only one

    def read(self, reading: Reading) -> LongTable:
        alone = len(self.paths) + len(self.frames) == 1 and not self.beside_logs
        tables = []
        for sheet, name in self._sheets(reading):
            tables.append(to_long_table(sheet, reading, self.request, name=name, alone=alone))
            limits.check_scores(sum(len(table.score) for table in tables), sheet.source)
        if not self.beside_logs and all(table.format == ONE_JUDGE for table in tables):
            _refuse_grid(self.paths)
        table = concatenate(tables)
        is_one_judge = len(table.judge.names) == 1
        # Otherwise no flag could resolve a clash, or it may lie among the judges to be left out.
        could_help = is_one_judge or (table.columns.unused and not reading.include)
        # Rows of different steps are no clash, and a history looks for its own.
        if (
            could_help
            and STEP not in table.further
            and (clash := Cells(table, sheet.source).clash())
        ):
            columns = self.first[0].columns
            error = _ClashError(clash, columns, _separators(table, columns))
            error.table = table
            raise error
        return table

    def reads_well(self, reading: Reading) -> bool:
        return _is_paired(self.read(reading))

    def repair(self, error: UnclearTableError, reading: Reading) -> LongTable | None:
        """The table under the one guess that makes sense of it, if there is such a guess."""
        found = []
        for flags, reason in self._guesses(error, reading):
            with suppress(InputError):
                table = self.read(_with_suggestion(reading, flags))
                if len(table.judge.names) > 1 and _is_paired(table):
                    guesses = (*table.columns.guesses, reason)
                    found.append(replace(table, columns=replace(table.columns, guesses=guesses)))
            if found and isinstance(error, _ClashError):
                break
        return found[0] if len(found) == 1 else None

    def _guesses(
        self, error: UnclearTableError, reading: Reading
    ) -> Iterator[tuple[Suggestion, str]]:
        if not isinstance(error, _ClashError):
            if error.suggestions and all(flags.keys() == {"judge"} for flags in error.suggestions):
                for flags in error.suggestions:
                    reason = f"Of the columns that could name the systems, only {flags['judge']!r}"
                    yield flags, f"{reason} varies."
            return
        columns, judges = error.table.columns, error.table.judge.names
        free = sorted(set(columns.unused) - schema.ignored_columns(self.first[0], reading.ignore))
        if len(judges) == 1 and not reading.judge:
            constant = columns.roles.get("judge")
            cause = f"Column {constant!r} has one value throughout, so it names no systems."
            for name in schema.matching_leaves(roles.JUDGE, free):
                yield {"judge": name}, cause if constant else f"{name!r} tells the rows apart."
            if constant:
                yield {"ignore": constant}, cause
            elif columns.judges:
                yield {"score": judges[0]}, f"Each table has only the scores {judges[0]!r}."
        if self.request.verdicts_like and (prompt := columns.roles.get("example")):
            # A `response` may hold the answer's text, which is no id to guess at.
            named = schema.matching_leaves(roles.CANDIDATE, free)
            for name in sorted(n for n in named if leaf(n) not in ("response", "sample")):
                flags = {"example": f"{prompt},{name}", "cluster": reading.cluster or prompt}
                yield flags, f"Each {name!r} of a {prompt!r} was judged, so each is an example."

    def _sheets(self, reading: Reading) -> Iterator[tuple[Sheet, str]]:
        expected = expected_table(reading, self.request)
        sources: list[Path | pd.DataFrame] = [*self.paths, *self.frames]
        for position, source in enumerate(sources):
            path = source if isinstance(source, Path) else None
            if position or not self.first:
                sheet = load_sheet(source, expected, path and self.documents.get(path))
                sheet = flattened(
                    sheet,
                    keep=lambda name: expected.is_header(name) and not _is_score(name, reading),
                )
                self.first = self.first or [sheet]
            else:
                sheet = self.first[0]
            sheet = _with_path_columns(sheet, path, reading) if path else sheet
            yield _with_joined_ids(sheet, reading), self.names[path] if path else "judge"

    def as_typed(self) -> list[str]:
        """The sources as a command would name them; nothing if one is a DataFrame."""
        paths = [] if self.frames else [str(path) for path in self.paths]
        return [os.path.commonpath(map(os.path.abspath, paths))] if len(paths) > 6 else paths


def _is_score(name: str, reading: Reading) -> bool:
    return name == reading.score or bool(schema.matching(roles.SCORE, [name]))


def _is_paired(table: LongTable) -> bool:
    """Whether the judges share most of their examples, with no two rows alike."""
    cells = Cells(table, "")
    (judges, examples), filled = cells.shape, np.count_nonzero(cells.filled)
    is_shared = judges == 1 or filled > judges * examples / 2
    return bool(examples > 1 and is_shared and not cells.clash())


def _separators(table: LongTable, columns: "Mapping[str, pd.Series]") -> list[Suggestion]:
    """Flags that may tell clashing rows apart, from the columns with the fewest values."""
    free = [name for name in table.columns.unused if name in columns]
    sizes = {name: len(Labels.of(columns[name]).names) for name in free}
    few = [name for name in free if 1 < sizes[name] <= len(columns[name]) / 2]
    judge, suggestions = table.columns.roles.get("judge"), list[Suggestion]()
    for name in schema.matching_leaves(roles.JUDGE, few) if judge else ():
        suggestions.append({"judge": name, "repeat": str(judge)})
    for name in sorted(few, key=sizes.__getitem__):
        is_numbered = np.char.isdigit(Labels.of(columns[name]).names).all()
        parts = ["subset"] if len(table.judge.names) > 1 or table.columns.judges else ["judge"]
        parts = ["repeat"] if is_numbered else [*parts, "repeat"]
        # A passage, a record or a measurement may tell rows apart, but it is no name.
        values = Labels.of(columns[name]).names
        if mentions_measure(name) or any(len(v) > 80 or v[:1] in ("{", "[") for v in values):
            continue
        if "subset" in parts and len(columns[name]) < 3 * sizes[name] * len(table.judge.names):
            continue
        suggestions += [
            {part: name} for part in parts if part not in table.columns.roles or part == "judge"
        ]
    return suggestions


def _with_path_columns(sheet: Sheet, path: Path, reading: Reading) -> Sheet:
    """`--judge` and `--subset` may name the file or its folder in place of a column."""
    parts = {"file": files.without_ending(path).name, "folder": path.absolute().parent.name}
    added = {
        key: pd.Series(value, range(len(sheet.numbers)), dtype="category")
        for key, value in parts.items()
        if key in (reading.judge, reading.subset)
    }
    return replace(sheet, columns=added | sheet.columns)


def _with_joined_ids(sheet: Sheet, reading: Reading) -> Sheet:
    """`--example` may name several columns, with commas, that make an id together."""
    wanted = reading.example or ""
    if "," not in wanted or wanted in sheet.columns:
        return sheet
    names = [schema.named_column(part.strip(), sheet, "--example") for part in wanted.split(",")]
    parts = [np.array(each.names, dtype=object)[each.codes] for each in map(sheet.labels, names)]
    ids = pd.Series([" / ".join(row) for row in zip(*parts, strict=True)], dtype=object)
    return replace(sheet, columns=sheet.columns | {wanted: ids}, joined={wanted: tuple(names)})


def _refuse_grid(paths: Sequence[Path]) -> None:
    """In MODEL/TASK.csv, the files are not judges, and nothing says which part is."""
    folders, names = {path.parent for path in paths}, {path.name for path in paths}
    if len(folders) > 1 and 1 < len(names) < len(paths):
        raise InputError(
            f"{paths[0].parent.parent}: several folders hold files of the same names "
            f"({listing(sorted(names), 3)}), so it is unclear which are judges. Pass --judge "
            "folder --subset file, or the reverse."
        )


def _with_suggestion(reading: Reading, flags: Suggestion) -> Reading:
    added = {k: (*getattr(reading, k), flags[k]) for k in ("ignore", "no_score") if k in flags}
    return reading.model_copy(update={**flags, **added})


def _with_command(
    error: UnclearTableError,
    reading: Reading,
    reads_well: Callable[[Reading], bool],
    paths: Sequence[str],
) -> InputError:
    """The refusal with the table's columns, and with a command that was tried and works."""
    message = f"{error} The columns are {listing(filter(None, error.columns), 20)}."
    stack = [_with_suggestion(reading, flags) for flags in reversed(error.suggestions)]
    for _ in range(_MOST_TRIES):
        if not stack:
            break
        option = stack.pop()
        try:
            if reads_well(option):
                return InputError(f"{message} One way to read it: {_command(option, paths)}")
        except UnclearTableError as further:
            stack.extend(
                _with_suggestion(option, flags) for flags in reversed(further.suggestions[:3])
            )
        except InputError:
            continue
    return InputError(message)


def _command(reading: Reading, paths: Sequence[str]) -> str:
    options = list(non_defaults(reading))
    if not paths:
        keywords = "".join(f", {declared.key}={value!r}" for declared, value in options)
        return f"truescore.analyse(data{keywords})"
    flags = [flag for declared, value in options for flag in declared.flags_for(value)]
    return " ".join(["truescore report", *map(shlex.quote, paths), *flags, "-o report"])
