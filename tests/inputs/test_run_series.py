"""Reading runs over time: the order of steps, folders of runs, and what is refused."""

import shutil

import pandas as pd
import pytest
from support import ROOT

import truescore
from truescore import InputError
from truescore.inputs.steps import order_steps

NIGHTS = ROOT / "examples/simulated_nights.csv"


@pytest.mark.parametrize(
    "ordered, kind",
    [
        ("2 9 10 100", "number"),
        ("0.25 0.5 1 1e3", "number"),
        ("ckpt-900 ckpt-10k ckpt-1m", "number"),
        ("step500-tokens2B step1000-tokens4B step10000-tokens41B", "number"),
        ("1.8 1.9 1.10", "version"),
        ("v0.9.0 v0.10.0rc1 v0.10.0 v0.10.0-4-gabc123 v1", "version"),
        ("app-v1.2 app-v1.11 app-v2.0", "version"),
        ("2025-12-31 2026-01-02T09:00:00+09:00 2026-01-02T01:00:00Z", "date"),
        ("2026-01-02T08-10-30-00-00_zz 2026-01-03T08-10-30-00-00_aa", "date"),
        ("20251231_235900Z 20260101_000100Z", "date"),
        ("30/12/2025 02/01/2026 01/02/2026", "date"),
        ("12/30/2025 01/02/2026 02/01/2026", "date"),
    ],
)
def test_steps_are_never_sorted_as_text(ordered, kind):
    names = ordered.split()
    steps = order_steps(sorted(names))
    assert [steps.index[name] for name in names] == list(range(len(names)))
    assert steps.kind == kind


def table(steps, **columns):
    rows = [(step, example, example % 2) for step in steps for example in range(6)]
    return pd.DataFrame(rows, columns=["step", "example", "score"]).assign(**columns)


@pytest.mark.parametrize(
    "data, cause",
    [
        (table(["a1f3", "9bc2", "77de"]), "cannot be ordered"),
        (table(["1", "2", "2026-01-01"]), "cannot be ordered"),
        (table(["01/02/2026", "02/02/2026", "03/02/2026"]), "ambiguous"),
        (table([1, 2, 3, 3]), "two runs at one step"),
        (table([1, 2]), "truescore compare"),
        (table([1]).drop(columns="step"), "3 or more"),
    ],
)
def test_refusals_name_their_cause(data, cause, cli, tmp_path):
    data.to_csv(tmp_path / "runs.csv", index=False)
    run = cli("history", tmp_path / "runs.csv", "-o", tmp_path / "out")
    assert run.status == 2 and cause in run.err and not (tmp_path / "out").exists()


@pytest.mark.parametrize("column", ["repeat", "seed", "run"])
def test_repeats_at_a_step_are_averaged(column):
    tries = [table([1, 2, 3], **{column: 1}), table([1, 2, 3], score=1, **{column: 2})]
    assert truescore.track(pd.concat(tries)).table("runs").score.tolist() == [0.75] * 3


def test_every_layout_gives_the_same_history(tmp_path):
    whole = pd.read_csv(NIGHTS)
    runs = {date: run.drop(columns="date") for date, run in whole.groupby("date")}
    for at, (date, run) in enumerate(runs.items()):
        (tmp_path / "folders" / date).mkdir(parents=True)
        run.to_csv(tmp_path / "folders" / date / "results.csv", index=False)
        (tmp_path / "files").mkdir(exist_ok=True)
        if at % 2:
            run.to_json(tmp_path / f"files/eval-{date}.jsonl", orient="records", lines=True)
        else:
            run.to_csv(tmp_path / f"files/eval-{date}.csv", index=False)
    wide = whole.pivot(index=["subset", "example"], columns="date", values="score").reset_index()
    as_run = whole.sample(frac=1, random_state=0).rename(columns={"date": "run"})
    expected = truescore.track(NIGHTS)
    for data in (tmp_path / "folders", tmp_path / "files", runs, wide, as_run):
        found = truescore.track(data)
        for name in ("runs", "changes"):
            pd.testing.assert_frame_equal(
                found.table(name).drop(columns="judge"), expected.table(name).drop(columns="judge")
            )


def test_systems_may_have_a_folder_each(tmp_path):
    for system, days in (("sim-2", (1, 2, 3, 4)), ("sim-3", (2, 3, 5))):
        (tmp_path / system).mkdir()
        for day in days:
            table([1]).drop(columns="step").to_csv(tmp_path / system / f"2026-01-0{day}.csv")
    runs = truescore.track(tmp_path).table("runs")
    assert runs.groupby("judge").size().to_dict() == {"sim-2": 4, "sim-3": 3}


def test_each_log_of_a_model_is_a_run_and_not_only_the_latest(tmp_path):
    log = sorted((ROOT / "tests/harness_logs/inspect_logs/inspect_mean").glob("*.eval"))[0]
    for day in (1, 2, 3):
        shutil.copy(log, tmp_path / f"2026-01-0{day}T02-00-00-00-00_sums_x{day}.eval")
    runs = truescore.track(tmp_path, step="day", score="match").table("runs")
    assert runs.step.tolist() == ["2026-01-01", "2026-01-02", "2026-01-03"]
    assert runs.score.tolist() == pytest.approx(
        [truescore.analyse(log, score="match").leaderboard[0].score] * 3
    )


def test_the_folder_of_a_checkpoint_outranks_the_time_of_its_log(tmp_path):
    for step in (500, 1000, 20000):
        logs = ROOT / "tests/harness_logs/lm_eval_logs/instructions/mock__steady"
        shutil.copytree(logs, tmp_path / f"ckpt-{step}" / logs.name)
    runs = truescore.track(tmp_path).table("runs")
    assert runs.step.tolist() == ["ckpt-500", "ckpt-1000", "ckpt-20000"]


def test_checkpoints_with_names_of_their_own_are_one_system():
    data = table([1, 2, 3])
    found = truescore.track(data.assign(model="sim-" + data.step.astype(str)))
    assert [len(system.step) for system in found.systems] == [3]


def test_runs_that_share_no_example_cannot_pass_the_gate():
    nights = pd.read_csv(NIGHTS)

    def renamed(since):
        return nights.assign(
            example=nights.example.where(nights.date < since, "x" + nights.example)
        )

    for table in (nights.drop(columns="example"), renamed("2026-03-21")):
        with pytest.raises(InputError, match=r"no example of the run .*2026-03-21.* --example"):
            truescore.track(table)
    notes = truescore.track(renamed("2026-03-14")).provenance.notes
    assert any("No change can be seen at 'system at 2026-03-14'" in note for note in notes)


def test_a_step_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="no column 'when'"):
        truescore.track(NIGHTS, step="when")
    with pytest.raises(InputError, match="--since soon"):
        truescore.track(NIGHTS, since="soon")


@pytest.mark.parametrize("layout", ["date", "run", "folder"])
def test_report_suggests_a_history_and_init_starts_one(layout, cli, tmp_path):
    whole, data = pd.read_csv(NIGHTS).query("date > '2026-03-15'"), tmp_path / "data"
    data.mkdir()
    if layout == "folder":
        for date, run in whole.groupby("date"):
            run.drop(columns="date").to_csv(data / f"{date}.csv", index=False)
    else:
        whole.rename(columns={"date": layout}).to_csv(data / "runs.csv", index=False)
    assert "truescore history" in cli("report", data, "-o", tmp_path / "out").err
    assert cli("init", data, "-o", tmp_path / "study").status == 0
    assert 'kind = "history"' in (tmp_path / "study/study.toml").read_text()
