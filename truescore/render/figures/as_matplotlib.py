"""A plot as a matplotlib figure, for PDF and for notebooks. This module is slow to load."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from truescore.render.figures.layers import Area, Cells, Dots, Label, Layer, Line, Mark
from truescore.render.figures.names import FONT_SIZE
from truescore.render.figures.palette import GRID, INK, MUTED, PAPER
from truescore.render.figures.plot import TICK_GAP, Panel, Plot
from truescore.render.figures.ticks import ROUND_STEPS

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "truescore",
    "pdf.fonttype": 42,
    "font.family": "DejaVu Sans",
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.color": INK,
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "lines.solid_capstyle": "butt",
    "lines.dashed_pattern": (4, 3),
}


@contextmanager
def house_style() -> Iterator[None]:
    """The page's look. A user's matplotlibrc must not change the bytes."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        yield


def export(draw: Callable[[], Figure], format: str) -> tuple[bytes, list[str]]:
    """The file, and the characters that the font lacks."""
    out = io.BytesIO()
    undated = {"pdf": {"CreationDate": None}}
    with house_style(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        draw().savefig(out, format=format, dpi=72, metadata=undated.get(format))
    missing = (re.match(r"Glyph (\d+)", str(warning.message)) for warning in caught)
    return out.getvalue(), sorted({chr(int(match[1])) for match in missing if match})


def figure_of(plot: Plot) -> Figure:
    """Call it within `house_style`. A point here is a pixel on the page."""
    figure = Figure(figsize=(plot.width / 72, plot.height / 72), dpi=72)
    for panel in plot.panels:
        bottom = plot.height - panel.top - panel.height
        box = np.array([panel.left, bottom, panel.width, panel.height])
        axes = figure.add_axes(tuple(box / (2 * [plot.width, plot.height])))
        for at, layer in enumerate(panel.layers):
            _draw(axes, panel, layer, zorder=1 + at / len(panel.layers))
        _rule(axes, panel, plot)
    for note in plot.notes:
        place = note.x / plot.width, 1 - note.y / plot.height
        figure.text(*place, note.text, **_lettering(note))
    if marks := [mark for column in plot.key for mark in column]:
        figure.legend(
            [Line2D([], [], linestyle=mark.dashes, **_marker(mark, 7)) for mark in marks],
            [mark.label for mark in marks],
            loc="upper center",
            ncols=len(plot.key),
            borderaxespad=0.1,
            columnspacing=1.2,
        )
    return figure


def _draw(axes: Axes, panel: Panel, layer: Layer, **style: Any) -> None:
    if isinstance(layer, Cells):
        colours = to_rgba_array(["none", *layer.colours])[layer.cells]
        extent = panel.x.start, panel.x.end, panel.y.start, panel.y.end
        axes.imshow(colours, interpolation="none", extent=extent, aspect="auto", **style)
        return
    x, y = panel.x.finite(layer.x), panel.y.finite(layer.y)
    match layer:
        case Line():
            style |= {"linewidth": layer.weight, "linestyle": layer.dashes, "alpha": layer.opacity}
            axes.plot(x, y, color=layer.colour, **style)
        case Dots():
            axes.plot(x, y, linestyle="", **_marker(layer.mark, layer.size), **style)
        case Area():
            style |= {"color": layer.colour, "linewidth": layer.edge, "alpha": layer.opacity}
            axes.add_artist(PathPatch(Path(np.column_stack([x, y])), **style))
        case Label():
            if layer.cleared:
                style["bbox"] = {"facecolor": PAPER, "edgecolor": "none", "pad": 0.5}
            style |= {"textcoords": "offset points", "annotation_clip": False, **_lettering(layer)}
            shift = layer.shift[0], -layer.shift[1]
            axes.annotate(layer.text, (float(x), float(y)), shift, **style)


def _rule(axes: Axes, panel: Panel, plot: Plot) -> None:
    x, y = panel.x, panel.y
    axes.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
    axes.set(xlim=(x.start, x.end), ylim=(y.start, y.end), xlabel=x.title, ylabel=y.title)
    axes.minorticks_off()
    for own, drawn, side in ((x, axes.xaxis, "bottom"), (y, axes.yaxis, "left")):
        drawn.grid(own.grid)
        if own.of_names:
            axes.spines[side].set_visible(False)
            drawn.set_tick_params(length=0, pad=TICK_GAP, labelcolor=INK)
        if own.ticks is None and not own.log:  # so that ticks follow a reader's change of limits
            steps = list(ROUND_STEPS)
            drawn.set_major_locator(
                MaxNLocator(own.steps, steps=steps, integer=own.whole, min_n_ticks=2 - own.whole)
            )
        else:
            drawn.set_ticks(list(own.marked), list(own.marked.values()))
    if x.ticks is not None:
        for label, (place, words) in zip(axes.get_xticklabels(), x.marked.items(), strict=True):
            if x.slanted:
                label.set(rotation=45, ha="right", rotation_mode="anchor")
            elif shift := plot.nudge(float(panel.across(place)), words):
                nudged = ScaledTranslation(shift / 72, 0, axes.figure.dpi_scale_trans)
                label.set_transform(label.get_transform() + nudged)


def _marker(mark: Mark, size: float) -> dict[str, Any]:
    return {
        "color": mark.colour,
        "marker": mark.shape,
        "markerfacecolor": mark.colour if mark.filled else PAPER,
        "markersize": size,
        "fillstyle": "left" if mark.half else "full",
        "markerfacecoloralt": PAPER,
    }


def _lettering(label: Label) -> dict[str, Any]:
    return {"ha": label.align, "va": "center", "color": label.colour, "fontsize": label.size}
