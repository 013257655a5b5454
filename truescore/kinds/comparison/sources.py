"""How the two sides' sources are named in what is published."""

import os
from collections.abc import Sequence
from pathlib import Path

from truescore.inputs.fetch.addresses import is_remote, source_name


def told_apart(sources: Sequence[str]) -> list[str]:
    """In order. `main/out/log.json` and `branch/out/log.json` keep the folders that differ."""
    names = [source_name(source) for source in sources]
    if len(set(names)) == len(names) or any(map(is_remote, sources)):
        return names
    paths = [Path(os.path.normpath(source)).parts for source in sources]
    for depth in range(2, max(map(len, paths)) + 1):
        tails = [Path(*parts[-depth:]).as_posix() for parts in paths]
        if len(set(tails)) == len(tails):
            return ["".join(c if c.isprintable() else "?" for c in tail) for tail in tails]
    return names
