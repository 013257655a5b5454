"""Groups that cut across each other, such as prompts and voters, in every command."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups
from support import page_text

import truescore
from truescore import compare
from truescore.core.errors import InputError
from truescore.core.notices import Topic
from truescore.estimators.mean import MeanScore
from truescore.estimators.ratings import POINTS
from truescore.estimators.sampling import Sampling
from truescore.stats.crossed import joint_sign_p

QUESTIONS, PROMPTS = 120, 40
QUESTION, PROMPT = np.divmod(np.arange(QUESTIONS * PROMPTS), PROMPTS)
LAYOUT = {"example": np.arange(len(PROMPT)), "question_id": QUESTION, "prompt_id": PROMPT}


def chances(rng, spread=0.2):
    """Each system has its good questions and its good prompts, and all are equal overall."""
    return 0.5 + sum(rng.choice([-spread, spread], by.max() + 1)[by] for by in (QUESTION, PROMPT))


def passes(seed):
    rng = np.random.default_rng(seed)
    return 1 * (rng.random(len(PROMPT)) < chances(rng))


def board(**columns):
    rows = (pd.DataFrame(LAYOUT | {"judge": j, "score": passes(ord(j))} | columns) for j in "abc")
    return pd.concat(rows)


def votes():
    rng = np.random.default_rng(0)
    won = rng.random(len(PROMPT)) < chances(rng)
    sides = {"model_a": "x", "model_b": "y", "winner": np.where(won, "a", "b")}
    return pd.DataFrame(sides | {"prompt_id": QUESTION, "voter": PROMPT}), won


def two_way_error(values):
    fit = sm.OLS(values, np.ones(len(values))).fit()
    return np.sqrt(cov_cluster_2groups(fit, QUESTION, PROMPT)[0].item())


def test_scores_and_gaps_have_the_two_way_error_of_statsmodels():
    results = truescore.analyse(board())
    scores = [passes(ord(row.judge)) for row in results.leaderboard]
    assert [row.se for row in results.leaderboard] == pytest.approx(
        list(map(two_way_error, scores))
    )
    assert results.pairs.se[0] == pytest.approx(two_way_error(scores[0] - scores[1]))


def test_a_gap_in_ratings_has_the_two_way_error_of_statsmodels():
    table, won = votes()
    slope = won.mean() * (1 - won.mean())  # of two models' share of wins, by their gap
    se = truescore.rank_battles(table).pairs.se[0]
    assert se == pytest.approx(POINTS * two_way_error(1.0 * won) / slope, rel=1e-3)


def test_the_joint_variance_holds_the_level_where_either_grouping_alone_does_not():
    """Without the guard, which would hide a fault here."""
    rng, subset = np.random.default_rng(0), np.zeros(900, dtype=np.intp)
    one, other = np.divmod(np.arange(900), 30)
    scores = sum(rng.normal(size=(600, 30))[:, by] for by in (one, other))
    scores += rng.normal(size=scores.shape)

    def missed(sampling):
        found = MeanScore(scores, False, sampling=sampling, test="bootstrap").estimate()
        return np.mean((found.low > 0) | (found.high < 0))

    assert 0.025 < missed(Sampling(subset, None, one, (other,))) < 0.07
    assert missed(Sampling(subset, None, one)) > 0.12


def test_sign_tests_add_their_variances_and_must_agree():
    p = 2 * stats.norm.sf([[3.0, 3.0], [4.0, 4.0]])
    found = joint_sign_p(p, [np.array([9, 9]), np.array([20, -20])])
    assert found == pytest.approx([2 * stats.norm.sf(2.4), 1])


def test_the_page_counts_by_the_fewer_groups_and_names_both(tmp_path):
    text = page_text(truescore.analyse(board()), tmp_path / "scores")
    assert "They take these 40 prompts and 120 questions as independent draws" in text
    assert "Cameron, Gelbach and Miller (2011)" in text
    text = page_text(truescore.rank_battles(votes()[0]), tmp_path / "votes")
    assert "They take these 40 voters and 120 prompts as independent draws" in text


def test_advice_on_more_data_says_that_both_groups_must_grow(tmp_path):
    text = page_text(truescore.analyse(board()), tmp_path / "board")
    assert "prompts like these (and more questions in proportion) would make" in text
    assert "any change of harness" in text
    text = page_text(truescore.plan(board(), gap=0.05), tmp_path / "plan")
    assert "The number of questions must grow in proportion." in text


def test_a_named_cluster_is_taken_alone_and_the_other_groups_as_fixed():
    alone = truescore.analyse(board(), cluster="question_id")
    assert (alone.data.units, alone.data.crossed) == (QUESTIONS, [])
    assert "these 40 values of 'prompt_id'" in alone.provenance.notes_on(Topic.SCOPE)[0]
    alone = truescore.rank_battles(votes()[0], cluster="prompt_id")
    assert not alone.data.crossed
    assert "these 40 values of 'voter'" in alone.provenance.notes_on(Topic.SCOPE)[0]


def test_a_few_wordings_or_voters_are_fixed_and_the_page_says_so(tmp_path):
    table = board().query("prompt_id < 6").astype({"prompt_id": str})
    table.loc[table.question_id == 0, "prompt_id"] = ""  # blanks are no further wordings
    results = truescore.analyse(table)
    assert (results.data.units, results.data.crossed) == (QUESTIONS, [])
    assert "hold for these 6 values of 'prompt_id'" in page_text(results, tmp_path / "scores")
    results = truescore.rank_battles(votes()[0].assign(voter=(PROMPT + QUESTION) % 6))
    assert "hold for these 6 values of 'voter'" in page_text(results, tmp_path / "votes")


@pytest.mark.parametrize("column", ["doc_id", "passage_idx", "context"])
@pytest.mark.parametrize("prefix", ["", "d"])
def test_values_in_every_query_are_groups_only_if_the_gaps_differ_between_them(column, prefix):
    table = board().rename(columns={"question_id": "qid", "prompt_id": column}).iloc[1:]
    table[column] = prefix + table[column].astype(str)
    assert truescore.analyse(table).data.units == PROMPTS
    table["score"] = 1 * (np.random.default_rng(0).random(len(table)) < 0.5)
    positions = truescore.analyse(table)
    assert (positions.data.units, positions.data.crossed) == (QUESTIONS, [])
    assert f"these 40 values of {column!r}" in positions.provenance.notes_on(Topic.SCOPE)[0]


def test_a_few_blanks_are_one_more_group_and_an_id_beside_its_text_is_none():
    blanks = np.where(np.random.default_rng(0).random(len(PROMPT)) < 0.05, "", PROMPT.astype(str))
    assert truescore.analyse(board(prompt_id=blanks)).data.units == PROMPTS + 1
    twice = truescore.analyse(board(prompt=[f"Answer in the style {n}." for n in PROMPT]))
    assert twice.pairs.se == truescore.analyse(board()).pairs.se


def test_a_subset_within_one_prompt_is_tested_but_not_one_within_one_question():
    subset = np.select([QUESTION == 0, PROMPT == 0], ["one question", "one prompt"], "rest")
    baseline = pd.DataFrame(LAYOUT | {"subset": subset, "score": passes(0) | (subset != "rest")})
    candidate = baseline.assign(score=passes(1) * (subset == "rest"))
    decisions = {row.subset: row.decision for row in compare.runs(baseline, candidate).subsets}
    assert (decisions["one prompt"], decisions["one question"]) == ("worse", "undecided")


def test_a_grouping_that_is_left_with_one_group_is_not_named(tmp_path):
    table = board()
    table = table[(table.judge != "c") | (table.prompt_id == 0)]
    results = truescore.analyse(table, min_coverage=0)
    assert (results.data.units, results.data.crossed) == (QUESTIONS, [])
    assert "these 120 examples as independent" in page_text(results, tmp_path)


def test_wins_on_one_prompt_bound_a_model_as_one_vote_would():
    table = votes()[0]
    wins = table.query("prompt_id == 0").assign(model_a="unbeaten", winner="a")
    many, one = (truescore.rank_battles(pd.concat([table, own])) for own in (wins, wins[:1]))
    assert many.unrated.models[0].bound == pytest.approx(one.unrated.models[0].bound)


def test_on_these_prompts_new_questions_are_still_drawn():
    table = board().query("prompt_id < 12").copy()
    lucky = (table.judge == "a") & (np.random.default_rng(0).random(len(table)) < 0.6)
    table["score"] |= lucky
    these, by_question = (truescore.analyse(table, cluster=by) for by in (None, "question_id"))
    assert these.summary.distinguishable == 0
    assert these.on_these.p == pytest.approx(
        [by_question.pairs.p[at] for at in these.on_these.pair]
    )


def test_the_gate_allows_for_both(cli, tmp_path):
    paths = [tmp_path / "baseline.csv", tmp_path / "candidate.csv"]
    for seed, path in enumerate(paths):
        pd.DataFrame(LAYOUT | {"score": passes(seed)}).to_csv(path, index=False)
    cli("compare", *paths, "-o", tmp_path / "out")
    results = truescore.load(tmp_path / "out")
    assert results.se == pytest.approx(two_way_error(passes(1) - passes(0)))
    assert "40 prompts and 120 questions" in page_text(results, tmp_path / "again")
    with pytest.raises(InputError, match="related in several ways"):
        compare.runs(*paths, sequential=True)


@pytest.mark.parametrize("agreement", ["accuracy", "kappa"])
def test_an_audit_allows_for_both(agreement):
    gold = np.random.default_rng(0).random(len(PROMPT)) < 0.5
    table = board(gold=np.where(gold, "A", "B"))
    table["verdict"] = np.where(table.pop("score") == (table.gold == "A"), "A", "B")
    both, one = (
        truescore.analyse(table, gold="gold", agreement=agreement, cluster=by)
        for by in (None, "prompt_id")
    )
    assert min(np.divide(both.pairs.se, one.pairs.se)) > 1.05
    assert all(a.se > 1.05 * b.se for a, b in zip(both.leaderboard, one.leaderboard, strict=True))
    leans = both.agreement.sides.leans, one.agreement.sides.leans
    assert all(a.se >= b.se and a.p >= b.p for a, b in zip(*leans, strict=True))
    assert leans[0] != leans[1]


def test_corrected_scores_allow_for_both():
    table, rng = board(), np.random.default_rng(0)
    human = table.score ^ (rng.random(len(table)) < 0.1)
    table["human"] = human.where(np.tile(rng.random(len(PROMPT)) < 0.3, 3))
    both, one = (
        truescore.analyse(table, correct_by="human", cluster=by) for by in (None, "prompt_id")
    )
    assert min(np.divide(both.pairs.se, one.pairs.se)) > 1.05
    for wider, narrower in zip(both.judge_bias.systems, one.judge_bias.systems, strict=True):
        assert wider.bias_low <= narrower.bias_low < narrower.bias_high <= wider.bias_high
