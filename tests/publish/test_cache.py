"""The cache: damaged entries, and its bound."""

import os

import pytest
from support import EXAMPLE, tree

from truescore.render import cache as rendered
from truescore.render.environment import template_environment


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUESCORE_CACHE", str(tmp_path / "cache"))
    template_environment.cache_clear()
    return tmp_path / "cache"


def test_templates_that_are_cut_short_are_made_again(cli, cache, tmp_path):
    cli("report", EXAMPLE, "-o", tmp_path / "first")
    sound = tree(cache / "render")
    assert any(b"j2" in content for content in sound.values())
    for name, content in sound.items():
        (cache / "render" / name).write_bytes(content[: len(content) // 2])
    template_environment.cache_clear()
    assert cli("report", EXAMPLE, "-o", tmp_path / "second").status == 0
    assert tree(tmp_path / "second") == tree(tmp_path / "first")
    assert all(len(now) > 0.9 * len(sound[name]) for name, now in tree(cache / "render").items())


def test_the_rendered_parts_that_were_used_longest_ago_go_first(cache, monkeypatch):
    monkeypatch.setattr(rendered, "_MOST_ENTRIES", 3)
    for age, key in enumerate("abcd"):
        rendered.keep(key, b"part")
        os.utime(rendered._path(key), (age, age))
    (cache / "render/someone's file").touch()
    assert rendered.recall("a")
    rendered._trim.cache_clear()  # as in a new process
    rendered.keep("e", b"part")
    assert [key for key in "abcde" if rendered.recall(key)] == ["a", "d", "e"]
    assert (cache / "render/someone's file").exists()
