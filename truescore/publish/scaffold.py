"""Write a commented study folder from the data, for an author to edit."""

import os
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import tomlkit
from jinja2 import Template

from truescore.core.errors import InputError
from truescore.core.options import Declared, Options, declarations
from truescore.core.results import Analysis, ResultsOfData
from truescore.inputs.fetch.addresses import is_remote
from truescore.kinds import DEFAULT_KIND, kind_named
from truescore.publish.study import STUDY_FORMAT, Outline, pinned
from truescore.render.labels import templates_folder
from truescore.render.presentation import Credits

_MOST_NOTES = 6


def refuse_existing(folder: Path) -> None:
    for name in ("study.toml", "article.md", "results.json"):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name}: a study needs this name, and it is taken. Give another -o."
            )


def write_study(
    folder: Path,
    sources: Sequence[str],
    given: Collection[str],
    credits: Credits,
    results: ResultsOfData,
) -> None:
    """The options that the author has `given` are set; the rest are written as comments."""
    kind, read = kind_named(results.kind), results.provenance
    view = kind.view(results)
    # Addresses come from the results, where their revisions are pinned.
    source = [pinned(s, read.remote) if is_remote(s) else _relative(s, folder) for s in sources]
    lines = [
        _comment("A truescore study. To use a setting, remove the # before it."),
        _setting("format_version", STUDY_FORMAT),
        *([] if kind.name == DEFAULT_KIND else [_setting("kind", kind.name)]),
        "",
        _comment("The data, relative to this folder. When this file was written:"),
        *map(_comment, [*view.contents, *read.notes[:_MOST_NOTES]]),
        _setting("source", source),
    ]
    # Values come from the results too, so the study builds where a file of weights is absent.
    for group in (credits, Outline(), *results.options):
        lines += _group(group, given, view.example_options)

    prose = Template((templates_folder() / "init/article.md.j2").read_text(encoding="utf-8"))
    values = list(kind.article_of(Analysis(results), credits).values)
    by_name = dict.fromkeys(f"{name.partition(':')[0]}:NAME" for name in values if ":" in name)
    names = [*(name for name in values if ":" not in name), *by_name]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    article = prose.render(names=names, has_leader="leader" in names)
    (folder / "article.md").write_text(article + "\n", encoding="utf-8")


def _group(group: Options, given: Collection[str], examples: Mapping[str, object]) -> Iterator[str]:
    yield ""
    yield _comment(f"--- {(type(group).__doc__ or '').strip().splitlines()[0]}")
    for declared in declarations(type(group)):
        if declared.option.is_private:
            if getattr(group, declared.key):
                raise InputError(
                    f"a study is public, so it never shows text. Drop {declared.flag}."
                )
            continue
        yield _comment(declared.help)
        if declared.key in given:
            yield _setting(declared.key, getattr(group, declared.key))
        else:
            yield "# " + _setting(declared.key, examples.get(declared.key) or _example(declared))


def _example(declared: Declared) -> object:
    if declared.has_default:
        return declared.default
    if declared.option.example is not None:
        return declared.option.example
    words = declared.choices[:1] or declared.option.metavar.split()
    return words if declared.repeatable or words[1:] else words[0]


def _setting(key: str, value: object) -> str:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        value = table
    return tomlkit.dumps({key: value}).strip()


def _comment(text: str) -> str:
    return textwrap.fill(text, 96, initial_indent="## ", subsequent_indent="##   ")


def _relative(path: str, folder: Path) -> str:
    return Path(os.path.relpath(Path(path).expanduser().absolute(), folder.resolve())).as_posix()
