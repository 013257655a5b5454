"""Let one process at a time write a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from truescore.core.progress import notice


@contextmanager
def locked(path: Path, waiting: str) -> Iterator[None]:
    """Hold the lock at `path`, saying `waiting` if another process has it. No file is left.

    The system releases the lock of a process that dies.
    """
    while True:
        with path.open("ab") as seen, _acquired(path, waiting):
            # The last holder removes the file, and a lock on a removed file keeps nobody out.
            if not _still_at(path, seen.fileno()):
                continue
            try:
                yield
            finally:
                with suppress(OSError):  # Windows removes no open file
                    path.unlink()
            return


@contextmanager
def _acquired(path: Path, waiting: str) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        notice(waiting)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _still_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False
