"""Every page, measured as a browser lays it out on a phone and on a desk."""

import pytest
from browser.sample_site import MODELS, PAGES
from browser.tabs import PHONE

OPEN_ALL = "document.querySelectorAll('main details').forEach(part => part.open = true)"
ADD_STYLE = (
    "document.head.append(Object.assign(document.createElement('style'), {textContent: argument}))"
)
# A4, less the margins, is 665 px wide.
TOO_WIDE_FOR_PAPER = """(document.body.style.width = "665px")
    && [...document.querySelectorAll("figure table")]
    .filter(table => table.offsetWidth > 666).map(table => table.closest("figure").id)"""


@pytest.mark.parametrize("path", PAGES)
def test_on_a_phone(tab, path):
    tab.open(path, PHONE).run(OPEN_ALL)
    assert not (faults := tab.check("phoneFaults")), str(faults)


@pytest.mark.parametrize("path", PAGES)
def test_on_a_desk_and_on_paper(one_tab, path):
    assert not (faults := one_tab.open(path).check("wideFaults")), str(faults)
    one_tab.page.emulate_media(media="print")
    too_wide = one_tab.run(TOO_WIDE_FOR_PAPER)
    one_tab.page.emulate_media(media="screen")
    assert too_wide == []


@pytest.mark.parametrize("font", ["monospace", "serif"])
def test_nothing_is_cut_in_another_font(tab, font):
    tab.open("summeval-ensemble/", PHONE).run(
        ADD_STYLE, f":root {{ --sans: {font} }} html {{ font-size: 19px }}"
    )
    tab.settle()
    assert tab.check("cutText") == tab.check("unmarkedScrolling") == []


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("decidingColumnsOutOfView", ".fitted .key { order: 9 !important }"),
        ("cutText", "td { width: 1rem }"),
        ("unmarkedScrolling", ".sideways { display: none }"),
        ("cellsOffTheirHeadings", "thead .key { order: 9 !important }"),
        ("smallTargets", "input[type=range] { max-width: 80px }"),
        ("linesThroughLabels", "svg text { translate: 0 14px }"),
        ("labelsOffThePage", "svg text { translate: -99px }"),
    ],
)
def test_each_check_finds_its_fault(one_tab, check, damage):
    one_tab.open("example/", PHONE).run(ADD_STYLE, damage)
    assert one_tab.check(check)


def test_a_scrolled_table_keeps_its_names_and_headings(tab):
    tab.open(f"{MODELS}/", PHONE)
    table = "#table-subset_scores"
    assert "more columns" in tab.text(f"{table} .sideways")
    tab.click(f"{table} .sideways button")
    tab.each(f"{table} .scroll", "e.scrollTop = 900")
    tab.settle()
    ((left, top, moved),) = tab.each(
        f"{table} .scroll",
        "[e.getBoundingClientRect().left, e.getBoundingClientRect().top, e.scrollLeft]",
    )
    assert moved > 200
    assert tab.each(f"{table} thead", "e.getBoundingClientRect().top") == [
        pytest.approx(top, abs=3)
    ]
    assert tab.each(f"{table} tbody th", "e.getBoundingClientRect().left")[20] == pytest.approx(
        left, abs=1
    )


def test_the_first_screen_of_a_phone_is_the_findings(tab):
    tab.open("example/", PHONE)
    assert tab.each(".masthead", "e.offsetHeight")[0] < 50
    assert tab.each(".lead + figure", "e.getBoundingClientRect().top")[0] < PHONE[1]
    assert tab.texts(".masthead nav a") == []
    tab.click(".menu summary")
    assert len(tab.texts(".masthead nav a")) > 4
    assert tab.check("smallTargets") == []
    tab.press("Escape")
    assert tab.texts(".masthead nav a") == []
