"""Failures, questions, shards and paths, wherever in a log or its name they lie."""

import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from edited_logs import LOGS, inspect_log, lm_eval_copy, means, said, written
from support import tree

from truescore import InputError, read
from truescore.core.notices import Topic
from truescore.inputs.fetch.addresses import source_name


def archived(folder, *logs):
    for number, log in enumerate(logs):
        with zipfile.ZipFile(folder / f"{number}.eval", "w") as archive:
            archive.writestr("header.json", json.dumps(log | {"samples": None}))
            for sample in log["samples"]:
                archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    return folder


def edited(log, fields):
    """`fields` gives the fields of the sample with an id."""
    for sample in log["samples"]:
        sample |= fields(sample["id"])
    return log


@pytest.mark.parametrize("save", [written, archived])
@pytest.mark.parametrize(
    ("metadata", "failed"),
    [
        ({"grader": {"error": "timeout"}}, True),
        ({"grader_error": {"type": "Timeout"}}, True),
        ({"votes": [{"judge_error": "overloaded"}]}, True),
        ({"error": "the grader timed out"}, True),
        ({"judge": {"status": "ERROR"}}, True),
        ({"judge_failed": 1}, True),
        ({"grader_error": "none"}, False),
        ({"error": "two tests failed"}, False),
        ({"grading": {"failed": 1, "errors": ["wrong unit"], "status": "failed"}}, False),
        ({"judge_timeout": 30, "eval_status": "timeout"}, False),
        ({"panel": {"votes": [{"judge_error": "overloaded"}]}}, False),
    ],
)
def test_a_failure_of_the_grader_at_any_depth(tmp_path, save, metadata, failed):
    log = inspect_log("CCCII")
    log["samples"][-1]["scores"]["match"]["metadata"] = metadata
    assert means(save(tmp_path, log)) == {"mock/a": 3 / 4 if failed else 3 / 5}


def test_a_failure_beside_the_score_or_in_its_place(tmp_path):
    log = inspect_log([*"CCCI", "I", -1])
    log["samples"][4]["metadata"] = {"grader_error": "overloaded"}
    assert means(written(tmp_path, log)) == {"mock/a": 3 / 4}
    # A data set may be about graders' errors.
    log["samples"][4]["events"] = [{"event": "sample_init", "sample": dict(log["samples"][4])}]
    assert means(written(tmp_path, log)) == {"mock/a": 3 / 5}
    log = inspect_log([{"ok": ok, "grader_error": bad} for ok, bad in ((1, 0), (0, 0), (0, 1))])
    assert means(written(tmp_path, log), score="match/ok") == {"mock/a": 1 / 2}


def test_a_failure_in_lm_evaluation_harness(tmp_path):
    (path,) = lm_eval_copy(tmp_path, 2031, lambda summary: None).glob("samples_*")
    first, *rest = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([json.dumps(json.loads(first) | {"judge_error": "503"}), *rest]))
    assert means(tmp_path) == {"mock/shaky": 9 / 11}


@pytest.mark.parametrize("save", [written, archived])
@pytest.mark.parametrize(
    ("part", "holding"),
    [
        ("right answer", lambda text: {"target": text}),
        ("metadata 'question'", lambda text: {"metadata": {"question": text}}),
        ("list of files", lambda text: {"files": [text]}),
        ("first message", lambda text: {"messages": [{"role": "user", "content": text}]}),
    ],
)
def test_questions_that_moved_behind_one_input(tmp_path, save, part, holding):
    def warned(word):
        one = edited(inspect_log(), lambda n: holding(f"q{n}"))
        other = edited(inspect_log(model="mock/b"), lambda n: holding(word(n)))
        return said(save(tmp_path, one, other), Topic.WARNING)

    assert f"In 6 of 6 examples of sums, the {part} differs" in warned(lambda n: f"q{7 - n}")
    assert not warned(lambda n: f"q{n}")
    assert bool(warned(lambda n: f"Think: q{n}")) == (part == "right answer")


def test_a_short_run_pairs_with_one_whose_inputs_recur(tmp_path):
    logs = inspect_log("CCIICCII"), inspect_log("CCII", model="mock/b")
    written(tmp_path, *(edited(log, lambda n: {"input": f"p{min(n, 4)}"}) for log in logs))
    assert read(tmp_path).scores.shape == (2, 8)


def test_shards_by_argument_pair_with_a_whole_run(tmp_path):
    shards = [
        inspect_log(values, ids, task_args={"style": style, "shard": ids[0]})
        for style, halves in {"a": ("CCI", "CCC"), "b": ("III", "CCI")}.items()
        for values, ids in zip(halves, ([1, 2, 3], [4, 5, 6]), strict=True)
    ]
    written(tmp_path, *shards, inspect_log("CCCIII", model="mock/b"))
    assert read(tmp_path).scores.shape == (3, 6)
    assert list(means(tmp_path).items()) == [
        ("mock/a (style=a)", 5 / 6),
        ("mock/a (style=b)", 2 / 6),
        ("mock/b", 3 / 6),
    ]


def test_models_that_were_scored_otherwise_get_a_warning(tmp_path):
    logs = [
        inspect_log(model=way, scorers=[{"name": "match", "options": {"location": way}}])
        for way in ("end", "any")
    ]
    assert "differ in scorer" in said(written(tmp_path, *logs), Topic.WARNING)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("__home__me__ckpt", "ckpt"),
        ("..__runs__ckpt.run1.json", "ckpt.run1.json"),
        ("C__Users__me__ckpt", "ckpt"),
        ("home--me--ckpt_hf_temp_0.0.json", "ckpt_hf_temp_0.0.json"),
        *((name, name) for name in ("org__model", "org--model_hf_temp_0.0", "__results__.csv")),
    ],
)
def test_a_path_made_into_a_name_is_cut(name, shown):
    assert source_name(f"results/{name}") == shown


def test_folders_named_for_paths_are_read_and_not_published(cli, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    for year, path in enumerate(("/srv/homeowner/one", "./homeowner/two"), 2031):
        folder = logs / path.replace("/", "__")
        lm_eval_copy(folder, year, lambda summary, path=path: summary.update(model_name=path))
        (folder / f"{folder.name}.csv").write_text("note\nnothing")
    assert read(logs).judges == ("one", "two")
    run = cli("report", *logs.iterdir(), "-o", tmp_path / "out")
    assert run.status == 0, run.err
    assert [name for name, data in tree(tmp_path / "out").items() if b"homeowner" in data] == []


def test_a_swe_bench_report_named_for_a_path(tmp_path):
    shutil.copy(LOGS / "swe_bench/shaky.run1.json", tmp_path / "__srv__homeowner__one.run1.json")
    assert read(tmp_path).judges == ("one",)
    assert "homeowner" not in said(tmp_path)


def test_an_unknown_status_of_evalplus_is_no_wrong_answer(tmp_path):
    text = (LOGS / "evalplus_results/shaky_eval_results.json").read_text("utf-8")
    (tmp_path / "a.json").write_text(text.replace('"pass"', '"skipped"', 1))
    with pytest.raises(InputError, match="unknown status 'skipped'"):
        read(tmp_path)


def ragas(**more):
    questions = [f"{number}+1?" for number in range(6)]
    sample = {"user_input": questions, "retrieved_contexts": "[]", "response": "2"}
    return pd.DataFrame({**sample, "faithfulness": [0.2, 1, 0.5, np.nan, 0, 0.9], **more})


@pytest.mark.parametrize("index", [False, True])
def test_ragas_with_its_score_named_has_the_digest_of_a_plain_table(tmp_path, index):
    ragas(category=list("xyxyxy")).to_csv(path := tmp_path / "a.csv", index=index)
    as_table = read(path, score="faithfulness", subset="category")
    assert read(path, score="faithfulness").digest == as_table.digest
    assert "Ragas's grader gave no score" in said(path, score="faithfulness")
    assert read(path).subsets == ("x", "y")


def test_ragas_files_in_other_orders_are_paired_by_question(tmp_path):
    ragas().to_csv(tmp_path / "a.csv")
    ragas()[::-1].reset_index(drop=True).to_csv(tmp_path / "b.csv")
    np.testing.assert_array_equal(*read(tmp_path, score="faithfulness").scores)


def test_ragas_pipelines_in_one_file_are_not_pooled_silently(tmp_path):
    pd.concat([ragas(pipeline="a"), ragas(pipeline="b")]).to_csv(tmp_path / "all.csv")
    assert "--judge 'pipeline'" in said(tmp_path, Topic.GUESS)


def test_recovered_labels_are_a_guess_with_counts():
    guesses = said(LOGS / "inspect_logs/own_design", Topic.GUESS)
    assert "The labels of" in guesses
    assert "A system is a model with its settings (1 found)" in guesses


def test_a_table_with_the_score_is_read_beside_ragas(tmp_path):
    ragas().to_csv(tmp_path / "a.csv")
    ragas()[["faithfulness"]].to_csv(tmp_path / "b.csv")
    ragas()[["response"]].to_csv(tmp_path / "outputs.csv")
    assert read(tmp_path, score="faithfulness").judges == ("a", "b")


def test_a_log_that_was_never_reduced_offers_the_mean(tmp_path):
    written(tmp_path, inspect_log([["C", "I"]] * 4, config={"epochs_reducer": ["max"]}))
    with pytest.raises(InputError, match=r"no reduced scores\. Give --score one of 'match,mean'"):
        read(tmp_path)
