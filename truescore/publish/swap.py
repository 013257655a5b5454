"""Put a finished build in place: all of it or none, and never over someone else's file."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from truescore.core.errors import InputError
from truescore.core.manifest import MANIFEST, dump_manifest, read_manifest
from truescore.core.progress import notice
from truescore.publish.journal import Exchange, Step, digest
from truescore.publish.lock import locked


def swap_in(files: Mapping[str, bytes], target: Path) -> None:
    """The manifest lists what truescore wrote; only those files are ever replaced or removed."""
    with _sole_writer(target) as exchange:
        steps, contents = _plan(files, target)
        exchange.carry_out(steps, contents)
    for step in steps:
        if step.copy_of:
            notice(
                f"{target / step.copy_of} was edited by hand; that version is kept as {step.name}."
            )
        elif step.after is None and step.name.endswith("/index.html"):
            notice(f"Removed the page {step.name}, which this build does not include.")


def recover(target: Path) -> None:
    """Make `target` whole, if a build was killed while writing it."""
    if target.is_dir():
        with _sole_writer(target):
            pass


@contextmanager
def _sole_writer(target: Path) -> Iterator[Exchange]:
    if target.exists() and not target.is_dir():
        raise InputError(f"{target}: this is a file. Give -o a folder.")
    folder = target.resolve()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        inside = folder.is_mount() or (folder.exists() and not os.access(folder.parent, os.W_OK))
        beside = folder if inside else folder.parent
        stem = f".truescore-{digest(os.fsencode(folder.name))[:12]}"
        with locked(beside / f"{stem}.lock", f"Waiting for another build to finish with {target}."):
            exchange = Exchange(folder, beside / f"{stem}.swap")
            if done := exchange.recover():
                notice(f"An earlier build was stopped while writing {target}; {done}.")
            yield exchange
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = "the disk is full. Make room, and build again"
            raise OSError(error.errno, message, str(target)) from None
        raise


def _plan(files: Mapping[str, bytes], target: Path) -> tuple[list[Step], dict[str, bytes]]:
    """The steps that make `target` hold `files`, and the content of each file to write."""
    written = read_manifest(target)
    digests = {name: digest(content) for name, content in files.items()}
    files = {**files, MANIFEST: dump_manifest(digests)}
    digests[MANIFEST] = digest(files[MANIFEST])
    present = {name: _digest_on_disk(target, name) for name in {*written, *files}}

    contents = {name: files[name] for name in files if present[name] != digests[name]}
    replacements = [Step(name, present[name], digests[name]) for name in contents]
    removals = [
        Step(name, present[name], None)
        for name in written
        if name not in files and present[name] == written[name]
    ]
    copies = []
    for step in replacements:
        if step.before is None or step.name == MANIFEST:
            continue
        if step.name not in written:
            raise InputError(
                f"{target / step.name}: truescore did not write this file, and will not replace "
                "it. Move it, or give -o another folder."
            )
        if step.before != written[step.name]:
            kept = f"{step.name}.edited-{step.before[:8]}"
            contents[kept] = (target / step.name).read_bytes()
            copies.append(Step(kept, _digest_on_disk(target, kept), step.before, step.name))
    return [*copies, *removals, *replacements], contents


def _digest_on_disk(target: Path, name: str) -> str | None:
    path = target / name
    blocked = [p for p in PurePosixPath(name).parents[:-1] if (target / p).is_file()]
    if path.is_dir() or blocked:
        raise InputError(
            f"{target / blocked[0] if blocked else path}: this is in the way of the report's "
            f"{name}. Move it, or give -o another folder."
        )
    return digest(path.read_bytes()) if path.exists() else None
