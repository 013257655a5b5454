"""Logs that were cut short, and several logs of one run's settings."""

import pytest
from edited_logs import inspect_log, means, said, stating, written

from truescore import InputError, analyse, read, track

EASY_FIRST = "C" * 10 + "CI" * 5


def cut(log, held, status="cancelled"):
    return log | {"status": status, "samples": log["samples"][:held]}


@pytest.mark.parametrize("options", [{}, {"missing": "zero"}])
@pytest.mark.parametrize("status", ["cancelled", "success"])
def test_a_task_that_no_log_holds_most_of_is_not_ranked(status, options, tmp_path):
    log = stating(inspect_log(EASY_FIRST), accuracy=0.75)
    folder = written(tmp_path, cut(log, 10, status))
    with pytest.raises(InputError, match=r"0\.json.*cut short.* 50% .*--min-coverage 0\.5\."):
        analyse(folder, **options)
    assert analyse(folder, min_coverage=0.5, **options).leaderboard[0].score == 1


def test_beside_a_whole_log_the_short_one_is_excluded(tmp_path):
    short = cut(inspect_log(EASY_FIRST, model="mock/b"), 10)
    results = analyse(written(tmp_path, inspect_log(EASY_FIRST), short))
    assert [(row.judge, row.score) for row in results.leaderboard] == [("mock/a", 0.75)]


def test_samples_that_give_a_finished_logs_total_are_all_that_were_run(tmp_path):
    log = stating(inspect_log(EASY_FIRST), accuracy=11 / 12)
    assert analyse(written(tmp_path, cut(log, 12, "success"))).leaderboard[0].n == 12


@pytest.mark.parametrize(("marks", "total"), [("CI" * 10, 0.5), ("C" * 20, 1.0)])
def test_a_part_that_gives_the_total_by_chance_is_still_a_part(marks, total, tmp_path):
    log = stating(inspect_log(marks), accuracy=total)
    with pytest.raises(InputError, match="cut short"):
        analyse(written(tmp_path, cut(log, 10, "success")))


def test_a_night_that_was_cut_short_cannot_pass_the_gate(tmp_path):
    for day in (1, 2, 3, 4):
        log = inspect_log(EASY_FIRST)
        written(tmp_path / f"2026-01-0{day}", cut(log, 5) if day == 4 else log)
    results = track(tmp_path, fail_on="worse")
    assert (results.passed, results.systems[0].outage) == (False, [False, False, False, True])
    assert track(tmp_path, fail_on="worse", outages="keep").passed


def test_reruns_are_all_used_on_request(tmp_path):
    first = inspect_log("IIIIIC")
    shards = inspect_log("CCI", minute=1), inspect_log("CII", ids=[4, 5, 6], minute=2)
    crashed = cut(inspect_log("IIIIII", minute=4), 2)
    folder = written(tmp_path, first, first, *shards, inspect_log("CCCCCI", minute=3), crashed)
    assert means(folder) == {"mock/a": 5 / 6}
    assert "--run log" in said(folder)
    assert means(folder, run="log") == pytest.approx({"mock/a": (1 + 3 + 5) / 18})
    runs = read(folder, run="log").observations.runs
    assert sorted(runs.scores[0].sum(axis=0)) == [1, 3, 5]
