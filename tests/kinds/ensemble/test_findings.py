"""What the audit's page claims, tested as findings and not as prose."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import CANDIDATES, ROOT, Document, page_text

from truescore import audit_ensemble
from truescore.kinds.ensemble.findings import geometry, guarantees, lead, panels, selection
from truescore.kinds.ensemble.findings.single_judges import panel_or_judge
from truescore.kinds.ensemble.results import EnsembleResults
from truescore.publish.saved_results import load_results


@pytest.fixture(scope="module")
def summeval():
    return load_results(ROOT / "studies/summeval-ensemble/results.json")


def simulated(own, shared=0.0, bias=0.0, anchors=2, prompts=200):
    """Judges on quality's scale, with noise of their `own` sizes and a `shared` error."""
    rng = np.random.default_rng(1)
    quality, common = rng.normal(size=(2, prompts * 4))
    table = {"prompt": [f"p{row // 4:03d}" for row in range(len(quality))]}
    for at, size in enumerate(own):
        noise = size * rng.normal(size=len(quality))
        table[f"judge_{'abcdef'[at]}"] = quality + bias + shared * common + noise
    for at in range(anchors):
        table[f"anchor_{at}"] = quality + 0.1 * rng.normal(size=len(quality))
    return pd.DataFrame(table)


def audit(*args, **options):
    return audit_ensemble(simulated(*args, **options), calibration="none")


def test_summeval_sets_the_panel_against_both_best_judges(summeval):
    worth, picking, rivals = lead.headlines(summeval)
    assert (worth, picking) == (lead.PanelWorth("fewer", False), lead.Picking("above", True))
    chosen, hindsight, error = rivals.found.chosen, rivals.found.hindsight, rivals.found.error
    assert (chosen.name, chosen.case) == ("gpt-4o", "panel")
    assert (hindsight.name, hindsight.case) == ("gemini_pro", "undecided")
    assert [round(end, 3) for _, end in hindsight.gain] == [-0.001, -0.095, 0.094]
    assert [round(end, 3) for _, end in hindsight.panel_lead] == [0.001, -0.094, 0.095]
    assert (error.case, error.name) == ("lower", "gpt-4o-mini")


def test_summeval_reconciles_excess_with_overstatement(summeval):
    found, last = selection.selection_cost(summeval), summeval.best_of_k[-1]
    assert (found.case, round(found.bias_size, 2)) == ("below", 0.66)
    assert last.overstatement == pytest.approx(last.excess.value - found.bias_size)


def test_results_saved_without_the_errors_intervals_claim_no_test(summeval, tmp_path):
    stored = json.loads(summeval.model_dump_json())
    for row in stored["panels"] + stored["aggregators"]:
        del row["extra_error"]
    old = EnsembleResults.model_validate(stored)
    error = panel_or_judge(old).error
    assert (error.case, error.tested) == ("lower_estimate", False)
    assert "beyond sampling error in each case" not in page_text(old, tmp_path)


def test_a_judges_extra_error_is_a_paired_t_interval_over_audit_prompts():
    table = simulated([0.5, 1.0], shared=0.5, prompts=40)
    audited = np.random.default_rng(0).spawn(4)[0].permutation(40) >= 20
    errors = []
    for _, rows in table.groupby("prompt"):
        scores = rows.judge_b, (rows.judge_a + rows.judge_b) / 2
        errors.append([np.cov(s - rows.anchor_0, s - rows.anchor_1)[0, 1] for s in scores])
    expected = stats.ttest_rel(*np.array(errors)[audited].T).confidence_interval()
    found = audit_ensemble(table, calibration="none").panels[1].extra_error
    assert (found.low, found.high) == pytest.approx(expected)


def test_independent_equal_judges_are_worth_their_number_and_beat_each_one():
    results = audit([1.0] * 4)
    found = panel_or_judge(results)
    assert lead.headlines(results)[0].case == "not_clearly_fewer"
    assert (found.chosen.case, found.hindsight.case, found.error.case) == (
        "panel",
        "panel",
        "lower",
    )
    assert selection.selection_cost(results).case == "undecided"


def test_one_good_judge_beats_a_panel_of_bad_ones():
    found = panel_or_judge(audit([3.0, 0.1, 3.0]))
    assert (found.same_judge, found.chosen.name, found.chosen.case) == (True, "b", "judge")
    assert (found.error.case, found.error.name) == ("not_lower", "b")


def test_near_copies_are_no_better_than_one_of_them():
    found = panel_or_judge(audit([0.02, 0.02], shared=1.0))
    assert found.chosen.case == "undecided"
    assert found.error.case != "lower"


def test_one_generous_judge_with_one_anchor():
    results = audit([1.0], bias=2.0, anchors=1)
    assert lead.headlines(results) == [
        lead.Picking("above", True),
        lead.SharedError("one_judge", overstated=True),
    ]
    assert lead.first_figure(results).case == "picking"
    assert selection.selection_cost(results).case == "above"
    assert geometry.error_split(results).rows == [0, 3]  # its error and its bias


def test_with_no_anchor_only_agreement_is_claimed():
    results = audit([1.0, 1.0], anchors=0)
    agreement, unknown = lead.headlines(results)
    assert (agreement.correlation, unknown) == (pytest.approx(0.5, abs=0.06), lead.Unanchored())
    assert geometry.error_split(results).rows == [1]  # the disagreement
    alone = audit([1.0], anchors=0)
    assert (lead.headlines(alone), lead.first_figure(alone)) == ([lead.Unanchored()], None)


def test_the_median_of_two_judges_is_not_shown_beside_their_mean():
    assert panels.combining(audit([1.0, 1.0], prompts=40)).rows == [0, 2, 3]


def test_what_says_nothing_leaves_the_page_and_stays_in_the_files(summeval, tmp_path):
    assert guarantees.certified(summeval).rows == []
    page_text(summeval, tmp_path)
    ids = [attributes.get("id") for _, attributes in Document(tmp_path / "index.html").elements]
    assert "table-certificate" not in ids
    assert len((tmp_path / "tables/certificate.csv").read_text().splitlines()) == 7


@pytest.mark.parametrize("options", [{"range": (0, 10)}, {"anchor": "none", "judges": "*alder"}])
def test_every_table_has_a_caption(options, tmp_path):
    page_text(audit_ensemble(CANDIDATES, **options), tmp_path)
    assert not [p.name for p in tmp_path.glob("tables/*.tex") if r"\caption{}" in p.read_text()]
