"""Estimates that are no means allow for an unseen cluster. The oracle draws Gaffke's statistic."""

import numpy as np
import pytest
from scipy.special import expit

from truescore.estimators.agreement import Coefficient
from truescore.estimators.mean import MeanScore
from truescore.estimators.sampling import Sampling
from truescore.stats.agreement.leans import estimate_leans, measure_leans
from truescore.stats.agreement.shares import estimate_difference, estimate_shares
from truescore.stats.bradley_terry.fit import fit_strengths
from truescore.stats.bradley_terry.inference import compare_strengths, estimate_parameters
from truescore.stats.bradley_terry.votes import Votes

CLUSTERS, SIZE = 12, 200
CLUSTER = np.repeat(np.arange(CLUSTERS), SIZE)
SAMPLING = Sampling.pooled(len(CLUSTER), CLUSTER)
SIDE = np.resize([1.0, -1.0], len(CLUSTER))


def statistic(values, unseen):
    """Draws of the clusters' mean, with one more cluster at `unseen`."""
    means = np.append(np.reshape(values, (CLUSTERS, -1)).mean(axis=1), unseen)
    return np.random.default_rng(0).dirichlet(np.ones(len(means)), 100_000) @ means


def interval(values, least, most):
    return np.quantile(statistic(values, least), 0.025), np.quantile(statistic(values, most), 0.975)


def flips(chance, seed=1):
    return 1.0 * (np.random.default_rng(seed).random(len(CLUSTER)) < chance)


def test_shares_and_their_differences():
    hits, other, counted = flips(0.9), flips(0.8, 2), np.ones((1, len(CLUSTER)))
    share = estimate_shares(hits[None], counted, SAMPLING.design(), 0.05)
    assert (share.low[0], share.high[0]) == pytest.approx(interval(hits, 0, 1), abs=0.005)
    gap = estimate_difference((hits - other)[None], counted, SAMPLING.design(), 0.05)
    assert (gap.low[0], gap.high[0]) == pytest.approx(interval(hits - other, -1, 1), abs=0.01)


def test_a_share_that_no_verdict_counts_in_has_no_interval():
    nothing = np.zeros((1, len(CLUSTER)))
    share = estimate_shares(nothing, nothing, SAMPLING.design(), 0.05)
    assert np.isnan([share.value, share.low, share.high]).all()


def test_a_steady_bias_on_few_clusters():
    first = flips(0.6)
    picks, gold = (2 * first - 1)[None, :, None], SIDE[None, :, None]
    leans = measure_leans(picks, gold, 1.0, np.ones(gold.shape, bool), SAMPLING.design())
    found = estimate_leans(leans, SAMPLING.design(), 0.05)
    assert (found.low[0], found.high[0]) == pytest.approx(
        interval(first - 0.5, -0.5, 0.5), abs=0.005
    )
    assert found.p[0] == pytest.approx(2 * np.mean(statistic(first, 0) <= 0.5), rel=0.05)


@pytest.mark.parametrize("name", ["kappa", "weighted-kappa"])
def test_kappa_on_even_gold_is_guarded_as_twice_the_accuracy_less_one(name):
    right = 2 * np.array([flips(0.95), flips(0.65, 2)]) - 1
    said, gold = np.broadcast_arrays((right * SIDE)[..., None], SIDE[:, None])
    estimator = Coefficient(said, gold, name, sampling=SAMPLING)
    own, pair, gaps = estimator.estimate(), estimator.compare(), right[0] - right[1]
    assert (own.low[1], own.high[1]) == pytest.approx(interval(right[1], -1, 1), abs=0.015)
    assert (pair.low[0], pair.high[0]) == pytest.approx(interval(gaps, -2, 2), abs=0.03)
    assert pair.p("guarded")[0] == pytest.approx(2 * np.mean(statistic(gaps, -2) <= 0), rel=0.1)
    assert pair.p("sign-flip")[0] < 0.001


@pytest.mark.parametrize("chance", [0.56, 0.62, 0.7, 0.97])
def test_a_gap_of_two_ratings_is_guarded_as_their_share_of_wins(chance):
    won, model = flips(chance), np.zeros(len(CLUSTER), int)
    fit = fit_strengths(Votes(2, model, model + 1, won, CLUSTER))
    pair, own = compare_strengths(fit, np.arange(2), 0.05), estimate_parameters(fit, 0.05)
    assert expit(pair.low[0]) == pytest.approx(interval(won, 0, 1)[0], abs=0.015)
    assert expit(pair.high[0]) == pytest.approx(interval(won, 0, 1)[1], abs=0.015)
    assert pair.p("guarded")[0] == pytest.approx(
        2 * np.mean(statistic(won, 0) <= 0.5), rel=0.25, abs=0.002
    )
    assert 2 * own.low[0] == pytest.approx(pair.low[0])
    assert compare_strengths(fit, np.arange(2), 0.05, plain=True).p("guarded")[0] < 0.001


@pytest.mark.parametrize("size", [1, 0.2])
def test_a_covariate_s_effect_is_guarded_as_the_share_of_votes_that_follow_it(size):
    follows, model = flips(0.6), np.zeros(len(CLUSTER), int)
    won = np.where(SIDE > 0, follows, 1 - follows)
    fit = fit_strengths(Votes(2, model, model + 1, won, CLUSTER, size * SIDE[:, None]))
    own = estimate_parameters(fit, 0.05)
    ends = expit(size * np.array([own.low[-1], own.high[-1]]))
    assert ends == pytest.approx(interval(follows, 0, 1), abs=0.015)


@pytest.mark.parametrize(
    ("sizes", "worse_by"), [((1, 200, 200), 0.4), ((10, 2000, 2000, 2000, 2000), 0.1)]
)
def test_a_small_heavy_subset_may_hide_what_cancels_the_gap(sizes, worse_by):
    """With an unseen example of the average weight, over a third of these are false findings."""
    rng, subset = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    sampling = Sampling(subset, np.ones(len(sizes)))
    chance = np.where(subset == 0, [[1 - worse_by], [1]], [[0.9], [0.9 - worse_by / subset.max()]])
    tables = (1.0 * (rng.random(chance.shape) < chance) for _ in range(60))
    found = [MeanScore(table, True, sampling=sampling).compare() for table in tables]
    assert np.mean([each.p("guarded")[0] <= 0.05 for each in found]) <= 0.05
    assert np.mean([each.low[0] <= 0 <= each.high[0] for each in found]) >= 0.95


def test_the_unseen_unit_weighs_as_one_of_the_heaviest_subset():
    subset, shares = np.repeat([0, 1], [4, 40]), np.array([0.5, 0.5])
    assert Sampling(subset, shares).design().unseen_weight == pytest.approx(0.5 / 4)
    assert Sampling(subset, shares, np.arange(44) // 2).design().unseen_weight == pytest.approx(
        0.25
    )
    assert Sampling(subset, shares, np.arange(44) % 4).design().unseen_weight == pytest.approx(
        1 / 4
    )
    assert Sampling(subset).design().unseen_weight == 1 / 44
