"""Write a table that fits the page of a plain `article`, with no package but booktabs.

Long text wraps, and a table that is still too wide or too long is split into several.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from truescore.render.tables.latex_text import breakable_text, latex_text, width
from truescore.render.tables.model import Column, Table

# In points. An article's text is 345 by 550.
_PAGE_WIDTH, _PAGE_HEIGHT, _PADDING, _LINE, _RULES = 344, 540, 6, 8.5, 50
_WIDEST_TEXT, _NARROWEST_TEXT, _WIDEST_HEADING = 200, 85, 60
_CAPTION_LINE, _CAPTION_CHARACTERS = 12, 60


@dataclass(frozen=True)
class _Sized:
    column: Column
    width: float


def to_latex(table: Table, caption: str, label: str) -> str:
    columns, keys = table.columns_with_ranks, 1 + bool(table.ranks)
    # A table of pairs needs both names on every part.
    keys += len(columns) > keys + 1 and columns[keys].title == "B"
    room = _PAGE_HEIGHT - _RULES - _CAPTION_LINE * (1 + len(caption) // _CAPTION_CHARACTERS)
    bodies = [
        _tabular(part, rows)
        for part in map(_sized, _side_by_side(columns[:keys], columns[keys:]))
        for rows in _pages(part, room)
    ]
    first = rf"\caption{{{breakable_text(caption)}}}\label{{tab:{label}}}"
    later = rf"{{\normalsize Table~\ref{{tab:{label}}}, continued.\par}}\medskip"
    floats = (
        "\\begin{table}[htbp]\n\\centering\\scriptsize\\setlength{\\tabcolsep}{3pt}\n"
        f"{later if at else first}\n{body}\\end{{table}}\n"
        for at, body in enumerate(bodies)
    )
    return "% Needs \\usepackage{booktabs}.\n" + "\\clearpage\n".join(floats)


def _width(column: Column, widest_text: float) -> float:
    cells = max(map(width, column.cells), default=0)
    heading = min(_WIDEST_HEADING, max(map(width, column.full_title.split()), default=0))
    return math.ceil(max(heading, cells if column.numeric else min(cells, widest_text)))


def _fits(columns: Sequence[Column], widest_text: float = _NARROWEST_TEXT) -> bool:
    return sum(_width(column, widest_text) + _PADDING for column in columns) <= _PAGE_WIDTH


def _side_by_side(keys: list[Column], rest: list[Column]) -> Iterator[list[Column]]:
    """Each part repeats the `keys`. A group of columns stays together if it can."""
    blocks: list[list[Column]] = []
    for group, run in groupby(rest, lambda column: column.group):
        own = list(run)
        blocks += [own] if group and _fits([*keys, *own]) else [[column] for column in own]
    part: list[Column] = []
    for block in blocks:
        if part and not _fits([*keys, *part, *block]):
            yield [*keys, *part]
            part = []
        part += block
    yield [*keys, *part]


def _sized(columns: list[Column]) -> list[_Sized]:
    """Text gets what room the numbers leave."""
    limits = range(_WIDEST_TEXT, _NARROWEST_TEXT, -5)
    widest = next((limit for limit in limits if _fits(columns, limit)), _NARROWEST_TEXT)
    return [_Sized(column, _width(column, widest)) for column in columns]


def _lines(text: str, room: float) -> int:
    """Ragged lines are never full."""
    return 1 if width(text) <= room else math.ceil(width(text) / (0.7 * room))


def _pages(part: list[_Sized], room: float) -> Iterator[range]:
    lines = room / _LINE - max(_lines(each.column.full_title, each.width) for each in part)
    top, used, count = 0, 0, len(part[0].column.cells)
    for row in range(count):
        height = max(_lines(each.column.cells[row], each.width) for each in part)
        if used and used + height > lines:
            yield range(top, row)
            top, used = row, 0
        used += height
    yield range(top, count)


def _tabular(part: list[_Sized], rows: range) -> str:
    alignment = "".join("r" if each.column.numeric else "l" for each in part)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(_cell(each.column.full_title, each, "b") for each in part) + r" \\",
        r"\midrule",
        *(" & ".join(_cell(c.column.cells[row], c, "t") for c in part) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "".join(f"{line}\n" for line in lines)


def _cell(text: str, place: _Sized, baseline: str) -> str:
    if width(text) <= place.width:
        return latex_text(text)
    side = r"\raggedleft" if place.column.numeric else r"\raggedright"
    body = rf"{side}\strut {breakable_text(text)}\strut"
    return rf"\parbox[{baseline}]{{{place.width:g}pt}}{{{body}}}"
