"""A fingerprint of the code that decides a kind's numbers, read from its source.

It covers the definitions that `compute` can reach, and not the readers: what they decide is in the
digest of the data. Comments, docstrings, annotations, sentences, layout, the module that a
definition lies in, and the version of Python leave it as it is.
"""

import hashlib
from collections.abc import Callable
from functools import cache, partial

from truescore.publish.fingerprint.essence import essence
from truescore.publish.fingerprint.reach import reached_from
from truescore.render.cache import cached


@cache
def fingerprint(compute: Callable[..., object]) -> str:
    """Sixteen hexadecimal digits that change whenever the code behind `compute` does."""
    while isinstance(compute, partial):
        compute = compute.func
    if not compute.__module__.startswith("truescore."):  # the cache follows only our own source
        return _read_off(compute)
    key = f"fingerprint {compute.__module__} {compute.__qualname__}"
    return cached(key, lambda: _read_off(compute).encode()).decode()


def _read_off(compute: Callable[..., object]) -> str:
    statements, libraries = reached_from(compute)
    parts = sorted([*map(essence, statements), *libraries])
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
