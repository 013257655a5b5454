"""Every page is short, valid, accessible and light."""

import re
import shutil
import subprocess
from collections import Counter
from html.parser import HTMLParser

import pytest
from browser.sample_site import PAGES, STUDIES
from browser.tabs import PHONE, WIDE
from markupsafe import Markup
from support import ROOT, need

TOOLS = ROOT / ".ci/node_modules"
# One of each kind. The long pages take axe many seconds, and hold nothing new.
LOOKS = [(path, "light", WIDE) for path in ("overview.html", "cost/", "compare/", "battles/")]
LOOKS += [(path, "dark", PHONE) for path in ("audit/", "unanchored/", "validation/")]


class OpenText(HTMLParser):
    """The article's words outside tables, figures, navigation and folds, whose titles count."""

    def __init__(self, page):
        super().__init__()
        self._inside, self.text = Counter(), ""
        self.feed(page)

    def handle_starttag(self, tag, _):
        self._inside[tag] += 1

    def handle_endtag(self, tag):
        self._inside[tag] -= 1

    def handle_data(self, data):
        inside = self._inside
        apart = any(inside[tag] for tag in ("table", "figure", "nav", "script"))
        if inside["main"] and not apart and inside["details"] == inside["summary"]:
            self.text += data


def test_what_counts_as_open():
    page = "a <main>b <details><summary>c </summary>d</details><figure>e</figure> f</main>"
    assert OpenText(page).text.split() == ["b", "c", "f"]


def test_no_page_has_more_than_1200_open_words(site):
    pages = {str(path.relative_to(site)): path.read_text("utf-8") for path in site.rglob("*.html")}
    words = {name: len(OpenText(page).text.split()) for name, page in pages.items()}
    assert words.keys() >= set(PAGES)
    assert {name: count for name, count in words.items() if not 20 < count <= 1200} == {}


def test_no_caption_names_a_row_by_a_place_that_sorting_changes(site):
    pages = "".join((site / path).read_text("utf-8") for path in PAGES)
    captions = re.findall(r'<figcaption id="caption-.*?</figcaption>', pages, re.DOTALL)
    by_place = r"\b(first|second|last|top|bottom|next|previous) (\w+ )?rows?\b|rows? (above|below)"
    assert len(captions) > 50
    assert [caption for caption in captions if re.search(by_place, caption)] == []


def test_each_card_of_the_overview_answers_in_one_sentence(site):
    overview = (site / "overview.html").read_text("utf-8")
    answers = [Markup(a).striptags() for a in re.findall('"answer">(.*?)</p>', overview, re.DOTALL)]
    assert len(answers) == len(STUDIES)
    assert [answer for answer in answers if ". " in answer or answer[-1] != "."] == []
    assert "Other studies" not in overview


def test_no_page_is_heavy(site):
    assert max((site / path).stat().st_size for path in PAGES) < 1_500_000


@pytest.mark.parametrize(("path", "scheme", "size"), LOOKS)
def test_no_serious_accessibility_violation(one_tab, path, scheme, size):
    axe = TOOLS / "axe-core/axe.min.js"
    need("browser", axe.exists(), "axe-core is not installed: run npm ci in .ci")
    one_tab.page.emulate_media(color_scheme=scheme)
    one_tab.open(path, size).unfold().page.add_script_tag(path=axe)
    found = one_tab.run("axe.run({resultTypes: ['violations']}).then(all => all.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"][:200]) for each in serious] == []


def test_the_html_validates(site):
    validator = TOOLS / "vnu-jar/build/dist/vnu.jar"
    need("browser", validator.exists() and shutil.which("java"), "needs Java, and npm ci in .ci")
    briefly = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    line = ["java", "-Xss8m", *briefly, "-jar", validator, "--errors-only"]
    run = subprocess.run([*line, *(site / path for path in PAGES)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[:3000]
