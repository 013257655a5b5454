"""`truescore battles`: reading votes, the reference values, and awkward arenas."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import AWKWARD_NAMES, ROOT, page_text, tree

import truescore
from truescore import InputError
from truescore.publish.report import document_of
from truescore.render.presentation import Presentation
from truescore.simulation.experiments.battles import SCENARIOS
from truescore.simulation.scenario import run_scenario

EXAMPLE = ROOT / "examples/simulated_battles.csv"
VOTES = pd.read_csv(EXAMPLE)


def votes(*records):
    """From (first, second, winner, how many)."""
    rows = [row[:3] for row in records for _ in range(row[3])]
    return pd.DataFrame(rows, columns=["model_a", "model_b", "winner"])


def document(results):
    return document_of(results, Presentation())


def ratings(results):
    return {row.judge: pytest.approx(row.score) for row in results.leaderboard}


@pytest.mark.parametrize(
    ("cluster", "error", "pairs"),
    [("none", 27.86, 648), ("pair", 31.2, 443), ("prompt", 37.8, 0), (None, 43.36, 0)],
)
def test_the_reference_values_of_llmfao(shared, cluster, error, pairs):
    results = truescore.rank_battles(shared / "llmfao/battles.csv.gz", cluster=cluster)
    first = results.leaderboard[0]
    assert (first.judge, first.score) == ("GPT 4", pytest.approx(1172.13, abs=0.005))
    assert first.se == pytest.approx(error, abs=0.05)
    assert results.summary.distinguishable == pairs
    if cluster is None:
        rows = {row.value: row.distinguishable_pairs for row in results.robustness.alternatives[1:]}
        assert (rows[""], rows["plain"]) == (648, 48)
        headline, _, narrower = document(results).findings
        assert re.findall(r"\b\d[\d,]*", headline) == ["13", "1,711"]
        assert narrower.startswith(f"On these 13 prompts, {len(results.on_these.pair)} of")
        assert 20 < len(results.on_these.pair) <= min(rows["pair"], rows["worker"])
        columns = document(results).article.tables["robustness"].columns
        assert [each.title for each in columns if each.deciding] == ["Pairs told apart"]
        assert results.provenance.notices[0].text.startswith("Each prompt counts as one unit")
    elif cluster == "none":
        assert "pass --cluster prompt" in document(results).set_aside[0]


def test_results_hold_nothing_of_a_leaderboard_of_scores():
    stored = json.loads(truescore.rank_battles(VOTES).as_json())
    assert not {"excluded", "gaps", "pairing", "panels", "mixer"} & set(stored)
    assert not {"are_verdicts", "has_ties", "most_repeats", "rewardbench"} & set(stored["data"])


def test_two_models_have_the_odds_of_their_record():
    results = truescore.rank_battles(votes(("x", "y", "A", 100), ("x", "y", "B", 10)))
    assert ratings(results) == {"x": 1200, "y": 800}


@pytest.mark.parametrize("form", ["letters", "names", "arena", "other columns"])
def test_winners_as_people_write_them(form):
    table, options = VOTES.copy(), {}
    if form == "letters":
        table.winner = table.winner.map({"model_a": "a", "model_b": " B", "tie": "tie (bothbad)"})
    elif form == "names":
        won = [table.winner == "model_a", table.winner == "model_b"]
        table.winner = np.select(won, [table.model_a, table.model_b], "Tie")
    elif form == "arena":
        table = pd.get_dummies(table, columns=["winner"], dtype=int)
    else:
        table = table.rename(columns={"model_a": "one", "model_b": "two", "winner": "pick"})
        options = {"model_a": "one", "model_b": "two", "winner": "pick"}
    found = truescore.rank_battles(table, **options)
    assert found.provenance.digest == truescore.rank_battles(VOTES).provenance.digest


def test_the_spelling_of_headers_leaves_the_digest_alone():
    loud = truescore.rank_battles(VOTES.rename(columns=str.upper))
    assert loud.provenance.digest == truescore.rank_battles(VOTES).provenance.digest


def test_the_order_of_rows_and_files_leaves_no_trace():
    shuffled = VOTES.sample(frac=1, random_state=0)
    parts = truescore.rank_battles([shuffled[:700], shuffled[700:]], cluster="prompt")
    assert parts == truescore.rank_battles(VOTES, cluster="prompt")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (votes(("x", "y", "A", 3), ("x", "y", "z", 1)), {}, "the winner cannot be 'z'"),
        (votes(("x", "y", "A", 2), ("y", "x", "A", 2), ("p", "q", "tie", 3)), {}, "'p', 'q'"),
        (votes(("x", "y", "A", 5)), {}, "'x' never lost"),
        (votes(("A", "B", "A", 3), ("B", "A", "A", 3)), {}, "could name a side or a model"),
        (votes(("x", "x", "A", 5)), {}, "fewer than two votes"),
        (VOTES.drop(columns="winner"), {}, "--winner COLUMN"),
        (VOTES.assign(site=1), {"cluster": "site"}, "has a single value"),
        (VOTES, {"pair": ("sim-alder", "sim-eln")}, "The nearest is 'sim-elm'"),
        (VOTES.drop(columns="length_b"), {"length_a": "length_a"}, "give both"),
        (votes(("x", "y", "A<", 3)), {}, "cannot be 'A<'"),
        (VOTES, {"top": 6}, "--top 6"),
    ],
)
def test_a_mistake_is_named(table, options, message):
    with pytest.raises(InputError, match=message):
        truescore.rank_battles(table, **options)


def test_self_fights_and_blank_winners_are_left_out_and_counted():
    extra = votes(("sim-elm", "sim-elm", "model_a", 7), ("sim-elm", "sim-fir", None, 2))
    plain = VOTES[list(extra)]
    results = truescore.rank_battles(pd.concat([plain, extra]))
    assert ratings(results) == ratings(truescore.rank_battles(plain))
    assert sum(note.endswith(("7 in all.", "2 in all.")) for note in results.provenance.notes) == 2


def test_a_model_that_never_lost_is_bounded_and_the_others_stay_sound(tmp_path):
    extra = votes(("top", "sim-elm", "A", 30), ("sim-fir", "low", "A", 8), ("low", "lower", "A", 1))
    plain = VOTES[list(extra)]
    results = truescore.rank_battles(pd.concat([plain, extra]))
    assert ratings(results) == ratings(truescore.rank_battles(plain))
    unrated = {row.model: row for row in results.unrated.models}
    assert [row.case for row in unrated.values()] == ["never_won", "unlinked", "never_lost"]
    elm, sweep = results.leaderboard[4], 0.05 ** (1 / 30)
    assert unrated["top"].bound == pytest.approx(elm.low + 400 * np.log10(sweep / (1 - sweep)))
    assert document(results).findings[0].startswith("top won all its 30 votes")
    newcomer = truescore.rank_battles(pd.concat([plain, extra[:1]]))
    assert "top won" not in " ".join(document(newcomer).findings)
    assert "is first among the rated models, and" in page_text(results, tmp_path)
    assert sum(results.subsets.n) == results.data.examples == len(plain)


def test_a_clean_sweep_of_a_category_is_a_finding():
    chat = votes(("x", "y", "A", 60), ("x", "y", "B", 40)).assign(category="chat")
    code = votes(("x", "y", "B", 40)).assign(category="code")
    featured = truescore.rank_battles(pd.concat([chat, code])).featured
    assert featured.won_by_a == [1]
    assert featured.by_subset.gap[1] == pytest.approx(400 * np.log10(40.5 / 0.5))


def test_a_leader_whose_only_blemish_is_a_tie_still_leads_without_ties():
    rest = [("x", "y", "A", 30), ("x", "y", "B", 20)]
    results = truescore.rank_battles(votes(("w", "x", "A", 40), ("w", "x", "tie", 1), *rest))
    (row,) = [row for row in results.robustness.alternatives if row.choice == "ties"]
    assert (row.leaders, row.top_verified) == (["w"], True)


def test_a_real_cycle_and_pairs_that_never_met_are_found(tmp_path):
    ring = [(a, b, side, n) for a, b in ["rs", "sp", "pr"] for side, n in [("A", 60), ("B", 10)]]
    results = truescore.rank_battles(votes(*ring, ("r", "x", "A", 30), ("r", "x", "B", 4)))
    meetings = results.fit.meetings
    (cycle,) = meetings.cycles
    assert "".join(results.leaderboard[place].judge for place in cycle) in "rsprs"
    assert (len(meetings.misfits), meetings.votes.count(0)) == (3, 2)
    assert document(results).findings[0].startswith("No single order fits")
    text = page_text(results, tmp_path)
    assert "Of the six pairs, two never met" in text
    assert "pairs are distinguishable after" not in " ".join(document(results).findings)
    assert truescore.rank_battles(VOTES, cluster="prompt").fit.meetings.cycles == []


def test_categories_and_style_are_recovered_from_the_simulated_votes(tmp_path):
    results = truescore.rank_battles(VOTES, cluster="prompt", pair=("sim-birch", "sim-cedar"))
    names = results.subsets.names
    assert [names[results.featured.won_by_a[0]], names[results.featured.won_by_b[0]]] == [
        "chat",
        "code",
    ]
    chat = truescore.rank_battles(VOTES[VOTES.category == "chat"], cluster="prompt")
    assert results.featured.by_subset.gap[0] == pytest.approx(
        chat.pair("sim-birch", "sim-cedar").gap
    )
    position, length = results.style.effects
    assert position.low < 0 < position.high
    assert 0 < length.low < 400 / np.log(10) * 0.3 * np.log(2) < length.high
    text = page_text(results, tmp_path)
    assert [
        word for word in ("categorys", "examples", "bootstrap", "accuracy") if word in text
    ] == []


def test_a_category_that_rates_only_some_models_gives_a_true_page(tmp_path):
    names = dict(zip(sorted(set(VOTES.model_a)), AWKWARD_NAMES, strict=False))
    table = VOTES.assign(category=np.where(VOTES.index < 4, "rare", VOTES.category)).replace(names)
    results = truescore.rank_battles(table)
    assert None in [scores[2] for scores in results.subsets.scores]
    assert all(name in page_text(results, tmp_path) for name in names.values())


def test_the_commands_from_report_to_a_verified_study(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "votes.csv")
    run = cli("report", "votes.csv", "-o", "out")
    assert (run.status, "truescore battles" in run.err) == (2, True)
    assert cli("battles", "votes.csv", "--cluster", "prompt", "-o", "out").status == 0
    assert tree("out")["tables/leader.csv"].startswith(
        b"k,inside,outside,p,verified,expected\n1,sim-alder"
    )
    assert cli("init", "votes.csv", "--cluster", "prompt", "-o", "studies/votes").status == 0
    assert 'kind = "battles"' in Path("studies/votes/study.toml").read_text("utf-8")
    assert (cli("build").status, cli("verify").status) == (0, 0)
    assert tree("site")["votes/tables/pairs.csv"] == tree("out")["tables/pairs.csv"]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_error_and_coverage_hold_on_simulated_votes(scenario):
    rates = run_scenario(scenario, 150).rates
    assert [name for name, rate in rates["default"].items() if rate.holds is False] == []
    if "independent_votes" in rates:
        assert not rates["independent_votes"]["family_error"].holds


@pytest.mark.parametrize(
    "records",
    [
        [("x", "y", "A", 100), ("x", "y", "B", 10)],
        [("x", "y", "A", 3), ("x", "y", "B", 3)],
        [("x", "y", "tie", 30), ("y", "z", "tie", 30)],
    ],
    ids=["two models", "few votes", "all tied"],
)
def test_awkward_votes_give_a_whole_page(records, tmp_path):
    text = page_text(truescore.rank_battles(votes(*records)), tmp_path)
    assert "Bradley–Terry rating" in text
    assert "Do the ratings predict" not in text  # with no loop of meetings, they cannot fail to
