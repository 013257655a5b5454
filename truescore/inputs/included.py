"""Match the names under --include to judges."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from truescore.core.errors import InputError, listing, nearest
from truescore.core.names import matching

Key = TypeVar("Key")


def select(judges: Mapping[Key, str], include: Sequence[str], where: str) -> list[Key]:
    """The keys of the included judges; all of them when none is named."""
    names, chosen = sorted(set(judges.values())), set()
    for wanted in include:
        matches = matching(wanted, names)
        if not matches:
            raise InputError(f"{where}: no judge is named {wanted!r}. {nearest(wanted, names)}")
        if len(matches) > 1:
            raise InputError(f"{where}: {wanted!r} could be {listing(matches)}. Give it in full.")
        chosen.add(matches[0])
    return [key for key, name in judges.items() if not include or name in chosen]
