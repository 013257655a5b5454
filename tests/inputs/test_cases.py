"""Made-up files of the kinds that evaluations leave behind each give their right result.

tests/cases/cases.json says, for each folder, what that result is.
"""

import json

import pandas as pd
import pytest
from support import ROOT, Document

FOLDER = ROOT / "tests/cases"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, cli, tmp_path):
    source = FOLDER / case["name"]
    run = cli("report", source, "-o", tmp_path, *case["args"])
    said = (run.out + run.err).replace(str(source), "").replace(case["name"], "").lower()
    for word in case["must_mention"]:
        assert word in said
    if case["may_refuse"] and run.status == 2:
        return
    assert run.status == 0, run.err

    page = Document(tmp_path / "index.html").text.replace(case["name"], "").lower()
    assert all(word in page for word in case["must_mention"])
    board = pd.read_csv(tmp_path / "tables/leaderboard.csv")
    assert len(board) == len(case["scores"])
    for name, score in case["scores"].items():
        (row,) = board[board["judge"].str.contains(name, regex=False)].itertuples()
        assert row.score == pytest.approx(score, rel=1e-6)
        assert row.high - row.low >= case.get("min_interval_width", 0)
