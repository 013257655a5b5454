"""Every page is valid, accessible, light, and whole without scripts."""

import shutil
import subprocess

import pytest
from browser.sample_site import MODELS, PAGES
from browser.tabs import PHONE, WIDE
from playwright.sync_api import expect
from support import ROOT, need

TOOLS = ROOT / ".ci/node_modules"
# One of each kind. The long pages take axe many seconds, and hold nothing new.
KINDS = ["overview.html", "rewardbench-judges/", "unanchored/", "audit/", "cost/", "compare/"]
LOOKS = [(path, "light", WIDE) for path in [*KINDS, "battles/", "awkward/"]]
LOOKS += [(path, "dark", PHONE) for path in ("example/", "summeval-ensemble/", "validation/")]


def test_the_page_is_whole_without_scripts(chromium, base):
    page = chromium.new_page(java_script_enabled=False)
    page.goto(base)
    expect(page.locator("#table-leaderboard tbody tr")).to_have_count(98)
    expect(page.locator("#figure-subsets svg.wide")).to_be_visible()
    expect(page.locator("button:visible, select:visible, input:visible")).to_have_count(0)
    page.close()


def test_paper_gets_every_row_and_no_control(one_tab):
    tab = one_tab.open(f"{MODELS}/?filter.leaderboard=skywork")
    tab.page.emulate_media(media="print")
    rows, controls = (
        tab.rows("#table-leaderboard"),
        tab.texts("nav, input, select, th button, .copy"),
    )
    tab.page.emulate_media(media="screen")
    assert (len(rows), controls) == (98, [])


def test_no_page_is_heavy(site):
    assert max((site / path).stat().st_size for path in PAGES) < 1_500_000


@pytest.mark.parametrize(("path", "scheme", "size"), LOOKS)
def test_no_serious_accessibility_violation(one_tab, path, scheme, size):
    axe = TOOLS / "axe-core/axe.min.js"
    need("browser", axe.exists(), "axe-core is not installed: run npm ci in .ci")
    one_tab.page.emulate_media(color_scheme=scheme)
    one_tab.open(path, size).page.add_script_tag(path=axe)
    found = one_tab.run("axe.run({resultTypes: ['violations']}).then(all => all.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"][:200]) for each in serious] == []


def test_the_html_validates(site):
    validator = TOOLS / "vnu-jar/build/dist/vnu.jar"
    need("browser", validator.exists() and shutil.which("java"), "needs Java, and npm ci in .ci")
    line = ["java", "-Xss8m", "-XX:TieredStopAtLevel=1", "-jar", validator, "--errors-only"]
    run = subprocess.run([*line, *(site / path for path in PAGES)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[:3000]
