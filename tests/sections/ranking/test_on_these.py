"""With few units, the narrower result stands beside the general one, under its own name."""

import numpy as np
import pandas as pd
import pytest
from support import page_text

import truescore
from truescore.simulation.experiments.groups import SCENARIOS
from truescore.simulation.scenario import run_scenario

ROW = np.arange(240)
QUESTION = ROW // 20
ASKED = pd.DataFrame({"id": ROW, "question": [f"What is {n} squared?" for n in QUESTION]})
RUNS = {
    "x": ASKED.assign(score=(QUESTION < 8) * 1),
    "y": ASKED.assign(score=((QUESTION > 6) & (ROW % 20 > 1)) * 1),
}


def test_a_leaderboard_gives_what_independent_examples_would(tmp_path):
    results, apart = truescore.analyse(RUNS), truescore.analyse(RUNS, cluster="none")
    assert (results.data.units, results.summary.distinguishable) == (12, 0)
    assert (results.on_these.p, results.on_these.low) == (apart.pairs.p, apart.pairs.low)
    assert apart.on_these is None
    text = page_text(results, tmp_path)
    assert "On these 12 questions, x is better" in text.replace(" ,", ",")
    assert "12 clusters" not in text


def test_smaller_groups_inside_the_units_stay_whole():
    runs = {n: run.assign(passage_id=QUESTION // 2) for n, run in RUNS.items()}
    results = truescore.analyse(runs)
    assert (results.data.units, results.data.cluster_noun, results.on_these) == (6, "passage", None)


def test_the_gate_says_it_first_and_does_not_act_on_the_narrower_result(cli, tmp_path):
    for name, run in RUNS.items():
        run.to_csv(tmp_path / f"{name}.csv", index=False)
    run = cli("compare", tmp_path / "x.csv", tmp_path / "y.csv")
    assert run.status == 0
    assert run.err.startswith("Each question counts as one unit")
    assert "On these 12 questions, the candidate is worse" in run.out
    assert " questions would show the loss" in run.out
    assert cli("compare", tmp_path / "x.csv", tmp_path / "y.csv", "--cluster", "none").status == 1


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_error_and_coverage_hold_on_each_layout(scenario):
    rates = run_scenario(scenario, 50).rates
    assert [name for name, rate in rates["default"].items() if rate.holds is False] == []
    few_prompts = "every_question_with_every_prompt", "prompts_that_matter_little"
    assert (rates["default"]["power"].value > 0.3) != (scenario.name in few_prompts)
    if "ungrouped" in rates or scenario.name == few_prompts[0]:
        assert not rates.get("ungrouped", rates.get("questions_alone"))["family_error"].holds


def test_an_audit_with_many_findings_still_gives_the_narrower_one(cli, shared, tmp_path):
    run = cli("report", shared / "prd/picks.csv.gz", "--gold", "gold", "-o", tmp_path / "out")
    assert run.err.startswith("Each question counts as one unit")
    assert "On these 80 questions" in " ".join(run.out.split())
