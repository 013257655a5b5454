"""Keep the cache within its bound, by removing the files that were used longest ago."""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from truescore.core.errors import InputError

_DEFAULT_MEGABYTES = 2000
# Rendered parts are small and many, and listing them all must stay quick.
_RENDERED, _MOST_RENDERED = "render", 2000
# $TRUESCORE_CACHE may name a folder that holds other things too, so only these are ever cut.
_AREAS = (_RENDERED, "hub", "urls", "datasets")


def limit_in_bytes() -> float:
    given = os.environ.get("TRUESCORE_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e6
    raise InputError(f"TRUESCORE_CACHE_MB is {given!r}. Set it to a number of megabytes.")


class _File(NamedTuple):
    last_used: float
    size: int
    name: str  # from the cache's root


class BoundedCache:
    """One process's use of a cache. A cache that cannot be written is left as it is.

    A rendered part is read in one go, and made again if absent. A download is read later, so its
    user lists it in a lease, which other processes honour for as long as the lease is locked.
    """

    def __init__(self, root: Path, limit: float) -> None:
        self._root, self._limit = root, limit
        self._used: set[str] = set()
        self._lease = root / "leases" / f"{uuid.uuid4().hex}.lease"
        self._held = ExitStack()

    def use(self, place: Path) -> None:
        """Spare every file whose path from the root starts with `place`."""
        if place.as_posix() in self._used:
            return
        self._used.add(place.as_posix())
        with suppress(OSError):
            if place.parts[0] != _RENDERED:
                self._add_to_lease(place)
            for path in (self._root / place, *(self._root / place).rglob("*")):
                with suppress(FileNotFoundError):
                    os.utime(path)

    def close(self) -> None:
        """Give up the lease, and cut the cache down, sparing what this or a live process used."""
        self._held.close()
        with suppress(OSError):
            if self._lease.exists() or any(self._excess(())):
                with self._alone():
                    used = {*self._used, *self._leased()}
                    for name in self._excess((*used, *self._linked_from(used))):
                        self._remove(name)

    def _alone(self) -> ExitStack:
        """No download is taken into use while files are being removed."""
        self._lease.parent.mkdir(parents=True, exist_ok=True)
        return _locked(self._lease.with_name("all.lock"), timeout=-1)

    def _add_to_lease(self, place: Path) -> None:
        with self._alone():
            if not self._lease.exists():
                self._held.enter_context(_locked(self._lease.with_suffix(".lock"), timeout=0))
            with self._lease.open("a", encoding="utf-8") as lease:
                lease.write(f"{place.as_posix()}\n")

    def _leased(self) -> Iterator[str]:
        for lease in self._lease.parent.glob("*.lease"):
            try:
                _locked(lease.with_suffix(".lock"), timeout=0).close()
            except TimeoutError:
                yield from lease.read_text(encoding="utf-8").splitlines()
            else:  # its process has ended
                lease.with_suffix(".lock").unlink(missing_ok=True)
                lease.unlink()

    def _linked_from(self, places: set[str]) -> Iterator[str]:
        """The Hub's client keeps a revision's files as links to content that revisions share."""
        root = self._root.resolve()
        for path in (path for place in places for path in (root / place).rglob("*")):
            if path.is_symlink() and path.resolve().is_relative_to(root):
                yield path.resolve().relative_to(root).as_posix()

    def _excess(self, spared: tuple[str, ...]) -> Iterator[str]:
        files = sorted(self._files())
        size = sum(file.size for file in files)
        rendered = sum(file.name.startswith(_RENDERED) for file in files)
        for file in files:
            is_rendered = file.name.startswith(_RENDERED)
            over = size > self._limit or (is_rendered and rendered > _MOST_RENDERED)
            if over and not file.name.startswith(spared):
                size -= file.size
                rendered -= is_rendered
                yield file.name

    def _files(self) -> Iterator[_File]:
        for area in _AREAS:
            for folder, _, names in os.walk(self._root / area):
                inside = Path(folder).relative_to(self._root).as_posix()
                for name in names:
                    path, last_used = Path(folder, name), 0.0
                    with suppress(OSError):  # a link is as old as its content, if that is left
                        last_used = path.stat().st_mtime
                    with suppress(FileNotFoundError):
                        yield _File(last_used, path.lstat().st_size, f"{inside}/{name}")

    def _remove(self, name: str) -> None:
        with suppress(OSError):
            (self._root / name).unlink()
            for folder in Path(name).parents[:-2]:
                (self._root / folder).rmdir()  # stops at the first that is not empty


def _locked(path: Path, timeout: float) -> ExitStack:
    from filelock import FileLock

    held = ExitStack()
    held.enter_context(FileLock(path, timeout=timeout, thread_local=False))
    return held
