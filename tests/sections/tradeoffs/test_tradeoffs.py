"""Further metrics, cost and units."""

import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import AWKWARD_NAMES, ROOT, coin_flips, long, page_text, wide

import truescore
from truescore.core.units import unit_of
from truescore.kinds.leaderboard import KIND
from truescore.render.document import Document
from truescore.render.presentation import Credits, Presentation

COSTS = pd.read_csv(ROOT / "examples/simulated_costs.csv")


def table(scores, names=None, **further):
    """A long table. A further column is given as judges by examples, or as one value a judge."""
    scores = np.asarray(scores, dtype=float)
    columns = {
        key: np.broadcast_to(np.reshape(values, (len(scores), -1)), scores.shape).ravel()
        for key, values in further.items()
    }
    return long(wide(scores, names)).assign(**columns)


def passes(*counts, n=100):
    return [np.arange(n) < count for count in counts]


def document(results):
    return Document(KIND.article_of(results, Credits()), Presentation(), results.results)


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_the_frontier_agrees_with_brute_force(seed, lower_is_better):
    rng = np.random.default_rng(seed)
    scores, tenths = rng.integers(0, 2, (9, 4)), rng.integers(1, 4, (9, 4))
    results = truescore.analyse(
        table(scores, cost=tenths / 10), cost="cost", lower_is_better=lower_is_better
    )
    # Exact sums, where those of tenths as floats differ in their last digit.
    points = [
        (Fraction(int(s.sum())) * (-1 if lower_is_better else 1), Fraction(int(c.sum())))
        for s, c in zip(scores, tenths, strict=True)
    ]
    expected = [
        not any(other[0] >= own[0] and other[1] <= own[1] and other != own for other in points)
        for own in points
    ]
    assert results.table("frontier").sort_values("judge").on_frontier.tolist() == expected


def test_equal_systems_are_on_the_frontier_together():
    results = truescore.analyse(table(passes(80, 80, 80, 60), cost=[2, 2, 3, 2]), cost="cost")
    frontier = results.table("frontier")
    assert list(frontier) == "judge score cost cost_low cost_high on_frontier".split()  # noqa: SIM905
    assert frontier.on_frontier.tolist() == [True, True, False, False]
    assert frontier.cost_low.tolist() == frontier.cost_high.tolist() == [2, 2, 3, 2]


def test_cost_and_saving_have_t_intervals():
    cost = np.random.default_rng(0).uniform([[8], [3]], [[12], [6]], (2, 100))
    data = table(passes(80, 79), cost=cost)
    guarded = truescore.analyse(data, cost="cost").cost
    found = truescore.analyse(data, cost="cost", test="sign-flip").cost
    assert guarded.low[0] < found.low[0] and guarded.bargain.saving_low < found.bargain.saving_low
    own, saving = stats.ttest_1samp(cost[0], 0), stats.ttest_rel(*cost)
    assert (found.low[0], found.high[0]) == pytest.approx(own.confidence_interval())
    bargain = found.bargain
    assert (bargain.saving_low, bargain.saving_high) == pytest.approx(saving.confidence_interval())


def test_the_currency_changes_no_conclusion():
    dollars, cents = (
        truescore.analyse(COSTS.assign(cost=COSTS.cost * k), cost="cost", metric="cost:lower")
        for k in (1, 10_000)
    )
    assert dollars.cost.bargain.saving_low * 10_000 == pytest.approx(
        cents.cost.bargain.saving_low, rel=1e-3
    )
    assert dollars.metrics.further[0].rank_high == cents.metrics.further[0].rank_high


def test_cost_is_weighted_as_the_score_is():
    frame = table(passes(80), cost=np.r_[np.full(10, 9.0), np.ones(90)])
    frame["subset"] = ["dear"] * 10 + ["cheap"] * 90
    results = truescore.analyse(frame, cost="cost", weights="macro")
    assert results.table("frontier").cost[0] == pytest.approx(5)


@pytest.mark.parametrize(
    ("counts", "cost", "finding"),
    [
        ((80, 79, 78, 40), (9, 3, 4, 1), "sim-001 costs 67% less than sim-000, .* undecided"),
        ((80, 50, 45, 40), (9, 12, 4, 1), "than sim-000 is distinguishably worse.* sim-002"),
        ((80, 79), (1, 3), "No .* costs less than sim-000"),
        ((80, 80, 30), (5, 2, 1), "than sim-001 is distinguishably worse.* sim-002"),
        ((80,), (0,), "sim-000 costs 0"),
    ],
)
def test_the_page_opens_with_whether_the_leader_is_worth_its_cost(counts, cost, finding, tmp_path):
    results = truescore.analyse(table(passes(*counts), cost=cost), cost="cost")
    found = document(results)
    assert re.search(finding, found.findings[0])
    assert ("cost" in found.title, found.page.picture.key) == (True, "frontier")
    page_text(results, tmp_path)


def test_a_bargain_that_only_the_correction_saves_is_said_to_be_behind_taken_alone():
    results = truescore.analyse(table(passes(80, 74, 73, 72), cost=[9, 3, 4, 5]), cost="cost")
    assert results.pair("sim-000", "sim-001").p == pytest.approx(2 / 2**6)
    assert "sim-000 is ahead, taken alone, by 6.0 points" in document(results).findings[0]


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_the_loss_left_open_is_the_losing_end_of_the_pair_s_interval(lower_is_better):
    scores = np.array(passes(80, 77)) ^ lower_is_better
    results = truescore.analyse(
        table(scores, cost=[9, 3]), cost="cost", lower_is_better=lower_is_better
    )
    # Bonett and Price's interval for a split of 3 to 0 in 100.
    end = 3 / 102 + 1.984 * np.sqrt(5 / 102 - (3 / 102) ** 2) / np.sqrt(102)
    assert results.cost.bargain.largest_loss == pytest.approx(end, rel=0.01)


@pytest.mark.parametrize(("value", "words"), [(-0.5, "a negative cost"), (np.nan, "no cost")])
def test_a_cost_that_is_none_names_its_row(value, words, cli, tmp_path):
    frame = table(passes(8, 6, n=10), cost=[2.0, 1.0])
    frame.loc[13, "cost"] = value
    frame.to_csv(tmp_path / "runs.csv", index=False)
    done = cli("report", tmp_path / "runs.csv", "--cost", "cost", "-o", tmp_path / "out")
    assert done.status == 2
    assert all(part in done.err for part in (words, "line 15", "sim-001", "e0003"))


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (COSTS, {"cost": "costs"}, "'cost'"),
        (COSTS, {"cost": "cost", "unit": "cots=$"}, "nearest is 'cost'"),
        (COSTS, {"unit": "$"}, "latency=ms"),
        (COSTS, {"metric": ["latency", "latency:lower"]}, "twice"),
        (COSTS[1:], {"cost": "cost", "missing": "zero"}, "no cost for 1 of"),
        (COSTS.assign(f1=COSTS.score.mask(COSTS.model == "sim-elm")), {"metric": "f1"}, "sim-elm"),
        (wide(passes(8, 6, n=10), cost=np.arange(10.0)), {"cost": "cost"}, "a row for each"),
    ],
)
def test_clear_errors(frame, options, words):
    with pytest.raises(truescore.InputError, match=words):
        truescore.analyse(frame, **options)


@pytest.mark.parametrize("metric", ["latency:lower", "exact"])
def test_a_metric_is_ranked_as_it_would_be_as_the_score(metric):
    frame = COSTS.assign(exact=coin_flips([0.2, 0.5, 0.55, 0.9, 0.3], 200).ravel())
    frame["subset"] = np.where(frame.example < 50, "a", "b")
    column = metric.split(":")[0]
    ours = truescore.analyse(frame, metric=metric, weights="macro").table("metrics")
    assert ours.metric.unique().tolist() == ["score", column]
    alone = truescore.analyse(frame, score=column, weights="macro", lower_is_better=":" in metric)
    ours = ours[ours.metric == column].drop(columns="metric").set_index("judge").sort_index()
    theirs = alone.table("leaderboard").set_index("judge").sort_index()
    pd.testing.assert_frame_equal(ours, theirs[list(ours)])


@pytest.mark.parametrize(
    ("other", "case"), [((90, 50), "same"), ((50, 52), "other"), ((50, 90), "beaten")]
)
def test_where_the_metrics_disagree(other, case, tmp_path):
    results = truescore.analyse(
        table(passes(80, 60), f1=np.array(passes(*other)) * 1.0), metric="f1"
    )
    found = document(results)
    (part,) = (part for part in found.article.parts if part.name == "metrics")
    assert [by.case for by in part.display.facts["leaders"]] == [case]
    claimed = "sim-001 is distinguishably better on f1" in " ".join(found.findings)
    assert claimed == (case == "beaten")
    page_text(results, tmp_path)


def test_a_blank_metric_costs_the_score_no_example(tmp_path):
    frame = COSTS.assign(latency=COSTS.latency.mask(COSTS.index < 7))
    results = truescore.analyse(frame, metric="latency")
    assert (results.data.examples, results.metrics.further[0].examples) == (200, 193)
    text = page_text(results, tmp_path)
    assert "on the 193 of 200 examples" in text
    assert "latency, lower is better" in text
    assert "Highest first" not in text


@pytest.mark.parametrize(
    ("column", "options", "heading"),
    [
        ("cost", {}, "Score  "),
        ("score", {"unit": "score=$"}, "Score ($)"),
        ("x", {"unit": "x=kWh"}, "Score (kWh)"),
        ("totalCostUsd", {}, "Score ($)"),
        ("cost", {"unit": "cost=%"}, "Score (%)"),
        ("f1", {}, "Score (%)"),
    ],
)
def test_a_score_that_is_a_cost_is_no_percentage(column, options, heading):
    frame = COSTS[["model", "example"]].assign(**{column: COSTS.cost})
    assert heading in str(truescore.analyse(frame, score=column, lower_is_better=True, **options))


@pytest.mark.parametrize("column", ["time_accuracy", "costume", "token_f1", "runtime_pass_rate"])
def test_a_share_is_not_taken_for_a_cost(column):
    assert unit_of(column, ()) is None


def test_names_and_units_stay_text(tmp_path):
    hostile = AWKWARD_NAMES[0]
    frame = table(passes(*range(80, 72, -1)), AWKWARD_NAMES, **{hostile: np.arange(8.0, 0, -1)})
    results = truescore.analyse(frame, cost=hostile, metric=hostile, unit=f"{hostile}=<b>")
    assert f"Cost is the mean of {hostile}" in page_text(results, tmp_path)
    for name in ("index.html", "figures/frontier.svg", "tables/frontier.md", "tables/metrics.md"):
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert "<script>alert" not in text
        assert "<b>" not in text


def test_under_pass_at_k_a_cost_is_that_of_one_sample(tmp_path):
    samples = pd.concat(COSTS.assign(repeat=at) for at in range(3))
    text = page_text(truescore.analyse(samples, cost="cost", pass_at=3), tmp_path)
    assert "per sample" in text
    assert "per example" not in text
    assert "pass@3, which takes three samples of each example" in text
