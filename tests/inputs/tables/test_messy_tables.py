"""Columns that could pool two systems, hide a failed grade, or pass for a system or an example."""

import numpy as np
import pandas as pd
import pytest
from edited_logs import means, said

from truescore import InputError, analyse, read
from truescore.core.notices import Topic

IDS = [f"q{number}" for number in range(12)]
WIDE = pd.DataFrame({"id": IDS, "alder": [1] * 9 + [0] * 3, "birch": [0] * 6 + [1] * 6})
LONG = WIDE.melt("id", var_name="model", value_name="score")
RATINGS = LONG.assign(score=np.arange(24) % 5 + 1)
FAILED = LONG.index == 11


@pytest.mark.parametrize(
    ("column", "bad", "good"),
    [
        ("judge_status", "error", "ok"),
        ("grader", {"status": "timed out"}, {"status": "failed"}),
        ("grader_errors", ["overloaded"], []),
        ("judge_error", 429, None),
        ("explanation", "Grade not found in model output: ?", "The grader failed it."),
    ],
)
def test_other_marks_of_a_failed_grade(column, bad, good):
    table = LONG.assign(**{column: [bad if failed else good for failed in FAILED]})
    assert means(table) == {"alder": 9 / 11, "birch": 0.5}


def test_an_error_of_unknown_source_is_asked_about():
    table = LONG.assign(error=np.where(FAILED, "RateLimitError", ""))
    with pytest.raises(InputError, match="row 12, column 'error'"):
        read(table)
    assert means(table, ignore="error") == {"alder": 0.75, "birch": 0.5}
    assert means(table, no_score="error=*") == {"alder": 9 / 11, "birch": 0.5}
    retried = LONG.assign(error=np.where(LONG.index.isin([0, 11]), "RateLimitError", ""))
    assert "read as given (2)" in said(retried, Topic.WARNING)
    assert not said(LONG.assign(error=np.where(LONG.score, "", "Expected 4")), Topic.WARNING)


def test_a_large_scale_hides_no_code_of_another_system():
    large = pd.DataFrame({"id": IDS, "model": "cedar", "score": np.arange(12) * 1e6})
    table = pd.concat([RATINGS.assign(score=RATINGS.score.mask(FAILED, -999)), large])
    assert means(table)["alder"] == 31 / 11


@pytest.mark.parametrize(("scale", "code"), [(1, -2), (20, 999)])
def test_a_lone_value_outside_the_scale_is_refused(scale, code):
    table = RATINGS.assign(score=(RATINGS.score * scale).mask(FAILED, code))
    with pytest.raises(InputError, match=f"row 12.*--no-score={code}"):
        analyse(table)


def test_repeats_do_not_let_a_constant_column_name_the_systems():
    assert means(LONG.assign(judge="grader", run=LONG.index // 12)) == means(LONG)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (LONG.rename(columns={"model": "run"}), "run"),
        (LONG.assign(judge="grader", id=LONG.index, question=LONG.id), "model"),
        (pd.concat([LONG.assign(run=n, temperature=n) for n in (0, 1)]), "temperature"),
    ],
)
def test_what_may_be_two_systems_is_not_pooled_silently(table, column):
    assert f"--judge {column!r}" in said(table, Topic.GUESS)


def test_plain_repeats_are_no_guess():
    one = LONG[:12].drop(columns="model")
    assert not said(pd.concat([one.assign(run=f"run{n}") for n in (1, 2)]), Topic.GUESS)


def test_a_turned_table_takes_no_description_for_an_example():
    turned = WIDE.set_index("id").T.assign(params=[7, 70]).rename_axis("model").reset_index()
    assert read(turned).digest == read(WIDE).digest


def test_columns_of_another_scale_or_metric_are_questioned():
    ratings = RATINGS.pivot(index="id", columns="model", values="score").reset_index()
    assert "scale from the rest: 'size'" in said(ratings.assign(size=[200, 300] * 6), Topic.GUESS)
    mixed = WIDE.rename(columns={"alder": "alder_em", "birch": "alder_f1"})
    with pytest.raises(InputError, match=r"different metrics \('em', 'f1'\)"):
        read(mixed)


def test_options_name_the_levels_of_a_series():
    levels = WIDE.assign(doc=WIDE.index // 4).set_index(["doc", "id"])
    by_name = {name: levels[name] for name in levels}
    assert read(by_name, cluster="doc").digest == read(levels.reset_index(), cluster="doc").digest
    with pytest.raises(InputError, match="no column 'page'"):
        read(by_name, cluster="page")
