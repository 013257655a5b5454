"""The chosen measure reaches the whole article, and the findings are true of awkward data."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, confusion_matrix, recall_score
from support import AWKWARD_NAMES, ROOT, page_text

import truescore
from truescore.kinds import kind_named
from truescore.render.presentation import Credits

EXAMPLE = ROOT / "examples/simulated_picks.csv"
ORACLES = {
    "kappa": cohen_kappa_score,
    "weighted-kappa": lambda a, b: cohen_kappa_score(a, b, weights="quadratic", labels=range(1, 6)),
    "spearman": lambda a, b: spearmanr(a, b).statistic,
}


def shown(results, name):
    parts = kind_named("leaderboard").article_of(results, Credits()).parts
    return next(part.display for part in parts if part.name == name)


def found_by(results, name):
    return [finding.macro for finding in shown(results, name).findings]


def picks(first_rates, n=200):
    """Each judge picks the first answer at its rate, and is otherwise right."""
    rng = np.random.default_rng(2)
    gold = np.array(["A", "B"] * (n // 2))
    said = {
        judge: np.where(rng.random(n) < abs(rate), "A" if rate > 0 else "B", gold)
        for judge, rate in first_rates.items()
    }
    return pd.DataFrame({"example": range(n), "gold": gold, **said})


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
    gaps = {row.value: row.gap for row in results.robustness.alternatives}
    balanced = scores(pd.concat([table, *[table[table.subset == "s"]] * 2]))
    assert gaps["macro"] == pytest.approx(balanced[0] - balanced[1])
    assert gaps["s"] == pytest.approx(by_subset[0, 1] - by_subset[1, 1])
    assert results.agreement.confusion.counts[0] == [
        [*row, 0] for row in confusion_matrix(table.gold, table.close).tolist()
    ]
    text = page_text(results, tmp_path)
    assert "Wilson" not in text.split("Agreement with gold")[0] and " points" not in text


def test_pass_rates_match_scikit_learn_and_leniency_is_a_finding(tmp_path):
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
    assert "against_pass_rate" in found_by(results, "agreement")
    passes = f"it passes {table.generous.mean():.1%} of the examples"
    assert f"generous is biased towards passing: {passes}" in page_text(results, tmp_path)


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
    leans = shown(results, "leans")
    assert [kind for kind, bias in leans.facts["biases"].items() if bias.shown] == [
        "length",
        "self",
    ]
    assert "position_lean:sim-birch" not in leans.values
    assert results.leaderboard[shown(results, "orders").facts["least"].judge].judge != "sim-birch"


def test_the_most_biased_judge_is_named_whichever_way_it_leans(tmp_path):
    table = picks({"fair": 0, "first": 0.3, "second": -0.8})
    text = page_text(truescore.analyse(table, gold="gold"), tmp_path)
    rate = (table.second == "B").mean()
    assert "Position bias sways two of three judges." in text
    assert (
        f"The most biased judge here, second, would pick the second answer {rate:.1%} of the"
        in text
    )
    assert "One judge favours the first answer, and one the second answer." in text


def test_neither_of_two_equally_biased_judges_is_called_the_most(tmp_path):
    text = page_text(truescore.analyse(picks({"x": 1, "y": -1}), gold="gold"), tmp_path)
    assert "One of the most biased judges here" in text


def test_no_bias_is_said_with_how_much_could_hide(tmp_path):
    results = truescore.analyse(picks({"fair": 0, "nearly": 0.02}), gold="gold")
    assert (found_by(results, "leans"), shown(results, "leans").argument) == (["no_bias"], [])
    most = max(max(-lean.low, lean.high) for lean in results.agreement.sides.leans)
    text = page_text(results, tmp_path)
    assert f"No position bias is shown, though one of up to {100 * most:.1f} points" in text


def test_a_figure_of_many_judges_names_the_most_biased_and_the_leader():
    rates = {f"judge-{at:02}": at / 30 for at in range(25)}
    results = truescore.analyse(picks(rates), gold="gold")
    most = max(results.agreement.sides.leans, key=lambda lean: lean.value)
    names = [text.get_text() for text in results.figure("position_lean").axes[0].get_yticklabels()]
    assert (names[0], names[10]) == (results.leaderboard[most.judge].judge, "judge-00")
    assert len(set(names)) == 13


@pytest.mark.parametrize("name", ["accuracy", *ORACLES])
def test_a_constant_judge_gives_a_true_page(name, tmp_path):
    results = truescore.analyse(ratings().assign(generous=5), gold="gold", agreement=name)
    last = results.leaderboard[-1]
    assert last.judge == "generous" and last.low < last.score < last.high
    assert name == "accuracy" or last.score == 0
    assert results.agreement.constant_judges == [2]
    assert "generous gives the same verdict on every example" in page_text(results, tmp_path)


def test_a_constant_gold_gives_accuracy_alone(tmp_path):
    table = pd.DataFrame({"example": range(40), "gold": "A", "x": list("AAAB") * 10})
    results = truescore.analyse(table, gold="gold")
    assert (list(results.agreement.measures), results.agreement.sides.leans) == (["accuracy"], [])
    assert found_by(results, "agreement") == found_by(results, "leans") == []
    text = page_text(results, tmp_path)
    assert "Gold gives one answer throughout" in text and "No bias was measured" in text


def test_a_subset_with_one_gold_has_no_kappa(tmp_path):
    table = ratings()
    table.loc[table.subset == "s", "gold"] = 3
    results = truescore.analyse(table, gold="gold", agreement="kappa")
    pair = results.featured.by_subset
    assert (results.subsets.scores[0][0], pair.gap[0], pair.p[0]) == (None, None, 1)
    assert "Gold never varies within s," in page_text(results, tmp_path)


def test_one_order_gives_leans_and_no_consistency(tmp_path):
    results = truescore.analyse(pd.read_csv(EXAMPLE).query("order == 'original'"), gold="gold")
    assert results.agreement.sides.orders == []
    assert shown(results, "orders").place == "none"
    assert "Unless the order was random" in page_text(results, tmp_path)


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
