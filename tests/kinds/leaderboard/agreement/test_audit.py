"""The chosen measure reaches the whole article, and the findings are true of awkward data."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, confusion_matrix, recall_score
from support import AWKWARD_NAMES, ROOT, page_text

import truescore
from truescore.kinds.leaderboard.agreement.article import audit_additions
from truescore.kinds.leaderboard.agreement.findings import agreement, leans, notes
from truescore.kinds.leaderboard.view import View, usual_terms

EXAMPLE = ROOT / "examples/simulated_picks.csv"
ORACLES = {
    "kappa": cohen_kappa_score,
    "weighted-kappa": lambda a, b: cohen_kappa_score(a, b, weights="quadratic", labels=range(1, 6)),
    "spearman": lambda a, b: spearmanr(a, b).statistic,
}


def added(results):
    return audit_additions(View(results, usual_terms(results)))


def ratings(n=120):
    """The generous judge is also the worst."""
    rng = np.random.default_rng(0)
    gold = rng.integers(1, 6, n)
    table = pd.DataFrame(
        {"example": range(n), "subset": np.repeat(["s", "t"], [n // 4, n - n // 4])}
    )
    for judge, shift, noise in (("close", 0, 0.6), ("loose", 0, 1.2), ("generous", 2, 2.5)):
        table[judge] = np.clip(np.round(gold + shift + rng.normal(0, noise, n)), 1, 5).astype(int)
    return table.assign(gold=gold)


@pytest.mark.parametrize("name", ORACLES)
def test_the_measure_reaches_pairs_subsets_and_robustness(name, tmp_path):
    table = ratings()
    results = truescore.analyse(table, gold="gold", agreement=name)
    judges = [row.judge for row in results.leaderboard]

    def scores(rows):
        return np.array([ORACLES[name](rows[judge], rows.gold) for judge in judges])

    assert judges == ["close", "loose", "generous"]
    assert [row.score for row in results.leaderboard] == pytest.approx(scores(table))
    assert results.pairs.gap[0] == pytest.approx(-np.diff(scores(table))[0])
    by_subset = np.array([scores(rows) for _, rows in table.groupby("subset")]).T
    assert np.array(results.subsets.scores) == pytest.approx(by_subset)
    assert results.featured.by_subset.gap == pytest.approx(by_subset[0] - by_subset[1])
    gaps = {row.value: row.gap for row in results.alternatives}
    balanced = scores(pd.concat([table, *[table[table.subset == "s"]] * 2]))
    assert gaps["macro"] == pytest.approx(balanced[0] - balanced[1])
    assert gaps["s"] == pytest.approx(by_subset[0, 1] - by_subset[1, 1])
    assert results.agreement.confusion.counts[0] == [
        [*row, 0] for row in confusion_matrix(table.gold, table.close).tolist()
    ]
    text = page_text(results, tmp_path)
    assert "Wilson" not in text.split("Agreement with gold")[0] and " points" not in text


def test_pass_rates_match_scikit_learn_and_leniency_is_a_finding():
    table = ratings(200).drop(columns="subset").set_index("example").ge(4).astype(int)
    results = truescore.analyse(table, gold="gold")
    for j, row in enumerate(results.leaderboard):
        found = {name: each[j].value for name, each in results.agreement.measures.items()}
        said = table[row.judge]
        assert found == pytest.approx(
            {
                "accuracy": (said == table.gold).mean(),
                "kappa": cohen_kappa_score(said, table.gold),
                "sensitivity": recall_score(table.gold, said),
                "specificity": recall_score(table.gold, said, pos_label=0),
                "leniency": said.mean() - table.gold.mean(),
            }
        )
    (finding,) = (h for h in added(results).headlines if isinstance(h, agreement.PassRates))
    assert (finding.furthest, finding.too_lenient) == ("generous", True)


def test_the_example_finds_the_leans_that_were_put_in_it(cli, tmp_path):
    assert cli("report", EXAMPLE, "--gold", "gold", "-o", tmp_path).status == 0
    tables = {
        name: pd.read_csv(tmp_path / f"tables/{name}.csv")
        for name in ("agreement", "leans", "consistency")
    }
    assert {name: ",".join(table.columns) for name, table in tables.items()} == {
        "agreement": "judge,measure,value,low,high",
        "leans": "judge,lean,value,se,low,high,p,p_adjusted,distinguishable,n",
        "consistency": "judge,consistent,n,share,low,high",
    }
    assert set(tables["leans"].query("distinguishable")[["judge", "lean"]].itertuples(False)) == {
        ("sim-birch", "position"),
        ("sim-cedar", "length"),
        ("sim-dogwood", "self"),
    }


def test_a_skipped_judge_has_no_position_lean_anywhere():
    results = truescore.analyse(EXAMPLE, gold="gold", skip_position="*-birch")
    headlines = added(results).headlines
    assert [h.case for h in headlines if isinstance(h, leans.Leaning)] == ["length", "self"]
    assert "position_lean:sim-birch" not in added(results).values
    assert all(getattr(h, "judge", "") != "sim-birch" for h in headlines)


@pytest.mark.parametrize("name", ["accuracy", *ORACLES])
def test_a_constant_judge_gives_a_true_page(name, tmp_path):
    results = truescore.analyse(ratings().assign(generous=5), gold="gold", agreement=name)
    last = results.leaderboard[-1]
    assert last.judge == "generous" and last.low < last.score < last.high
    assert name == "accuracy" or last.score == 0
    assert added(results).warnings == [notes.ConstantJudges(["generous"], True, True)]
    assert "generous gives the same verdict on every example" in page_text(results, tmp_path)


def test_a_constant_gold_gives_accuracy_alone(tmp_path):
    table = pd.DataFrame({"example": range(40), "gold": "A", "x": list("AAAB") * 10})
    results = truescore.analyse(table, gold="gold")
    found = added(results)
    assert (list(results.agreement.measures), results.agreement.sides.leans) == (["accuracy"], [])
    assert (found.warnings, found.headlines) == ([notes.ConstantGold()], [])
    assert "No lean was measured" in page_text(results, tmp_path)


def test_a_subset_with_one_gold_has_no_kappa(tmp_path):
    table = ratings()
    table.loc[table.subset == "s", "gold"] = 3
    results = truescore.analyse(table, gold="gold", agreement="kappa")
    pair = results.featured.by_subset
    assert (results.subsets.scores[0][0], pair.gap[0], pair.p[0]) == (None, None, 1)
    assert notes.NotAMean(has_subsets=True, undefined_in=["s"]) in added(results).limits
    page_text(results, tmp_path)


def test_one_order_gives_leans_and_no_consistency(tmp_path):
    results = truescore.analyse(pd.read_csv(EXAMPLE).query("order == 'original'"), gold="gold")
    assert results.agreement.sides.orders == []
    assert notes.OneOrder(has_position_lean=True) in added(results).limits
    assert "What swapping" not in page_text(results, tmp_path)


def test_an_example_that_a_judge_lacks_is_dropped_or_wrong():
    table = ratings().assign(gold=lambda t: t.gold.map("c{}".format)).drop(columns="subset")
    table = table.melt(["example", "gold"], var_name="judge", value_name="verdict")
    table["verdict"] = table.verdict.map("c{}".format)
    blanked = table.assign(verdict=table.verdict.mask(table.index < 5))
    options = {"gold": "gold", "agreement": "kappa"}
    assert truescore.analyse(table[5:], **options).data.examples == 115
    lacking = truescore.analyse(table[5:], missing="zero", **options)
    assert lacking.leaderboard == truescore.analyse(blanked, **options).leaderboard


def test_fine_ratings_on_scales_of_their_own(tmp_path):
    rng = np.random.default_rng(1)
    gold = rng.normal(size=60)
    table = pd.DataFrame({"gold": gold, "x": gold + rng.normal(size=60), "y": 100 * np.exp(gold)})
    results = truescore.analyse(table, gold="gold")
    assert [(row.judge, row.score) for row in results.leaderboard] == [
        ("y", 1),
        ("x", pytest.approx(spearmanr(table.x, gold).statistic)),
    ]
    assert list(results.agreement.measures) == ["spearman"]
    assert np.trace(np.array(results.agreement.confusion.counts[0])) == 60
    assert "Identical" not in page_text(results, tmp_path)


def test_users_labels_stay_text(tmp_path):
    gold = AWKWARD_NAMES * 5
    table = pd.DataFrame({"example": range(40), "gold": gold, "judge": gold[0], "verdict": gold})
    assert gold[0] in page_text(truescore.analyse(table, gold="gold"), tmp_path)
    assert gold[0] not in (tmp_path / "index.html").read_text("utf-8")
