"""The pages in real Chromium, served under a sub-path as GitHub Pages would."""

import os
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from support import AWKWARD_NAMES, CANDIDATES, ROOT, coin_flips, need, wide

import truescore
from truescore.core.rewardbench import SUBSET_SIZES
from truescore.publish.site import build_site

TOOLS = ROOT / ".ci/node_modules"
PAGES = [
    "",
    "rewardbench-judges/",
    "summeval-ensemble/",
    "validation/",
    "example/",
    "awkward/",
    "unanchored/",
]
OFFICIAL = wide(
    coin_flips([0.8, 0.79, 0.78, 0.77], 2985),
    subset=np.repeat(list(SUBSET_SIZES), list(SUBSET_SIZES.values())),
)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    for folder in ("studies", "examples"):
        shutil.copytree(ROOT / folder, root / folder)
    site = root / "sub/path"
    build_site(root / "studies", site, data=None, refresh=False, base_url="https://example.org/a")
    names = [*AWKWARD_NAMES, "long" * 40]
    awkward = wide(coin_flips(np.linspace(0.4, 0.9, 9), 180), names, subset=names * 20)
    extra = {
        "awkward": truescore.analyse(awkward, pair=names[-2:]),
        "official": truescore.analyse(OFFICIAL, cluster="rewardbench"),
        "unanchored": truescore.audit_ensemble(CANDIDATES, anchor="none"),
    }
    for name, results in extra.items():
        truescore.write_report(results, site / name)
    return site


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    need("browser", program, "Chromium is not on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, site):
    """Open a page. Any console error or request to another host fails the test."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parents[1]))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    base, faults, opened = f"http://127.0.0.1:{server.server_port}/sub/path/", [], []

    def open_page(path="", **options):
        page = browser.new_page(**options)
        opened.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("dialog", faults.append)
        page.on("request", lambda sent: sent.url.startswith(base) or faults.append(sent.url))
        page.goto(path if "://" in path else base + path)
        return page

    yield open_page
    for page in opened:
        page.close()
    server.shutdown()
    server.server_close()
    assert faults == []


def table(site, name):
    return pd.read_csv(site / f"rewardbench-reward-models/tables/{name}.csv")


def points(value):
    return f"{100 * value:+.2f}".replace("-", "−")


def expect_pair(page, site, a, b):
    names = table(site, "leaderboard").judge
    pair = table(site, "pairs").set_index(["a", "b"]).loc[names[a], names[b]]
    p = "< 0.001" if pair.p_adjusted < 0.001 else f"{pair.p_adjusted:.3f}"
    shown = {"a": names[a], "b": names[b], "gap": points(pair.gap), "p": p}
    shown["interval"] = f"{points(pair.low)} to {points(pair.high)}"
    for slot, text in shown.items():
        expect(page.locator(f"[data-slot={slot}]")).to_have_text(text)
    expect(page.locator(f"[data-when={'yes' if pair.distinguishable else 'no'}]")).to_be_visible()


def test_the_explorer_by_mouse_and_its_url(visit, site):
    page = visit()
    expect_pair(page, site, 0, 1)
    page.locator("#table-matrix tbody tr").nth(11).locator("td").nth(3).click()
    expect_pair(page, site, 3, 11)
    expect(page.locator("#pair-explorer tbody tr")).to_have_count(23)
    page.select_option("#pair-a", index=90)
    expect_pair(page, site, 3, 90)
    expect(page.locator("[data-when=no-breakdown]")).to_be_visible()
    expect_pair(visit(page.url), site, 3, 90)
    page.select_option("#pair-b", index=90)
    expect(page.get_by_text("Choose two different")).to_be_visible()
    expect_pair(visit("?a=nobody"), site, 0, 1)


def test_the_explorer_by_keyboard(visit, site):
    page = visit()
    page.locator("#table-matrix .scroll").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):  # down steps over the diagonal
        page.keyboard.press(key)
    expect_pair(page, site, 2, 3)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect_pair(page, site, 2, 4)


def test_the_explorers_breakdown_is_the_analysis_of_that_pair(visit):
    page = visit("official/")
    page.select_option("#pair-b", index=3)
    pair = [page.input_value(f"#pair-{side}") for side in "ab"]
    results = truescore.analyse(OFFICIAL, cluster="rewardbench", pair=pair)
    rows = [row.split("\t") for row in page.locator("#pair-explorer tbody tr").all_inner_texts()]
    by_subset = results.featured.by_subset
    expected = {
        name: f"{points(low)} to {points(high)}"
        for name, low, high in zip(
            results.subsets.names, by_subset.low, by_subset.high, strict=True
        )
    }
    assert {row[0]: row[5] for row in rows} == expected


def mixed(page):
    rows = page.locator("#mixer tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def test_the_mixer_agrees_with_official_weights(visit):
    page = visit("official/")
    page.get_by_role("button", name="Official weights").click()
    results = truescore.analyse(OFFICIAL, weights="rewardbench", cluster="rewardbench")
    for shown, row in zip(mixed(page), results.leaderboard, strict=True):
        ends = (f"{100 * (row.score + side * 1.959964 * row.se):.2f}" for side in (-1, 1))
        assert shown[:3] == [f"{row.rank} {row.judge}", f"{100 * row.score:.2f}", " to ".join(ends)]


def test_a_new_mix_lifts_a_judge_from_far_down(visit, site):
    page = visit()
    for section in ("Chat", "Chat Hard", "Safety", "Reasoning"):
        page.get_by_role("slider", name=section, exact=True).press("Home")
    expect(page.get_by_text("Give at least one subset some weight")).to_be_visible()
    page.get_by_role("slider", name="Chat", exact=True).click()
    chat = table(site, "subset_scores").query("subset.str.match('alpacaeval|mt-bench-(easy|med)')")
    best = ((chat.score * chat.n).groupby(chat.judge).sum() / 358).nlargest(10)
    assert [row[1] for row in mixed(page)] == [f"{100 * score:.2f}" for score in best]
    assert max(int(row[3]) for row in mixed(page)) > 20


def test_sorting_and_filtering(visit, site):
    page, board = visit(), table(site, "leaderboard")
    figure = page.locator("#table-leaderboard")
    first = figure.locator("tbody tr:visible th").first
    heading = figure.get_by_role("button", name="Score")
    heading.click()
    expect(first).to_contain_text(board.judge.iloc[-1])
    heading.press("Enter")
    expect(first).to_contain_text(board.judge[0])
    expect(figure.locator("[aria-sort=descending]")).to_have_count(1)
    figure.get_by_role("button", name="Reward model").press("Space")
    expect(first).to_contain_text("0-hero/")
    figure.get_by_role("searchbox").fill("SKYWORK")
    expect(figure.locator("tbody tr:visible")).to_have_count(
        int(board.judge.str.contains("Skywork").sum())
    )


def test_awkward_names_survive_the_explorer_and_its_url(visit):
    page = visit("awkward/")
    for name in AWKWARD_NAMES[:-1]:
        page.select_option("#pair-a", value=name)
        expect(page.locator("#pair-explorer .finding")).to_contain_text(name)
    assert visit(page.url).input_value("#pair-a") == AWKWARD_NAMES[-2]


def test_the_page_is_whole_without_scripts(visit):
    page = visit(java_script_enabled=False)
    expect(page.locator("#table-leaderboard tbody tr")).to_have_count(98)
    expect(page.locator("#figure-subsets svg.wide")).to_be_visible()
    expect(page.locator("button:visible, select:visible, input:visible")).to_have_count(0)


def test_the_explorer_works_from_disk(browser, site):
    page = browser.new_page()
    page.goto((site / "index.html").as_uri())
    page.select_option("#pair-b", index=7)
    page.reload()
    expect_pair(page, site, 0, 7)
    page.close()


@pytest.mark.parametrize("path", PAGES)
def test_only_tables_scroll_sideways_on_a_phone(visit, path):
    page = visit(path, viewport={"width": 375, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", PAGES)
def test_no_serious_accessibility_violation(visit, path, scheme):
    axe = TOOLS / "axe-core/axe.min.js"
    need("browser", axe.exists(), "axe-core is not installed: run npm ci in .ci")
    page = visit(path, color_scheme=scheme)
    page.add_script_tag(path=axe)
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(all => all.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"][:200]) for each in serious] == []


def test_the_html_validates(site):
    validator = TOOLS / "vnu-jar/build/dist/vnu.jar"
    need("browser", validator.exists() and shutil.which("java"), "needs Java, and npm ci in .ci")
    line = ["java", "-jar", validator, "--errors-only", *site.rglob("*.html")]
    run = subprocess.run(line, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[:3000]
