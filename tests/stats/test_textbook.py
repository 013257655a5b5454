import numpy as np
import pytest

from truescore.stats import textbook

REPLICATES = np.random.default_rng(0).binomial(30, [[0.5], [0.6], [0.7]], (3, 2001)) / 30


def test_percentiles_are_numpys():
    replicates = np.random.default_rng(0).normal(size=(3, 2000))
    expected = np.quantile(replicates, [0.025, 0.975], axis=1)
    assert np.array(textbook.percentiles(replicates, 0.05)) == pytest.approx(expected)


def test_both_tails_count_the_replicates_at_zero():
    gaps = REPLICATES[[0, 0, 1]] - REPLICATES[[1, 2, 2]]
    smaller = np.minimum((gaps <= 0).mean(axis=1), (gaps >= 0).mean(axis=1))
    assert textbook.p_values(REPLICATES) == pytest.approx(2 * smaller)
