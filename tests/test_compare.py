import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support import split

import truescore
from truescore.compare import holm, paired_bootstrap
from truescore.stats.multiplicity import adjust, adjust_one, passes


@pytest.mark.parametrize("scores", [np.ones(28), np.arange(50) % 2, np.linspace(-3, 9, 200)])
def test_identical_systems_are_not_a_significant_difference(scores):
    result = paired_bootstrap(scores, scores.copy())
    assert (result.p, result.gap, result.low, result.high) == (1, 0, 0, 0)


@pytest.mark.parametrize(
    "scores", [split(30, 12, 300), np.random.default_rng(0).lognormal(size=(2, 60))]
)
def test_percentile_interval_agrees_with_scipy(scores):
    a, b = scores
    theirs = stats.bootstrap(
        (a - b,), np.mean, n_resamples=100_000, method="percentile", rng=1, batch=5000
    )
    ours = paired_bootstrap(a, b)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.04 * ours.se)


def test_swapping_the_systems_flips_the_gap_and_keeps_p():
    a, b = split(15, 3, 164)
    one, other = paired_bootstrap(a, b), paired_bootstrap(b, a)
    assert (one.gap, one.low, one.p) == pytest.approx((-other.gap, -other.high, other.p))


@pytest.mark.parametrize("seed", range(5))
def test_corrections_agree_with_statsmodels(seed, monkeypatch):
    monkeypatch.setattr("gc.collect", int)  # which statsmodels calls for every Holm
    p = np.random.default_rng(seed).random(40).round(2) ** 3
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])
    for ours, theirs in (("holm", "holm"), ("bh", "fdr_bh")):
        for family in p, p**4, p / 20:
            expected = pytest.approx(multipletests(family, method=theirs)[1], rel=1e-12, abs=0)
            assert adjust(family, ours) == expected
            assert [adjust_one(family, at, ours) for at in range(len(p))] == expected
            for alpha in 0.0013, 0.051, 0.52:
                assert (
                    passes(family, ours, alpha) == multipletests(family, alpha, theirs)[0]
                ).all()


@pytest.mark.parametrize(("a", "b"), [([1, 0], [1]), ([1, np.nan], [1, 0]), ([1], [0])])
def test_unpairable_scores_are_refused(a, b):
    with pytest.raises(truescore.InputError):
        paired_bootstrap(a, b)


def test_reordered_series_are_paired_by_label():
    a = pd.Series([1.0, 0, 1, 0, 1], index=list("vwxyz"))
    shuffled = a[list("wvxzy")]
    assert paired_bootstrap(a, shuffled) == paired_bootstrap(a, a)
    assert paired_bootstrap(a.to_numpy(), shuffled.to_numpy()).se > 0
    for labels in ("vwxya", "vvwxy"):
        with pytest.raises(truescore.InputError, match="cannot be paired by label"):
            paired_bootstrap(a, a.set_axis(list(labels)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", ["vwxyz", "abcde"])
def test_series_in_one_order_or_with_other_labels_get_no_warning(labels):
    a = pd.Series([1.0, 0, 1, 0, 1], index=list("vwxyz"))
    assert paired_bootstrap(a, a.set_axis(list(labels))).p == 1
