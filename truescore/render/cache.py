"""Keep what is slow to make between builds: compiled templates, and cards for social sites."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from truescore.core.disk import cache_folder, write_whole
from truescore.render.labels import templates_folder

_MOST_ENTRIES = 2000


def recall(key: str) -> bytes | None:
    """What was kept under `key`, unless it is absent or damaged."""
    with suppress(OSError):
        checksum, _, content = _path(key).read_bytes().partition(b"\n")
        if checksum == _checksum(content):
            with suppress(OSError):
                os.utime(_path(key))  # so that it counts as used
            return content
    return None


def keep(key: str, content: bytes) -> bytes:
    with suppress(OSError):  # a cache that cannot be written only costs time
        write_whole(_path(key), _checksum(content) + b"\n" + content)
        _trim(_path(key).parent)
    return content


def cached(key: str, make: Callable[[], bytes]) -> bytes:
    return recall(key) or keep(key, make())


@cache  # once in a process
def _trim(folder: Path) -> None:
    """Remove the entries that were used longest ago."""
    for entry in sorted(folder.glob("?" * 64), key=os.path.getmtime)[:-_MOST_ENTRIES]:
        entry.unlink(missing_ok=True)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _path(key: str) -> Path:
    return cache_folder("render", hashlib.sha256(f"{_code_digest()} {key}".encode()).hexdigest())


@cache
def _code_digest() -> str:
    """Any change to the code, the labels or its libraries makes every entry stale."""
    sources = sorted(
        [*Path(__file__).parents[1].rglob("*.py"), *templates_folder().rglob("*.toml")]
    )
    versions = " ".join(map(metadata.version, ("matplotlib", "jinja2")))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + versions.encode()).hexdigest()
