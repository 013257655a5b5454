"""What each release stored opens whole: studies, `site.toml`, and results with no data.

tests/store_formats.py adds a release.
"""

import csv
import json
import shutil
import tomllib
from functools import cache

import pytest
from support import EXAMPLE, ROOT, Document

import truescore
from truescore.kinds import REGISTRY
from truescore.publish.migration import from_format_1

FIRST, SECOND = ROOT / "tests/formats/1", ROOT / "tests/formats/aad0cf3"
STUDIES = sorted(path.parent.name for path in SECOND.glob("*/study.toml"))
SAVED = sorted(FIRST.parent.glob("*/*/results.json"))
WITH_OUTPUT = sorted(path.parent for path in FIRST.parent.glob("*/*/tables.json"))
SENTENCES = {("excluded", "reason"), ("settings", "design")}  # columns that may be reworded


@pytest.fixture(scope="module")
def site_of(tmp_path_factory):
    """A release's site, with every section shown."""
    from truescore.cli import main

    @cache
    def build(release):
        folder = tmp_path_factory.mktemp("formats")
        studies = shutil.copytree(release, folder / "studies")
        if release == SECOND:
            (studies / "site.toml").unlink()  # it leaves sections out
        with pytest.raises(SystemExit) as stopped:
            main(["build", str(studies), "-o", str(folder / "site"), "--strict"])
        assert not stopped.value.code
        return folder / "site"

    return build


@pytest.fixture
def site(site_of):
    return site_of(SECOND)


def short(study):
    return f"{study.parent.name}/{study.name}"


def columns(lines):
    return {name: list(map(parsed, cells)) for name, *cells in zip(*csv.reader(lines), strict=True)}


def parsed(cell):
    try:
        return float(f"{float(cell):.12g}")
    except ValueError:
        return cell


def sections(page):
    return {found.get("id") for tag, found in Document(page).elements if tag in ("section", "div")}


@pytest.mark.parametrize("study", WITH_OUTPUT, ids=short)
def test_saved_results_give_the_tables_that_their_release_wrote(study, site_of):
    built = site_of(study.parent) / study.name
    for table, lines in json.loads((study / "tables.json").read_bytes()).items():
        today = columns((built / f"tables/{table}.csv").read_text("utf-8").splitlines())
        for column, cells in columns(lines).items():
            assert column in today, table
            if (table, column) not in SENTENCES:
                assert today[column] == cells, (table, column)


@pytest.mark.parametrize("study", WITH_OUTPUT, ids=short)
def test_prose_quotes_the_values_that_its_release_did(study, site_of):
    text = Document(site_of(study.parent) / study.name / "index.html").text
    quoted = (study / "quoted.txt").read_text("utf-8").splitlines()
    assert [line for line in quoted if f" {' '.join(line.split())} " not in text] == []


def test_the_prose_and_credits_of_a_stored_study_reach_its_page(site):
    text = Document(site / "leaderboard/index.html").text
    for phrase in (
        *("Four simulated judges", "The evaluation team", "own truth."),
        *("A typing error.", "A section of the author"),
        *("a made-up paper", "Made-up scores by subset", "They are made up."),
        *json.loads((SECOND / "leaderboard/changes.json").read_bytes())["lines"],
    ):
        assert phrase in text


def test_a_stored_site_toml_is_honoured_in_every_key(cli, site, tmp_path):
    studies, out = shutil.copytree(SECOND, tmp_path / "studies"), tmp_path / "site"
    run = cli("build", studies, "-o", out, "--strict")
    assert (run.status, "overrides no template" in run.err) == (0, False), run.err
    keys = tomllib.loads((SECOND / "site.toml").read_text("utf-8"))
    for study in STUDIES:
        assert sections(site / study / "index.html") & set(keys["leave_out"])
        shown = sections(out / study / "index.html")
        assert ("limits" in shown, shown & set(keys["leave_out"])) == (True, set())
        tables = [{p.name for p in (each / study / "tables").iterdir()} for each in (site, out)]
        assert tables[0] == tables[1]
    html = (out / "cost/index.html").read_text("utf-8")
    for part in (
        *(
            "Evaluation notes",
            "The platform team",
            "2026",
        ),
        *(f"{keys['base_url']}/cost/", "letter-spacing: 0.0123em", "word-spacing: 0.0456em"),
        *('<meta name="team"', "Onward to the team", "Questions go to the evaluation team."),
    ):
        assert part in html
    # The site's own footer takes the place of the link to its repository.
    (studies / "site.toml").write_text(f'repository = "{keys["repository"]}"')
    assert cli("build", studies / "comparison", "-o", tmp_path / "one").status == 0
    assert f'href="{keys["repository"]}"' in (tmp_path / "one/index.html").read_text("utf-8")
    assert keys["description"] in Document(out / "overview.html").text


@pytest.mark.parametrize("study", ["leaderboard", "ensemble"])
def test_the_first_releases_studies_build_and_are_called_stale(study, cli, tmp_path):
    run = cli("build", shutil.copytree(FIRST / study, tmp_path / "study"), "-o", tmp_path / "site")
    assert (run.status, "using the saved results" in run.err) == (0, True)
    assert "Stale results" in Document(tmp_path / "site/index.html").text


ONLY_OF_LATER_METHODS = (
    *("Bell and McCaffrey", "expanded percentiles", "as heavy as the heaviest", "post-strata"),
    *("score to expect", "retests only the leading"),
    *("by the judge’s scores is allowed for", "So the default adds a third test"),
    "Scores have 95% t intervals widened",
)


@pytest.mark.parametrize("study", STUDIES)
def test_a_page_claims_nothing_that_the_saved_method_did_not_do(study, site):
    text = Document(site / study / "index.html").text
    assert "Stale results" in text
    assert [claim for claim in ONLY_OF_LATER_METHODS if claim in text] == []
    # That release took Gaffke's test on skewed scores, and for the gate's bound on the loss.
    assert ("Gaffke" in text) == (study in ("cost", "comparison"))


def test_a_lead_is_not_said_to_survive_omissions_that_did_not_retest_it(site):
    text = Document(site / "corrected/index.html").text
    assert "None of these changes who is first, or whether" in text


def test_a_page_keeps_the_saved_methods_warnings_of_skew(site):
    assert "a skewness of up to 1.2" in Document(site / "leaderboard/index.html").text
    assert "too narrow: the scores’ skewness reaches 1.7" in Document(site / "cost/index.html").text


def test_a_lone_page_of_older_results_is_stale_and_names_their_conditions(tmp_path):
    stored = json.loads((SECOND / "cost/results.json").read_bytes())
    stored["settings"]["test"], stored["data"]["guard"]["source"] = "worst-case", "guessed"
    (tmp_path / "results.json").write_text(json.dumps(stored))
    text = Document(truescore.write_report(tmp_path, tmp_path / "out")).text
    assert ("Stale results" in text, "as heavy as the heaviest" in text) == (True, False)
    assert "only if no score lies far beyond those seen" in text
    fresh = truescore.write_report(truescore.analyse(EXAMPLE), tmp_path / "fresh")
    assert "Stale results" not in Document(fresh).text


def values(document):
    """Wherever they stand, since a migration may regroup and rename."""
    if isinstance(document, dict):
        document = list(document.values())
    if isinstance(document, list):
        return set().union(*map(values, document))
    return {document}


@pytest.mark.parametrize("path", SAVED, ids=lambda path: short(path.parent))
def test_every_stored_value_survives_migration(path, tmp_path):
    stored, opened = json.loads(path.read_bytes()), truescore.load(path)
    stored.pop("code", None)
    assert values(stored) - values(json.loads(opened.as_json())) == set()
    (tmp_path / "results.json").write_bytes(opened.as_json())
    assert truescore.load(tmp_path) == opened


def test_an_old_audits_flags_of_its_bounds_are_kept(tmp_path):
    stored = json.loads((SECOND / "ensemble/results.json").read_bytes())
    flag = {"name": "", "value": 4, "clear": True}
    stored["breaches"] += [flag | {"kind": kind} for kind in ("heavy_tail", "bound_exceeded")]
    (tmp_path / "results.json").write_text(json.dumps(stored))
    opened = json.loads(truescore.load(tmp_path).as_json())
    assert opened["assumptions"]["breaches"] == stored["breaches"]


def test_this_release_keeps_a_study_of_every_kind():
    saved = (FIRST.parent / truescore.__version__).glob("*/results.json")
    assert {truescore.load(path).kind for path in saved} == set(REGISTRY)


@pytest.mark.parametrize("study", STUDIES)
def test_the_method_of_old_results_is_known_only_by_the_released_fingerprint(study):
    stored = json.loads((SECOND / study / "results.json").read_bytes())
    assert from_format_1(stored)["method"] == 1
    assert from_format_1(stored | {"code": None})["method"] == 1  # computed outside a study
    assert from_format_1(stored | {"code": "0123456789abcdef"})["method"] is None


def test_the_first_releases_notes_are_given_topics():
    stored = json.loads((FIRST / "leaderboard/results.json").read_bytes())
    stored["provenance"]["notes"].append("2 rows were blank.")
    assert from_format_1(stored)["provenance"]["topics"] == ["reading", "limit"]
