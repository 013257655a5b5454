"""Write a commented study folder from the data, for an author to edit."""

import json
import os
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Template

from truescore.errors import InputError
from truescore.publish.study import STUDY_FORMAT
from truescore.readers.addresses import is_remote
from truescore.render.labels import templates_folder
from truescore.render.values import quotable_values
from truescore.results import LeaderboardResults

FILES = ("study.toml", "article.md")


def refuse_existing(folder: Path) -> None:
    for name in (*FILES, "results.json"):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name}: a study needs this name, and it is taken. Give another -o."
            )


def write_study(
    folder: Path, sources: Sequence[str], options: Mapping[str, object], results: LeaderboardResults
) -> None:
    """`options` are those that the author gave; the rest are written as comments."""
    # Weights are written out, so that the study builds where their file is absent.
    given = {**options, **({"weights": results.settings.weights} if "weights" in options else {})}

    def setting(key: str, example: object) -> str:
        return f"{key} = {_toml(given[key])}" if key in given else f"# {key} = {_toml(example)}"

    context = {
        "r": results,
        "version": STUDY_FORMAT,
        # Addresses come from the results, where their revisions are pinned.
        "source": [
            *results.provenance.remote,
            *(_relative(s, folder) for s in sources if not is_remote(s)),
        ],
        "setting": setting,
        "toml": _toml,
        "comment": lambda text: textwrap.fill(
            text, 96, initial_indent="# ", subsequent_indent="#   "
        ),
        "names": [name for name in quotable_values(results) if ":" not in name],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        text = (templates_folder() / "init" / f"{name}.j2").read_text(encoding="utf-8")
        template = Template(text, trim_blocks=True, keep_trailing_newline=True)
        (folder / name).write_text(template.render(context), encoding="utf-8")


def _relative(path: str, folder: Path) -> str:
    return Path(os.path.relpath(Path(path).expanduser().absolute(), folder.resolve())).as_posix()


def _toml(value: object) -> str:
    """For strings, numbers, booleans and lists of them, JSON is TOML."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(v)}" for key, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
