"""Gaffke's test as the guard: reference values, brute force and simulated truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import split

from truescore.estimators.mean import MeanScore
from truescore.estimators.sampling import Sampling
from truescore.stats.design import make_design
from truescore.stats.guard import plan_guard
from truescore.stats.multiplicity import holm
from truescore.stats.pairs import compare_all
from truescore.stats.worst_case import (
    _one_sided_p,
    worst_case_bound,
    worst_case_interval,
    worst_case_p,
)

DRAWS = 100_000


def pooled(scores):
    return make_design(np.zeros(scores.shape[1], dtype=int))


def compare(scores, design=None, verdicts=False, **choices):
    design = design or pooled(scores)
    guard = plan_guard(scores, verdicts=verdicts, **choices)
    return compare_all(scores, design, verdicts=verdicts, alpha=0.05, guard=guard)


def with_differences(differences):
    differences = np.array(differences, dtype=float)
    return np.array([np.maximum(differences, 0), np.maximum(-differences, 0)])


@pytest.mark.parametrize(
    ("differences", "p"),
    [
        ([1] * 15 + [-1] * 3, 0.00754),
        ([0.1] * 20, 0.297),
        ([0.1] * 100, 0.000145),
        ([*np.arange(1, 31) / 100, -0.1, -0.2], 0.040),
    ],
)
def test_reference_values(differences, p):
    scores = with_differences(differences)
    for ordered in (scores, scores[::-1]):
        assert compare(ordered).p("worst-case")[0] == pytest.approx(p, rel=0.05)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (1, 0), (4, 0), (5, 5), (6, 5), (49, 78)])
def test_on_verdicts_it_is_mcnemars_test_and_the_default_is_untouched(wins, losses):
    scores = split(wins, losses, 400)
    found = compare(scores, verdicts=True)
    unguarded = compare_all(scores, pooled(scores), verdicts=True, alpha=0.05)
    assert found.p_values["gaffke-heaviest"] == pytest.approx(unguarded.p("sign-flip"), rel=1e-12)
    assert found.p("guarded") == unguarded.p("guarded")
    assert (found.low, found.high) == (unguarded.low, unguarded.high)


LAYOUTS = {
    "pooled": ([40], None),
    "weighted": ([8, 52], None),
    "unequal clusters": ([70], np.minimum(np.arange(70) // 2, 27)),
}
UNSEEN_WEIGHT = {"pooled": 1 / 40, "weighted": 0.5 / 8, "unequal clusters": 1 / 28}
SCORES = {
    "skewed": lambda rng, n: rng.lognormal([[0.9], [0]], 1, (2, n)),
    "fractions": lambda rng, n: rng.beta([[0.6], [0.2]], 1, (2, n)),
    "ratings": lambda rng, n: 1.0 + rng.binomial(4, [[0.7], [0.55]], (2, n)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("test", ["guarded", "worst-case"])
def test_the_test_and_its_interval_match_brute_force(kind, layout, test):
    sizes, cluster = LAYOUTS[layout]
    subset, rng = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(2)
    design = make_design(subset, subset_weights=np.ones(len(sizes)), cluster=cluster)
    oracle = np.random.default_rng(3)
    draws = oracle.exponential(size=(DRAWS, design.units))
    heft = UNSEEN_WEIGHT[layout] if test == "guarded" else design.unit_weights.max()
    unseen = oracle.exponential(size=DRAWS) * heft
    weight = draws @ design.unit_weights + unseen

    def gaps(scores, count):
        guard = plan_guard(scores, verdicts=False)
        least, most = guard.lowest[0] - guard.highest[1], guard.highest[0] - guard.lowest[1]
        seen = draws[:count] @ np.bincount(design.unit, design.weights * (scores[0] - scores[1]))
        return (seen + np.c_[[least, most]] * unseen[:count]) / weight[:count]

    found, name = None, {"guarded": "gaffke", "worst-case": "gaffke-heaviest"}[test]
    while not found or not 0.005 < found.p_values[name][0] < 0.5 or found.gap[0] < 0:
        scores = SCORES[kind](rng, len(subset))
        is_near = np.mean(gaps(scores, 1000)[0] <= 0) < 0.3  # most are not, and this is quick
        found = compare(scores, design, test=test) if is_near else None

    lower, upper = gaps(scores, DRAWS)
    assert found.p_values[name][0] == pytest.approx(2 * np.mean(lower <= 0), rel=0.1)

    plain = compare_all(scores, design, verdicts=False, alpha=0.05)
    ends = min(np.quantile(lower, 0.025), *plain.low), max(np.quantile(upper, 0.975), *plain.high)
    assert (*found.low, *found.high) == pytest.approx(ends, abs=0.01 * (ends[1] - ends[0]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_scores_interval_matches_brute_force(layout):
    sizes, cluster = LAYOUTS[layout]
    subset, rng = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(3)
    scores = rng.integers(7, 10, (1, len(subset))).astype(float)
    sampling = Sampling(subset, np.ones(len(sizes)), cluster)
    mean = MeanScore(scores, False, (0, 10), sampling=sampling)
    design, plain = mean.design, replace(mean, test="sign-flip").estimate()
    draws = rng.exponential(size=(DRAWS, design.units))
    unseen = rng.exponential(size=DRAWS) * UNSEEN_WEIGHT[layout]
    seen = draws @ np.bincount(design.unit, design.weights * scores[0])
    weight = draws @ design.unit_weights + unseen
    low = np.quantile(seen / weight, 0.025)
    high = max(np.quantile((seen + 10 * unseen) / weight, 0.975), *plain.high)
    found = mean.estimate()
    assert (*found.low, *found.high) == pytest.approx((low, high), abs=0.02 * (high - low))


@pytest.mark.parametrize("units", [121, 500, 3001])
@pytest.mark.parametrize("kind", SCORES)
def test_condensing_the_units_moves_no_interval(kind, units):
    values = np.subtract(*SCORES[kind](np.random.default_rng(0), units))[None] / units
    limits = np.array([[-99.0], [99.0]])
    unseen = {"limits": limits, "weight": 1 / units, "alpha": 0.05}
    ends = worst_case_interval(values, np.ones_like(values), np.full(units, 1 / units), **unseen)
    padded = np.c_[values, 0], np.c_[np.ones_like(values), 0]  # an empty column prevents it
    exact = worst_case_interval(*padded, np.full(units + 1, 1 / units), **unseen)
    assert np.ravel(ends) == pytest.approx(np.ravel(exact), abs=1e-6 * np.ptp(exact))


@pytest.mark.parametrize("losses", [0, 10, 19, 20, 35])
def test_the_one_sided_tail_holds_for_a_sum_of_either_sign(losses):
    # Ten differences of 2 against some of -1: a ratio of two gamma variables.
    found = _one_sided_p(np.array([[2.0, -1.0]]), np.array([[10.0, losses]]), np.ones(1))
    assert found[0] == pytest.approx(stats.beta.cdf(1 / 3, 10, losses + 1), rel=0.05)


@pytest.mark.parametrize("seed", range(20))
def test_an_interval_is_never_surer_than_the_test(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([2, 3, 10, 60]))
    scores = np.vstack([draw(rng, n) for draw in SCORES.values()] + [np.ones(n), np.zeros(n)])
    found = compare(np.vstack([scores, scores[0]]), test="worst-case")
    assert np.all((found.p_values["gaffke"] >= 0) & (found.p_values["gaffke"] <= 1))
    assert not np.any(((found.low > 0) | (found.high < 0)) & (found.p_values["gaffke"] > 0.05))
    assert np.all((found.low <= found.gap) & (found.gap <= found.high), where=found.se > 0)


def test_the_limits_are_declared_or_those_of_fractions_or_a_guess():
    scores = np.array([[0.2, 0.4, 0.9], [0.1, 0.3, 0.5], [2.0, 3.0, 7.0]])
    a, b = np.triu_indices(3, 1)
    guessed = plan_guard(scores, verdicts=False)
    assert (guessed.source, guessed.among([1, 0]).source) == ("guessed", "fractions")
    # The third reaches 4 above its median and 1 below, so its highest moves out by 3.
    assert np.allclose(guessed.limits(a, b), [[-1, -10, -10], [1, -1, -1]])
    mirrored = plan_guard(np.array([[-7.0, -3, -2], [2, 9, 10]]), verdicts=False)
    assert (mirrored.lowest.tolist(), mirrored.highest.tolist()) == ([-10, 0], [-2, 10])
    declared = plan_guard(scores, verdicts=False, score_range=(0, 10))
    assert declared.source == "declared"
    assert np.allclose(declared.limits(a, b), [[-10] * 3, [10] * 3])


def test_small_amounts_get_the_results_of_the_same_amounts_in_another_unit():
    dollars = np.random.default_rng(0).lognormal([[-6], [-7]], 1, (2, 80))
    small, large = compare(dollars, amounts=True), compare(1e4 * dollars, amounts=True)
    assert small.p("guarded") == pytest.approx(large.p("guarded"))
    assert small.p("guarded") < 0.05 < compare(dollars).p("guarded")


def test_symmetric_scores_are_guarded_too():
    scores = np.random.default_rng(0).normal([[0.5], [0]], 1, (2, 80))
    default, plain = compare(scores), compare(scores, test="sign-flip")
    assert default.p("sign-flip") < default.p("guarded") == default.p("worst-case")
    assert default.low < plain.low < plain.high < default.high


def test_a_tie_is_a_verdict_but_the_average_of_two_is_not():
    scores = np.array([[1.0] * 12, [0.5] * 12])
    ties, averages = (compare(scores, verdicts=True, repeated=each) for each in (False, True))
    assert ties.p("guarded") == pytest.approx(2 / 2**12)
    assert averages.p("guarded") == pytest.approx(2 * (2 / 3) ** 12, rel=0.05)


def false_findings(draw, trials):
    """The share of trials with any finding, without the guard and with it."""
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        each = compare(draw(rng), test="sign-flip")  # no intervals are needed
        tests = np.maximum(each.p("bootstrap"), each.p("sign-flip")), each.p("guarded")
        found.append([holm(p).min() <= 0.05 for p in tests])
    return np.mean(found, axis=0)


def test_lognormal_against_steady_scores_holds_its_error():
    def draw(rng):
        return np.array([rng.normal(np.exp(0.5), 0.3, 50), rng.lognormal(size=50)])

    unguarded, guarded = false_findings(draw, 600)
    assert guarded <= 0.05 + np.sqrt(0.05 * 0.95 / 600) < unguarded


@pytest.fixture
def alpacaeval(shared):
    table = pd.read_csv(shared / "alpacaeval/scores.csv.gz")
    return table.pivot(index="judge", columns="example", values="score").dropna(axis=1).to_numpy()


def test_alpacaeval_systems_rescaled_to_equal_means_hold_the_error(alpacaeval):
    def draw(rng):
        systems = rng.choice(alpacaeval, 5, replace=False)
        means = systems.mean(axis=1, keepdims=True)
        return rng.choice(systems * means.min() / means, 50, axis=1)

    unguarded, guarded = false_findings(draw, 100)
    assert guarded <= 0.05 < unguarded


def test_the_guard_costs_alpacaeval_few_findings(alpacaeval):
    found = compare(alpacaeval)
    assert (holm(np.maximum(found.p("bootstrap"), found.p("sign-flip"))) <= 0.05).sum() == 1058
    assert (holm(found.p("guarded")) <= 0.05).sum() == pytest.approx(1031, abs=8)


@pytest.mark.parametrize("shift", [-3, -0.5, 0, 0.2, 1, 8])
def test_the_cheap_bound_is_never_under_the_p_value(shift):
    rng = np.random.default_rng(0)
    values, counts = rng.standard_t(3, (500, 6)) + shift, rng.integers(0, 200, (500, 6)) * 1.0
    limits = -rng.exponential(20, 500), rng.exponential(20, 500)
    bound = worst_case_bound(values, counts, *limits)
    assert np.all(worst_case_p(values, counts, *limits) <= bound)
    assert np.any(bound < 1e-11)
