"""The verified top, hidden differences, and the findings of the first screen."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import coin_flips, long, page_text, wide

from truescore import InputError, analyse, read
from truescore.kinds.leaderboard import KIND
from truescore.render.presentation import Credits

STEPS = (np.arange(300) * 7 % 300 < np.c_[[280, 220, 150, 60]]).astype(float)


def first_screen(report):
    """Which findings open the page, as (section, macro), and the answer on first place."""
    article = KIND.article_of(report, Credits())
    found = [(part.name, finding.macro) for part, finding in article.findings[:3]]
    return found, article.words["first_place"]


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
        ({"weights": "rewardbench", "cluster": "rewardbench"}, 0.221),
    ],
)
def test_tops_of_the_reward_models_that_are_not_verified(shared, options, p):
    leader = analyse(shared / "rewardbench/eval-set-scores", **options).leader
    assert (leader.p, leader.verified) == (pytest.approx(p, rel=0.02), False)


def test_the_story_of_the_reward_models(reward_models):
    report = analyse(reward_models)
    found, first = first_screen(report)
    assert [section for section, _ in found] == ["leader", "hidden", "matrix"]
    assert (first.case, first.instead) == ("fragile", None)
    assert first.unless == ["with subsets weighted equally", "with RewardBench’s official weights"]
    assert report.leader.p == pytest.approx(0.0127, rel=0.02)
    assert (report.fragility.reversed.examples, report.fragility.dropped.examples) == (3, 7)
    hidden = report.search.hidden
    assert (hidden.tests, hidden.undecided) == (109_319, 752)
    assert (hidden.differing, hidden.both_ways) == pytest.approx((635, 442), abs=3)
    facts = next(p for p in KIND.article_of(report, Credits()).parts if p.name == "hidden")
    pair, facts = facts.display.facts["telling"], facts.display.facts
    assert (len(facts["tied_at_top"]), facts["undecided_at_top"]) == (11, 62)
    assert (pair.a + 1, pair.b + 1) == (20, 23)
    assert pair.won_by_a[0] == ("refusals-offensive", pytest.approx(0.53))
    assert pair.won_by_b[0] == ("llmbar-adver-neighbor", pytest.approx(-0.306, abs=5e-4))
    # A subset of a pair has one standing: what the search found, the pair's own tests find too.
    own = {(each.a, each.b): each.distinguishable for each in report.search.breakdowns}
    rows = [row for row in zip(hidden.a, hidden.b, hidden.subset, strict=True) if row[:2] in own]
    assert len(rows) > 11 and all(own[a, b][s] for a, b, s in rows)


def test_the_leader_of_llmbar_is_not_verified(shared):
    leader = analyse(shared / "llmbar/verdicts.csv.gz").leader
    assert leader.p == pytest.approx(0.532, rel=0.02)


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
    assert (results.search.hidden.differing, results.search.hidden.both_ways) == (
        len(signs),
        (signs == 2).sum(),
    )
    assert 0 < results.search.hidden.both_ways < results.search.hidden.differing


def test_a_large_board_is_searched_at_its_top_and_corrected_for_all():
    scores = coin_flips(np.linspace(0.4, 0.6, 210), 240)
    scores[:2] = [[1] * 120 + [0] * 120, [0] * 120 + [1] * 120]
    scores[:2, ::3] = 1
    hidden = analyse(wide(scores, subset=np.arange(240) // 120)).search.hidden
    assert (hidden.judges, hidden.tests) == (50, 210 * 209)


def shifted(rows):
    return [np.roll(STEPS[row], shift) for shift, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("scores", "options", "case"),
    [
        (STEPS, {}, "verified"),
        (STEPS, {"lower_is_better": True}, "verified"),
        (STEPS[[0, 0, 2]], {"top": 2}, "verified"),  # a tie inside the top
        (shifted([0, 0, 2]), {}, "open"),  # a tie across the cut
        (shifted([0, 1, 1, 3]), {"top": 2}, "open"),
        ([STEPS[0], np.roll(STEPS[0], 1) * (np.arange(300) > 2), *STEPS[1:]], {}, "open"),
    ],
)
def test_first_place(scores, options, case, tmp_path):
    report = analyse(wide(scores), **options)
    found, first = first_screen(report)
    assert (found[0], first.case) == (("leader", "finding"), case)
    assert f" {case} " in page_text(report, tmp_path).partition("Why ")[2][:40]


@pytest.mark.parametrize("scores", [STEPS[0], np.tile(STEPS[1], (4, 1))])
def test_one_judge_or_equal_ones_have_no_leader(scores):
    assert first_screen(analyse(wide(scores)))[0] == [("leaderboard", "no_leader")]


@pytest.mark.parametrize("judges", [2, 3])
def test_a_leader_that_depends_on_the_weighting_is_fragile(judges):
    scores = np.ones((3, 330))
    scores[0, :20] = scores[1, 30:80] = scores[2, ::2] = 0
    table = wide(scores[:judges], subset=np.repeat(["small", "large"], [30, 300]))
    first = first_screen(analyse(table))[1]
    assert (first.case, first.unless) == ("fragile", ["with subsets weighted equally"])
    assert first.instead == ("with subsets weighted equally", ["sim-001"])


def test_a_verified_leader_is_ahead_taken_alone_wherever_its_pair_appears(tmp_path, cli):
    scores = np.ones((4, 200))
    scores[0, :2] = scores[1, 2:13] = scores[2, 13:24] = scores[3, 24:35] = 0
    wide(scores).to_csv(tmp_path / "scores.csv", index=False)
    run = cli(
        "report", tmp_path / "scores.csv", "--pair", "sim-000", "sim-001", "-o", tmp_path / "o"
    )
    assert "  1     ◐  ◐  ◐" in run.out
    assert "sim-000 is ahead of sim-001, taken alone" in run.out
    assert "is first, and that is verified" in run.out
    assert (tmp_path / "o/tables/pairs.md").read_text().count("ahead, taken alone") == 3


def test_an_open_lead_says_when_its_rival_is_not_second(tmp_path):
    leader = np.arange(400) < 300
    scores = [leader, np.arange(400) < 290, np.roll(np.arange(400) < 288, 112)]
    assert "over sim-002 (ranked 3) could be luck" in page_text(analyse(wide(scores)), tmp_path)


def test_columns_that_say_nothing_leave_the_page_and_stay_in_the_csv(tmp_path):
    results = analyse(wide((np.arange(300) < np.c_[[200, 196, 192, 188]]).astype(float)))
    text = page_text(results, tmp_path)
    assert [word for word in ("Tier ", "Subsets that differ") if word in text] == []
    assert pd.read_csv(tmp_path / "tables/leaderboard.csv").tier.tolist() == [1] * 4


def test_a_cost_ranks_highest_first_only_on_request():
    table = long(wide(np.random.default_rng(0).uniform(5, 9, (2, 80))))
    table = table.rename(columns={"score": "latency_ms"})
    quick, slow = table.groupby("judge").latency_ms.mean().sort_values().index
    firsts = [
        analyse(table, score="latency_ms", **options).leaderboard[0].judge
        for options in ({}, {"lower_is_better": True}, {"higher_is_better": True})
    ]
    assert firsts == [quick, quick, slow]
    with pytest.raises(ValueError, match="seems to be better when low"):
        analyse(table, score="latency_ms", lower_is_better=False)


@pytest.mark.parametrize(("options", "guessed"), [({}, True), ({"range": (0, 500)}, False)])
def test_the_guard_names_a_guessed_range(options, guessed, tmp_path):
    report = analyse(wide(np.random.default_rng(0).lognormal(size=(3, 80))), **options)
    assert ("Scores beyond the guessed limits" in page_text(report, tmp_path)) == guessed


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
