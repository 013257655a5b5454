"""Kappa and Spearman against scikit-learn, scipy, a cluster jackknife and simulated truth."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from truescore.stats.agreement.coefficients import kappa, spearman, weighted_kappa
from truescore.stats.agreement.comparisons import compare_tables
from truescore.stats.agreement.estimates import measure_agreement
from truescore.stats.design import make_design

ORACLES = {
    kappa: cohen_kappa_score,
    weighted_kappa: partial(cohen_kappa_score, weights="quadratic"),
    spearman: lambda said, true: spearmanr(said, true).statistic,
}
each_coefficient = pytest.mark.parametrize("coefficient", ORACLES, ids=lambda f: f.__name__)


def compared(coefficient, said, gold, design):
    return compare_tables(coefficient, said[None], gold[None], design, alpha=0.05)[0][1]


def ratings(cluster, judges=2, seed=0):
    """(J, n, 1) ratings from 0 to 4, and gold; errors are shared within a cluster."""
    rng = np.random.default_rng(seed)
    merit = rng.normal(size=len(cluster)) + rng.normal(size=cluster.max() + 1)[cluster]
    error = rng.normal(size=(judges, len(cluster)))
    error += rng.normal(size=(judges, cluster.max() + 1))[:, cluster]
    said, true = (np.digitize(x, [-1.5, -0.5, 0.5, 1.5]) for x in (merit + error / 2, merit))
    return 1.0 * said[..., None], np.broadcast_to(1.0 * true[:, None], (*said.shape, 1))


def plain(n):
    return make_design(np.zeros(n, dtype=int))


@each_coefficient
def test_values_and_errors_match_the_oracle_and_its_cluster_jackknife(coefficient):
    cluster = np.repeat(np.arange(60), 5)
    said, true = ratings(cluster)
    design = make_design(np.zeros(300, dtype=int), cluster=cluster)

    def oracle(rows):
        return [ORACLES[coefficient](said[j, rows, 0], true[j, rows, 0]) for j in (0, 1)]

    without = np.array([oracle(cluster != g) for g in range(60)])
    own = measure_agreement(coefficient, said, true, design, 0.05).estimates(design)
    assert own.value == pytest.approx(oracle(cluster >= 0), abs=1e-12)
    assert own.se == pytest.approx(np.sqrt(59 * without.var(axis=0)), rel=0.04)
    pair = compared(coefficient, said, true, design)
    assert pair.gap[0] == pytest.approx(own.value[0] - own.value[1], abs=1e-12)
    assert pair.se[0] == pytest.approx(np.sqrt(59 * np.diff(without).var()), rel=0.04)


@each_coefficient
def test_weights_count_as_copies_of_the_examples(coefficient):
    said, true = ratings(np.arange(120))
    subset = np.repeat([0, 1], [30, 90])
    design = make_design(subset, subset_weights=np.ones(2))
    copies = np.repeat(np.arange(120), np.where(subset == 0, 3, 1))
    expected = ORACLES[coefficient](said[0, copies, 0], true[0, copies, 0])
    found = measure_agreement(coefficient, said, true, design, 0.05).estimates(design)
    assert found.value[0] == pytest.approx(expected, abs=1e-12)


@each_coefficient
def test_influence_is_the_derivative_in_a_verdicts_weight(coefficient):
    said, true = (x[0, :, 0] for x in ratings(np.arange(40)))
    weights = np.random.default_rng(1).dirichlet(np.ones(40))
    fit = coefficient(said, true, weights)
    moved = [coefficient(said, true, weights + 1e-7 * (one - weights)).value for one in np.eye(40)]
    assert fit.influence == pytest.approx((np.array(moved) - fit.value) / 1e-7, abs=1e-4)
    assert 1 - weights @ fit.loss / (weights @ fit.chance_loss) == pytest.approx(fit.value)


@each_coefficient
def test_a_repeat_adds_no_evidence_and_a_missing_one_loses_no_weight(coefficient):
    said, true = ratings(np.arange(50))
    once = measure_agreement(coefficient, said, true, plain(50), 0.05).estimates(plain(50))
    said, true = np.tile(said, 2), np.tile(true, 2)
    said[:, ::3, 1] = np.nan
    twice = measure_agreement(coefficient, said, true, plain(50), 0.05).estimates(plain(50))
    for name in ("value", "se", "low", "high"):
        assert getattr(twice, name) == pytest.approx(getattr(once, name))


@each_coefficient
def test_constant_perfect_and_identical_judges_keep_intervals_in_range(coefficient):
    true = np.broadcast_to((np.arange(40.0) % 2)[:, None], (4, 40, 1))
    said = np.stack([np.ones((40, 1)), true[0], true[0], 1 - true[0]])
    own = measure_agreement(coefficient, said, true, plain(40), 0.05).estimates(plain(40))
    assert own.value.tolist() == [0, 1, 1, -1]
    assert own.low[0] < -0.02 and own.high[0] > 0.02
    assert 0.7 < own.low[1] < 0.93 and own.high[1] == 1 and own.low[3] == -1
    pairs = compared(coefficient, said, true, plain(40))
    twins = 3
    assert (pairs.gap[twins], pairs.p("guarded")[twins]) == (0, 1)
    assert pairs.low[twins] < 0 < pairs.high[twins]
    assert pairs.p("sign-flip")[0] < 1e-4 and pairs.p("guarded")[0] < 0.01


def test_a_few_examples_of_a_rare_class_cannot_separate_two_judges():
    """The exact permutation test of the gap, by brute force, is the oracle."""
    true = 1.0 * (np.arange(200) < 10)
    said = np.array([true, 1.0 * (np.arange(200) < 5)])
    gaps = []
    for swap in product([False, True], repeat=5):
        mixed = said.copy()
        mixed[:, 5:10] = np.where(swap, said[::-1, 5:10], said[:, 5:10])
        gaps.append(abs(cohen_kappa_score(mixed[0], true) - cohen_kappa_score(mixed[1], true)))
    gold = np.broadcast_to(true[:, None], (2, 200, 1))
    pair = compared(kappa, said[..., None], gold, plain(200))
    assert pair.p("bootstrap")[0] < 0.05
    assert pair.p("guarded")[0] == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-12))


@pytest.mark.parametrize(("caught", "false_alarms"), [(0.1, 0.005), (0.7, 0.03), (0.95, 0.005)])
def test_kappa_intervals_cover_with_a_rare_class(caught, false_alarms):
    rng = np.random.default_rng(2)
    true = rng.random((600, 200, 1)) < 0.05
    said = rng.random(true.shape) < np.where(true, caught, false_alarms)
    cells = [0.05 * caught, 0.05 * (1 - caught), 0.95 * false_alarms, 0.95 * (1 - false_alarms)]
    truth = cohen_kappa_score([1, 0, 1, 0], [1, 1, 0, 0], sample_weight=cells)
    own = measure_agreement(kappa, 1.0 * said, 1.0 * true, plain(200), 0.05).estimates(plain(200))
    assert np.mean((own.low <= truth) & (truth <= own.high)) > 0.93
