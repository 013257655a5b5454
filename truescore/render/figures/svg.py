"""A plot as SVG. matplotlib would take longer to load and draw than the rest of a small report."""

import base64
import io
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from truescore.render.figures.layers import Area, Cells, Dots, Label, Layer, Line, curve
from truescore.render.figures.names import FONT_SIZE
from truescore.render.figures.palette import GRID, INK, MUTED, PAPER, VARIABLES
from truescore.render.figures.plot import (
    KEY_GAP,
    KEY_PITCH,
    KEY_SAMPLE,
    TICK_GAP,
    Panel,
    Plot,
    column_width,
)

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_DASHES = {"--": (4, 3), ":": (1, 1.65)}  # in weights of the line
_STAR = [
    (radius * math.sin(turn * math.pi / 5), -radius * math.cos(turn * math.pi / 5))
    for turn, radius in enumerate([1, 0.382] * 5)
]
_CORNERS = {  # in radii from the centre
    "s": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "D": [(0, -1.41), (1.41, 0), (0, 1.41), (-1.41, 0)],
    "^": [(0, -1), (1, 1), (-1, 1)],
    "v": [(0, 1), (1, -1), (-1, -1)],
    "*": _STAR,
    "x": [(-1, -1), (1, 1), (0, 0), (-1, 1), (1, -1), (0, 0)],
    "_": [(-1, 0), (1, 0)],
}


def standalone(plot: Plot, description: str) -> str:
    width, height = plot.width, _number(plot.height)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-family="\'DejaVu Sans\', sans-serif" '
        'stroke-linejoin="round">'
    )
    title = f"<title>{escape(description)}</title>"
    return "\n".join([opening, title, *_Pen({}).plot(plot), "</svg>\n"])


def inlined(plot: Plot, description: str, css_class: str) -> Markup:
    """In the page's font and colours, which follow its theme."""
    opening = (
        f'<svg class="{css_class}" viewBox="0 0 {plot.width} {_number(plot.height)}" role="img" '
        f'aria-label="{escape(description)}">'
    )
    themed = {colour: f"var(--{name})" for colour, name in VARIABLES.items()}
    return Markup("".join([opening, *_Pen(themed).plot(plot), "</svg>"]))


class _Pen:
    def __init__(self, colours: dict[str, str]) -> None:
        self._colours = colours

    def plot(self, plot: Plot) -> Iterator[str]:
        yield f'<g font-size="{FONT_SIZE}" style="{self._paint(INK)}">'
        yield f'<rect width="100%" height="100%" style="{self._paint(PAPER)}"/>'
        for panel in plot.panels:
            yield from self._panel(plot, panel)
        for layer in (*_key(plot), *plot.notes):
            yield self._layer(layer)
        yield "</g>"

    def _panel(self, plot: Plot, panel: Panel) -> Iterator[str]:
        x, y, left, top = panel.x, panel.y, panel.left, panel.top
        right, bottom = left + panel.width, top + panel.height
        xs, ys = panel.across(list(x.marked)).tolist(), panel.down(list(y.marked)).tolist()
        grid = [(at, top, at, bottom) for at in xs if x.grid]
        yield self._strokes(grid + [(left, at, right, at) for at in ys if y.grid], GRID)
        for layer in panel.layers:
            if isinstance(layer, Cells):
                yield _picture(layer, panel)
            else:
                yield self._layer(layer, (panel.across(layer.x), panel.down(layer.y)))
        below = [(left, bottom, right, bottom), *((at, bottom, at, bottom + 3.5) for at in xs)]
        beside = [(left, top, left, bottom), *((left - 3.5, at, left, at) for at in ys)]
        yield self._strokes(below * (not x.of_names) + beside * (not y.of_names), MUTED)

        for at, words in zip(xs, x.marked.values(), strict=True):
            label = Label(at, bottom + 12, words, "center", INK if x.of_names else MUTED)
            if x.slanted:
                yield self._text(replace(label, y=bottom + TICK_GAP, align="right"), turn=-45)
            else:
                lower = 0.6 * FONT_SIZE * words.count("\n")
                yield self._text(replace(label, shift=(plot.nudge(at, words), lower)))
        for at, words in zip(ys, y.marked.values(), strict=True):
            yield self._text(
                Label(left - TICK_GAP, at, words, "right", INK if y.of_names else MUTED)
            )
        middle = (left + right) / 2
        middle += plot.nudge(middle, x.title)
        yield self._text(Label(middle, bottom + 30, x.title, "center", MUTED))
        outside = left - max(each.y.widest for each in plot.panels) - TICK_GAP - 14
        yield self._text(Label(outside, (top + bottom) / 2, y.title, "center", MUTED), turn=-90)

    def _layer(self, layer: Layer, pixels: tuple[ArrayLike, ArrayLike] | None = None) -> str:
        assert not isinstance(layer, Cells)
        x, y = (np.array(own, float, ndmin=1) for own in pixels or (layer.x, layer.y))
        match layer:
            case Line():
                style = self._paint("none", layer.colour, layer.weight, layer.opacity)
                if pattern := _DASHES.get(layer.dashes):
                    lengths = (_number(part * layer.weight) for part in pattern)
                    style += f";stroke-dasharray:{','.join(lengths)}"
                return _path(_through(x, y), style)
            case Area():
                style = self._paint(layer.colour, layer.colour, layer.edge, layer.opacity)
                return _path(_through(x, y, closed=True), style)
            case Dots():
                return self._dots(layer, [p for p in zip(x, y, strict=True) if np.isfinite(sum(p))])
            case Label():
                return self._text(replace(layer, x=x[0], y=y[0]))

    def _dots(self, dots: Dots, centres: list[tuple[float, float]]) -> str:
        mark, radius = dots.mark, dots.size / 2
        arc = f"a{radius:.4g} {radius:.4g} 0 0 0 0"

        def at_each(start: tuple[float, float], onwards: str) -> str:
            dx, dy = start
            return "".join(f"M{_number(x + dx)} {_number(y + dy)}{onwards}z" for x, y in centres)

        left_half = f"{arc} {dots.size:.4g}"
        if mark.shape == "o":
            outline = at_each((0, -radius), f"{left_half}{arc} {-dots.size:.4g}")
        else:
            corners = radius * np.array(_CORNERS[mark.shape])
            sides = "".join(f"l{dx:.2f} {dy:.2f}" for dx, dy in np.diff(corners, axis=0))
            outline = at_each(corners[0], sides)
        face = mark.colour if mark.filled and not mark.half else PAPER
        half = (
            _path(at_each((0, -radius), left_half), self._paint(mark.colour)) if mark.half else ""
        )
        return _path(outline, self._paint(face, mark.colour, 1)) + half

    def _strokes(self, ends: list[tuple[float, float, float, float]], colour: str) -> str:
        steps = ("M{} {}L{} {}".format(*map(_number, stroke)) for stroke in ends)
        return _path("".join(steps), self._paint("none", colour, 0.8))

    def _text(self, label: Label, turn: int = 0) -> str:
        x, y, lines = label.x + label.shift[0], label.y + label.shift[1], label.text.split("\n")
        style = self._paint(label.colour, PAPER, 5 * label.cleared)
        style += ";paint-order:stroke" * label.cleared
        look = f'text-anchor="{_ANCHORS[label.align]}" style="{style}"'
        look += f' font-size="{label.size:.3g}"' * (label.size != FONT_SIZE)
        look += f' transform="rotate({turn} {_number(x)} {_number(y)})"' * bool(turn)
        baseline = y + label.size * (0.35 - 0.6 * (len(lines) - 1))
        return "".join(
            f'<text x="{_number(x)}" y="{_number(baseline + 1.2 * label.size * at)}" {look}>'
            f"{escape(line)}</text>"
            for at, line in enumerate(lines)
            if line
        )

    def _paint(self, fill: str, stroke: str = "", weight: float = 0, opacity: float = 1) -> str:
        style = f"fill:{self._colours.get(fill, fill)}"
        if weight:
            style += f";stroke:{self._colours.get(stroke, stroke)};stroke-width:{weight:g}"
        return style if opacity == 1 else f"{style};opacity:{opacity:.3g}"


def _key(plot: Plot) -> Iterator[Layer]:
    left = max(0, plot.width - sum(map(column_width, plot.key)) + KEY_GAP) / 2
    for column in plot.key:
        for row, mark in enumerate(column):
            y = 12 + row * KEY_PITCH
            yield from curve([left, left + 24], [y, y], replace(mark, shape=""))
            yield from curve(left + 12, y, replace(mark, dashes=""))
            yield Label(left + KEY_SAMPLE, y, mark.label)
        left += column_width(column)


def _picture(layer: Cells, panel: Panel) -> str:
    from PIL import Image

    picture, file = Image.fromarray(layer.cells.astype(np.uint8)), io.BytesIO()
    picture.putpalette(bytes.fromhex("".join(colour[1:] for colour in [PAPER, *layer.colours])))
    picture.save(file, "png", transparency=0)
    x, y, width, height = map(_number, (panel.left, panel.top, panel.width, panel.height))
    return (
        f'<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" '
        'style="image-rendering:pixelated" '
        f'href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>'
    )


def _through(x: ArrayLike, y: ArrayLike, *, closed: bool = False) -> str:
    """Straight steps between the points, with a new start after each that is undefined."""
    runs: list[list[str]] = [[]]
    for across, down in np.transpose([x, y]).tolist():
        if math.isnan(across + down):
            runs.append([])
        else:
            runs[-1].append(f"{_number(across)} {_number(down)}")
    return "".join(f"M{'L'.join(run)}{'z' * closed}" for run in runs if run[1:])


def _path(steps: str, style: str) -> str:
    return f'<path d="{steps}" style="{style}"/>' if steps else ""


def _number(pixels: float) -> str:
    return f"{round(pixels, 2) + 0:g}"
