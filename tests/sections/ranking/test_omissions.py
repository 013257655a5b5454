import numpy as np
import pandas as pd
import pytest
from support import page_text

import truescore
from truescore.estimators.mean import MeanScore


def table():
    """The first system's whole lead comes from one subset."""
    rng, subset = np.random.default_rng(0), np.repeat(["code", "maths", "prose"], 150)
    rates = np.tile(np.c_[[0.7, 0.7, 0.65, 0.6, 0.4]], 450)
    rates[0, subset == "code"], rates[1:, subset == "code"] = 0.98, 0.5
    rates[0, subset != "code"] += 0.02
    scores = {f"sim-{j}": row * 1 for j, row in enumerate(rng.random(rates.shape) < rates)}
    return pd.DataFrame({"example": range(450), "subset": subset, **scores})


def left_out(results):
    return {row.value: row for row in results.robustness.alternatives if row.choice == "without"}


@pytest.mark.parametrize("options", [{}, {"weights": "macro", "pair": ["sim-3", "sim-0"]}])
def test_a_row_is_the_first_screen_of_the_table_without_that_subset(options):
    data = table()
    results = truescore.analyse(data, **options)
    pair = [
        results.leaderboard[j].judge
        for j in (results.featured.overall.a, results.featured.overall.b)
    ]
    for subset, row in left_out(results).items():
        alone = truescore.analyse(data[data.subset != subset], **(options | {"pair": pair}))
        own = alone.robustness.alternatives[0]
        assert (row.gap, row.p_adjusted) == pytest.approx((own.gap, own.p_adjusted), abs=1e-9)
        assert (row.leaders, row.differing_subsets) == (own.leaders, own.differing_subsets)
        assert row.distinguishable_pairs == alone.summary.distinguishable
        assert row.hidden_pairs == alone.search.hidden.differing
        if row.leaders == ["sim-0"]:
            assert row.top_p == pytest.approx(alone.leader.p)
            assert row.top_verified == alone.leader.verified


def test_the_finding_names_the_subset_that_the_lead_rests_on(tmp_path):
    text = page_text(truescore.analyse(table()), tmp_path)
    assert "fails without code" in text and "None of these changes" not in text


def test_a_table_too_large_to_retest_whole_still_retests_first_place(monkeypatch):
    whole = left_out(truescore.analyse(table()))
    monkeypatch.setattr(MeanScore, "affordable_tests", 1)
    for subset, row in left_out(truescore.analyse(table())).items():
        assert (row.top_verified, row.pairs) == (whole[subset].top_verified, None)


def test_the_leading_reward_model_needs_one_subset(shared):
    results = truescore.analyse(shared / "rewardbench/eval-set-scores")
    row = left_out(results)["xstest-should-respond"]
    assert (row.top_p, "verified" in row.changes) == (pytest.approx(0.145, abs=5e-4), True)
