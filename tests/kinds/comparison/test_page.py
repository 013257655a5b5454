"""What the comparison says: its findings, its page and summary.md."""

from html.parser import HTMLParser

import markdown
import numpy as np
import pandas as pd
import pytest
from support import AWKWARD_NAMES, ROOT, Document, page_text, split, tree

import truescore
from truescore.compare import runs
from truescore.kinds.comparison.findings import find
from truescore.kinds.comparison.summary import as_markdown

HOSTILE = [
    *AWKWARD_NAMES,
    "@octocat #1 :smile:",
    "`tick` ``",
    "![x](http://x.test/y)",
    "www.x.test",
]
COSTS = np.random.default_rng(0).gamma(9, 0.001, (2, 400))


def sides(scores, **columns):
    return [pd.DataFrame({"example": range(len(s)), "score": s} | columns) for s in scores]


def crashed():
    baseline, candidate = sides(split(0, 30, 200), subset=["a"] * 190 + ["b"] * 10)
    return baseline, candidate[:190]


def blank_cost():
    baseline, candidate = sides(COSTS * 1000)
    return baseline, candidate.assign(score=candidate.score.mask(candidate.index == 0))


CASES = {
    "worse": (sides(split(12, 0, 200)), {}, ["worse", "flips"]),
    "worse, but within": (
        sides(split(12, 0, 2000)),
        {"margin": 0.02},
        ["worse-within-margin", "flips"],
    ),
    "identical": (sides(split(0, 0, 12)), {}, ["undecided", "open-loss", "identical"]),
    "constant costs": (
        sides(np.full((2, 40), 3.0)),
        {"lower_is_better": True, "margin": 1},
        ["undecided", "unbounded-loss", "identical"],
    ),
    "clusters": (
        sides(split(3, 2, 200), group=np.arange(200) // 20),
        {"cluster": "group", "margin": 0.02},
        ["undecided", "open-loss-past-margin", "flips"],
    ),
    "crashed": (crashed(), {}, ["absent-subsets", "better", "worse-subset"]),
    "blank cost": (
        blank_cost(),
        {"lower_is_better": True},
        ["no-failure-value", "shared-only", "changes"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_first_screen_and_page(case, tmp_path):
    frames, options, headlines = CASES[case]
    results = runs(*frames, **options)
    assert [each.case for each in find(results).headlines] == headlines
    text = page_text(results, tmp_path)
    assert "What this does not show" in text
    assert "compare.runs(baseline, candidate" in text


def test_a_gate_that_passes_over_a_worse_subset_does_not_say_no_loss_was_shown():
    scores = split(14, 0, 400)
    scores[0, -14:] = 0
    results = runs(*sides(scores, subset=["harmed"] * 40 + ["other"] * 360))
    assert find(results).gate.case == "passes-despite-subset"


def test_a_cost_under_one_is_no_percentage_and_decides_as_in_cents():
    def compare(factor):
        frames = [each.rename(columns={"score": "cost_usd"}) for each in sides(COSTS * factor)]
        return runs(*frames, score="cost_usd", lower_is_better=True, margin=0.002 * factor)

    dollars, cents = compare(1), compare(10_000)
    assert find(dollars).verdict.values["baseline"] == f"${COSTS[0].mean():.5f}"
    assert (dollars.decision, cents.decision) == ("within-margin", "within-margin")
    assert dollars.high * 10_000 == pytest.approx(cents.high, rel=1e-3)


class Rendered(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.code, self._tag = set(), set(), None
        self.feed(markdown.markdown(text, extensions=["tables"]))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._tag = tag

    def handle_endtag(self, tag):
        self._tag = None

    def handle_data(self, data):
        if self._tag == "code":
            self.code.add(data)


@pytest.mark.parametrize("name", HOSTILE)
def test_the_summary_keeps_a_name_plain(name):
    results = runs(*sides(split(20, 0, 60), model=name, subset=[name] * 30 + ["other"] * 30))
    text = as_markdown(results)
    shown = Rendered(text)
    assert name in shown.code
    table = {"table", "thead", "tbody", "tr", "th", "td"}
    assert shown.tags == {"h3", "p", "strong", "ul", "li", "code", *table}
    subset_rows = [line for line in text.splitlines() if line.startswith("|")][-3:]
    assert {row.count("|") for row in subset_rows} == {9}


def test_the_page_keeps_names_as_text(tmp_path):
    name = AWKWARD_NAMES[0]
    frames = sides(split(20, 0, 60), model=name, subset=[name] * 30 + ["other"] * 30)
    page = truescore.write_report(runs(*frames, unit=f"score={name}"), tmp_path)
    assert name not in page.read_text(encoding="utf-8")
    assert f"worse on the subset {name}" in Document(page).text


def test_a_study_builds_the_same_site_without_its_data(cli, tmp_path):
    files = []
    for side in ("baseline", "candidate"):
        files.append(tmp_path / f"{side}.csv")
        files[-1].write_bytes((ROOT / f"examples/simulated_{side}.csv").read_bytes())
    study = tmp_path / "studies/gate"
    # The candidate is given first, against the order of the names.
    assert cli("init", *files[::-1], "--kind", "comparison", "-o", study).status == 0
    assert cli("build", study, "-o", tmp_path / "with").status == 0
    assert cli("verify", study).status == 0
    assert truescore.load(study).decision == "better"
    for path in files:
        path.unlink()
    assert cli("build", study, "-o", tmp_path / "without").status == 0
    assert tree(tmp_path / "with") == tree(tmp_path / "without")


@pytest.mark.parametrize("names", [["a.csv", "b.csv"], ["main/out/log.csv", "pr/out/log.csv"]])
def test_swapped_sources_are_noticed_without_the_data(names, cli, tmp_path):
    study = tmp_path / "gate"
    for name, side in zip(names, ("baseline", "candidate"), strict=True):
        (study / name).parent.mkdir(parents=True, exist_ok=True)
        (study / name).write_bytes((ROOT / f"examples/simulated_{side}.csv").read_bytes())

    def build(sources):
        (study / "study.toml").write_text(f'kind = "comparison"\nsource = {sources}')
        return cli("build", study, "-o", tmp_path / "site")

    assert build(names).status == 0
    saved = truescore.load(study)
    assert [saved.baseline.source, saved.candidate.source] == names
    for name in names:
        (study / name).unlink()
    assert build(names).status == 0
    swapped = build(names[::-1])
    assert (swapped.status, "out of date (source changed)" in swapped.err) == (2, True)
