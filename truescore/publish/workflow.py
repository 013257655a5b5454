"""Write a workflow that publishes a site on GitHub Pages from an author's own repository."""

import json
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Template

from truescore.core.errors import InputError
from truescore.core.progress import notice
from truescore.render.labels import templates_folder

_WORKFLOW = Path(".github/workflows/pages.yml")


def refuse_existing_workflow(study: Path) -> None:
    if (file := _repository_of(study) / _WORKFLOW).exists():
        raise InputError(f"{file}: this workflow exists. Move it away, or leave out --workflow.")


def write_workflow(study: Path) -> None:
    """Write it in the repository that holds the folder `study`, and say what remains to do."""
    refuse_existing_workflow(study)
    root, requirement = _repository_of(study), _installed_from()
    studies = study.resolve().relative_to(root).parent.as_posix()
    template = Template((templates_folder() / "init/pages.yml.j2").read_text(encoding="utf-8"))
    (root / _WORKFLOW).parent.mkdir(parents=True, exist_ok=True)
    text = template.render(requirement=requirement, studies=studies)
    (root / _WORKFLOW).write_text(text + "\n", encoding="utf-8")
    notice(f"Wrote {root / _WORKFLOW}. Set the repository's Pages source to 'GitHub Actions'.")
    if requirement:
        notice(f"It builds the site with {requirement}, so commit each study's results.json.")
    else:
        notice(
            "It publishes site/ as you commit it, at the top of the repository, because this "
            "truescore was not installed from an https git address that a runner could install."
        )


def _repository_of(study: Path) -> Path:
    """The top of the git repository around `study`, or else the working folder."""
    study = study.resolve()
    found = (folder for folder in (study, *study.parents) if (folder / ".git").exists())
    root = next(found, Path.cwd().resolve())
    if not study.is_relative_to(root):
        raise InputError(f"--workflow: {study} is in no git repository. Give -o a folder in yours.")
    return root


def _installed_from() -> str | None:
    """The git address and commit that pip recorded for this installation (PEP 610)."""
    with suppress(metadata.PackageNotFoundError):
        record = metadata.distribution("truescore-methods").read_text("direct_url.json")
        origin = json.loads(record or "{}")
        address, version = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
        # An address that holds a login is private, and the login must not be committed.
        if address.scheme == "https" and version.get("vcs") == "git" and not address.username:
            return f"git+{address.geturl()}@{version['commit_id']}"
    return None
