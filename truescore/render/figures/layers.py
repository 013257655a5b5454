"""What a plot is made of, in the units of its axes.

A NaN breaks a line or parts two areas, and an infinite value stands for the end of its axis.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from truescore.core.arrays import Floats, Ints
from truescore.render.figures.names import FONT_SIZE
from truescore.render.figures.palette import INK

Dashes = Literal["-", "--", ":", ""]
Shape = Literal["o", "s", "D", "^", "v", "*", "x", "_", ""]  # as matplotlib names them
Align = Literal["left", "center", "right"]
END = np.inf


@dataclass(frozen=True)
class Mark:
    """Shape and fill differ wherever colour does, so that colour is never the only cue."""

    colour: str
    shape: Shape = "o"
    filled: bool = True
    label: str = ""
    dashes: Dashes = "-"
    half: bool = False  # filled on the left only


@dataclass(frozen=True)
class Line:
    x: ArrayLike
    y: ArrayLike
    colour: str
    weight: float = 1.5
    dashes: Dashes = "-"
    opacity: float = 1


@dataclass(frozen=True)
class Dots:
    x: ArrayLike
    y: ArrayLike
    mark: Mark
    size: float = 7


@dataclass(frozen=True)
class Area:
    x: ArrayLike
    y: ArrayLike
    colour: str
    opacity: float = 1
    edge: float = 0  # the weight of an outline, which keeps a thin area visible


@dataclass(frozen=True)
class Label:
    """Centred on its height. It takes no part in fitting the axes."""

    x: float
    y: float
    text: str
    align: Align = "left"
    colour: str = INK
    size: float = FONT_SIZE
    shift: tuple[float, float] = (0, 0)  # in pixels, rightwards and downwards
    cleared: bool = False  # lines pass behind it


@dataclass(frozen=True)
class Cells:
    """A picture that fills its panel. A cell of 0 is empty, and one of n has the n-th colour."""

    cells: Ints
    colours: list[str]


Layer = Line | Dots | Area | Label | Cells


def curve(x: ArrayLike, y: ArrayLike, mark: Mark, size: float = 7) -> list[Layer]:
    line = [Line(x, y, mark.colour, dashes=mark.dashes)] if mark.dashes else []
    return [*line, *([Dots(x, y, mark, size)] if mark.shape else [])]


def level(y: ArrayLike, left: ArrayLike = -END, right: ArrayLike = END) -> tuple[Floats, Floats]:
    """The x and y of a `Line` of level strokes."""
    return _apart([left, right], [y, y])


def upright(x: ArrayLike, low: ArrayLike = -END, high: ArrayLike = END) -> tuple[Floats, Floats]:
    return _apart([x, x], [low, high])


def boxes(
    left: ArrayLike, right: ArrayLike, low: ArrayLike = -END, high: ArrayLike = END
) -> tuple[Floats, Floats]:
    """The x and y of an `Area` of rectangles."""
    return _apart([left, right, right, left], [low, low, high, high])


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats]:
    """The x and y of an `Area` between two curves, with a gap where either is undefined."""
    points = np.array([x, low, high], float).T
    defined = ~np.isnan(points).any(axis=1)
    outline = [np.empty((0, 2))]
    for start, stop in np.flatnonzero(np.diff(np.r_[False, defined, False])).reshape(-1, 2):
        run = points[start:stop]
        outline += [run[:, [0, 1]], run[::-1, [0, 2]], np.full((1, 2), np.nan)]
    xs, ys = np.concatenate(outline).T
    return xs, ys


def _apart(x: list[ArrayLike], y: list[ArrayLike]) -> tuple[Floats, Floats]:
    corners = np.broadcast_arrays(*(np.asarray(each, float) for each in (*x, np.nan, *y, np.nan)))
    xs, ys = (np.moveaxis(own, 0, -1).ravel() for own in np.split(np.array(corners), 2))
    return xs, ys
