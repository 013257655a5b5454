"""A new kind of article needs a module, its templates and a line in the registry, and no more."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import pytest
from support import Document

from truescore.core.options import Option, Options
from truescore.core.results import Results
from truescore.kinds import REGISTRY, Entry, Kind
from truescore.render.article import Article, Finding
from truescore.render.tables.model import Column, Table

TEMPLATES = {
    "page.html.j2": """{% extends "layout.html.j2" %}
{% block title %}Sums of squares{% endblock %}
{% block body %}{% import "macros.html.j2" as m with context %}
{% call m.section("squares", "The squares") %}
{% call m.table("squares") %}Each square.{% endcall %}
{% endcall %}
{% endblock %}""",
    "words.html.j2": "{% macro total(found) %}They add up to {{ found.value }}.{% endmacro %}",
}


class Counting(Options):
    """How far to count."""

    up_to: Annotated[int, Option("N", "The last number.")] = 3


class Squares(Results):
    kind: Literal["squares"] = "squares"
    counting: Counting
    squares: list[int]


@dataclass(frozen=True)
class Total(Finding):
    wording = "squares/words.html.j2"
    value: int


def compute(_, chosen):
    counting = chosen[Counting]
    return Squares(counting=counting, squares=[n * n for n in range(1, counting.up_to + 1)])


def article(results, credits):
    cells = list(map(str, results.squares))
    columns = [Column("Square", cells), Column("Again", cells)]
    return Article(
        "squares/page.html.j2",
        tables={"squares": Table(data={"square": results.squares}, columns=columns)},
        values={"last": cells[-1]},
        headlines=[Total(sum(results.squares))],
        template_folders=(Path("own").absolute(),),
    )


KIND = Kind("squares", (Counting,), Squares, None, compute, article)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(REGISTRY, "squares", Entry(__name__))
    files = {f"own/squares/{name}": text for name, text in TEMPLATES.items()}
    files["studies/sums/study.toml"] = 'kind = "squares"\nup_to = 4\n'
    files["studies/sums/article.md"] = "The last is {{ last }}."
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return Path("studies/sums")


def test_it_is_built_rendered_and_verified(study, cli):
    assert "sums: computed" in cli("build").err
    assert "They add up to 30. The last is 16." in Document("site/index.html").text
    assert "They add up to 30." in Document("site/overview.html").text
    assert Path("site/sums/tables/squares.csv").read_text() == "square\n1\n4\n9\n16\n"
    run = cli("build")
    assert ("using the saved results" in run.err, "stale" in run.err) == (True, False)
    assert cli("verify").status == 0

    saved = json.loads((study / "results.json").read_bytes())
    (study / "results.json").write_text(json.dumps(saved | {"squares": [1, 4, 9, 15]}))
    run = cli("verify")
    assert (run.status, "squares[3]: saved 15, recomputed 16" in run.out) == (1, True)
