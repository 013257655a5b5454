"""The article says only what the data supports."""

import numpy as np
import pytest
from support import coin_flips, long, page_text, wide

from truescore import analyse
from truescore.render import numbers

HALVES = np.repeat(["x", "y"], 150)
STEPS = (np.arange(300) * 7 % 300 < np.c_[[280, 220, 150, 60]]).astype(float)
OPPOSED = np.ones((3, 300))
OPPOSED[0, 150:190] = OPPOSED[1, :41] = OPPOSED[2, ::2] = 0
UNEVEN = np.ones((2, 330))
UNEVEN[0, :20] = UNEVEN[1, 30:80] = 0
ERRORS = np.random.default_rng(0).normal([[10], [14], [30]], 3, (3, 300))

# Data, options, what the page must say, and what it must not.
CASES = {
    "one judge": (
        wide(STEPS[0], subset=HALVES),
        {},
        [
            "accuracy of sim-000 on 300 examples is 93.3%",
            "no other judge",
            "What this does not show",
        ],
        ["distinguishable", "pairing"],
    ),
    "two judges": (
        wide(STEPS[:2]),
        {},
        ["sim-000 is better than sim-001 by 20.0 points"],
        [
            "top two",
            "They differ",
            "subsets separates",
            "undecided pair",
            "featured pair was chosen",
        ],
    ),
    "all tied": (
        wide(np.tile(STEPS[1], (4, 1)), subset=HALVES),
        {},
        ["All four judges have the same accuracy", "supports no order", "agrees on every example"],
        ["top two", "points apart", "resolving the observed gap"],
    ),
    "all perfect": (
        wide(np.ones((3, 40))),
        {},
        ["On no example are all three wrong"],
        ["points apart"],
    ),
    "all separated": (
        wide(STEPS),
        {},
        ["supports the whole order", "The whole order is real"],
        ["told from noise", "may still differ"],
    ),
    "no subset differs": (
        wide(coin_flips([0.8, 0.8], 300, seed=1), subset=HALVES),
        {},
        ["No subset separates", "a gap would need to be about"],
        ["They do differ"],
    ),
    "opposite strengths": (
        wide(OPPOSED, subset=HALVES),
        {"chance": 0.7},
        [
            "its lead of 0.3 points over sim-001 could be luck",
            "on both subsets of the examples, by up to 27.3 points, and each beats the other",
            "sim-000 (A) is distinguishably better on one subset: x",
            "sim-001 is close to chance (70.0%) on x (72.7%)",
            "Their order cannot be told from noise",
        ],
        [],
    ),
    "a chosen pair, worse first": (
        wide(OPPOSED, subset=HALVES),
        {"pair": ("sim-002", "sim-000")},
        ["sim-000 is better than sim-002", "in favour of sim-000", "is −36.7 points"],
        ["top two"],
    ),
    "the weighting decides": (
        wide(UNEVEN, subset=np.repeat(["small", "large"], [30, 300])),
        {},
        ["but with subsets weighted equally, sim-001 is first"],
        ["survive each"],
    ),
    "a chain": (
        wide((np.arange(300) < np.c_[[200, 196, 192, 188]]).astype(float)),
        {},
        ["link all four judges in one chain"],
        ["told from noise"],
    ),
    "lower is better, and not judges": (
        long(wide(ERRORS, subset=HALVES)).rename(columns={"judge": "system"}),
        {"lower_is_better": True},
        [
            "sim-000 is verifiably the best of three systems",
            "lower is better",
            "in favour of sim-000",
        ],
        [" judges", "accuracy", " points", "Wilson", "panel do better"],
    ),
    "constant scores": (
        wide([np.full(40, 0.3), np.full(40, 0.2)]),
        {},
        ["No interval is given for sim-000 and sim-001"],
        [],
    ),
    "a subset of one": (
        wide(coin_flips([0.8, 0.6], 41), subset=["x"] * 40 + ["y"]),
        {"weights": "macro", "test": "bootstrap"},
        ["A subset with one unit"],
        [],
    ),
    "a choice that excludes one of the pair": (
        wide([STEPS[0], np.where(np.arange(300) < 75, np.nan, 1)]),
        {"missing": "zero"},
        ["survive each of four other", "cannot be compared on shared examples only"],
        [],
    ),
    "far from a small chance": (
        wide(STEPS[2:] / 3, subset=HALVES),
        {"chance": 0.001},
        [],
        ["close to chance"],
    ),
    "two examples": (wide([[1, 1], [0, 0]]), {}, ["only two independent examples"], []),
    "250 judges": (
        wide(coin_flips(np.linspace(0.3, 0.9, 250), 300), subset=HALVES),
        {},
        ["The top 50 of 250 judges", "31,125 pairs"],
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_awkward_data(case, tmp_path):
    table, options, said, unsaid = CASES[case]
    text = page_text(analyse(table, **options), tmp_path)
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


def test_an_excluded_judges_score_is_not_quoted(tmp_path):
    broken = np.where(np.arange(300) < 288, 0.5, 1)
    text = page_text(analyse(wide([*STEPS[:2], broken])), tmp_path)
    assert "sim-002: ties on 96.0% of its verdicts" in text
    assert "52.0" not in text


def test_overlapping_intervals_are_shown_only_where_they_hide_a_difference(tmp_path):
    results = analyse(wide([np.arange(200) < 112, np.arange(200) < 100]))
    assert results.leaderboard[0].low < results.leaderboard[1].high
    assert "overlap, yet the two are distinguishable" in page_text(results, tmp_path / "a")
    assert "overlap, yet" not in page_text(analyse(wide(STEPS)), tmp_path / "b")


def test_rounding_never_misleads():
    assert [numbers.p_value(p) for p in (0, 0.0004, 0.0504, 0.0496)] == [
        "< 0.001",
        "< 0.001",
        "0.0504",
        "0.050",
    ]
    assert [numbers.fixed(v, 1, signed=True) for v in (-0.01, -2, 2)] == ["0.0", "−2.0", "+2.0"]
    assert [numbers.percent(share) for share in (0.001, 0.999, 1)] == ["< 1%", "> 99%", "100%"]
    assert numbers.Scale(True, 2).points(0.00001) == "less than 0.01 points"
