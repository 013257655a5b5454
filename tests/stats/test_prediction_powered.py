import numpy as np
import pytest
from scipy import stats

from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.sampling import Sampling
from truescore.stats.prediction_powered.estimates import judge_bias
from truescore.stats.prediction_powered.planning import labels_needed
from truescore.stats.prediction_powered.strata import ALARM, group_balance_p, split
from truescore.stats.unseen_tail import Tail

LIMITS = (0.0, 1.0)


pooled = Sampling.pooled


def judged(rng, n, rates=(0.7, 0.6), shift=0.0):
    right = rng.random((len(rates), n)) * 0.5 + rng.random(n) * 0.5 + shift < np.c_[list(rates)]
    return (right ^ (rng.random(right.shape) < 0.12)).astype(float), right.astype(float)


def corrected(scores, labels, sampling, limits=LIMITS):
    return CorrectedScore(scores, labels, limits, sampling=sampling).means()


@pytest.mark.parametrize("span", [1, 4])
def test_a_score_is_the_textbook_post_stratified_mean(span):
    rng, total = np.random.default_rng(0), 2000
    f, h = (span * each for each in judged(rng, total, (0.55,)))
    subset = np.arange(total) // 1500
    chosen = rng.random(total) < np.where(f[0] == 0, 0.3, 0.05) * (1 + 2 * subset)
    found = corrected(f, np.where(chosen, h, np.nan), Sampling(subset), (0, span)).estimates(0.05)

    cells = [(subset == s) & (f[0] == level) for s in (0, 1) for level in (0, span)]
    shares, seen = np.mean(cells, axis=1), [h[0, cell & chosen] for cell in cells]
    means = np.array([each.mean() for each in seen])
    within = shares**2 @ [stats.sem(each) ** 2 for each in seen]
    between = shares @ (means - shares @ means) ** 2 / (total - 1)
    assert found.value == pytest.approx(shares @ means)
    assert found.se == pytest.approx(np.sqrt(within + between))


def test_levels_with_too_few_labels_join_their_neighbours():
    level = np.repeat([0, 1, 2, 3], [10, 100, 100, 10])
    strata = split(np.zeros(220, dtype=int), level, np.arange(220) % 5 == 0)
    assert strata.tolist() == [0] * 110 + [1] * 110


@pytest.mark.parametrize("values", [[0] * 30, [0] * 27 + [1] * 3, np.linspace(0, 0.6, 12) ** 2])
def test_the_guard_is_gaffkes_bound(values):
    n, rng = len(values), np.random.default_rng(0)
    u = (values - np.mean(values)) / n
    tail = Tail.of(np.sum(u**2), np.sum(u**3), 1 / n, (1 - np.mean(values)) / n)
    exact = np.quantile(rng.dirichlet(np.ones(n + 1), 200_000) @ [*values, 1], 0.975)
    assert np.mean(values) + tail.reach(0.025) == pytest.approx(exact, rel=0.02)
    assert tail.beyond(tail.reach(0.025)) == pytest.approx(0.025)


def test_small_steady_gains_on_few_labels_leave_the_mean_undecided():
    h = np.random.default_rng(0).uniform(0.3, 0.7, 400) + np.c_[[0.1, 0]]
    for labels, is_decided in ((30, False), (200, True)):
        means = corrected(h, np.where(np.arange(400) < labels, h, np.nan), pooled(400))
        assert (means.comparisons(0.05).p("t") < 0.05) == is_decided


def test_a_judge_that_rarely_reverses_a_pair_makes_no_false_finding():
    rng, n, found = np.random.default_rng(0), 3000, []
    for _ in range(200):
        first = rng.choice([1.0, 0.0, 0.5], n, p=[0.1, 0.1, 0.8])
        h = np.array([first, 1 - first])
        f = np.where((first == 0) & (rng.random(n) < 0.4), h[::-1], h)
        means = corrected(f, np.where(np.arange(n) < 60, h, np.nan), pooled(n))
        found.append(means.comparisons(0.05).p("t") < 0.05)
    assert np.mean(found) <= 0.05


def test_a_constant_judge_leaves_the_mean_of_the_labels_and_a_contrary_one_still_sorts():
    h = judged(np.random.default_rng(1), 200)[1]
    labels = np.where(np.arange(200) < 40, h, np.nan)
    means = corrected(np.array([np.ones(200), 1 - h[1]]), labels, pooled(200))
    assert means.value == pytest.approx([h[0, :40].mean(), h[1].mean()])


def test_the_bias_is_the_judges_mean_minus_the_corrected_one():
    f, h = judged(np.random.default_rng(2), 300)
    sampling = Sampling(np.repeat([0, 1], [60, 240]), np.ones(2))
    means = corrected(f, np.where(np.arange(300) % 4 == 0, h, np.nan), sampling)
    bias = judge_bias(f, means, sampling.design())
    assert bias.value == pytest.approx((f[:, :60].mean(1) + f[:, 60:].mean(1)) / 2 - means.value)


@pytest.mark.parametrize("case", ["weights", "clusters", "whole clusters", "apart"])
def test_variances_match_the_spread_of_simulated_estimates(case):
    rng, n = np.random.default_rng(3), 600
    cluster = np.arange(n) // 6 if "clusters" in case else None
    subset, weights = np.repeat([0, 1], [150, 450]), np.ones(2) if case == "weights" else None
    design, found = Sampling(subset, weights, cluster), []
    for _ in range(600):
        shift = 0.0 if cluster is None else rng.normal(0, 0.2, (2, 100))[:, cluster]
        f, h = judged(rng, n, shift=shift)
        chosen = rng.random((2 if case == "apart" else 1, n)) < 0.3
        if case == "whole clusters":
            chosen = (rng.random(100) < 0.3)[cluster]
        means = corrected(f, np.where(chosen, h, np.nan), design)
        found.append([*means.value, means.variance[0], means.comparisons(0.05).se[0] ** 2])
    first, second, variance, gap_variance = np.transpose(found)
    # A spread of 600 draws is itself uncertain by 3%.
    assert np.sqrt(variance.mean()) == pytest.approx(first.std(), rel=0.09)
    assert np.sqrt(gap_variance.mean()) == pytest.approx((first - second).std(), rel=0.09)


def test_a_sample_without_errors_is_not_taken_for_certainty():
    f = np.array([np.ones(400), np.arange(400) % 8 > 0], dtype=float)
    gaps = corrected(f, np.where(np.arange(400) < 30, f, np.nan), pooled(400)).comparisons(0.05)
    assert gaps.gap == pytest.approx(0.125)
    assert gaps.p("guarded") > 0.05


@pytest.mark.parametrize(("n", "total"), [(30, 400), (100, 300), (95, 100)])
def test_labels_that_are_all_right_allow_as_much_as_the_exact_interval(n, total):
    labels = np.where(np.arange(total) < n, np.ones((1, total)), np.nan)
    low = corrected(np.ones((1, total)), labels, pooled(total)).estimates(0.05).low
    assert low == pytest.approx(stats.binomtest(n, n).proportion_ci().low, abs=0.001)


def test_the_planned_labels_find_the_gap_four_times_in_five():
    rng, n, design = np.random.default_rng(4), 20_000, pooled(20_000)

    def draw(labels):
        f, h = judged(rng, n, (0.62, 0.6))
        return corrected(f, np.where(np.arange(n) < labels, h, np.nan), design)

    pilot = draw(500)
    pilot.value[:] = 1 - 2 * 0.38**2, 1 - 2 * 0.4**2  # the true rates
    needed = labels_needed(pilot, (0, 1), 500, n, 0.05)
    power = np.mean([draw(needed.labels).comparisons(0.05).p("guarded") < 0.05 for _ in range(300)])
    assert power == pytest.approx(0.8, abs=0.08)
    pilot.value[0] = pilot.value[1] + 0.001
    assert labels_needed(pilot, (0, 1), 500, n, 0.05).labels is None


@pytest.mark.parametrize("whole_clusters", [False, True])
def test_random_samples_seldom_raise_an_alarm(whole_clusters):
    rng, cluster, group = np.random.default_rng(5), np.arange(400) // 4, np.arange(400) // 80
    design, alarms = pooled(400, cluster if whole_clusters else None), np.zeros(2)
    for _ in range(500):
        f = judged(rng, 400, (0.9, 0.6), rng.normal(0, 0.2, 100)[cluster])[0]
        chosen = (rng.permutation(100) < 25)[cluster] if whole_clusters else rng.random(400) < 0.15
        labels = np.where(chosen, f, np.nan)
        refused = CorrectedScore(f, labels, LIMITS, sampling=Sampling(group, None, design.clusters))
        alarms += (
            bool(refused.unsupported),
            group_balance_p(group, design.design(), chosen) <= ALARM,
        )
    assert alarms.max() <= stats.binom.ppf(0.99, 500, ALARM)


def test_the_test_of_groups_is_pearsons():
    group, chosen = np.arange(300) // 100, np.arange(300) % 100 < np.repeat([10, 20, 35], 100)
    design = pooled(300).design()
    table = stats.contingency.crosstab(group, chosen).count
    expected = stats.chi2.sf(stats.chi2_contingency(table).statistic * 299 / 300, 2)
    assert group_balance_p(group, design, chosen) == pytest.approx(expected)
