"""What every estimator promises, from arrays alone."""

import doctest
from dataclasses import replace

import numpy as np
import pytest

from truescore.estimators import mean
from truescore.estimators.agreement import Coefficient
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.mean import MeanScore
from truescore.estimators.ratings import fit_ratings
from truescore.estimators.sampling import Sampling
from truescore.ranking.order import rank_order
from truescore.stats.bradley_terry.votes import Votes

N = 120
SKILL = np.c_[[0.7, 0.95, 0.45]]
SAMPLING = Sampling(np.arange(N) // 40, np.array([1.0, 2.0, 3.0]), np.arange(N) // 4)


def right(rng):
    return 1.0 * (rng.random((3, N)) < SKILL)


def verdicts(rng):
    return MeanScore(right(rng), verdicts=True, sampling=SAMPLING)


def mixed(rng):
    scores = right(rng)
    scores[2] = rng.beta(0.3, 2, N)
    return MeanScore(scores, verdicts=False, sampling=SAMPLING)


def kappa(rng):
    gold = np.tile(rng.integers(0, 2, N).astype(float), (3, 1))
    said = np.where(right(rng), gold, 1 - gold)
    return Coefficient(said[..., None], gold[..., None], "kappa", sampling=SAMPLING)


def corrected(rng):
    labels = right(rng)
    scores = np.where(rng.random(labels.shape) < 0.9, labels, 1 - labels)
    labels[:, ::2] = np.nan
    return CorrectedScore(scores, labels, (0.0, 1.0), sampling=SAMPLING)


def ratings(rng):
    a = rng.integers(0, 3, 600)
    b = (a + rng.integers(1, 3, 600)) % 3
    strength = SKILL[:, 0] ** 3
    share = 1.0 * (rng.random(600) < strength[a] / (strength[a] + strength[b]))
    return fit_ratings(Votes(3, a, b, share, None))


RESAMPLED = {"bootstrap", "sign-flip"}


@pytest.mark.parametrize(
    ("make", "tests"),
    [
        (verdicts, RESAMPLED | {"gaffke", "gaffke-heaviest"}),
        (mixed, RESAMPLED | {"gaffke", "gaffke-heaviest"}),
        (kappa, RESAMPLED | {"gaffke", "gaffke-heaviest"}),
        (corrected, {"t"}),
        (ratings, {"wald", "gaffke"}),
    ],
)
def test_scores_gaps_and_order_fit_together(make, tests):
    estimator = make(np.random.default_rng(0))
    own, pairs = estimator.estimate(), estimator.compare()
    assert own.value == pytest.approx(estimator.overall())
    assert np.all((own.low < own.value) & (own.value < own.high))
    assert pairs.gap == pytest.approx(own.value[pairs.a] - own.value[pairs.b])
    assert set(pairs.p_values) == tests
    assert pairs.p("guarded")[2] < 0.001  # the best against the worst
    assert rank_order(estimator)[0].tolist() == [1, 0, 2]
    assert rank_order(estimator, lower_is_better=True)[0].tolist() == [2, 0, 1]


@pytest.mark.parametrize("make", [verdicts, mixed, kappa, corrected])
def test_tables_analysed_together_get_what_each_gets_alone(make):
    rng = np.random.default_rng(1)
    tables = [make(rng) for _ in range(3)]
    if isinstance(tables[1], MeanScore):  # one is copied within clusters, so its design differs
        tables[1] = replace(tables[1], scores=tables[1].scores[:, np.arange(N) // 2 * 2])
        assert [table.copies for table in tables] == [1, 2, 1]
        tables.append(make(rng))
    found = type(tables[0]).together(tables, [table.whole for table in tables])
    for table, (own, pairs) in zip(tables, found, strict=True):
        alone = table.compare()
        assert own.low == pytest.approx(table.estimate().low)
        assert pairs.low == pytest.approx(alone.low)
        assert pairs.p("guarded") == pytest.approx(alone.p("guarded"))


def test_a_single_unit_makes_no_part():
    estimator, judges = verdicts(np.random.default_rng(0)), np.arange(2)
    assert [estimator.part(judges, np.arange(n)) for n in (0, 1, 4)] == [None] * 3
    assert estimator.part(judges, np.arange(5)).design.units == 2


def test_the_example_in_the_docstring_is_true():
    assert doctest.testmod(mean) == (0, 4)


@pytest.mark.parametrize("make", [verdicts, mixed])
def test_small_subsets_that_share_a_stack_get_their_own_results(make):
    sizes = [3, 3, 3, 9, 9, 9, 9, 25, 25, 25]
    sampling = Sampling(np.random.default_rng(1).permutation(np.repeat(np.arange(10), sizes)))
    estimator = replace(make(np.random.default_rng(0)), sampling=sampling)
    parts = [estimator.within(s, np.array([2, 0, 1] if s == 5 else [0, 1, 2])) for s in range(10)]
    for part, together in zip(parts, estimator.compare_each(parts), strict=True):
        alone = estimator.compare(part)
        for name in ("gap", "low", "high", "wins"):
            assert getattr(together, name) == pytest.approx(getattr(alone, name), nan_ok=True)
        assert together.p("guarded") == pytest.approx(alone.p("guarded"), rel=1e-9)
