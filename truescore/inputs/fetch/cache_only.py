"""Read remote data only as far as it has been downloaded already."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from truescore.core.errors import DownloadError

_CACHE_ONLY = ContextVar("cache_only", default=False)


class NotCachedError(DownloadError):
    """Reading would take a request, and none may be made."""


@contextmanager
def cache_only() -> Iterator[None]:
    """Inside, whatever would make a request raises NotCachedError instead."""
    before = _CACHE_ONLY.set(True)
    try:
        yield
    finally:
        _CACHE_ONLY.reset(before)


def require_permission(what: str) -> None:
    """Called before every request."""
    if _CACHE_ONLY.get():
        raise NotCachedError(f"{what} is not in the cache.")
