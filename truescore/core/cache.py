"""Where downloads and rendered parts are kept between runs. All of it is safe to delete."""

import atexit
import os
import tempfile
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from truescore.core.cache_bound import BoundedCache, limit_in_bytes


def cache_folder(*parts: str) -> Path:
    """A place under `$TRUESCORE_CACHE`, or else under the platform's folder for caches.

    The place counts as in use until this process ends, when the cache is cut to its bound.
    """
    root = Path(os.environ.get("TRUESCORE_CACHE") or user_cache_path("truescore"))
    if parts:
        _bounded(root.absolute()).use(Path(*parts))
    return root.joinpath(*parts)


@cache
def _bounded(root: Path) -> BoundedCache:
    bounded = BoundedCache(root, limit_in_bytes())
    atexit.register(bounded.close)
    return bounded


def write_whole(path: Path, content: bytes) -> None:
    """Write so that a reader finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".truescore-") as scratch:
        partial = Path(scratch) / path.name
        partial.write_bytes(content)
        partial.replace(path)
