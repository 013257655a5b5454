"""The long table that every reader gives: one row for each score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.notices import Notice
from truescore.inputs.tables.sheet import Labels

ONLY_SUBSET = "all"
ONE_JUDGE = "one table a judge"


@dataclass(frozen=True)
class LongTable:
    format: str
    noun: str
    judge: Labels
    subset: Labels
    example: Labels
    score: Floats
    place: Callable[[int], str]  # where a row came from, for messages
    cluster: Labels | None = None
    repeat: Labels | None = None
    file_order: Ints | None = None
    halves_are_ties: bool = True
    notes: list[Notice] = field(default_factory=list)


def concatenate(tables: Sequence[LongTable]) -> LongTable:
    if len(tables) == 1:
        return tables[0]
    starts = np.cumsum([0, *(len(table.score) for table in tables)])

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return tables[part].place(row - int(starts[part]))

    def joined(role: str) -> Labels:
        parts = [getattr(t, role) or Labels.constant("", len(t.score)) for t in tables]
        offsets = np.cumsum([0, *(len(part.names) for part in parts)])
        codes = np.concatenate([part.codes + at for part, at in zip(parts, offsets, strict=False)])
        return Labels(codes, [name for part in parts for name in part.names]).renamed()

    nouns = {table.noun for table in tables}
    return LongTable(
        format=" and ".join(sorted({table.format for table in tables})),
        noun=nouns.pop() if len(nouns) == 1 else "system",
        judge=joined("judge"),
        subset=joined("subset"),
        example=joined("example"),
        score=np.concatenate([table.score for table in tables]),
        place=place,
        cluster=joined("cluster") if any(table.cluster for table in tables) else None,
        repeat=joined("repeat") if any(table.repeat for table in tables) else None,
        halves_are_ties=all(table.halves_are_ties for table in tables),
        notes=[note for table in tables for note in table.notes],
    )
