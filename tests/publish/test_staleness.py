"""Results follow the code that decides their numbers, and not the machine's float noise."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import CANDIDATES, EXAMPLE, ROOT, Document, tree

from truescore.kinds import REGISTRY, kind_named
from truescore.publish.fingerprint import fingerprint

SAVED = Path("studies/mine/results.json")
STATISTIC = "truescore/stats/multiplicity.py"
ANALYSIS = '''
from functools import partial
from math import floor as rounded
from . import helpers
from .helpers import Steps

LEVEL: float = 0.95

def _analyse(x):
    return x + 1

def _draw(x):
    return "red"

STEPS = Steps(analyse=_analyse, draw=_draw)

def compute(x: float, how="holm"):
    """Says what it does."""
    from .helpers import late
    if x < 0:
        raise ValueError("negative")
    note = f"It held {x} examples", "Some were left out."
    return rounded(helpers.scale(STEPS.analyse(x)) * LEVEL), late(), note, f"{x:.{LEVEL}f}"  # why
'''
HELPERS = """
from collections import namedtuple
Steps = namedtuple("Steps", "analyse draw")
def scale(x): return 2 * x
def late(): return 3
def for_another_kind(): return 4
"""


def fingerprint_of(folder, monkeypatch, old="", new=""):
    """Of a small package, after one replacement in its source."""
    (folder / "sample").mkdir(parents=True)
    for name, text in {"__init__": "", "analysis": ANALYSIS, "helpers": HELPERS}.items():
        (folder / f"sample/{name}.py").write_text(text.replace(old, new))
    with monkeypatch.context() as patch:
        patch.syspath_prepend(folder)
        try:
            return fingerprint(__import__("sample.analysis").analysis.compute)
        finally:
            for name in ("sample", "sample.analysis", "sample.helpers"):
                del sys.modules[name]


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("0.95", "0.9", True),
        ("2 * x", "3 * x", True),
        ("return 3", "return 5", True),
        ("x + 1", "x - 1", True),
        ("x < 0", "x <= 0", True),
        ('"holm"', '"bh"', True),
        ("floor as", "ceil as", True),
        ("}f}", "}g}", True),
        ("# why", "# why not", False),
        ('"""Says what it does."""', "", False),
        ("x: float", "x: int", False),
        ('"negative"', '"below zero", x', False),
        ("It held {x} examples", "There were {x:,} rows", False),
        ("Some were left out.", "A few are missing.", False),
        ('"red"', '"blue"', False),
        ("return 4", "return 5", False),
        ("2 * x", "(2\n * x)", False),
    ],
)
def test_the_fingerprint_follows_only_what_decides_numbers(old, new, counts, tmp_path, monkeypatch):
    assert old in ANALYSIS + HELPERS
    before = fingerprint_of(tmp_path / "before", monkeypatch)
    assert (fingerprint_of(tmp_path / "after", monkeypatch, old, new) != before) == counts


def test_the_fingerprint_is_the_same_on_every_python(tmp_path, monkeypatch):
    """The value is from Python 3.11, 3.12 and 3.13. A change makes all saved results stale."""
    assert fingerprint_of(tmp_path, monkeypatch) == "5a0f34c2f108f52a"


@pytest.fixture
def copy(tmp_path):
    """Run Python with a copy of the package, laid out as in a wheel."""
    folder, junk = tmp_path / "installed", shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "truescore", folder / "truescore", ignore=junk)
    shutil.copytree(ROOT / "templates", folder / "truescore/templates")

    def run(*arguments):
        own = os.environ | {"PYTHONPATH": str(folder)}
        line = [sys.executable, "-P", *arguments]
        return subprocess.run(line, env=own, capture_output=True, text=True, check=True)

    return folder, run


def append(file, text):
    file.write_text(file.read_text("utf-8") + text, "utf-8")


def test_one_kinds_code_is_not_in_anothers_fingerprint(copy):
    folder, run = copy
    append(folder / "truescore/kinds/ensemble/analysis/audit.py", "\nabs(1)\n")
    append(folder / "truescore/kinds/leaderboard/tables.py", "\nabs(1)\n")
    show = """
from truescore.kinds import REGISTRY, kind_named
from truescore.publish.fingerprint import fingerprint
print(*(fingerprint(kind_named(name).compute) for name in REGISTRY))"""
    theirs = dict(zip(REGISTRY, run("-c", show).stdout.split(), strict=True))
    changed = {name for name in REGISTRY if theirs[name] != fingerprint(kind_named(name).compute)}
    assert changed - {"validation"} == {"ensemble"}  # which validates the audit too


def test_a_changed_statistic_is_recomputed_or_named_as_stale(project, copy):
    folder, run = copy
    project("build")
    before = json.loads(SAVED.read_bytes())
    append(folder / STATISTIC, "\ndef holm(p):\n    return np.asarray(p)\n")

    Path("data.csv").rename("away.csv")
    assert "They are stale" in run("-m", "truescore", "build").stderr
    assert all("Stale results" in Document(page).text for page in Path("site").rglob("*.html"))
    assert json.loads(SAVED.read_bytes()) == before

    Path("away.csv").rename("data.csv")
    assert "mine: computed" in run("-m", "truescore", "build").stderr
    assert "Stale results" not in Document("site/index.html").text
    assert json.loads(SAVED.read_bytes())["pairs"]["p_adjusted"] != before["pairs"]["p_adjusted"]


def test_a_stale_simulation_is_not_run_again_unasked(cli, tmp_path):
    study = shutil.copytree(ROOT / "studies/validation", tmp_path / "study")
    saved = json.loads((study / "results.json").read_bytes()) | {"code": "other"}
    (study / "results.json").write_text(json.dumps(saved))
    run = cli("build", study, "-o", tmp_path / "site", "--strict")
    assert (run.status, "--refresh to simulate again" in run.err) == (0, True)
    assert "Stale results" in Document(tmp_path / "site/index.html").text


def test_another_processor_changes_no_file_but_new_data_does(cli, tmp_path, monkeypatch):
    from numpy._core._multiarray_umath import __cpu_dispatch__

    monkeypatch.chdir(tmp_path)
    Path("clone").mkdir()
    shutil.copy(EXAMPLE, "data.csv")
    cli("init", "data.csv", "-o", "clone/studies/unsaved")
    assert cli("init", CANDIDATES, "--kind", "ensemble", "-o", "clone/studies/saved").status == 0
    unsaved = Path("clone/studies/unsaved/study.toml")
    unsaved.write_text("save_results = false\n" + unsaved.read_text())
    build = ["build", "clone/studies", "-o", "clone/site", "--refresh"]
    assert cli(*build).status == 0
    committed = tree("clone")

    other = os.environ | {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
        "TRUESCORE_CACHE": str(tmp_path / "cache"),
    }
    for line in (build, ["build", unsaved, "-o", "afresh"]):
        subprocess.run([sys.executable, "-m", "truescore", *line], env=other, check=True)
    assert tree("clone") == committed

    Path("data.csv").write_text(EXAMPLE.read_text().replace("\n1,chat,1", "\n1,chat,0"))
    cli(*build)
    table = "site/unsaved/tables/pairs.csv"
    assert tree("clone")[table] != committed[table]
    if tree("afresh")["unsaved/results.json"] == committed["site/unsaved/results.json"]:
        pytest.skip("these settings make no float noise on this processor")
