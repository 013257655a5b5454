"""Read scores for an audit of examples, and the list of examples that `--exclude` names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.core.errors import InputError, listing, nearest
from truescore.core.notices import Notice
from truescore.inputs import files, roles, schema
from truescore.inputs.cells import Cells
from truescore.inputs.long_table import LongTable
from truescore.inputs.options import ExampleReading, FileName
from truescore.inputs.published import stand_ins
from truescore.inputs.read import read_verdicts
from truescore.inputs.request import ANSWER, LISTED, Request, named_role
from truescore.inputs.roles import Role
from truescore.inputs.sources import Source
from truescore.inputs.tables.load import load_sheet
from truescore.inputs.tables.sheet import clean
from truescore.inputs.verdicts import Verdicts

_VERDICT = Role("verdict", "exclude | flawed flaw | error_type error")
_SOUND = {"", "0", "0.0", "false", "no", "n", "ok", "none", "keep"}

Listed = list[tuple[str | None, str]]  # subset, if the file gives it, and id


def read_for_audit(sources: Sequence[Source], reading: ExampleReading) -> Verdicts:
    """An audit keeps the listed examples, and marks them."""
    columns = (named_role(ANSWER, "answer", reading.answer, text=True),) if reading.answer else ()
    listed = read_list(reading.exclude, sources) if reading.exclude else None

    def marked(table: LongTable) -> LongTable:
        if listed is None:
            return table
        marks: Floats = _on_list(listed, table).astype(float)
        return replace(table, further=table.further | {LISTED: marks})

    return read_verdicts(sources, reading, Request(columns, prepare=(marked,)))


def read_list(name: str, sources: Sequence[object]) -> Listed:
    """Read a text file of ids, one a line, or a table. It may also lie beside the data."""
    assert isinstance(name, FileName)
    beside = [Path(each).parent / name for each in sources if isinstance(each, str | Path)]
    path = next((each for each in (name.path, *beside) if each.is_file()), None)
    if path is None:
        raise InputError(f"--exclude: {name.path}: no such file.")
    if files.ending(path) in (".txt", ""):
        with files.expecting(path, "list of ids"), files.open_text(path) as text:
            return [(None, clean(line)) for line in text if line.strip()]
    wanted = [replace(roles.EXAMPLE, required=True), roles.SUBSET, _VERDICT]
    sheet = load_sheet(path, schema.expected(wanted, lambda *_: None))
    if not any(schema.matching(roles.EXAMPLE, sheet.columns)):
        raise InputError(
            f"{path}: --exclude needs a column headed example or id, or a .txt file of ids."
        )
    found = schema.assign(sheet, wanted)
    ids = found.labels(roles.EXAMPLE)
    subsets = found.labels(roles.SUBSET) if "subset" in found.roles else None
    rows = np.arange(len(ids.codes))
    if _VERDICT.name in found.roles:
        rows = rows[found.labels(_VERDICT).where(lambda said: said.casefold() not in _SOUND)]
    return [(subsets[row] if subsets else None, ids[row]) for row in rows.tolist()]


def _on_list(listed: Listed, table: LongTable) -> Bools:
    """Which rows the list names. An id that names no example, or several, is refused."""
    subset, example = table.subset, table.example
    keys = subset.codes.astype(np.int64) * len(example.names) + example.codes
    holders: dict[str, dict[str, int]] = defaultdict(dict)
    for key in np.unique(keys).tolist():
        subset_code, example_code = divmod(key, len(example.names))
        holders[example.names[example_code]][subset.names[subset_code]] = key
    if any(name not in holders for _, name in listed):  # a page shows rows for ids that are text
        cells = Cells(table, "--exclude")
        for at, name in enumerate(stand_ins(table, cells) or ()):
            key = int(cells.subset[at]) * len(example.names) + int(cells.example[at])
            holders[name][subset.names[cells.subset[at]]] = key
    wanted: list[int] = []
    for named_subset, name in listed:
        found = holders.get(name, {})
        if named_subset and len(subset.names) > 1:
            found = {each: key for each, key in found.items() if each == named_subset}
        if not found:
            where = f" in the subset {named_subset!r}" if holders.get(name) else ""
            hint = "" if where else nearest(name, example.names[:10_000], 0.6)
            raise InputError(f"--exclude: no example has the id {name!r}{where}. {hint}".strip())
        if len(found) > 1:
            raise InputError(
                f"--exclude: the id {name!r} is in the subsets {listing(found)}. Give the list a "
                "column headed subset."
            )
        wanted += found.values()
    rows = np.isin(keys, wanted)
    if rows.all():
        raise InputError(
            "--exclude lists every example. Keep only the rows to leave out, or mark them in a "
            "column headed exclude."
        )
    return rows


def without_listed(listed: Listed, table: LongTable) -> LongTable:
    kept = table.take(~_on_list(listed, table))
    number = len(set(listed))
    said = f"{number:,} example{' was' if number == 1 else 's were'} left out, as --exclude lists."
    return replace(kept, notes=[*kept.notes, Notice(said)])
