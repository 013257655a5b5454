"""Short seeded runs of the experiments on skew, the verified leader and hidden differences."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from support import wide

from truescore import analyse
from truescore.kinds.validation.analysis import default
from truescore.kinds.validation.analysis.experiments import hidden_differences, leader, skew
from truescore.kinds.validation.analysis.scenario import run_scenario
from truescore.stats.design import make_design

BY_NAME = {each.name: each for m in (skew, leader, hidden_differences) for each in m.SCENARIOS}


def rates(name, trials):
    return run_scenario(BY_NAME[name], trials).rates


@pytest.mark.parametrize("setting", skew.SETTINGS, ids=lambda setting: setting.name)
def test_skewed_settings_have_the_means_they_claim(setting):
    rng = np.random.default_rng(0)
    for lead in (0.0, setting.lead):
        draws = [setting.draw(rng, lead) for _ in range(2000)]
        errors = [scores.mean(axis=1) - truth for scores, truth in draws]
        assert stats.ttest_1samp(errors, 0).pvalue.min() > 0.001
        assert draws[0][1][0] - draws[0][1][1:] == pytest.approx(lead)


@pytest.mark.parametrize("setting", skew.SETTINGS, ids=lambda s: s.name)
def test_skewed_settings_are_as_harsh_as_real_costs(setting):
    rng = np.random.default_rng(0)
    scores = np.hstack([setting.draw(rng, 0.0)[0] for _ in range(4000)])
    assert stats.skew(scores, axis=1).max() >= 5


def test_a_stack_of_tables_gets_what_an_article_gives_each():
    draw = partial(skew.SETTINGS[1].draw, np.random.default_rng(0), 1.0)
    (tables, truths), design = default.stacked(draw), make_design(np.zeros(50, int))
    stack = tables, design, False, default.guards_of(tables, design, False)
    claims = default.claims_of(tables, truths, design, False, default.compared(*stack))
    for at, quick in list(enumerate(default.tested(*stack)))[::8]:
        results = analyse(wide(tables[at]))
        pairs = results.table("pairs")
        assert np.sort(pairs.p) == pytest.approx(np.sort(claims[at].p))
        assert np.sort(pairs.high - pairs.low) == pytest.approx(
            np.sort(np.ptp(claims[at].gap_ends, axis=0))
        )
        assert np.array_equal(quick.p("guarded"), claims[at].p)
        own = results.table("leaderboard")
        assert np.sort(own.low) == pytest.approx(np.sort(claims[at].score_ends[0]))


def test_the_skew_guard_stops_false_findings_at_a_price():
    found = rates("rare_wins", 100)
    assert found["default"]["family_error"].holds
    assert not found["unguarded"]["family_error"].holds
    assert 0 < found["default"]["power"].value < found["unguarded"]["power"].value


def test_verification_holds_and_finds_more_than_holm():
    found = rates("tied_leaders", 150)
    assert found["default"]["false_verification"].value > 0
    assert found["default"]["false_verification"].holds
    assert found["default"]["power"].value > found["all_pairs"]["power"].value


def test_the_search_holds_only_with_its_correction():
    found = rates("hidden_in_verdicts", 50)
    assert found["default"]["false_hidden_difference"].holds
    assert found["default"]["power"].value > 0.5
    assert not found["uncorrected"]["false_hidden_difference"].holds
