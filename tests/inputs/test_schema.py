"""One reader gives columns their roles, and `init` recognises what the commands read."""

import json

import pandas as pd
import pytest
from support import ROOT

from truescore import InputError, read
from truescore.core.errors import OtherKindError
from truescore.inputs import roles
from truescore.inputs.battles import read_battles
from truescore.inputs.candidates import read_candidates
from truescore.inputs.options import BattleReading, CandidateReading
from truescore.publish.study import load_study

VOTES = pd.DataFrame(
    {
        "model_a": ["x", "y", "z"] * 8,
        "model_b": ["y", "z", "x"] * 8,
        "winner": ["A", "B", "tie", "A"] * 6,
    }
)
CANDIDATES = pd.DataFrame(
    {
        "prompt": [f"p{row // 3}" for row in range(24)],
        "candidate": ["c1", "c2", "c3"] * 8,
        "judge_a": [row * 5 % 7 for row in range(24)],
        "judge_b": [row * 3 % 7 for row in range(24)],
        "anchor": [row * 2 % 7 for row in range(24)],
    }
)
READERS = {
    "battles": (VOTES, read_battles, BattleReading),
    "ensemble": (CANDIDATES, read_candidates, CandidateReading),
}


def digest(kind, source, **options):
    _, reader, reading = READERS[kind]
    return reader([source], reading(**options)).provenance.digest


def recognised(*sources, **options):
    with pytest.raises(OtherKindError) as refusal:
        read(*sources, **options)
    assert f"`truescore {refusal.value.kind}`" in str(refusal.value)
    return refusal.value.kind


SPELLINGS = [
    (kind, role.name, name)
    for kind, declared in [
        ("battles", (roles.MODEL_A, roles.MODEL_B, roles.WINNER)),
        ("ensemble", (roles.PROMPT, roles.CANDIDATE)),
    ]
    for role in declared
    for name in role.names
    if name != "share_a"  # it holds numbers
]


@pytest.mark.parametrize(("kind", "role", "name"), SPELLINGS)
def test_every_spelling_is_read_and_recognised(kind, role, name):
    table = READERS[kind][0]
    for heading in (name, name.upper().replace("_", " ")):
        renamed = table.rename(columns={role: heading})
        assert digest(kind, renamed) == digest(kind, table)
        assert recognised(renamed) == kind


SIDES = VOTES.set_axis(["left", "right", "winner"], axis=1)


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("battles", SIDES.assign(id=range(24), turn=[1, 2] * 12)),
        ("battles", SIDES.assign(judge="a person", question_id=range(24))),
        ("battles", SIDES.assign(winner=SIDES["left"]).rename(columns={"winner": "result"})),
        (
            "battles",
            SIDES.drop(columns="winner").assign(winner_model_a=1, winner_model_b=0, winner_tie=0),
        ),
        ("ensemble", CANDIDATES.drop(columns="candidate")),
        ("ensemble", CANDIDATES.drop(columns=["anchor", "judge_b"])),
    ],
)
def test_other_columns_do_not_hide_the_kind(kind, table):
    assert digest(kind, table)
    assert recognised(table) == kind


def test_a_header_under_titles_and_a_sheet_among_others_are_recognised(tmp_path):
    (titled := tmp_path / "votes.csv").write_text(
        "Dataset;arena;May\n" + SIDES.to_csv(index=False, sep=";")
    )
    with pd.ExcelWriter(book := tmp_path / "votes.xlsx") as writer:
        pd.DataFrame({"what": ["a", "b"], "why": ["c", "d"]}).to_excel(writer, sheet_name="notes")
        SIDES.to_excel(writer, sheet_name="votes", index=False)
    for path in (titled, book):
        assert digest("battles", path) == digest("battles", VOTES)
        assert recognised(path) == "battles"


def test_summeval_is_recognised(tmp_path):
    keys = [f"article{n // 2}__system{n % 2}__fluency" for n in range(8)]
    for name in ("human", "llm"):
        ratings = {rater: {key: n % 5 + 1 for n, key in enumerate(keys)} for rater in "ab"}
        (tmp_path / f"{name}_annotations.json").write_text(json.dumps(ratings))
    assert recognised(tmp_path) == "ensemble"


def test_tables_of_scores_stay_so():
    sides = {"left": [0, 1, 1] * 8, "right": [1, 1, 0] * 8}
    assert read(SIDES.assign(id=range(24), **sides)).judges == ("left", "right")
    judged = SIDES.assign(id=range(24), alder=sides["left"], birch=sides["right"])
    assert read(judged, ignore=["winner"]).judges == ("alder", "birch")
    wide = CANDIDATES.drop(columns=["candidate", "anchor"]).drop_duplicates("prompt")
    for table, options in [(pd.concat([wide, wide[:1]]), {}), (CANDIDATES, {"example": "prompt"})]:
        with pytest.raises(InputError, match="a second score") as refusal:
            read(table, **options)
        assert not isinstance(refusal.value, OtherKindError)


@pytest.mark.parametrize(
    ("kind", "example", "headings"),
    [
        ("battles", "simulated_battles.csv", {"model_a": "left", "model_b": "right"}),
        ("ensemble", "simulated_candidates.csv", {"prompt": "question", "candidate": "sample"}),
    ],
)
def test_init_starts_a_study_of_that_kind(kind, example, headings, cli, tmp_path):
    table = pd.read_csv(ROOT / "examples" / example).rename(columns=headings, errors="raise")
    table.to_csv(tmp_path / "data.csv", index=False)
    run = cli("init", tmp_path / "data.csv", "-o", tmp_path / "study")
    assert run.status == 0, run.err
    assert f"truescore {kind}" in run.err
    assert f'kind = "{kind}"' in (tmp_path / "study/study.toml").read_text("utf-8")


NAMED = pd.DataFrame(
    [
        (a, b, "model_a" if (n + a) % 3 else "model_b")
        for n in range(9)
        for a, b in [(7, 13), (70, 7)]
    ],
    columns=["model_a", "model_b", "winner"],
).assign(id=range(18))
WORDED = NAMED.assign(
    model_a="m" + NAMED.model_a.astype(str), model_b="m" + NAMED.model_b.astype(str)
)
PANEL = pd.read_csv(ROOT / "examples/simulated_candidates.csv")


def test_candidates_with_too_many_anchors_are_still_candidates():
    assert recognised(PANEL.assign(anchor_third=PANEL.anchor_first)) == "ensemble"


READ_TWO_WAYS = {
    "a score beside each vote": (WORDED.assign(score=[1, 0, 1] * 6), "battles", "leaderboard"),
    "an id on each candidate": (PANEL.assign(id=PANEL.index), "ensemble", "leaderboard"),
    "judges who are right or wrong": (
        WORDED.merge(pd.DataFrame({"judge": ["j", "k"]}), how="cross").assign(
            correct=[1, 0, 1] * 12
        ),
        "leaderboard",
        "battles",
    ),
}


@pytest.mark.parametrize("case", READ_TWO_WAYS)
def test_init_takes_the_likelier_reading_and_names_the_other(case, cli, tmp_path):
    table, taken, other = READ_TWO_WAYS[case]
    table.to_csv(data := tmp_path / "data.csv", index=False)
    shared = ["--alpha", "0.1"] * (taken == "battles")
    run = cli("init", data, *shared, "-o", tmp_path / "study")
    assert run.status == 0, run.err
    assert load_study(tmp_path / "study").kind.name == taken
    assert f"--kind {other}" in run.err
    assert cli("init", data, "--kind", other, "-o", tmp_path / "other").status == 0
    assert load_study(tmp_path / "other").kind.name == other


@pytest.mark.parametrize("table", [NAMED, NAMED.drop(columns="id")])
def test_numbers_that_name_models_are_no_scores(table, cli, tmp_path):
    assert recognised(table) == "battles"
    assert read(table, ignore=["winner"]).judges == ("model_a", "model_b")
    assert read(table.assign(winner=["B", "A"] * 9)).judges == ("model_a", "model_b")  # the higher
    table.to_csv(tmp_path / "data.csv", index=False)
    assert cli("init", tmp_path / "data.csv", "-o", tmp_path / "study").status == 0
    assert load_study(tmp_path / "study").kind.name == "battles"


def test_numbers_that_often_tie_and_do_not_decide_the_winner_may_be_either():
    table = pd.concat([NAMED, NAMED[:3].assign(model_a=7, model_b=7)]).drop(columns="id")
    with pytest.raises(InputError, match="may be scores or the names of models"):
        read(table)
    assert read(table, ignore=["winner"]).judges == ("model_a", "model_b")
    assert len(read_battles([table], BattleReading()).a) == len(NAMED)


SCORES = pd.DataFrame({"model": ["x", "y"] * 3, "id": [1, 1, 2, 2, 3, 3], "correct": [0, 1] * 3})


@pytest.mark.parametrize(
    ("call", "table", "rival", "first", "second"),
    [
        (read, SCORES, "system", "judge", "example"),
        (lambda t, **o: digest("battles", t, **o), SIDES, "system_a", "model_a", "model_b"),
        (
            lambda t, **o: digest("ensemble", t, **o),
            CANDIDATES.rename(columns={"prompt": "question_id"}),
            "problem_id",
            "prompt",
            "candidate",
        ),
    ],
)
def test_every_kind_refuses_in_the_same_words(call, table, rival, first, second):
    column, flag = table.columns[0], "--" + first.replace("_", "-")
    with pytest.raises(InputError, match=f"no column '{column}x' for {flag};.* is '{column}'"):
        call(table, **{first: f"{column}x"})
    with pytest.raises(InputError, match=f"could each be the {first}. Choose one with {flag}"):
        call(table.assign(**{rival: table[column]}))
    with pytest.raises(InputError, match=f"'{column}' is named twice, by {flag} and by"):
        call(table, **{first: column, second: column})


@pytest.mark.parametrize("column", ["category", "model_a"])
def test_votes_may_be_grouped_by_a_column_that_has_another_role(column):
    votes = read_battles([VOTES.assign(category=["p", "q"] * 12)], BattleReading(cluster=column))
    assert (votes.cluster, votes.categories) == (column, ("p", "q"))
