"""Where downloads and rendered parts are kept between runs. All of it is safe to delete."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(*parts: str) -> Path:
    """A place under `$TRUESCORE_CACHE`, or else under the platform's folder for caches."""
    return Path(os.environ.get("TRUESCORE_CACHE") or user_cache_path("truescore")).joinpath(*parts)


def write_whole(path: Path, content: bytes) -> None:
    """Write so that a reader finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".truescore-") as scratch:
        partial = Path(scratch) / path.name
        partial.write_bytes(content)
        partial.replace(path)
