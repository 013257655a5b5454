"""Verdicts as people write them give the clean result, or a message."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import truescore
from truescore import InputError
from truescore.core.notices import Topic

PICKS = pd.read_csv(ROOT / "examples/simulated_picks.csv").query("cluster <= 6")
SWAPPED = PICKS.order == "swapped"
OTHER_SIDE = {"A": "B", "B": "A", "tie": "tie"}


def digest(table, **options):
    return truescore.read(table, gold="gold", **options).digest


def warnings_of(table, **options):
    return truescore.read(table, **options).provenance.notes_on(Topic.WARNING)


def by_answer(table, *columns):
    """With A as the same answer in both orders, in these columns."""
    table = table.copy()
    for column in columns:
        if column in ("length", "author"):
            pair = [f"{column}_a", f"{column}_b"]
            table.loc[SWAPPED, pair] = table.loc[SWAPPED, pair[::-1]].to_numpy()
        else:
            table.loc[SWAPPED, column] = table.loc[SWAPPED, column].map(OTHER_SIDE)
    return table


def small(gold, **judges):
    return pd.DataFrame({"example": range(len(gold)), "gold": gold, **judges})


@pytest.mark.parametrize(
    "spelling",
    [
        ("a", "b", "Tie"),
        ("[[A]]", "[[B]]", "[[C]]"),
        ("A>B", "B>A", "A=B"),
        ("[[A>>B]]", "A < B", "[[A=B]]"),
        ("model_a", "model_b", "tie (bothbad)"),
        ("Output (a)", "**Assistant B**", "draw"),
        ("Verdict: A.", "The second is clearer, so [[B]]", "TIE"),
        ("Response 1", "2", "equal"),
    ],
)
def test_sides_in_any_spelling_give_the_clean_data(spelling):
    written = dict(zip(("A", "B", "tie"), spelling, strict=True))
    for column in ("verdict", "gold"):
        assert digest(PICKS.assign(**{column: PICKS[column].map(written)})) == digest(PICKS)


def test_an_order_in_another_spelling_is_the_same_order():
    slipped = PICKS.order.where(PICKS.index % 7 > 0, PICKS.order.str.title())
    assert digest(PICKS.assign(order=slipped)) == digest(PICKS)


def test_each_column_of_a_wide_table_may_have_its_own_spelling():
    gold, said = list("ABABAABB"), list("AABBABBB")
    clean = small(gold, x=said, y=said)
    messy = small(gold, x=[f"[[{s}]]" for s in said], y=[f"model_{s.lower()}" for s in said])
    assert digest(messy) == digest(clean)


@pytest.mark.parametrize("words", [("no", "yes"), ("FAIL", "PASS"), (False, True), ("0.0", "1")])
def test_passes_in_any_spelling_give_the_clean_data(words):
    gold, said = [1, 0, 1, 1, 0, 0], [1, 1, 1, 0, 0, 0]
    clean = digest(small(gold, x=said))
    assert digest(small(gold, x=[words[s] for s in said])) == clean
    assert digest(small([words[g] for g in gold], x=said)) == clean


def test_ratings_and_labels_in_any_spelling_give_the_clean_data():
    gold = [1, 2, 3, 4, 5]
    written = ["[[1]]", "Rating: [[3]]", "3/5", "4,5", " 5.0"]
    assert digest(small(gold, x=written)) == digest(small(gold, x=[1, 3, 3, 4.5, 5]))
    harm = ["none", "mild", "severe", "none"]
    results = truescore.analyse(small(harm, x=["None", "MILD.", "mild", "error"]), gold="gold")
    assert (results.agreement.form, results.leaderboard[0].score) == ("labels", 0.5)


def test_a_blank_or_unplaced_verdict_is_wrong_and_a_blank_gold_drops_its_example():
    gold = ["A", "B"] * 10 + [None]
    table = small(gold, x=["I cannot say", None, *gold[2:20], "A"])
    results = truescore.analyse(table, gold="gold")
    assert (results.leaderboard[0].score, results.data.examples) == (0.9, 20)
    assert results.agreement.blanks == [2]
    assert "wrong: 1 of 20." in warnings_of(table, gold="gold")[0]


def test_a_blank_or_failed_rating_is_missing():
    gold = np.arange(40) % 5 + 1
    results = truescore.analyse(small(gold, x=[None, -1, *gold[2:]], y=gold), gold="gold")
    assert ([row.score for row in results.leaderboard], results.gaps.dropped) == ([1, 1], 2)


@pytest.mark.parametrize(
    ("gold", "verdicts", "options", "message"),
    [
        ("ABAB", ["yes", "no", "no", "no"], {}, r"cannot be placed.*'no', 'yes'"),
        ("ABAB", [1, 2, 2, 1], {}, r"cannot be placed.*'1', '2'"),
        ("ABAB", ["A", "latter", "A", "A"], {}, r"cannot be placed.*'latter'"),
        (["cat", "dog"] * 2, ["fish", "bird"] * 2, {}, r"cannot be placed.*'bird', 'fish'"),
        ([0, 1, 0, 1], [2, 3, 2, 3], {}, "not on the scale.*--agreement spearman"),
        ([0, 1, 0, 1], [1, 5, 2, 4], {}, "not on the scale.*--agreement spearman"),
        ([1, 2, 3, 3], [10, 20, 30, 40], {"agreement": "kappa"}, "not on the scale"),
        ("ABAB", [None] * 4, {}, "every verdict is blank"),
        ([None] * 4, "ABAB", {}, "every example has a blank"),
        ([*"ABABABABA", "unsure"], "ABABABABAB", {}, "--no-score=unsure"),
        ([*range(9), "n.d."], range(10), {}, r"mostly numbers.*'n.d.'"),
        (["cat", "dog"] * 2, ["cat"] * 4, {"agreement": "spearman"}, "needs answers in an order"),
        ("AAAA", "ABAB", {"agreement": "kappa"}, "same for every example.*--agreement accuracy"),
        ([3] * 4, [1, 2, 3, 4], {}, "spearman is undefined"),
        ("ABAB", "ABAB", {"lower_is_better": True}, "cannot go with --gold"),
        ("ABAB", "ABAB", {"skip_position": "y*"}, "no judge's name matches"),
        ("ABAB", "ABAB", {"verdicts_name": "answer"}, "needs a column 'order'"),
        ([1, 2, 3, 4], [1, 2, 3, 3], {"missing": "zero"}, "no one wrong value"),
    ],
)
def test_what_cannot_be_scored_is_refused(gold, verdicts, options, message):
    table = small(list(gold), judge="x", verdict=list(verdicts))
    with pytest.raises(InputError, match=message):
        truescore.analyse(table, gold="gold", **options)


def test_judges_must_share_one_gold():
    table = pd.concat([small([1, 0, gold], judge=j, verdict=1) for j, gold in (("x", 1), ("y", 0))])
    with pytest.raises(InputError, match="'gold' is 'fail' for example '2', and 'pass' at"):
        digest(table)


def test_gold_that_names_answers_is_refused_until_the_verdicts_are_explained():
    with pytest.raises(InputError, match=r"--verdicts-name position.*--verdicts-name answer"):
        digest(by_answer(PICKS, "gold"))
    clean = digest(PICKS)
    assert digest(by_answer(PICKS, "gold"), verdicts_name="position") == clean
    assert digest(by_answer(PICKS, "verdict"), verdicts_name="answer") == clean
    assert digest(by_answer(PICKS, "length", "author")) == clean
    everything = by_answer(PICKS, "gold", "verdict", "length", "author")
    assert digest(everything, verdicts_name="answer") == clean


@pytest.mark.parametrize("names", [("AB", "BA"), (0, 1), (1, 2), (False, True), ("normal", "back")])
def test_the_swapped_order_is_known_by_its_name(names):
    def renamed(table):
        return table.assign(order=np.where(SWAPPED, names[1], names[0]))

    answers = renamed(by_answer(PICKS, "gold", "verdict"))
    assert digest(answers, verdicts_name="answer") == digest(renamed(PICKS))


def test_orders_that_contradict_or_cannot_be_told_apart_are_refused():
    unclear = by_answer(PICKS, "gold").assign(order=np.where(SWAPPED, "p", "q"))
    with pytest.raises(InputError, match="unclear which of the orders 'p', 'q'"):
        digest(unclear, verdicts_name="position")
    mixed = PICKS.mask(PICKS.cluster == 1, by_answer(PICKS, "gold"))
    with pytest.raises(InputError, match="keeps its side between the two orders, unlike"):
        digest(mixed)


def test_repeated_tries_in_one_order_are_no_swap():
    once = PICKS[~SWAPPED].drop(columns="order")
    tries = pd.concat([once.assign(epoch=1), once.assign(epoch=2)])
    assert truescore.analyse(tries, gold="gold").agreement.sides.orders == []


def test_a_column_like_gold_changes_no_number_and_earns_a_warning():
    table = pd.DataFrame({"judge": list("xxxyyy"), "example": [1, 2, 3] * 2, "score": range(6)})
    with_gold = table.assign(human=[1, 2, 5] * 2)
    assert truescore.analyse(with_gold).leaderboard == truescore.analyse(table).leaderboard
    assert "--gold 'human'" in warnings_of(with_gold)[0]
    with pytest.raises(InputError, match="--gold gold"):
        warnings_of(small([1, 0, 1], x=[1, 1, 1]))
    assert warnings_of(table.assign(human_eval="a")) == []
    with pytest.raises(InputError, match="--agreement needs --gold"):
        truescore.analyse(with_gold, agreement="kappa")
