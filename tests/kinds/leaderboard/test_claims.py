"""The verified top, hidden differences, and the findings of the first screen."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import coin_flips, long, page_text, wide

from truescore import InputError, analyse, read
from truescore.kinds.leaderboard.findings import cautions, headlines
from truescore.kinds.leaderboard.findings.hidden import find_hidden_differences
from truescore.kinds.leaderboard.view import View, usual_terms

STEPS = (np.arange(300) * 7 % 300 < np.c_[[280, 220, 150, 60]]).astype(float)


def view_of(table, **options):
    results = analyse(table, **options)
    return View(results, usual_terms(results))


def lead(table, tmp_path, **options):
    """The first screen's findings. Its page must render too."""
    view = view_of(table, **options)
    page_text(view.results, tmp_path)
    return headlines.first_screen(view, [])[0]


def mcnemar(a, b):
    wins, losses = int((a > b).sum()), int((a < b).sum())
    return stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0


@pytest.fixture(scope="module")
def reward_models(shared):
    return read(shared / "rewardbench/eval-set-scores")


@pytest.mark.parametrize(
    ("options", "p"),
    [
        ({"top": 2}, 0.539),
        ({"top": 3}, 0.247),
        ({"weights": "rewardbench", "cluster": "rewardbench"}, 0.170),
    ],
)
def test_tops_of_the_reward_models_that_are_not_verified(reward_models, options, p):
    leader = analyse(reward_models, **options).leader
    assert (leader.p, leader.verified) == (pytest.approx(p, rel=0.02), False)


def test_the_story_of_the_reward_models(reward_models):
    view = view_of(reward_models)
    verified, tied, order = headlines.first_screen(view, [])[0]
    assert verified.top.p == pytest.approx(0.0127, rel=0.02)
    assert (verified.top.stricter_matrix, verified.top.dependence.on) == (True, ["the weighting"])
    hidden, pair = tied.hidden, tied.hidden.telling
    assert (hidden.tests, hidden.undecided) == (109_319, 752)
    assert (hidden.differing, hidden.both_ways) == pytest.approx((635, 442), abs=3)
    assert (pair.a.rank, pair.b.rank, pair.gap) == (20, 23, pytest.approx(0.019, abs=5e-4))
    assert (pair.won_by_a.subset, pair.won_by_a.value) == (
        "refusals-offensive",
        pytest.approx(0.53),
    )
    assert pair.won_by_b.subset == "llmbar-adver-neighbor"
    assert pair.won_by_b.value == pytest.approx(-0.306, abs=5e-4)
    assert view.results.hidden.telling in [(each.a, each.b) for each in view.results.breakdowns]
    assert order.case == "no_neighbours"


def test_the_leader_of_llmbar_is_not_verified(shared):
    leader = analyse(shared / "llmbar/verdicts.csv.gz").leader
    assert leader.p == pytest.approx(0.462, rel=0.02)


@pytest.mark.parametrize("top", [1, 2, 4])
def test_the_largest_p_across_the_cut_by_brute_force(top):
    scores = coin_flips([0.5, 0.9, 0.7, 0.8, 0.62, 0.55], 200, seed=top)
    ranked = scores[np.argsort(-scores.mean(axis=1))]
    expected = max(mcnemar(a, b) for a in ranked[:top] for b in ranked[top:])
    leader = analyse(wide(scores), top=top, test="sign-flip").leader
    assert (leader.p, leader.verified) == (pytest.approx(expected), expected < 0.05)


def test_hidden_differences_by_brute_force():
    rates = np.array([[0.9, 0.5, 0.7], [0.5, 0.9, 0.7], [0.7, 0.7, 0.72], [0.2, 0.3, 0.9]])
    subset = np.repeat([0, 1, 2], 200)
    scores = (np.random.default_rng(0).random((4, 600)) < rates[:, subset]).astype(float)
    results = analyse(wide(scores, subset=subset), test="sign-flip")
    row = {standing.judge: int(standing.judge[-1]) for standing in results.leaderboard}
    expected = {}
    for a, b in combinations(row, 2):
        for s in range(3):
            p = 18 * mcnemar(scores[row[a], subset == s], scores[row[b], subset == s])
            if p <= 0.05 and not results.pair(a, b).distinguishable:
                expected[a, b, s] = pytest.approx(p)
    table = results.table("hidden_differences")
    assert list(table) == ["a", "b", "gap", "subset", "subset_gap", "p", "p_adjusted"]
    assert {(r.a, r.b, int(r.subset)): r.p_adjusted for r in table.itertuples()} == expected
    signs = np.sign(table.subset_gap).groupby([table.a, table.b]).nunique()
    assert (results.hidden.differing, results.hidden.both_ways) == (len(signs), (signs == 2).sum())
    assert 0 < results.hidden.both_ways < results.hidden.differing


def test_a_large_board_is_searched_at_its_top_and_corrected_for_all():
    scores = coin_flips(np.linspace(0.4, 0.6, 210), 240)
    scores[:2] = [[1] * 120 + [0] * 120, [0] * 120 + [1] * 120]
    scores[:2, ::3] = 1
    view = view_of(wide(scores, subset=np.arange(240) // 120))
    assert (view.results.hidden.judges, view.results.hidden.tests) == (50, 210 * 209)
    assert find_hidden_differences(view).searched_top == 50


def test_one_judge(tmp_path):
    (only,) = lead(wide(STEPS[0]), tmp_path)
    assert (type(only), only.standing.score) == (headlines.OnlyScore, 280 / 300)


@pytest.mark.parametrize(("rows", "decided"), [([0, 1], True), ([1, 4], False)])
def test_two_judges(rows, decided, tmp_path):
    scores = np.vstack([STEPS, np.roll(STEPS[1], 1) * (np.arange(300) > 3)])
    (verdict,) = lead(wide(scores[rows]), tmp_path)
    assert (verdict.a.judge, verdict.pair.distinguishable) == ("sim-000", decided)


def test_all_judges_equal(tmp_path):
    assert lead(wide(np.tile(STEPS[1], (4, 1))), tmp_path) == [headlines.AllEqual(4, 220 / 300)]


@pytest.mark.parametrize(("rows", "top"), [([0, 0, 2], 1), ([0, 1, 1, 3], 2)])
def test_a_tie_across_the_cut_is_never_verified(rows, top, tmp_path):
    scores = [np.roll(STEPS[row], shift) for shift, row in enumerate(rows)]
    first = lead(wide(scores), tmp_path, top=top)[0]
    assert (type(first), len(first.level), first.top.case) == (headlines.TieAtTheCut, 2, "tied")


def test_a_tie_inside_the_top_does_not_stop_its_verification(tmp_path):
    first = lead(wide(STEPS[[0, 0, 2]]), tmp_path, top=2)[0]
    assert (type(first), first.top.names) == (headlines.VerifiedTop, ["sim-000", "sim-001"])


def test_lower_is_better(tmp_path):
    first, order = lead(wide(STEPS), tmp_path, lower_is_better=True)
    assert (type(first), first.top.names, order.case) == (
        headlines.VerifiedTop,
        ["sim-003"],
        "whole",
    )


def test_a_leader_that_depends_on_the_weighting(tmp_path):
    scores = np.ones((3, 330))
    scores[0, :20] = scores[1, 30:80] = scores[2, ::2] = 0
    table = wide(scores, subset=np.repeat(["small", "large"], [30, 300]))
    first = lead(table, tmp_path / "three")[0]
    assert first.top.dependence.choices == ["with subsets weighted equally"]
    assert first.overturned.leaders == ["sim-001"]
    of_two = lead(table.drop(columns="sim-002"), tmp_path / "two")[0]
    assert of_two.overturned.leaders == ["sim-001"]


def test_a_leader_verified_beside_an_empty_matrix_is_not_denied(tmp_path):
    scores = np.ones((4, 200))
    scores[0, :2] = scores[1, 2:13] = scores[2, 13:24] = scores[3, 24:35] = 0
    (only,) = lead(wide(scores), tmp_path / "top")
    assert (type(only), only.top.stricter_matrix) == (headlines.VerifiedTop, True)
    pair = lead(wide(scores), tmp_path / "pair", pair=("sim-000", "sim-001"))[0]
    assert (pair.pair.distinguishable, pair.clear_alone) == (False, True)


def test_an_unverified_leader_names_who_could_be_first(tmp_path):
    scores = [STEPS[0], np.roll(STEPS[0], 1) * (np.arange(300) > 2), *STEPS[1:]]
    first = lead(wide(scores), tmp_path)[0]
    assert (type(first), first.contenders, first.field) == (headlines.UnverifiedTop, 2, "narrow")


def test_columns_that_say_nothing_leave_the_page_and_stay_in_the_csv(tmp_path):
    results = analyse(wide((np.arange(300) < np.c_[[200, 196, 192, 188]]).astype(float)))
    text = page_text(results, tmp_path)
    assert [word for word in ("Tier", "tier", "Subsets that differ") if word in text] == []
    assert pd.read_csv(tmp_path / "tables/leaderboard.csv").tier.tolist() == [1] * 4


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_a_cost_that_ranks_highest_first_is_warned_of(lower_is_better):
    table = long(wide(np.random.default_rng(0).uniform(5, 9, (2, 80))))
    table = table.rename(columns={"score": "latency_ms"})
    view = view_of(table, score="latency_ms", lower_is_better=lower_is_better)
    assert (cautions.CostRankedHighest(0) in cautions.find_cautions(view)) != lower_is_better


def test_few_clusters_are_warned_of_beside_the_worst_case_row():
    view = view_of(wide(coin_flips([0.9, 0.8], 480), cluster=np.arange(480) // 40))
    assert list(cautions.find_cautions(view)) == [cautions.FewClusters(12, has_worst_case_row=True)]


@pytest.mark.parametrize(("options", "guessed"), [({}, True), ({"range": (0, 500)}, False)])
def test_the_guard_against_skew_names_a_guessed_range(options, guessed, tmp_path):
    view = view_of(wide(np.random.default_rng(0).lognormal(size=(3, 80))), **options)
    (caution,) = cautions.find_cautions(view)
    assert (caution.skewed, caution.range_is_guessed) == (True, guessed)
    assert ("That scale is a guess" in page_text(view.results, tmp_path)) == guessed


@pytest.mark.parametrize("options", [{"top": 4}, {"range": (0, 0.5)}, {"range": (1, 0)}])
def test_a_top_or_a_range_that_cannot_be_is_refused(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        analyse(wide(STEPS), **options)


@pytest.mark.parametrize("scale", [1, 1e12])
def test_a_system_on_another_scale_leaves_verdicts_their_own_intervals(scale):
    verdicts = np.vstack([coin_flips([0.8, 0.5], 60), np.ones(60)])
    other = scale * np.random.default_rng(0).lognormal(size=60)
    alone, beside = (
        analyse(long(wide(scores, subset=np.arange(60) % 2)), pair=("sim-000", "sim-001"))
        for scores in (verdicts, [*verdicts, other])
    )
    ends = {row.judge: (row.low, row.high) for row in beside.leaderboard}
    assert all(ends[row.judge] == (row.low, row.high) for row in alone.leaderboard)
    for key in ("low", "high", "p"):
        assert getattr(beside.featured.overall, key) == getattr(alone.featured.overall, key)
        assert getattr(beside.featured.by_subset, key) == getattr(alone.featured.by_subset, key)
