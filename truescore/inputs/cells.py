"""Where each row of a long table falls in the table of judges by examples."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from truescore.core.arrays import Bools, Ints
from truescore.inputs import limits
from truescore.inputs.long_table import LongTable
from truescore.inputs.tables.sheet import blocks


class Cells:
    """Positions in the flattened (J, n) table, whose examples are sorted by subset and id."""

    def __init__(self, table: LongTable, where: str) -> None:
        self._table = table
        self.blocks = list(blocks(len(table.score)))
        possible = len(table.subset.names) * len(table.example.names)
        self._column_of: Callable[[Ints], Ints]
        if possible <= max(len(table.score), 2**20):  # few enough to look each one up
            present = np.zeros(possible, dtype=bool)
            for rows in self.blocks:
                present[self._keys(rows)] = True
            keys, self._column_of = np.flatnonzero(present), (np.cumsum(present) - 1).take
        else:
            keys = np.sort(pd.unique(self._keys(slice(None))))  # far faster than np.unique
            self._column_of = keys.searchsorted
        self.subset, self.example = np.divmod(keys, len(table.example.names))  # each column's codes
        self.shape = len(table.judge.names), len(keys)
        limits.check_scores(self.shape[0] * self.shape[1], where)

    def of(self, rows: slice) -> Ints:
        column = self._column_of(self._keys(rows))
        return self._table.judge.codes[rows].astype(np.intp) * self.shape[1] + column

    @cached_property
    def all(self) -> Ints:
        return self.of(slice(None))

    @cached_property
    def filled(self) -> Bools:
        """(J, n) the cells that have a row, though its score may be blank."""
        filled = np.zeros(self.shape, dtype=bool)
        for rows in self.blocks:
            filled.ravel()[self.of(rows)] = True
        return filled

    @property
    def has_repeats(self) -> bool:
        return bool(np.count_nonzero(self.filled) < len(self._table.score))

    def clash(self) -> str | None:
        """A message about two rows of one judge, example and repeat, if there are any."""
        if not self.has_repeats:
            return None
        table, slots = self._table, self.all
        if table.repeat:
            slots = slots * len(table.repeat.names) + table.repeat.codes
        if not (again := pd.Index(slots).duplicated()).any():
            return None
        second = int(again.argmax())
        first = int(np.argmax(slots == slots[second]))
        return (
            f"{table.place(second)}: {table.judge[second]!r} has a second score for example "
            f"{table.example[second]!r} of subset {table.subset[second]!r}; the first is at "
            f"{table.place(first)}. Remove one, or name the column that tells them apart with "
            "--repeat (several tries), --subset (ids that restart) or --judge. If a column was "
            "misread, name the right one with --example or --score, or --ignore it."
        )

    def _keys(self, rows: slice) -> Ints:
        subset = self._table.subset.codes[rows].astype(np.intp)
        return subset * len(self._table.example.names) + self._table.example.codes[rows]
