"""Long names in figures, and names in the sentence on an overview's card."""

import pytest
from markupsafe import Markup

from truescore.render.figures.as_matplotlib import figure_of, house_style
from truescore.render.figures.names import shortened, text_width
from truescore.render.figures.plot import NARROW, WIDE
from truescore.render.figures.rows import Mark, Point, row_plot
from truescore.render.sentences import first_sentence

NAME = "Reward-Llama-3.1-70B-Instruct-preference-mixture_two-epochs-checkpoint-final-v0.2"


def test_a_wide_figure_gives_a_long_name_whole_and_inside_its_edges():
    points = [Point(row, 1, Mark("black")) for row in (0, 1)]
    plot = row_plot(WIDE, [f"1. lab/{NAME}", "lab/short"], points, "Score", sides=(NAME, NAME))
    with house_style():
        figure = figure_of(plot)
        (first, second), sides = figure.axes[0].get_yticklabels(), figure.texts
    assert first.get_text().replace("\n", "") == f"1. {NAME}"
    assert first.get_text().split("\n")[0].endswith(("-", "_"))
    assert second.get_text() == "lab/short"
    assert all(NAME in side.get_text() for side in sides)
    assert not first.get_window_extent().overlaps(second.get_window_extent())
    assert first.get_window_extent().x0 > 0
    assert "\n" not in row_plot(NARROW, [NAME], points[:1], "Score").panels[0].layers[-1].text


def test_a_name_in_broad_characters_leaves_room_for_the_plot():
    name, points = "模型" * 40, [Point(0, 1, Mark("black"))]
    assert row_plot(WIDE, [name], points, "Score").panels[0].width > WIDE / 3
    above = row_plot(NARROW, [name], points, "Score").panels[0].layers[-1]
    assert text_width(above.text, above.size) < NARROW - 14


@pytest.mark.parametrize("most", range(15, len(NAME), 7))
def test_a_shortened_name_loses_whole_words_from_its_middle(most):
    start, end = (short := shortened(f"lab/{NAME}", most)).split("…")
    assert len(short) <= most
    assert (NAME.startswith(start), NAME.endswith(end)) == (True, True)
    assert {start[-1], NAME[-len(end) - 1]} <= {"-", "_"}


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("<strong>It leads.</strong>", " By 1.5 points."),
        ('<span class="name">Dr. X</span> leads by 1.5.', "\nThat is luck."),
        ("One sentence.", ""),
    ],
)
def test_the_first_sentence(first, rest):
    assert first_sentence(Markup(first + rest)) == first
