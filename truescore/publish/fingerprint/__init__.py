"""A fingerprint of the code that decides a kind's numbers, read from its source.

It covers the definitions that `compute` can reach, and not the readers: what they decide is in the
digest of the data. Comments, docstrings, annotations, sentences, layout, the module that a
definition lies in, and the version of Python leave it as it is.
"""

import hashlib
from collections.abc import Callable
from functools import cache

from truescore.publish.fingerprint.essence import essence
from truescore.publish.fingerprint.reach import reached_from


@cache
def fingerprint(compute: Callable[..., object]) -> str:
    """Sixteen hexadecimal digits that change whenever the code behind `compute` does."""
    statements, libraries = reached_from(compute)
    parts = sorted([*map(essence, statements), *libraries])
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
