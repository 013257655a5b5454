"""Axes and ticks, and the SVG of a plot against matplotlib's drawing of the same plot."""

import base64
import io
import re
import subprocess
import sys
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.ticker import MaxNLocator
from PIL import Image
from support import EXAMPLE, ROOT

from truescore.render.figures.as_matplotlib import export, figure_of, house_style
from truescore.render.figures.axis import Axis, rows
from truescore.render.figures.layers import (
    END,
    Area,
    Cells,
    Dots,
    Label,
    Line,
    Mark,
    band,
    boxes,
    level,
)
from truescore.render.figures.palette import BLUE, ORANGE
from truescore.render.figures.plot import NARROW, WIDE, plot
from truescore.render.figures.svg import inlined, standalone
from truescore.render.figures.ticks import date_ticks, log_ticks, round_ticks


def elements(drawn, tag):
    return ElementTree.fromstring(standalone(drawn, "")).findall(f".//{{*}}{tag}")


def runs_in(drawn, colour):
    """The points of each unbroken part of the one path in that colour."""
    (path,) = (each for each in elements(drawn, "path") if colour in each.get("style"))
    return [
        np.array(re.findall(r"(?:^|L)([-\d.]+) ([-\d.]+)", run), float)
        for run in path.get("d").split("M")[1:]
    ]


def test_round_ticks_are_matplotlib_s_and_say_where_they_stand():
    rng = np.random.default_rng(0)
    for _ in range(500):
        size, most = 10 ** rng.uniform(-12, 12), rng.integers(2, 8)
        low, high = size * np.sort(rng.normal(rng.choice([0, 30]), size=2))
        theirs = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = round_ticks(low, high, most)
        expected = pytest.approx(theirs[(low <= theirs) & (theirs <= high)], abs=size * 1e-9)
        assert list(ticks) == expected
        read = [float(words.replace(",", "").replace("−", "-")) for words in ticks.values()]
        assert read == expected


@pytest.mark.parametrize(
    ("ticks", "words"),
    [
        (round_ticks(-0.11, 0.12, 3), "−0.1 0.0 0.1"),
        (round_ticks(0, 4100, 3), "0 2,000 4,000"),
        (round_ticks(0, 1.1e9, 3), "0 5e8 1e9"),
        (round_ticks(0.5, 3.5, 7, whole=True), "1 2 3"),
        (round_ticks(0.95, 1.05, 7, whole=True), "1"),
        (log_ticks(0.002, 0.4, 7), "0.003 0.01 0.03 0.1 0.3"),
        (log_ticks(0.5, 2000, 4), "1 10 100 1,000"),
    ],
)
def test_ticks_are_worded_briefly(ticks, words):
    assert " ".join(ticks.values()) == words


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2025-12-31 17:00", "2026-01-01 07:00", "18:00/31 Dec 2025, 00:00/1 Jan 2026, 06:00"),
        ("2025-12-30", "2026-01-02", "30 Dec/2025, 31 Dec, 1 Jan/2026, 2 Jan"),
        ("2025-09-20", "2026-05-01", "Nov/2025, Jan/2026, Mar, May"),
        ("1968-06-01", "1971-06-01", "1969, 1970, 1971"),
    ],
)
def test_dates_fall_on_the_calendar_and_name_their_year(first, last, words):
    days = [
        (datetime.fromisoformat(d) - datetime(1970, 1, 1)).total_seconds() for d in (first, last)
    ]
    ticks = date_ticks(*np.divide(days, 86_400), 3)
    assert ", ".join(ticks.values()).replace("\n", "/") == words


@pytest.mark.parametrize("values", [[], [np.nan], [0, 0], [-3, -3], [0.3, 0.1 + 0.2], [1e-300, 0]])
def test_an_axis_of_no_spread_still_has_room_and_ticks(values):
    axis = Axis().fitted(values, 5, 300)
    assert len(set(axis.marked.values())) == len(axis.marked) > 1
    assert all(0 < share < 1 for share in axis.share(values) if not np.isnan(share))


def test_long_numbers_get_room():
    drawn = plot(NARROW, 100, [Dots([1e6, 1.9e6], [0, 3e6], Mark(BLUE))], Axis(), Axis("Tokens"))
    with house_style():
        figure = figure_of(drawn)
        figure.draw_without_rendering()
    (panel,) = drawn.panels
    assert min(np.diff(panel.across(list(panel.x.marked)))) > 60
    assert figure.axes[0].yaxis.label.get_window_extent().x0 > 0


@pytest.mark.parametrize(
    ("x", "y"), [(Axis(), Axis()), (Axis(log=True), rows(-9, 9)), (Axis("", 90, -5), Axis("", -8))]
)
def test_svg_puts_each_point_where_matplotlib_does(x, y):
    xs, ys = np.array([0.5, 3, 20, 80]), np.array([2, -7, 0, 4])
    layers = [Line(xs, ys, BLUE), Dots(xs, ys, Mark(ORANGE, "s"), size=6)]
    drawn = plot(WIDE, 200, layers, x, y, [Mark("black", label="A key")])
    with house_style():
        (axes,) = figure_of(drawn).axes
    theirs = axes.transData.transform(np.c_[xs, ys]) * (1, -1) + (0, drawn.height)
    assert runs_in(drawn, BLUE)[0] == pytest.approx(theirs, abs=0.01)
    assert np.vstack(runs_in(drawn, ORANGE)) + 3 == pytest.approx(theirs, abs=0.01)
    assert np.array_equal(axes.lines[0].get_xydata(), np.c_[xs, ys])
    if not x.log:
        texts = {text.text: float(text.get("x")) for text in elements(drawn, "text")}
        assert texts["20"] == pytest.approx(theirs[2, 0], abs=0.01)


def test_an_undefined_value_leaves_a_gap_and_an_endless_one_reaches_the_edge():
    nan = np.nan
    layers = [
        Line(*level([1, 2, 3], [-END, nan, 0], [END, 5, 10]), BLUE),
        Area(*band([1, 2, 3, 4, 5], [1, 1, nan, 1, 1], [2, 2, 2, 2, 3]), ORANGE),
    ]
    drawn = plot(WIDE, 100, layers, Axis("", 1, 100, log=True), Axis(), left=84)
    across = np.array([run[:, 0] for run in runs_in(drawn, BLUE)])
    assert across.tolist() == [[84, 684], [84, 384]]
    assert list(map(len, runs_in(drawn, ORANGE))) == [4, 4]


def test_matplotlib_fills_each_box_and_not_the_space_between():
    drawn = plot(300, 100, [Area(*boxes([0, 2], [1, 3]), BLUE)], Axis("", 0, 3), rows(0, 1))
    picture = Image.open(io.BytesIO(export(lambda: figure_of(drawn), "png")[0])).convert("RGB")
    for y in (15, 105):
        found = [picture.getpixel((int(x), y)) for x in drawn.panels[0].across([0.5, 1.5, 2.5])]
        assert [bytes(each).hex() == BLUE[1:] for each in found] == [True, False, True]


def test_cells_keep_their_places_and_colours():
    cells = Cells(np.array([[0, 1, 1], [2, 0, 1]]), ["#ff0000", "#0000ff"])
    (image,) = elements(plot(WIDE, 100, [cells], Axis("", 0, 3), rows(0, 2)), "image")
    png = base64.b64decode(image.get("href").partition(",")[2])
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGBA"))
    assert (pixels[..., 3] > 0).tolist() == [[False, True, True], [True, False, True]]
    assert (pixels[0, 1, :3].tolist(), pixels[1, 0, :3].tolist()) == ([255, 0, 0], [0, 0, 255])


def test_a_user_s_words_stay_words_while_colours_follow_the_theme():
    words = f'</text><b a="{BLUE}">&'
    layers = [Label(0, 0, words, colour=BLUE)]
    drawn = plot(WIDE, 50, layers, Axis(words), rows(0, 1, {0: words}), [Mark(BLUE, label=words)])
    svg = ElementTree.fromstring(inlined(drawn, words, "wide"))
    assert [text.text for text in svg.iter("text")].count(words) == 4
    assert svg.get("aria-label") == words
    assert not any("#" in each.get("style", "") for each in svg.iter())


def test_a_report_does_not_load_matplotlib(tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "truescore", "report", EXAMPLE]
    run = subprocess.run([*line, "-o", tmp_path], cwd=ROOT, capture_output=True, check=True)
    assert (b"figures.svg" in run.stderr, b"matplotlib" in run.stderr) == (True, False)
