"""A history's findings, gate, tables and page, on simulated and real series."""

import shutil

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from support import AWKWARD_NAMES, ROOT, Document, page_text, tree

import truescore
from truescore.simulation.experiments.history import Nights, draw

NIGHTS = ROOT / "examples/simulated_nights.csv"


def nights(seed=1, **world):
    return draw(Nights("", **world), np.random.default_rng(seed))


def frame(scores, **columns):
    step, example = np.indices(scores.shape).reshape(2, -1)
    table = pd.DataFrame({"step": step + 1, "example": example, "score": scores.ravel()})
    return table.assign(**columns)


def test_the_example_has_its_change_its_examples_and_its_files(cli, tmp_path):
    run = cli("history", NIGHTS, "-o", tmp_path, "--fail-on", "worse")
    assert run.status == 1 and "--since 2026-03-14" in run.out
    assert "The gate fails" in (tmp_path / "summary.md").read_text()
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("tables/*.csv")}
    for name, columns in {
        "runs": "judge,step,score,low,high,n",
        "changes": "judge,step,earliest,latest,before,after,gap,p_adjusted",
        "examples": "judge,subset,example,pattern,step,before,after",
        "best": "judge,step,score,expected,could_be_best",
    }.items():
        assert ",".join(tables[name]).startswith(columns)
    assert tables["changes"].step.tolist() == ["2026-03-14"]
    broke = tables["examples"].query("pattern == 'broke'")
    assert broke.example.tolist() == [f"sim-{case:03d}" for case in range(40, 48)]
    assert "sim-040" not in (tmp_path / "results.json").read_text()
    counts = pd.read_csv(NIGHTS).groupby("date").score.agg(["sum", "size"])
    low, high = proportion_confint(counts["sum"], counts["size"], method="wilson")
    assert tables["runs"][["low", "high"]].to_numpy() == pytest.approx(np.c_[low, high])
    assert tables["runs"].query("outage").step.tolist() == ["2026-03-06"]


def test_the_command_exits_0_unless_it_is_a_gate_that_fails(cli, tmp_path):
    assert cli("history", NIGHTS, "-o", tmp_path).status == 0
    gate = "history", NIGHTS, "-o", tmp_path, "--fail-on", "worse", "--since"
    assert [cli(*gate, since).status for since in ("2026-03-13", "2026-03-14")] == [1, 0]


def with_outage_last():
    scores = nights()
    scores[-1] = 0
    return scores


def half_recovered():
    scores = nights(broken=60, start=10, stop=20)
    scores[10:, :30] = 0
    return scores


@pytest.mark.parametrize(
    "scores, options, cause",
    [
        (nights(), {}, None),
        (nights(broken=30, start=29), {}, "drop"),
        (nights(broken=15, start=29, seed=0), {"since": 28}, "drop"),
        (nights(broken=30, start=10, stop=15), {}, None),
        (half_recovered(), {}, "unrecovered"),
        (half_recovered(), {"since": 11}, None),
        (with_outage_last(), {}, "outage"),
        (nights(broken=30), {"lower_is_better": True}, None),
        (1 - nights(broken=30), {"lower_is_better": True}, "drop"),
        (nights(chances=(0.7, 0.9), growth=-0.15), {"since": 15}, "drop"),
        (nights(nights=3, broken=80, start=2), {}, "drop"),
    ],
)
def test_the_gate(scores, options, cause, tmp_path):
    found = truescore.track(frame(scores), fail_on="worse", **options)
    assert [failure.cause for failure in found.failures] == [cause] * bool(cause)
    assert ("The gate fails" in str(found)) == bool(cause) == (not found.passed)


def test_last_nights_failures_are_suspects_and_not_yet_broken():
    listed = truescore.track(frame(nights(broken=30, start=29))).table("examples")
    assert "broke" not in set(listed.pattern)
    assert set(map(str, range(30))) <= set(listed.query("suspect").example)


def test_a_swap_that_keeps_the_mean_is_a_finding(tmp_path):
    scores = nights(broken=15)
    scores[16:, 300:315] = 1
    found = truescore.track(frame(scores))
    assert not found.changes
    assert "At step 17, 15 examples broke and 15 were fixed, though" in page_text(found, tmp_path)


@pytest.mark.parametrize("runs, said", [(10, True), (30, False)])
def test_the_page_says_when_no_example_could_have_been_convicted(runs, said, tmp_path):
    text = page_text(truescore.track(frame(nights(nights=runs))), tmp_path)
    assert ("too few runs to show that any one example changed" in text) == said


@pytest.mark.parametrize("lower", [False, True])
def test_examples_that_recover_too_late_to_prove_it_are_said_to(lower, tmp_path):
    scores = np.ones((40, 200))
    scores[18:38, :30] = 0
    scores[:, 100:] = np.random.default_rng(1).random((40, 100)) < 0.9
    found = truescore.track(frame(1 - scores if lower else scores), lower_is_better=lower)
    assert [change.step for change in found.changes] == ["19", "39"]
    text = page_text(found, tmp_path)
    assert "30 examples that broke have done well again since step 39. That is two working" in text
    assert text.count("The new level rests on only") == text.count("only two runs.") == 1


@pytest.mark.parametrize(
    "second, step, said", [(16, "night", True), (10, "night", False), (16, "step", False)]
)
def test_systems_that_step_on_one_night_are_a_finding(second, step, said, tmp_path):
    starts = {"a": 16, "b": second}
    data = pd.concat(frame(nights(at, broken=60, start=at), model=m) for m, at in starts.items())
    text = page_text(truescore.track(data.rename(columns={"step": step}), step=step), tmp_path)
    assert ("together" in text) == ("Two models fell together at night 17" in text) == said


def test_an_outage_that_has_not_ended_is_a_finding(tmp_path):
    scores = nights()
    scores[[3, -3, -2, -1]] = 0
    text = page_text(truescore.track(frame(scores)), tmp_path)
    assert "outage since step 28: its last three runs failed every example" in text


def test_weights_decide_what_changed():
    scores = np.ones((12, 100))
    scores[6:, :5] = 0
    data = frame(scores, subset=np.tile(np.repeat(["small", "large"], [10, 90]), 12))
    gaps = [truescore.track(data, weights=how).changes[0].gap for how in ("pooled", "macro")]
    assert gaps == pytest.approx([-0.05, -0.25])


def graded():
    rng = np.random.default_rng(0)
    scores = rng.uniform(200, 900, 40) + rng.normal(0, 20, (24, 40))
    scores[12:, :4] += 300
    return frame(scores).rename(columns={"score": "latency_ms"})


def test_graded_scores_break_too_and_a_latency_is_better_low():
    found = truescore.track(graded(), score="latency_ms")
    assert [(change.step, change.worse) for change in found.changes] == [("13", True)]
    assert set(found.table("examples").query("pattern == 'broke'").example) == set("0123")


@pytest.mark.parametrize(
    "data",
    [
        frame(np.ones((3, 1))),
        frame(np.zeros((9, 4))),
        frame(nights(examples=40, broken=8)).assign(step=lambda t: "v1." + t.step.astype(str)),
        pd.concat(
            frame(nights(at, nights=10 if at else 2, examples=30, broken=9, start=5), model=name)
            for at, name in enumerate(AWKWARD_NAMES)
        ),
    ],
)
def test_awkward_histories_make_a_sound_page(data, tmp_path):
    assert "What this does not show" in page_text(truescore.track(data), tmp_path)
    assert b"<script>alert" not in (tmp_path / "index.html").read_bytes()


@pytest.mark.parametrize("publish", [False, True])
def test_a_study_lists_examples_only_when_told_to(publish, cli, tmp_path):
    study = tmp_path / "study"
    study.mkdir()
    shutil.copy(NIGHTS, study)
    settings = f'kind = "history"\nsource = "{NIGHTS.name}"\nsince = 2026-03-14\n'
    (study / "study.toml").write_text(settings + "publish_examples = true\n" * publish)
    assert cli("build", study, "-o", tmp_path / "site").status == 0
    assert "2026-03-14" in Document(tmp_path / "site/study/index.html").text
    assert any(b"sim-040" in file for file in tree(tmp_path / "site").values()) == publish


def test_olmo_grows_as_one_trend_and_its_best_is_step_391000(shared):
    data = pd.read_csv(shared / "olmo/checkpoints.csv.gz")
    found = truescore.track(data)
    assert [(change.shape, change.worse) for change in found.changes] == [("trend", False)]
    best = found.table("best").set_index("step")
    assert best.score.to_dict() == pytest.approx(data.groupby("step").score.mean().to_dict())
    assert best.index[0] == 391_000 and 0.595 < best.expected.iloc[0] < best.score.iloc[0]
    board = truescore.analyse(data, judge="step")
    p = [board.pair("391000", str(step)).p for step in best.index[1:]]
    assert best.could_be_best.tolist()[1:] == (~multipletests(p, method="holm")[0]).tolist()


def test_gptme_has_outages_which_are_no_changes(shared):
    path = shared / "gptme/nightly.csv.gz"
    with pytest.raises(truescore.InputError, match=r"--judge model,COLUMN.*'format'"):
        truescore.track(path)
    silent, changing = "anthropic/claude-sonnet-4-6 (markdown)", "openai/gpt-4o (tool)"
    found = truescore.track(path, judge="model,format", include=[silent, changing])
    runs, changes = found.table("runs").query("judge == @silent"), found.table("changes")
    assert runs.outage.tolist() == (runs.score == 0).tolist() and runs.outage.mean() > 0.5
    assert set(changes.judge) == {changing}
    # One test of five failed every night for ten weeks, and nothing else moved.
    dip = changes.tail(2)
    assert dip.step.str[:10].tolist() == ["2026-05-05", "2026-07-17"]
    assert dip.gap.tolist() == pytest.approx([-0.2, 0.2])
