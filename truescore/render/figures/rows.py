"""A plot with one labelled row for each estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from truescore.render.figures.axis import Axis, rows
from truescore.render.figures.layers import END, Dots, Label, Layer, Line, Mark, level, upright
from truescore.render.figures.names import FONT_SIZE, shortened, text_width, wrapped
from truescore.render.figures.palette import GRID, MUTED
from truescore.render.figures.plot import WIDE, Plot, plot


@dataclass(frozen=True)
class Point:
    row: float
    value: float
    mark: Mark
    low: float | None = None
    high: float | None = None


def row_plot(
    width: int,
    names: Sequence[str],
    points: Sequence[Point],
    axis: str,
    *,
    reference: float | None = None,
    breaks: Sequence[int] = (),
    ranks: bool = False,
    sides: tuple[str, str] | None = None,
) -> Plot:
    """On a phone, each name stands over its row.

    `breaks` are rows with a rule above them; `sides` are whom the left and the right favour.
    """
    wide, places = width >= WIDE, np.arange(len(names))
    lines = [_fitting(name, wide) for name in names]
    names = ["\n".join(own) for own in lines]
    paired = any(point.row % 1 for point in points)
    pitch = (22 if wide else 34) + 8 * paired + 8 * (len(names) < 5)
    pitch = max(pitch, 7 + 15 * max(map(len, lines)))
    left = 16 + max(map(text_width, names)) if wide else 14
    marks = list(dict.fromkeys(point.mark for point in points))
    key = sorted(marks, key=lambda mark: (not mark.filled, mark.half))  # the strongest first
    arrows = _arrows(sides, width, left) if sides else []

    values = [value for point in points for value in (point.value, point.low, point.high)]
    x = Axis(axis, whole=ranks).fitted(
        np.array([*values, reference], float), 7 if wide else 5, width - left - 16
    )
    # On a phone upright lines stop short of each name.
    band = (-END, END) if wide else (places + 0.02, places + 0.5)
    layers: list[Layer] = [
        # A guide leads from name to mark, or on a phone keeps each name with the mark below it.
        Line(*level(places if wide else places - 0.5), GRID, 0.7),
        Line(*upright(np.c_[list(x.marked)], *band), GRID, 0.8),
        Line(*level(np.array(breaks) - 0.5), MUTED, 0.7, "--"),
    ]
    if reference is not None:
        layers.append(Line(*upright(reference, *band), MUTED, 1))
    for mark in marks:
        own = [(p.row, p.value, p.low, p.high) for p in points if p.mark == mark]
        row, value, low, high = np.array(own, float).T
        height = row if wide else row.round() + 0.22 + (row - row.round()) * 0.7
        layers += [Line(*level(height, low, high), mark.colour, 1.8), Dots(value, height, mark)]
    if not wide:
        layers += [
            Label(-END, at - 0.22, name, size=FONT_SIZE - 1) for at, name in enumerate(names)
        ]
    y = rows(-0.5, len(names) - 0.5, dict(enumerate(names)) if wide else None)
    bottom = 46 + max((8 - arrow.y for arrow in arrows), default=0)
    drawn = plot(width, pitch * len(names), layers, x, y, key, left=left, bottom=bottom)
    return replace(drawn, notes=[replace(arrow, y=drawn.height + arrow.y) for arrow in arrows])


def _fitting(name: str, wide: bool) -> list[str]:
    """Broad characters, such as Chinese ones, leave room for fewer."""
    breadth = text_width(name) / text_width("n" * len(name)) if name else 1
    most = round((56 if wide else 46) / breadth)
    return wrapped(name, most) if wide else [shortened(name, most)]


def _arrows(sides: tuple[str, str], width: int, left: float) -> list[Label]:
    """Placed from the figure's foot: on one line, if both fit."""
    first, second = (shortened(side, 90 if width >= WIDE else 42) for side in sides)
    size = FONT_SIZE - 1
    own, other = (1.05 * text_width(f"← {side}", size) for side in (first, second))
    room = width - 16 - own - other - 24
    is_level = room >= 14
    indent = max(14, min(left, room if is_level else width - 16 - own))
    return [
        Label(indent, -10 if is_level else -28, f"← {first}", size=size),
        Label(width - 16, -10, f"{second} →", "right", size=size),
    ]
