"""Put a finished build in place: all of it or none, and never over someone else's file."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from truescore.core.errors import InputError
from truescore.core.manifest import MANIFEST, dump_manifest, read_manifest
from truescore.core.progress import notice


def swap_in(files: Mapping[str, bytes], target: Path) -> None:
    """The manifest lists what truescore wrote; only those files are ever replaced or removed."""
    if target.exists() and not target.is_dir():
        raise InputError(f"{target}: this is a file. Give -o a folder.")
    written = read_manifest(target)
    digests = {name: _digest(content) for name, content in files.items()}
    files = {**files, MANIFEST: dump_manifest(digests)}
    digests[MANIFEST] = _digest(files[MANIFEST])
    present = {name: _digest_on_disk(target, name) for name in {*written, *files}}

    changed = {name: files[name] for name in files if present[name] != digests[name]}
    stale = [name for name in written if name not in files and present[name] == written[name]]
    for name in [name for name in changed if present[name] and name != MANIFEST]:
        if name not in written:
            raise InputError(
                f"{target / name}: truescore did not write this file, and will not replace it. "
                "Move it, or give -o another folder."
            )
        if present[name] != written[name]:
            kept = f"{name}.edited-{str(present[name])[:8]}"
            changed[kept] = (target / name).read_bytes()
            notice(f"{target / name} was edited by hand; that version is kept as {kept}.")

    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    inside = target.is_mount() or (target.exists() and not os.access(target.parent, os.W_OK))
    with tempfile.TemporaryDirectory(
        dir=target if inside else target.parent, prefix=".truescore-"
    ) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, content in changed.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        if target.exists():
            _exchange(list(changed), stale, new, old, target)
        else:
            new.rename(target)
    for name in stale:
        if name.endswith("/index.html"):
            notice(f"Removed the page {name}, which this build does not include.")


def _exchange(changed: list[str], stale: list[str], new: Path, old: Path, target: Path) -> None:
    """Each file is replaced atomically, and any failure or interrupt puts the old ones back."""
    for name in (*changed, *stale):
        if (target / name).exists():
            (old / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(target / name, old / name)
    touched = []
    try:
        for name in stale:
            touched.append(name)
            (target / name).unlink()
        for name in changed:
            touched.append(name)
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).replace(target / name)
    except BaseException:
        for name in touched:
            if (old / name).exists():
                shutil.move(old / name, target / name)
            else:
                (target / name).unlink(missing_ok=True)
        raise
    finally:
        for name in touched:
            for folder in PurePosixPath(name).parents[:-1]:
                with suppress(OSError):  # only an empty folder goes
                    (target / folder).rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _digest_on_disk(target: Path, name: str) -> str | None:
    path = target / name
    blocked = [p for p in PurePosixPath(name).parents[:-1] if (target / p).is_file()]
    if path.is_dir() or blocked:
        raise InputError(
            f"{target / blocked[0] if blocked else path}: this is in the way of the report's "
            f"{name}. Move it, or give -o another folder."
        )
    return _digest(path.read_bytes()) if path.exists() else None
