"""The list of files that truescore wrote into a folder. Only those are ever replaced."""

import json
from collections.abc import Mapping
from pathlib import Path

from truescore.core.errors import InputError

MANIFEST = ".truescore.json"


def dump_manifest(digests: Mapping[str, str]) -> bytes:
    return json.dumps({"files": dict(sorted(digests.items()))}, indent=0).encode() + b"\n"


def read_manifest(folder: Path) -> dict[str, str]:
    """Each file's path from `folder`, and its SHA-256."""
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        listed = json.loads(path.read_bytes())["files"].items()
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path}: the list of files that truescore wrote is damaged. Restore it, or build "
            "into an empty folder."
        ) from None
    root = folder.resolve()
    return {name: sha for name, sha in listed if (folder / name).resolve().is_relative_to(root)}
