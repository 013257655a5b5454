"""The list of the examples that changed, their text, and where their losses gather."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from support import ROOT, tree

import truescore
from truescore.cli import main
from truescore.core.errors import InputError
from truescore.inputs.options import PairReading
from truescore.inputs.read import read_verdicts
from truescore.publish.site import build_site
from truescore.stats.gathering import find_gathering

LOGS = ROOT / "tests/harness_logs"
CARRY = {
    "inspect": [LOGS / "inspect_logs/carry_bug" / side for side in ("old", "new")],
    "lm-eval": [LOGS / "lm_eval_logs/carry_bug" / side for side in ("old", "new")],
    "promptfoo": [LOGS / f"promptfoo_logs/carry_bug/{side}.jsonl" for side in ("old", "new")],
}


def listed(page):
    found = re.search(r'id="listing-data">(.*?)</script>', page.read_text("utf-8"), re.S)
    return json.loads(found[1])


def shown(results, folder):
    truescore.write_report(results, folder)
    data = listed(folder / "index.html")
    return data, [{name: texts for name, *texts in parts} for parts in data["texts"] or []]


def holding(folder, text):
    return [name for name, content in tree(folder).items() if text.encode() in content]


def run(scores, **columns):
    return pd.DataFrame(
        {"id": [f"e{i:04d}" for i in range(len(scores))], "score": scores, **columns}
    )


@pytest.mark.parametrize("tool", CARRY)
def test_a_planted_bug_can_be_found_and_read(tool, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["compare", *map(str, CARRY[tool]), "--show-text", "-o", str(tmp_path)])
    assert "gather where 'category' is 'carry'" in capsys.readouterr().out
    data = listed(tmp_path / "index.html")
    assert data["tags"] == [["lost", "gathered"]] * 10 + [["lost"], ["gained"]]
    texts = [{name: texts for name, *texts in parts} for parts in data["texts"]]
    (parts,) = [each for each in texts if each["input"] == ["27+15?"]]
    assert parts["output"] == ["The sum is 42", "The sum is 32"]
    assert parts["target"][0].endswith("42")
    assert ("42" if tool == "promptfoo" else "32") in parts["reason"][-1]
    assert holding(tmp_path, "The sum is") == holding(tmp_path, "27+15") == ["index.html"]


@pytest.mark.parametrize("tool", CARRY)
def test_without_the_flag_no_text_is_written(tool, tmp_path):
    results = truescore.compare.runs(*CARRY[tool], subset="category")
    assert [(row.subset, row.n, row.decision) for row in results.subsets] == [
        ("carry", 10, "worse"),
        ("plain", 10, "undecided"),
        ("zero", 10, "undecided"),
    ]
    assert results.gathering is None  # the subsets say it already
    data, texts = shown(results, tmp_path)
    assert (data["subset"], texts) == (["carry"] * 10 + ["plain", "zero"], [])
    assert holding(tmp_path, "The sum is") == holding(tmp_path, "27+15") == []


def test_an_unknown_key_is_refused_with_those_that_exist():
    with pytest.raises(InputError, match=r"'kind'. Give --subset one of 'category'"):
        truescore.compare.runs(*CARRY["inspect"], subset="kind")
    with pytest.raises(InputError, match=r"hold no metadata. Drop --subset"):
        truescore.analyse(LOGS / "evalplus_results", subset="kind")


@pytest.mark.parametrize(
    ("folder", "key", "name"),
    [
        ("lm_eval_logs/macro_group", "answer", "few_sums: 4"),
        ("inspect_logs/grouped_means", "size", "small"),
    ],
)
def test_subsets_by_a_key_keep_the_logs_own_total(folder, key, name):
    plain, divided = (truescore.analyse(LOGS / folder, **given) for given in ({}, {"subset": key}))
    assert name in divided.table("subsets").subset.tolist()
    assert [row.score for row in divided.leaderboard] == pytest.approx(
        [row.score for row in plain.leaderboard]
    )


@pytest.mark.parametrize(
    ("sides", "options", "parts"),
    [
        ("alpaca_eval/steady alpaca_eval/shaky", {}, "input output"),
        ("deepeval_runs/test_run_1.json deepeval_runs/test_run_2.json", {}, "input output"),
        (
            "evalplus_results/steady_eval_results.json evalplus_results/shaky_eval_results.json",
            {},
            "output reason",
        ),
        ("helm_runs/steady helm_runs/shaky", {}, "input"),
        ("mt_bench mt_bench", {"pair": ("steady", "shaky")}, "input output reason"),
        (
            "ragas_exports/steady.csv ragas_exports/shaky.csv",
            {"score": "string_present"},
            "input output",
        ),
    ],
)
def test_other_formats_show_what_they_hold(sides, options, parts, tmp_path):
    paths = [LOGS / side for side in sides.split()]
    _, texts = shown(truescore.compare.runs(*paths, show_text=True, **options), tmp_path)
    assert texts[0].keys() >= set(parts.split())


def test_the_tries_that_show_the_change_are_shown(tmp_path):
    def tries(scores):
        rows = run([1] * 20).merge(pd.DataFrame({"repeat": [1, 2, 3]}), how="cross")
        rows.loc[:5, "score"] = scores
        return rows.assign(
            output=[f"try {r} scored {s}" for r, s in zip(rows.repeat, rows.score, strict=True)]
        )

    old, new = tries([0, 1, 1, 1, 1, 1]), tries([1, 0, 0, 0, 0, 0])
    data, texts = shown(truescore.compare.runs(old, new, show_text=True), tmp_path)
    assert data["example"] == ["e0001", "e0000"]  # the consistent loss first
    assert texts[1]["output"] == ["try 2 scored 1", "try 2 scored 0"]


def test_a_reduced_score_shows_a_try_that_agrees_with_it():
    """Under `max`, some examples pass that failed at their first try."""
    reading = PairReading(score="match,max", show_text=True)
    verdicts = read_verdicts([LOGS / "inspect_logs/inspect_max"], reading)
    texts = [verdicts.contents.text(j, e, highest=False) for j, e in np.ndindex(2, 8)]
    right = [text.output.endswith(text.target) for text in texts]
    assert right == (verdicts.scores.ravel() == 1).tolist()


def test_helms_outputs_come_from_its_predictions(tmp_path):
    for side in ("steady", "shaky"):
        folder = shutil.copytree(LOGS / "helm_runs" / side, tmp_path / side)
        predictions = [
            {"instance_id": f"id{at}", "train_trial_index": trial, "predicted_text": side}
            for at in range(8)
            for trial in range(3)
        ]
        (folder / "display_predictions.json").write_text(json.dumps(predictions))
    results = truescore.compare.runs(tmp_path / "steady", tmp_path / "shaky", show_text=True)
    assert shown(results, tmp_path / "out")[1][0]["output"] == ["steady", "shaky"]


def test_a_regressed_subset_comes_before_a_larger_loss_elsewhere(tmp_path):
    subsets = ["a"] * 40 + ["b"] * 40
    old, new = run([0.9] * 80, subset=subsets), run([0] + [1] * 39 + [0.5] * 40, subset=subsets)
    data, _ = shown(truescore.compare.runs(old, new), tmp_path)
    assert data["subset"] == ["b"] * 40 + ["a"] * 40
    assert data["change"] == ["lost"] * 41 + ["gained"] * 39


def test_a_tables_text_is_found_by_name_and_cut_around_the_difference(tmp_path):
    def side(score, word):
        return run(
            [score] + [1] * 9,
            question=[f"What is {i}?" for i in range(10)],
            expected_output="four",
            model_output="a " * 9000 + word + " b" * 9000 + " The end.",
            notes="seen by a person",
            api_key="not-prose",
        )

    results = truescore.compare.runs(side(1, "left"), side(0, "right"), show_text=True)
    _, (parts,) = shown(results, tmp_path)
    old, new = parts.pop("output")
    assert parts == {"input": ["What is 0?"], "target": ["four"], "notes": ["seen by a person"]}
    assert (old.replace("left", "right")[:2000], new[-8:]) == (new[:2000], "The end.")
    assert "right" in new and new.count("[…]") == 2 and len(new) < 4020


def test_a_wide_table_gives_each_system_its_own_columns(tmp_path):
    table = pd.DataFrame({"id": list("abcdef"), "old": 1, "new": [0, 1, 1, 1, 1, 1]})
    table = table.assign(old_output="it is 4", output_new="it is 5")
    results = truescore.compare.runs(table, table, pair=("old", "new"), show_text=True)
    assert shown(results, tmp_path)[1] == [{"output": ["it is 4", "it is 5"]}]


def test_a_study_never_publishes_text(tmp_path):
    study = tmp_path / "studies/carry"
    study.mkdir(parents=True)
    sources = [path.as_posix() for path in CARRY["inspect"]]
    (study / "study.toml").write_text(
        f'format_version = 1\nkind = "comparison"\nsource = {sources}\n'
        "show_text = true\npublish_examples = true\n"
    )
    for site in ("fresh", "saved"):
        build_site(study.parent, tmp_path / site, data=None, refresh=False, base_url=None)
        assert len(listed(tmp_path / site / "carry/index.html")["example"]) == 12
    assert (study / "per_example.json").exists()
    assert holding(tmp_path, "The sum is") == []


@pytest.mark.parametrize(
    ("key", "value"),
    [("category", "Zelda Lee is unwell"), ("category", "/home/Zelda/x"), ("answer", "Zelda")],
)
def test_a_value_that_is_no_public_name_is_not_named(key, value, tmp_path):
    for path in CARRY["promptfoo"]:
        edited = path.read_text().replace('"carry"', json.dumps(value))
        (tmp_path / path.name).write_text(edited.replace('"category"', json.dumps(key)))
    results = truescore.compare.runs(tmp_path / "old.jsonl", tmp_path / "new.jsonl")
    assert (results.gathering.found.key, results.gathering.found.value) == (key, None)
    truescore.write_report(results, tmp_path / "out")
    assert holding(tmp_path / "out", "Zelda") == []


def relabelled(tmp_path, **keys):
    """promptfoo's runs, with further keys of metadata, each a function of the side and row."""
    for path in CARRY["promptfoo"]:
        results = [json.loads(line) for line in path.read_text().splitlines()]
        for each in results:
            added = {key: value(path.stem, each["testIdx"]) for key, value in keys.items()}
            each["testCase"]["metadata"] |= added
        (tmp_path / path.name).write_text("\n".join(map(json.dumps, results)))
    return tmp_path / "old.jsonl", tmp_path / "new.jsonl"


def test_a_key_that_tells_of_the_run_is_not_searched(tmp_path):
    paths = relabelled(tmp_path, outcome=lambda side, row: side == "new" and row < 10)
    assert truescore.compare.runs(*paths).gathering.searched == 3


def test_losses_in_few_clusters_are_no_gathering(tmp_path):
    paths = relabelled(tmp_path, sheet=lambda _, row: f"{row // 2} " * (1 + 9 * (row // 2)))
    results = truescore.compare.runs(*paths, cluster="sheet")
    assert (results.data.units, results.gathering.searched, results.gathering.found) == (
        15,
        3,
        None,
    )


def test_a_candidate_that_lacks_a_task_is_still_paired_by_a_key():
    old = LOGS / "lm_eval_logs/macro_group/mock__steady"
    (new,) = (LOGS / "lm_eval_logs/macro_group/mock__shaky").glob("samples_sums*")
    results = truescore.compare.runs(old, new, subset="answer", weights="pooled")
    assert (results.n, results.missing.absent) == (11, 3)


def test_a_sequential_look_shows_text_and_searches_nothing(tmp_path):
    results = truescore.compare.runs(*CARRY["inspect"], sequential=True, show_text=True)
    assert results.gathering is None
    data, texts = shown(results, tmp_path)
    assert texts[data["example"].index("example 2")]["input"] == ["27+15?"]


def test_the_search_agrees_with_scipy():
    group = np.repeat([0, 1, 2], [60, 70, 70])
    gains = np.zeros(200)
    gains[:20], gains[20], gains[60:75] = -1, 1, -1
    found, searched = find_gathering(gains, gains <= 0, [group], 0.05)
    fisher = scipy.stats.fisher_exact([[20, 39], [15, 125]], alternative="greater").pvalue
    sign = scipy.stats.binomtest(20, 21, alternative="greater").pvalue
    assert (found.group, searched) == (0, 3)
    assert fisher > sign and found.p_adjusted == pytest.approx(3 * fisher)


@pytest.mark.parametrize("gains", [[-1] * 20 + [1] * 20 + [0] * 160, [-1, 0] * 100])
def test_neither_noise_nor_an_even_loss_gathers(gains):
    group = np.arange(200) // 40
    assert find_gathering(np.array(gains), np.ones(200, bool), [group], 0.05) == (None, 5)


def test_a_history_shows_the_runs_on_either_side_of_the_break(tmp_path):
    def night(step):
        scores = [int(step < 7 or i >= 12) for i in range(40)]
        return run(scores, output=[f"night {step} on {i}" for i in range(40)])

    nights = {f"step {step}": night(step) for step in range(1, 13)}
    data, texts = shown(truescore.track(nights, show_text=True), tmp_path / "with")
    assert (data["change"], data["sides"][0]) == (["broke"] * 12, ["step 6", "step 7"])
    assert texts[3]["output"] == ["night 6 on 3", "night 7 on 3"]
    assert holding(tmp_path / "with", "night 6 on") == ["index.html"]
    assert shown(truescore.track(nights), tmp_path / "without")[1] == []
    assert holding(tmp_path / "without", "night 6 on") == []


def test_a_new_study_neither_offers_nor_takes_show_text(cli, tmp_path):
    line = "init", ROOT / "examples/simulated_nights.csv", "--kind", "history", "-o", tmp_path / "s"
    refused = cli(*line, "--show-text")
    assert (refused.status, (tmp_path / "s").exists()) == (2, False)
    assert "Drop --show-text" in refused.err
    assert cli(*line).status == 0
    assert "show_text" not in (tmp_path / "s/study.toml").read_text("utf-8")
