"""Bradley-Terry strengths against a binomial GLM, and the tests around them."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, stats
from scipy.special import expit

from truescore.stats.bradley_terry.fit import fit_strengths
from truescore.stats.bradley_terry.head_to_head import shortest_cycles, tally_meetings
from truescore.stats.bradley_terry.inference import compare_strengths, unbeaten_lower_bound
from truescore.stats.bradley_terry.votes import Votes, rateable

MODELS = 6


def drawn(seed, *, clusters=None, covariate=False, count=1500):
    rng = np.random.default_rng(seed)
    a, b = np.argsort(rng.random((count, MODELS)), axis=1)[:, :2].T
    z = rng.normal(size=count)
    lead = (a - b) / 3 + 0.5 * z
    share = np.where(rng.random(count) < 0.2, 0.5, rng.random(count) < expit(lead))
    cluster = None if clusters is None else rng.integers(clusters, size=count)
    return Votes(MODELS, a, b, share, cluster, z[:, None] if covariate else None)


def glm(votes):
    """Centred strengths, their covariance, and the covariate's coefficient and error."""
    design = (np.eye(MODELS)[votes.a] - np.eye(MODELS)[votes.b])[:, 1:]
    if votes.covariates is not None:
        design = np.column_stack([design, votes.covariates])
    groups = np.arange(len(votes)) if votes.cluster is None else votes.cluster
    fitted = sm.GLM(votes.share, design, sm.families.Binomial()).fit(
        tol=1e-12, cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False}
    )
    units = len(np.unique(groups))
    covariance = fitted.cov_params() * units / (units - 1)
    centre = (np.eye(MODELS) - 1 / MODELS)[:, 1:]
    own = slice(MODELS - 1)
    effect = fitted.params[-1], np.sqrt(covariance[-1, -1])
    return centre @ fitted.params[own], centre @ covariance[own, own] @ centre.T, effect


@pytest.mark.parametrize("covariate", [False, True])
@pytest.mark.parametrize("clusters", [None, 13, 200])
def test_strengths_and_errors_are_those_of_a_binomial_glm(clusters, covariate):
    votes = drawn(1, clusters=clusters, covariate=covariate)
    fit, (strengths, covariance, effect) = fit_strengths(votes), glm(votes)
    assert fit.strengths == pytest.approx(strengths, abs=1e-8)
    assert fit.covariance[:MODELS, :MODELS] == pytest.approx(covariance, abs=1e-9)
    if covariate:
        assert (fit.effects[0], fit.covariance[-1, -1] ** 0.5) == pytest.approx(effect)


def test_a_pair_is_a_wald_test_on_one_less_than_the_clusters():
    votes = drawn(2, clusters=200)
    strengths, covariance, _ = glm(votes)
    contrast = np.eye(MODELS)[3] - np.eye(MODELS)[2]
    statistic = contrast @ strengths / np.sqrt(contrast @ covariance @ contrast)
    found = compare_strengths(fit_strengths(votes), np.array([3, 2]), 0.05)
    assert found.p_values["wald"][0] == pytest.approx(2 * stats.t.sf(abs(statistic), 199))


def bell_mccaffrey(votes, fit, contrast):
    """CR2, its df, and its shortfall under form by cluster, from matrices with a row a vote."""
    sides = np.eye(MODELS)[votes.a] - np.eye(MODELS)[votes.b]
    design = sides if votes.covariates is None else np.column_stack([sides, votes.covariates])
    chance = expit(design @ np.append(fit.strengths, fit.effects))
    root = np.sqrt(chance * (1 - chance))
    inverse = np.linalg.pinv(design * root[:, None], 1e-10)
    rest, weights = np.eye(len(votes)) - design * root[:, None] @ inverse, contrast @ inverse
    columns = []
    for cluster in np.unique(votes.cluster):
        own = votes.cluster == cluster
        adjustment = linalg.fractional_matrix_power(rest[np.ix_(own, own)], -0.5).real
        columns.append(rest[:, own] @ adjustment @ weights[own])
    columns = np.array(columns)
    eigenvalues = np.linalg.eigvalsh(columns @ columns.T)
    form = (sides * root[:, None]) @ (sides * root[:, None]).T
    form *= votes.cluster[:, None] == votes.cluster
    return (
        np.sum((columns @ ((votes.share - chance) / root)) ** 2),
        eigenvalues.sum() ** 2 / np.sum(eigenvalues**2),
        max(1, weights @ form @ weights / np.trace(columns @ form @ columns.T)),
    )


@pytest.mark.parametrize("covariate", [False, True])
def test_few_clusters_get_bell_and_mccaffreys_terms_for_each_contrast(covariate):
    votes = drawn(5, covariate=covariate, count=180)
    votes = replace(votes, cluster=np.repeat(np.arange(7), [70, 40, 25, 20, 12, 9, 4]))
    fit = fit_strengths(votes)
    variance, df = fit.by_cluster.terms
    unit = np.eye(len(df))
    centred = unit[2] - (np.arange(len(df)) < MODELS) / MODELS
    contrasts = {(0, 1): unit[0] - unit[1], (5, 3): unit[5] - unit[3], (2, 2): centred}
    for at, contrast in (contrasts | ({(6, 6): unit[6]} if covariate else {})).items():
        cr2, freedom, shortfall = bell_mccaffrey(votes, fit, contrast)
        assert (variance[at], df[at]) == pytest.approx((cr2 * shortfall, freedom))
    found = compare_strengths(fit, np.array([5, 3]), 0.05)
    used = max(variance[5, 3], 2 / 3 * contrasts[5, 3] @ fit.naive_covariance @ contrasts[5, 3])
    assert found.p_values["wald"][0] == pytest.approx(
        2 * stats.t.sf(abs(found.gap[0]) / used**0.5, df[5, 3])
    )


def test_a_gap_that_one_cluster_decides_has_no_interval():
    votes = drawn(6, clusters=8)
    a, b = np.append(votes.a, [6] * 40), np.append(votes.b, [0] * 40)
    share, cluster = np.append(votes.share, [1] * 36 + [0] * 4), np.append(votes.cluster, [3] * 40)
    found = compare_strengths(
        fit_strengths(Votes(7, a, b, share, cluster)), np.array([6, 0, 5]), 0.05
    )
    assert np.isnan(found.low).tolist() == [True, True, False]
    assert found.p_values["wald"][:2].tolist() == [1, 1]


def test_a_few_tied_votes_are_not_taken_for_certainty():
    votes = drawn(3)
    a, b, share = np.append(votes.a, [6] * 3), np.append(votes.b, [5] * 3), [0.5] * 3
    fit = fit_strengths(Votes(MODELS + 1, a, b, np.append(votes.share, share)))
    assert compare_strengths(fit, np.array([6, 0]), 0.05).p("guarded")[0] > 0.1


def test_a_covariate_that_repeats_the_strengths_has_no_fit():
    first = np.zeros(20, dtype=int)
    assert (
        fit_strengths(Votes(2, first, first + 1, np.arange(20) % 2.0, None, np.ones((20, 1))))
        is None
    )


def test_a_group_that_never_lost_to_the_rest_cannot_be_rated_with_it():
    a, b = np.array([[0, 1, 2, 3, 4, 3], [1, 2, 0, 4, 3, 0]])
    assert rateable(Votes(5, a, b, np.ones(6))).tolist() == [0, 1, 2]


def test_the_bound_of_an_unbeaten_model_is_clopper_and_pearsons():
    exact = stats.binomtest(12, 12, alternative="greater").proportion_ci(0.95).low
    assert expit(unbeaten_lower_bound(np.zeros(12), 0.05)) == pytest.approx(exact)


def test_head_to_head_counts_and_the_sign_test():
    votes = drawn(4)
    found = tally_meetings(votes, np.zeros(MODELS))
    shares = np.concatenate(
        [
            votes.share[(votes.a == 0) & (votes.b == 2)],
            1 - votes.share[(votes.a == 2) & (votes.b == 0)],
        ]
    )
    wins, losses = int((shares == 1).sum()), int((shares == 0).sum())
    assert (found.votes[1], found.net_units[1]) == (len(shares), wins - losses)
    assert found.observed[1] == pytest.approx(shares.mean())
    assert found.p_even[1] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_the_shortest_cycle_of_each_knot_is_found():
    beats = np.zeros((8, 8), dtype=bool)
    for winner, loser in [(0, 1), (1, 2), (2, 3), (3, 0), (1, 3), (4, 0), (5, 6), (6, 7)]:
        beats[winner, loser] = True
    assert shortest_cycles(beats) == [[0, 1, 3]]
