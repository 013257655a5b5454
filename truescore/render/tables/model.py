"""A table, before it is written in any format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from truescore.render.numbers import ABSENT

SortKey = float | None
Cell = TypeVar("Cell")


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    numeric: bool = True
    order: Sequence[SortKey] | None = None  # what to sort by, if not the text
    marks: Sequence[str] | None = None  # a style for each cell
    group: str = ""  # a heading over neighbouring columns

    @property
    def full_title(self) -> str:
        return f"{self.group}: {self.title}" if self.group else self.title


@dataclass(frozen=True)
class Table:
    data: Mapping[str, Sequence[object]]  # for the CSV
    columns: Sequence[Column] = field(default_factory=list)
    ranks: Sequence[int] | None = None  # shown before the first column

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def only(self, rows: Sequence[int]) -> "Table":
        """The same CSV, with fewer rows on display."""

        def some(cells: Sequence[Cell] | None) -> list[Cell] | None:
            return None if cells is None else [cells[row] for row in rows]

        columns = [
            replace(c, cells=some(c.cells) or [], order=some(c.order), marks=some(c.marks))
            for c in self.columns
        ]
        return Table(self.data, columns, some(self.ranks))


def text(title: str, cells: Iterable[str], marks: Sequence[str] | None = None) -> Column:
    return Column(title, list(cells), numeric=False, marks=marks)


def numbers(
    title: str, values: Sequence[Any], show: Callable[[Any], str], group: str = ""
) -> Column:
    return Column(title, [show(value) for value in values], order=values, group=group)


def ranges(
    title: str, low: Sequence[Any], high: Sequence[Any], show: Callable[[Any, Any], str]
) -> Column:
    return Column(title, list(map(show, low, high)), order=low)


def verdicts(title: str, decided: Sequence[bool | None]) -> Column:
    words = {True: "yes", False: "no", None: ABSENT}
    return text(title, (words[d] for d in decided), ["strong" if d else "" for d in decided])


def fields_of(records: Sequence[object], *names: str) -> dict[str, list[Any]]:
    return {name: [getattr(record, name) for record in records] for name in names}
