"""The workload mixer ranks by the mix that the URL holds."""

import pandas as pd
import pytest
from browser.sample_site import MODELS, OFFICIAL
from statsmodels.stats.proportion import proportion_confint

import truescore
from truescore.core.rewardbench import SUBSET_SIZES

CHAT = "#section-0"


def screen(tab):
    """The controls and the results."""
    pressed = tab.texts("#mixer [aria-pressed=true]")
    return pressed, tab.each("#mixer input", "[e.value, e.ariaValueText]"), tab.rows("#mixer")


def slider(tab, name):
    return "#" + dict(tab.each("#mixer label", "[e.textContent, e.htmlFor]"))[name]


def ends(row):
    return [float(end) for end in row[2].split(" to ")]


def test_official_weights_give_the_official_analysis(one_tab):
    one_tab.open("official/").click("[data-preset=rewardbench]")
    board = truescore.analyse(OFFICIAL, weights="rewardbench", cluster="rewardbench").leaderboard
    for shown, row in zip(one_tab.rows("#mixer"), board, strict=True):
        worth = row.score * (1 - row.score) / row.se**2
        low, high = proportion_confint(row.score * worth, worth, method="wilson")
        assert shown[:2] == [f"{row.rank} {row.judge}", f"{100 * row.score:.2f}"]
        assert ends(shown) == pytest.approx([100 * low, 100 * high], abs=0.0051)


def test_all_weight_on_chat_stays_inside_the_scale(tab, site):
    tab.open(f"{MODELS}/").press("End", on=CHAT)
    scores = pd.read_csv(site / MODELS / "tables/subset_scores.csv")
    chat = scores.query("subset.str.match('alpacaeval|mt-bench-(easy|med)')")
    best = ((chat.score * chat.n).groupby(chat.judge).sum() / 358).nlargest(10)
    rows = tab.rows("#mixer")
    assert [row[1] for row in rows] == [f"{100 * score:.2f}" for score in best]
    assert all(ends(row)[0] < float(row[1]) < ends(row)[1] < 100 for row in rows)
    assert max(int(row[3]) for row in rows) > 20


def test_other_scores_stay_inside_their_scale_too(one_tab):
    assert max(ends(row)[1] for row in one_tab.open("near-one/?w.x=1").rows("#mixer")) == 100


def test_a_tie_is_stated_in_full(tab):
    tab.open(f"{MODELS}/").click("#mixer summary")
    tab.press("End", on=slider(tab, "mt-bench-easy"))
    assert "32 reward models tie for first place" in tab.text("#mixer")
    assert "22 more tied at rank 1" in tab.text("#mixer")
    assert tab.texts("#mixer .rank") == ["=1"] * 10


def test_a_step_is_small_and_can_be_undone(tab):
    tab.open("official/?mix=macro").click("#mixer summary")
    macro, easy = screen(tab), slider(tab, "alpacaeval-easy")
    assert len(macro[1]) == 4 + len(SUBSET_SIZES)
    tab.press("End", "Home", on=CHAT)
    tab.press(*["ArrowRight"] * int(macro[1][0][0]))
    assert screen(tab) == macro
    tab.press("End")
    start = screen(tab)
    assert tab.each(easy, "e.ariaValueText") == ["20.0%"]
    tab.press("ArrowLeft", on=easy)
    assert tab.each(easy, "e.ariaValueText") == ["19.5%"]
    tab.press("ArrowRight")
    assert screen(tab) == start


def test_a_mix_survives_leaving_and_sharing_and_can_be_reset(tab):
    usual = screen(tab.open("example/"))
    tab.press("End", "ArrowLeft", "ArrowLeft", on="#subset-1")
    mixed = screen(tab)
    assert mixed[2] != usual[2]
    tab.click(".onward [rel=next]")
    tab.back()
    assert screen(tab) == mixed
    tab.reload()
    assert screen(tab) == mixed
    assert screen(tab.open(tab.url("w."))) == mixed
    tab.click("[data-reset]")
    assert screen(tab) == usual
    assert tab.url("example/#workload")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("w.gone=1", "not found"),
        ("mix=toString", "not found"),
        ("w.chat=-1", "must be"),
        ("w.chat=x", "must be"),
    ],
)
def test_a_broken_link_gets_no_ranking(one_tab, query, said):
    assert said in one_tab.open(f"example/?{query}").text("#mixer .problem")
    assert one_tab.rows("#mixer") == []
