"""The Pages workflow that `init --workflow` writes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT, need

from truescore.publish.workflow import write_workflow

WORKFLOW = Path(".github/workflows/pages.yml")
PUBLIC = "https://example.org/team/truescore.git"


@pytest.fixture
def installed_from(project, tmp_path, monkeypatch):
    """Leave the record that pip leaves of an installation from git."""

    def install(url):
        record = tmp_path / "packages/truescore_methods-0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text("Name: truescore-methods\nVersion: 0\n")
        origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "a" * 40}}
        (record / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(record.parent)

    Path(".git").mkdir()
    return install


def steps(file=WORKFLOW):
    return yaml.safe_load(file.read_text())["jobs"]["publish"]["steps"]


def test_its_build_step_works_without_the_data(installed_from, project, monkeypatch):
    installed_from(PUBLIC)
    project("build", "-o", "preview")
    with monkeypatch.context() as patch:
        patch.chdir("studies")
        write_workflow(Path("mine"))
    Path("data.csv").unlink()
    install, build = (step for step in steps() if "run" in step)
    assert install["env"] == {"TRUESCORE": f"git+{PUBLIC}@{'a' * 40}"}
    script = f'truescore() {{ "{sys.executable}" -m truescore "$@"; }}; {build["run"]}'
    own = build["env"] | {"ADDRESS": "https://example.org/lab"}
    subprocess.run(["sh", "-c", script], env=os.environ | own, check=True)
    assert "https://example.org/lab/mine/card.png" in Path("site/index.html").read_text("utf-8")
    ours = {step["uses"] for step in steps(ROOT / WORKFLOW) if "uses" in step}
    assert {step["uses"] for step in steps() if "uses" in step} == ours


@pytest.mark.parametrize("url", ["file:///clone", "https://secret@example.org/private.git"])
def test_with_no_public_address_the_committed_site_is_published(installed_from, url, project):
    installed_from(url)
    run = project("init", "data.csv", "-o", "studies/public", "--workflow")
    assert "publishes site/ as you commit it" in run.err
    assert not any(word in WORKFLOW.read_text() for word in ("pip install", "secret", "clone"))
    run = project("init", "data.csv", "-o", "studies/third", "--workflow")
    assert (run.status, "this workflow exists" in run.err) == (2, True)
    assert not Path("studies/third").exists()


@pytest.mark.parametrize("url", [PUBLIC, "file:///clone"])
def test_actionlint_accepts_it(installed_from, url):
    need("actionlint", shutil.which("actionlint"), "actionlint is not installed")
    installed_from(url)
    write_workflow(Path("studies/mine"))
    run = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
