"""The cache: damaged entries, and its bound."""

import os
import subprocess
import sys

import pytest
from support import EXAMPLE, tree

from truescore.render.environment import template_environment

# Takes the named downloads into use, and ends when its input does.
USER = """
import sys
from truescore.core.cache import cache_folder
for name in sys.argv[1:]:
    cache_folder(*name.split("/"))
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUESCORE_CACHE", str(tmp_path / "cache"))
    template_environment.cache_clear()
    return tmp_path / "cache"


def fill(cache, *names):
    """Files of 0.1 MB each, the first used longest ago."""
    for age, name in enumerate(names):
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).write_bytes(bytes(100_000))
        os.utime(cache / name, (age, age))


def user(*places, megabytes):
    line, own = [sys.executable, "-c", USER, *places], {"TRUESCORE_CACHE_MB": str(megabytes)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(line, env=os.environ | own, **pipes)
    process.stdout.readline()
    return process


def held(cache):
    return {name for name, content in tree(cache).items() if len(content) == 100_000}


def test_figures_and_templates_that_are_cut_short_are_made_again(cli, cache, tmp_path):
    cli("report", EXAMPLE, "-o", tmp_path / "first")
    sound = tree(cache / "render")
    assert any(b"<svg" in content for content in sound.values())
    assert any(b"j2" in content for content in sound.values())
    for name, content in sound.items():
        (cache / "render" / name).write_bytes(content[: len(content) // 2])
    template_environment.cache_clear()
    assert cli("report", EXAMPLE, "-o", tmp_path / "second").status == 0
    assert tree(tmp_path / "second") == tree(tmp_path / "first")
    assert all(len(now) > 0.9 * len(sound[name]) for name, now in tree(cache / "render").items())


def test_what_was_used_longest_ago_goes_first_from_every_area(cache):
    old = ["hub/org/set/1/a", "urls/sum/b", "render/c", "datasets/d"]
    fill(cache, "someone's/file", "hub/org/set/2/used", *old, "urls/newer/e")
    user("hub/org/set/2", megabytes=0.25).communicate()
    assert held(cache) == {"someone's/file", "hub/org/set/2/used", "urls/newer/e"}
    assert not (cache / "hub/org/set/1").exists()
    user("render/other", megabytes=0.15).communicate()
    assert held(cache) == {"someone's/file", "hub/org/set/2/used"}


def test_what_a_running_build_uses_is_spared_until_it_dies(cache):
    fill(cache, "urls/theirs/a", "urls/ours/b", "urls/idle/c")
    with user("urls/theirs", megabytes=0) as running:
        user("urls/ours", megabytes=0).communicate()
        assert held(cache) == {"urls/theirs/a", "urls/ours/b"}
        running.kill()
    user("render/other", megabytes=0).communicate()
    assert held(cache) == set()
    assert not list(cache.rglob("*.lease"))


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_content_that_a_used_revision_links_to_is_spared(cache):
    fill(cache, "hub/set/blobs/used", "hub/set/blobs/idle")
    for revision in ("used", "idle"):
        (cache / "hub/set/snapshots" / revision).mkdir(parents=True)
        (cache / "hub/set/snapshots" / revision / "a").symlink_to(f"../../blobs/{revision}")
    user("hub/set/snapshots/used", megabytes=0).communicate()
    assert held(cache) == {"hub/set/blobs/used", "hub/set/snapshots/used/a"}
    assert not (cache / "hub/set/snapshots/idle").exists()


def test_a_bound_that_is_no_number_is_refused(cli, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUESCORE_CACHE_MB", "2GB")
    run = cli("report", EXAMPLE, "-o", tmp_path / "out")
    assert (run.status, "TRUESCORE_CACHE_MB is '2GB'" in run.err) == (2, True)
