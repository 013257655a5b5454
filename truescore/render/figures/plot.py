"""A figure laid out in pixels from its top left: panels of layers, with a key above them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from truescore.core.arrays import Floats
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Area, Dots, Label, Layer, Line, Mark
from truescore.render.figures.names import text_width

WIDE, NARROW = 700, 340
KEY_PITCH, KEY_SAMPLE, KEY_GAP = 19, 34, 16  # of a row; before a label; between columns
TICK_GAP = 7  # between an axis and the words of its ticks


@dataclass(frozen=True)
class Panel:
    left: float
    top: float
    width: float
    height: float
    x: Axis
    y: Axis
    layers: Sequence[Layer]

    def across(self, values: ArrayLike) -> Floats:
        return self.left + self.width * self.x.share(values)

    def down(self, values: ArrayLike) -> Floats:
        return self.top + self.height * (1 - self.y.share(values))


@dataclass(frozen=True)
class Plot:
    width: int
    height: float
    panels: Sequence[Panel]
    key: Sequence[Sequence[Mark]] = ()  # by column
    notes: Sequence[Label] = ()  # placed in pixels

    def nudge(self, centre: float, words: str) -> float:
        """The shift that keeps centred words within the figure."""
        half = min(text_width(words), self.width) / 2
        return min(max(centre, half), self.width - half) - centre


def plot(
    width: int,
    height: float,
    layers: Sequence[Layer],
    x: Axis,
    y: Axis,
    key: Sequence[Mark] = (),
    *,
    left: float = 0,
    right: float = 16,
    bottom: float = 46,
) -> Plot:
    """One panel of that height."""
    return stacked(width, height, [(layers, x, y)], key, left=left, right=right, bottom=bottom)


def stacked(
    width: int,
    height: float,
    panels: Sequence[tuple[Sequence[Layer], Axis, Axis]],
    key: Sequence[Mark] = (),
    *,
    heading: float = 0,
    left: float = 0,
    right: float = 16,
    bottom: float = 46,
) -> Plot:
    """Panels of that height, each with `heading` above it. `left` grows to hold the y axes."""
    columns = _key_columns([mark for mark in key if mark.label], width)
    top = 10 + (8 + KEY_PITCH * len(columns[0]) if columns else 0)
    ys = [y.fitted(_values(layers, "y"), 6) for layers, _, y in panels]
    left = max(left, *(y.widest + 14 + 20 * bool(y.title) for y in ys))
    across, pitch = width - left - right, height + heading
    placed = []
    for at, ((layers, x, _), y) in enumerate(zip(panels, ys, strict=True)):
        x = x.fitted(_values(layers, "x"), 7 if width >= WIDE else 5, across)
        placed.append(Panel(left, top + at * pitch + heading, across, height, x, y, layers))
    return Plot(width, top + len(panels) * pitch + bottom, placed, columns)


def _values(layers: Sequence[Layer], name: str) -> Floats:
    drawn = [layer for layer in layers if isinstance(layer, Line | Dots | Area)]
    return np.concatenate(
        [[], *(np.array(getattr(layer, name), float, ndmin=1) for layer in drawn)]
    )


def _key_columns(marks: Sequence[Mark], width: int) -> list[Sequence[Mark]]:
    """In as few rows as fit."""
    columns: list[Sequence[Mark]] = []
    for depth in range(1, len(marks) + 1):
        columns = [marks[at * depth :][:depth] for at in range(math.ceil(len(marks) / depth))]
        if sum(map(column_width, columns)) <= width:
            break
    return columns


def column_width(marks: Sequence[Mark]) -> float:
    return KEY_SAMPLE + max(text_width(mark.label) for mark in marks) + KEY_GAP
