"""Read a dictionary from a system's name to its DataFrame, Series or path."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.inputs.long_table import LongTable, concatenate
from truescore.inputs.sources import Source
from truescore.inputs.tables.sheet import clean
from truescore.inputs.verdicts import Origin

Reader = Callable[[Sequence[Source]], tuple[LongTable, Origin]]


def read_named(sources: Sequence[Source], read: Reader) -> tuple[LongTable, Origin]:
    """All sources as one table. `read` gets each entry of a dictionary alone, the rest at once."""
    entries = [entry for each in sources if isinstance(each, Mapping) for entry in each.items()]
    others = [each for each in sources if not isinstance(each, Mapping)]
    if not entries:
        return read(others)
    parts = [_read_entry(clean(name), source, read) for name, source in entries]
    parts += [read(others)] if others else []
    tables, origins = zip(*parts, strict=True)

    def united(part: str) -> tuple:  # type: ignore[type-arg]
        return tuple(sorted({item for origin in origins for item in getattr(origin, part)}))

    origin = Origin("", united("source"), united("files"), united("remote"), united("notices"))
    return concatenate(tables), origin


def _read_entry(name: str, source: object, read: Reader) -> tuple[LongTable, Origin]:
    is_series = isinstance(source, pd.Series)
    if isinstance(source, pd.Series):
        source = pd.DataFrame({"example": source.index, "score": source.array})
    table, origin = read([source])  # type: ignore[list-item]
    if len(table.judge.names) > 1:
        raise InputError(f"the entry {name!r} holds {listing(table.judge.names)}. Give it one.")
    notes = [Notice("Series were paired by their index.", Topic.READING)] if is_series else []
    return replace(table, judge=table.judge.renamed([name]), notes=notes or table.notes), origin
