"""Tell a real difference between two results from the float noise of another machine."""

import math
from collections.abc import Iterator
from typing import Any

from truescore.core.results import Results

Place = tuple[Any, ...]  # the keys and positions that lead to a value in results.json

# Another processor or BLAS changes the last digits. Tails under 1e-11 come from a Fourier
# transform's rounding floor, and the correction multiplies them.
_RELATIVE, _ABSOLUTE, _ABSOLUTE_FOR_P = 1e-6, 1e-12, 1e-9


def differences(
    old: Results, new: Results, ignoring: Any = None
) -> Iterator[tuple[Place, Any, Any]]:
    """Each value that differs by more than noise: its place, and the old and new value."""
    return _walk((), *(each.model_dump(mode="json", exclude=ignoring) for each in (old, new)))


def _walk(path: Place, old: Any, new: Any) -> Iterator[tuple[Place, Any, Any]]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _walk((*path, key), old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from _walk((*path, at), *pair)
    elif isinstance(old, float) and isinstance(new, float):
        floor = _ABSOLUTE_FOR_P if {"p", "p_adjusted"} & set(path) else _ABSOLUTE
        if not math.isclose(old, new, rel_tol=_RELATIVE, abs_tol=floor):
            yield path, old, new
    else:
        yield path, old, new
