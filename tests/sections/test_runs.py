"""Runs reach every claim. The data is simulated: equal systems, one of which had lucky seeds."""

import numpy as np
import pandas as pd
import pytest

import truescore
from truescore import compare
from truescore.core.errors import InputError

N = 400
LUCK = {"lucky": (0.85, 0.85, 0.55), "plain": (0.55, 0.7, 0.55)}
STEADY = {"lucky": (0.9,) * 5, "plain": (0.4,) * 5}


def table(rates=LUCK, column="seed", seed=0):
    rng = np.random.default_rng(seed)
    return pd.concat(
        pd.DataFrame(
            {
                "model": model,
                column: run,
                "example": range(N),
                "subset": np.repeat(["x", "y"], N // 2),
                "score": 1 * (rng.random(N) < rate),
            }
        )
        for model, own in rates.items()
        for run, rate in enumerate(own)
    ).reset_index(drop=True)


def decided(data, **options):
    return truescore.analyse(data, **options).pairs.distinguishable[0]


@pytest.mark.parametrize("column", ["seed", "run", "run_id", "replicate", "epoch"])
def test_a_lucky_run_is_no_finding_unless_runs_are_turned_off(column):
    data = table(column=column)
    found = truescore.analyse(data)
    assert found.pairs.distinguishable == [False] and found.pairs.usually == [None]
    assert not any(found.featured.by_subset.distinguishable)
    assert found.pairs.examples_needed == [None]  # no number of examples makes up for runs
    assert found.pairs.detectable_gap[0] > 0.3
    assert "read as runs" in " ".join(found.provenance.notes)
    (ignored,) = (row for row in found.robustness.alternatives if row.choice == "runs")
    fixed = truescore.analyse(data, run="none")
    assert ignored.distinguishable and ignored.p_adjusted == pytest.approx(fixed.pairs.p[0])
    assert fixed.pairs.usually == ["a"] and fixed.pairs.gap == found.pairs.gap


def test_a_steady_lead_survives():
    found = truescore.analyse(table(STEADY))
    assert found.pairs.distinguishable == [True] and found.pairs.usually == ["a"]


def test_which_columns_are_runs():
    assert decided(table(column="order"))
    assert not decided(table(column="day"), run="day")
    assert not decided(table(), repeat="seed")
    assert not decided(table(), repeat="seed", run="seed")
    assert not truescore.analyse(table(STEADY, "epoch")).runs.are_runs
    with pytest.raises(InputError, match="day"):
        truescore.analyse(table(), run="day")


@pytest.mark.parametrize("owners", [["model"], ["model", "subset"]])
def test_runs_may_have_ids_of_their_own(owners):
    data = table()
    named = data.assign(run_id=data[owners].sum(axis=1) + data.seed.astype(str), seed=42)
    assert truescore.analyse(named).pairs.p == pytest.approx(truescore.analyse(data).pairs.p)


def test_a_seed_for_each_row_is_no_run():
    data = table()
    assert not truescore.analyse(data.assign(seed=range(len(data)))).runs.are_runs


def test_epochs_inside_seeds_are_averaged_within_their_run():
    data = table()
    twice = pd.concat([data.assign(epoch=1), data.assign(epoch=2)])
    assert truescore.analyse(twice).pairs.p == pytest.approx(truescore.analyse(data).pairs.p)


def test_a_single_run_borrows_the_variance_of_the_others():
    found = truescore.analyse(table({"once": (0.9,), "thrice": (0.55, 0.85, 0.55)}))
    once, thrice = found.leaderboard
    assert once.se == pytest.approx(thrice.se * 3**0.5, rel=0.05)
    assert found.pairs.distinguishable == [False]


def test_blanks_that_count_as_zero_count_so_in_their_run():
    data = table(STEADY).astype({"score": float})
    data.loc[(data.model == "lucky") & (data.seed == 0), "score"] = np.nan
    blank, zero = (truescore.analyse(each, missing="zero") for each in (data, data.fillna(0)))
    assert blank.pairs.p == pytest.approx(zero.pairs.p) and blank.pairs.p[0] > 0.05


def test_costs_and_metrics_allow_for_runs():
    data = table()
    data = data.assign(cost=1.0 + data.score, on_time=data.score)
    found, fixed = (
        truescore.analyse(data, cost="cost", metric=["on_time"], run=run) for run in (None, "none")
    )
    errors = [row.se for row in found.leaderboard]
    assert found.metrics.further[0].se == pytest.approx(errors)
    assert found.cost.se == pytest.approx(errors) and errors[0] > 5 * fixed.cost.se[0]


@pytest.mark.parametrize("agreement", ["accuracy", "kappa"])
def test_a_judge_audit_allows_for_runs(agreement):
    data = table()
    gold = data.example % 2
    data = data.assign(gold=gold, verdict=np.where(data.pop("score"), gold, 1 - gold))
    assert not decided(data, gold="gold", agreement=agreement)
    assert decided(data, gold="gold", agreement=agreement, run="none")


def test_a_lean_of_one_run_is_not_the_judge_s():
    data = table({"j": (0.95, 0.5, 0.5), "k": (0.5, 0.5, 0.5)})
    gold = np.where(data.example % 2, "A", "B")
    data = data.assign(gold=gold, verdict=np.where(data.pop("score"), "A", "B"))
    found, fixed = (truescore.analyse(data, gold="gold", run=run) for run in (None, "none"))
    assert any(lean.distinguishable for lean in fixed.agreement.sides.leans)
    assert not any(lean.distinguishable for lean in found.agreement.sides.leans)


def test_leniency_of_one_run_is_not_the_judge_s():
    data = table({"j": (0.95, 0.5, 0.5), "k": (0.5, 0.5, 0.5)})
    data = data.assign(gold=data.example % 2).rename(columns={"score": "verdict"})
    found, fixed = (truescore.analyse(data, gold="gold", run=run) for run in (None, "none"))
    assert any(fixed.agreement.leniency.distinguishable)
    assert not any(found.agreement.leniency.distinguishable)


@pytest.mark.parametrize("labelled_runs", [1, 3])
def test_corrected_scores_allow_for_runs(labelled_runs):
    data = table({"lucky": (0.95, 0.95, 0.5), "plain": (0.5, 0.6, 0.5)})
    data["human"] = data.score.where((data.example % 2 == 0) & (data.seed < labelled_runs))
    assert not decided(data, correct_by="human")
    assert decided(data, correct_by="human", run="none")


@pytest.mark.parametrize("every", [1, 2])
def test_a_bias_in_one_run_is_not_the_judge_s(every):
    data = table({"a": (0.5,) * 3, "b": (0.5,) * 3})
    data["human"] = data.score.where(data.example % every == 0)
    data.loc[(data.model == "a") & (data.seed == 0), "score"] = 1
    found, fixed = (truescore.analyse(data, correct_by="human", run=run) for run in (None, "none"))
    assert any(own.is_biased for own in fixed.judge_bias.systems) and fixed.judge_bias.favours.a
    assert not any(own.is_biased for own in found.judge_bias.systems)
    assert not found.judge_bias.favours.a


def test_the_mixer_s_errors_are_the_leaderboard_s():
    found = truescore.analyse(table())
    for terms, row in zip(found.mixer.terms, found.leaderboard, strict=True):
        assert found.mixer.z * np.sqrt(sum(terms) / 4) == pytest.approx(
            row.score - row.low, rel=0.05
        )


def test_the_gate_blames_no_candidate_for_a_baseline_s_luck():
    def gate(rates, **options):
        return compare.runs(*(rows for _, rows in table(rates).groupby("model")), **options)

    found = gate(LUCK)
    assert (found.decision, found.plan, found.runs.pairs_if_fixed) == ("undecided", None, 1)
    assert gate(LUCK, run="none").decision == gate(STEADY).decision == "worse"
    level = {"a": (0.5, 0.9, 0.7), "b": (0.9, 0.7, 0.5)}
    assert gate(level, margin=0.1).decision == "undecided"
    assert gate(level, margin=0.1, run="none").decision == "within-margin"


def report(tmp_path, data):
    truescore.write_report(truescore.analyse(data), tmp_path / "out")
    return (tmp_path / "out/index.html").read_text()


def test_the_page_says_what_survives_and_what_to_buy(tmp_path):
    page = report(tmp_path, table())
    assert "does not survive" in page and "More runs would help most" in page
    assert "Runs ignored" in page and "was not measured" not in page
    shares = pd.read_csv(tmp_path / "out/tables/variance.csv", index_col="judge")
    assert list(shares) == ["examples", "runs", "samples"]
    assert shares.sum(axis=1).tolist() == pytest.approx([1, 1]) and shares.runs.min() > 0.85


def test_without_runs_the_limits_say_so(tmp_path):
    page = report(tmp_path, table().query("seed == 0"))
    assert "Retraining or rerunning was not measured" in page
    assert not (tmp_path / "out/tables/variance.csv").exists()


def test_seeds_halve_the_findings_of_aann(shared):
    found = truescore.analyse(shared / "aann/runs.parquet", subset="none")
    assert found.summary.distinguishable == 159 and found.pairs.p[0] > 0.5


def test_a_panel_is_not_called_better_than_a_judge_whose_runs_differ_by_as_much():
    rng = np.random.default_rng(0)
    luck = rng.random((5, 2000))
    rows = [
        pd.DataFrame({"judge": f"j{j}", "seed": seed, "score": 1 * (luck[j] < rate)})
        for j in range(5)
        for seed, rate in enumerate((0.75, 0.95))
    ]
    table = pd.concat(rows).reset_index(names="example")
    assert truescore.analyse(table, run="none").panels.majority_differs
    assert not truescore.analyse(table).panels.majority_differs
