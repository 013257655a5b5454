"""Direction, scale and unexplained columns, under other names and through every command.

The data is simulated. A refusal's advice is followed, to show that it works.
"""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from support import ROOT, wide

import truescore
from truescore import InputError, compare, read
from truescore.core.options import choose
from truescore.inputs.battles import read_battles
from truescore.inputs.candidates import read_candidates
from truescore.inputs.direction import way_of
from truescore.inputs.options import BattleReading, CandidateReading
from truescore.inputs.scales import refuse_doubtful
from truescore.publish.swap import swap_in
from truescore.ranking.options import ScoreSettings

N = 40
RANDOM = np.random.default_rng(22)
IDS = [f"q{number}" for number in range(N)]
VERDICTS = (RANDOM.random(2 * N) < 0.7).astype(int)
SHARES = RANDOM.uniform(0.1, 0.9, 2 * N).round(3)
MARKS = RANDOM.integers(1, 6, 2 * N)
FIVES = np.resize([1, 2, 3, 4, 5], 2 * N)
SECOND = np.arange(2 * N) >= N


def long(**columns):
    return pd.DataFrame({"model": np.where(SECOND, "birch", "alder"), "id": IDS * 2} | columns)


def put(values, rows, value):
    changed = pd.Series(values, dtype=object)
    changed[rows] = value
    return changed


def checked(table, **options):
    """The scores as a leaderboard would take them, and whether the lowest is best."""
    own = {key: options.pop(key) for key in ScoreSettings.model_fields.keys() & options.keys()}
    verdicts = read(table, **options)
    settings = choose([ScoreSettings], own).with_defaults(verdicts.origin.defaults)[ScoreSettings]
    refuse_doubtful(verdicts, settings)
    return verdicts, settings.lower_is_better


def votes(table, **options):
    return read_battles([table], choose([BattleReading], options)[BattleReading])


def candidates(table, **options):
    return read_candidates([table], choose([CandidateReading], options)[CandidateReading])


@pytest.mark.parametrize(
    ("way", "names"),
    [
        ("lower", "wer CER valLoss test_loss eval/loss word_perplexity bits_per_byte nll rmse"),
        ("lower", "errorRate n_violations toxicity_score latency_ms cost_per_token brier_score"),
        ("lower", "negative_log_likelihood metrics.mae false_positive_rate edit_distance"),
        ("higher", "score f1 tokens_per_second time_accuracy error_detection_accuracy bleu"),
        ("higher", "cost_pass_rate terror_recall harmlessness log_likelihood answer_relevancy"),
        ("higher", "reciprocal_rank length_controlled_winrate"),
        ("unsure", "asr error_free neg_loss latency_score bias non_toxic attack_success_rate"),
    ],
)
def test_the_words_of_a_name(way, names):
    assert {name: way_of(name) for name in names.split()} == dict.fromkeys(names.split(), way)


def test_verdicts_under_the_name_of_a_fault_may_be_a_test_passed():
    names = ("on_time", "is_toxic", "toxicity")
    assert [way_of(name, are_verdicts=True) for name in names] == ["higher", "lower", "unsure"]


def test_direction_is_found_wherever_the_name_stands():
    wide = pd.DataFrame({"id": IDS, "alder_wer": SHARES[:N], "birch_wer": SHARES[N:]})
    series = {name: wide[f"{name}_wer"].rename("wer") for name in ("alder", "birch")}
    frames = {name: each.rename_axis("id").reset_index() for name, each in series.items()}
    for table in (wide, series, frames, long(metric="wer", value=SHARES)):
        assert checked(table)[1]
        assert not checked(table, higher_is_better=True)[1]
    assert not checked(wide.set_axis(["id", "focal_loss", "baseline"], axis=1))[1]
    with pytest.raises(InputError, match="better when low"):
        checked(wide, lower_is_better=False)
    with pytest.raises(InputError, match=r"'wer' is better when low.*when high"):
        checked(series | {"birch": wide["birch_wer"].rename("score")})


def test_direction_reaches_the_output_the_saved_results_and_their_study(cli, tmp_path):
    path, study = tmp_path / "asr.csv", tmp_path / "study"
    table = long(wer=SHARES / 4 + 0.2 * SECOND, latency=100 * SHARES + 50 * SECOND)
    table.to_csv(path, index=False)
    run = cli("init", path, "--score", "wer", "--metric", "latency", "-o", study)
    assert run.err.startswith("Lower is better")
    assert cli("build", study, "-o", tmp_path / "site").status == 0
    assert "out of date" not in cli("build", study, "-o", tmp_path / "site").err

    results = truescore.analyse(path, score="wer", metric="latency")
    assert (results.leaderboard[0].judge, results.settings.lower_is_better) == ("alder", True)
    assert [(m.lower_is_better, m.rank) for m in results.metrics.further] == [(True, [1, 2])]
    page = truescore.write_report(results, tmp_path / "out").read_text("utf-8")
    assert "--lower-is-better" in page
    assert truescore.load(tmp_path / "out").settings.lower_is_better
    with pytest.raises(InputError, match="--metric bias:lower"):
        truescore.analyse(table.assign(bias=SHARES), score="wer", metric="bias")


def with_total(label, total):
    table = long(score=SHARES)
    rows = table.groupby("model", as_index=False)["score"].agg(total).round(2).assign(id=label)
    return pd.concat([table, rows])


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (with_total("Gesamt", "sum"), {}, "row 81: .*sums or means"),
        (with_total("Moyenne", "mean"), {}, "row 81: .*sums or means"),
        (with_total("q999", "sum"), {}, "row 81: .*sums or means"),
        (long(score=put(VERDICTS, 5, 2)), {}, "row 6.*--no-score=2"),
        (long(score=put(VERDICTS, [5, 50, 60], 11)), {}, "row 6.*--no-score=11"),
        (
            long(verdict=VERDICTS, gold=[*put(VERDICTS[:N], range(6), 2)] * 2),
            {"gold": "gold"},
            "=2",
        ),
        (long(score=MARKS, human=put(MARKS, slice(30, None), 9)), {"correct_by": "human"}, "=9"),
        (long(score=put(SHARES, 5, 85)), {}, "row 6.*--no-score=85"),
        (long(score=put(MARKS, 5, 44)), {}, "row 6.*--no-score=44"),
        (long(score=put(MARKS, 5, 9)), {}, "row 6.*--no-score=9"),
        (long(score=put(MARKS, range(5, 15), 9)), {}, "row 6.* 9 more rows.*--no-score=9"),
        (long(score=np.where(SECOND, 2 * MARKS, FIVES)), {}, "'alder' run from 1 to 5"),
        (
            long(task=["qa", "chat"] * N, score=np.where(np.arange(2 * N) % 2, 2 * MARKS, FIVES)),
            {},
            "by subset: the scores of 'qa'",
        ),
        (long(score=np.where(SECOND, MARKS, SHARES)), {}, "'alder' run from.*--same-scale"),
        (long(score=np.where(SECOND, MARKS, 100 * SHARES + 1)), {}, "'birch' run from 1 to 5"),
        (
            long(wer=np.where(SECOND, 100 * SHARES, SHARES)),
            {"score": "wer"},
            "Put both on one scale",
        ),
        (
            long(task=["qa", "chat"] * N, score=np.where(np.arange(2 * N) % 2, MARKS, VERDICTS)),
            {},
            "by subset: the scores of 'qa'",
        ),
        (long(metric=np.where(SECOND, "f1", "recall"), score=SHARES), {}, "several metrics"),
        (
            long(score=VERDICTS, human=put(VERDICTS, slice(30, None), -1)),
            {"correct_by": "human"},
            "-1",
        ),
        (
            long(score=MARKS, human=put(MARKS, slice(30, None), 0)),
            {"correct_by": "human"},
            "human=0",
        ),
        (long(score=VERDICTS, ms=put(300 + MARKS, [3], 1.494)), {"cost": "ms"}, "thousands"),
        (long(score=VERDICTS, cost=["$1", "€2"] * N), {"cost": "cost"}, "one currency"),
        (long(score=VERDICTS, sample_weight=SHARES), {}, "--ignore sample_weight"),
        (long(verdict=VERDICTS, ground_truth=[*VERDICTS[:N]] * 2), {}, "--gold ground_truth"),
        (
            long(
                score=put(VERDICTS, [1, 2, 3], 0), timed_out=put([False] * 2 * N, [1, 2, 3], True)
            ),
            {},
            "row 2, column 'timed_out'",
        ),
        (
            long(verdict=MARKS, gold=[*put(MARKS[:N], 3, 6)] * 2),
            {"gold": "gold", "range": (1, 5)},
            "gold is 6, outside --range 1 5",
        ),
        (
            long(verdict=["cat", "dog"] * N, gold=[*put(["cat", "dog"] * 20, 3, "TBD")] * 2),
            {"gold": "gold"},
            "--no-score=TBD",
        ),
    ],
)
def test_what_could_decide_the_result_is_refused(table, options, cause):
    with pytest.raises(InputError, match=cause):
        checked(table, **options)


def test_codes_and_signs_in_any_column():
    table = long(score=MARKS, human=put(put(MARKS, 1, -999), 2, "later"), cost="$0.02")
    means = read(
        table, correct_by="human", cost="cost", no_score=["later", "-999"]
    ).observations.means
    assert (np.isnan(means["labels"]).sum(), set(means["cost"].ravel())) == (2, {0.02})
    zeros = read(long(score=VERDICTS, human=VERDICTS), correct_by="human", no_score="human=0")
    assert np.array_equal(np.isnan(zeros.observations.means["labels"]), zeros.scores == 0)
    gold = long(verdict=MARKS, gold=[*put(MARKS[:N], [3, 4], -1)] * 2)
    assert len(checked(gold, gold="gold", range=(1, 5))[0].examples) == N - 2


def test_ordinary_exports_are_read_as_their_scores_alone():
    extras = {
        "prompt": [f"What is {number} plus one?" for number in range(N)] * 2,
        "response": [f"It is {number}." for number in range(2 * N)],
        "gold": [str(number + 1) for number in range(N)] * 2,
        "label": [*VERDICTS[:N]] * 2,
        "request_id": [f"r{number}" for number in range(2 * N)],
        "created_at": pd.date_range("2026-01-01", periods=2 * N, freq="min").astype(str),
        "total_tokens": RANDOM.integers(50, 5000, 2 * N),
        "token_count": RANDOM.integers(50, 5000, 2 * N),
        "latency_ms": RANDOM.lognormal(6, 1, 2 * N),
        "finish_reason": put(["stop"] * 2 * N, [3, 9], "length"),
        "status": np.where(VERDICTS, "passed", "failed"),
        "error": np.where(VERDICTS, "", "AssertionError"),
        "timeout": 60,
        "n": 1,
        "weight": 1.0,
        "metric": "exact_match",
    }
    for name in ("correct", "score", "resolved"):
        verdicts, lower = checked(long(**{name: VERDICTS}, **extras))
        assert (verdicts.digest, lower) == (read(long(score=VERDICTS)).digest, False)


def test_a_wide_table_may_describe_its_examples():
    wide = pd.DataFrame({"id": IDS, "alder": VERDICTS[:N], "birch": VERDICTS[N:]})
    described = wide.assign(target=range(100, 100 + N), has_image=VERDICTS[:N], status="ok")
    assert read(described).digest == read(wide).digest


@pytest.mark.parametrize("name", ["reward", "loss", "cost", "n_errors"])
def test_honest_scores_of_any_shape_are_not_refused(name):
    random = np.random.default_rng(1)
    for _ in range(8):
        shift = 0.3 * SECOND
        for values in (
            random.lognormal(shift, 1),
            random.normal(shift, 1).round(1),
            random.poisson(2 + shift),
            random.integers(0, 101, 2 * N),
            random.uniform(0, 1, 2 * N).round(2),
        ):
            assert checked(long(**{name: values}), score=name)[0].scores.size == 2 * N


def test_a_weak_system_on_a_scale_of_ten_is_not_refused():
    weak = np.resize([1, 2, 2, 3, 3, 3, 3, 4, 4, 5], 2 * N)
    assert checked(long(score=np.where(SECOND, 2 * MARKS, weak)))[0].scores.size == 2 * N
    capped = long(score=np.where(SECOND, 2 * MARKS, FIVES))
    assert checked(capped, range=(1, 10))[0].scores.size == 2 * N


def test_99_among_marks_is_no_score():
    assert np.isnan(checked(long(score=put(MARKS, 5, 99)))[0].scores).sum() == 1


def test_ids_that_a_spreadsheet_changed_still_pair():
    old = pd.DataFrame({"id": [f"{number:03}" for number in range(80, 120)], "score": VERDICTS[:N]})
    results = compare.runs(old, old.assign(id=range(80, 120)))
    assert (results.n, results.gap, results.passed) == (N, 0, True)
    assert len(read(pd.concat([old, old.assign(id=range(80, 120))[:20]])).examples) == 60


VOTES = pd.DataFrame(
    [("Alder", "birch"), ("birch", "cedar"), ("cedar", "Alder")] * 20, columns=["left", "right"]
).assign(winner=RANDOM.choice(["left", "right", "tie"], 60))


def test_votes_as_people_write_them():
    names = VOTES["left"].where(VOTES["winner"] == "left", VOTES["right"]).str.upper()
    named = VOTES.assign(winner=names.where(VOTES["winner"] != "tie", "Tie"))
    assert votes(named).provenance.digest == votes(VOTES).provenance.digest
    assert len(votes(VOTES.assign(winner=put(VOTES["winner"], [0, 1], "N/A"))).a) == 58
    assert len(votes(VOTES.assign(winner=put(VOTES["winner"], 0, "skip")), no_score="skip").a) == 59
    slips = VOTES.assign(left=put(VOTES["left"], [0, 1], ["Alder.", "\uff42irch"]))
    assert len(votes(slips).models) == 3
    assert votes(VOTES.assign(category=["chat", "chat", "CHAT"] * 20)).categories == ("chat",)


def test_a_row_may_stand_for_many_votes():
    counted = VOTES.value_counts().rename("weight").reset_index()
    with pytest.raises(InputError, match="--count weight"):
        votes(counted)
    for table, options in (
        (counted, {"count": "weight"}),
        (counted.rename(columns={"weight": "Votes"}), {}),
    ):
        assert votes(table, **options).provenance.digest == votes(VOTES).provenance.digest
    with pytest.raises(InputError, match="row 1, column 'count'"):
        votes(VOTES.assign(count=0.5))


def test_an_export_that_continues_another_is_refused_and_other_voters_are_not():
    with pytest.raises(InputError, match="all its 30 votes"):
        read_battles([VOTES[:30], VOTES], BattleReading())
    both = [VOTES.assign(voter="first"), VOTES.assign(voter="second")]
    assert len(read_battles(both, BattleReading()).a) == 120


PANEL = pd.DataFrame(
    {"prompt": np.arange(2 * N) // 4, "judge_a": MARKS, "judge_b": MARKS[::-1], "anchor": MARKS}
)


def test_an_anchor_or_a_judge_gets_the_same_screening():
    for column in ("anchor", "judge_b"):
        blank = candidates(PANEL.assign(**{column: put(MARKS, [0, 9], None)})).digest
        assert candidates(PANEL.assign(**{column: put(MARKS, [0, 9], -1)})).digest == blank
        worded = PANEL.assign(**{column: put(MARKS, [0, 9], "later")})
        assert candidates(worded, no_score="later").digest == blank
        with pytest.raises(InputError, match=f"row 10, column '{column}': 55"):
            truescore.audit_ensemble(PANEL.assign(**{column: put(MARKS, 9, 55)}))


@pytest.mark.parametrize(
    "case",
    [
        "status-error",
        "gold-without-flag",
        "mixed-scales",
        "votes-of-people-and-a-model",
        "gate-other-metric",
        "gate-stray-value",
        "gate-blank-baseline",
        "gold-unlabelled-word",
        "gold-numbered-classes",
    ],
)
def test_each_flag_that_a_refusal_offers_works(case, cli, monkeypatch):
    monkeypatch.setattr("truescore.cli._deliver", lambda *_: None)
    folder = ROOT / "tests/cases" / case
    spec = json.loads(folder.with_suffix(".json").read_text("utf-8"))
    inputs = [folder / each for each in spec.get("inputs", [""])]
    command = [spec.get("command", "report"), *inputs, *spec.get("args", [])]
    command += [] if command[0] == "compare" else ["-o", "unused"]
    refusal = cli(*command)
    offered = re.findall(
        r"(?:[Pp]ass|as in|, or) (--\S+?(?: (?!for )[^\s-]\S*?)?)(?:[.,]\s| for )", refusal.err
    )
    assert refusal.status == 2
    assert offered
    for flags in offered:
        assert cli(*command, *shlex.split(flags)).status in (0, 1), flags


def test_a_suggested_score_is_no_count_or_cost(tmp_path):
    long(api_calls=MARKS * 7, cost=SHARES, fixed=VERDICTS).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="--score fixed -o"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("mistake", [["--margn", "1"], ["--score", "absent"]])
def test_no_earlier_pass_outlives_a_refusal(mistake, cli, tmp_path):
    path, out = tmp_path / "run.csv", tmp_path / "gate"
    long(score=VERDICTS)[:N].to_csv(path, index=False)
    swap_in({"summary.md": b"The gate passes."}, out)
    assert cli("compare", path, path, *mistake, "-o", out).status == 2
    assert not (out / "summary.md").exists()
    (tmp_path / "summary.md").write_text("mine")
    assert cli("compare", path, path, *mistake, "-o", tmp_path).status == 2
    assert (tmp_path / "summary.md").read_text() == "mine"


def test_one_extreme_cost_does_not_put_a_system_on_another_scale():
    costs = np.random.default_rng(0).lognormal(3, 1, (5, 40))
    costs[0, 0], costs[1] = 1e5, 1000 * costs[1]
    said = [notice.text for notice in truescore.read(wide(costs)).origin.notices]
    assert any("very different scale from the rest: 'sim-001'." in text for text in said)
