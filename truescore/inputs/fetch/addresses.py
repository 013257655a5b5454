"""Tell addresses from paths. It imports nothing heavy, since every build asks."""

import os
from pathlib import Path


def is_remote(source: object) -> bool:
    return isinstance(source, str) and source.startswith(("hf://", "http://", "https://"))


def source_name(source: str | os.PathLike[str]) -> str:
    """How a source may be published: an address whole, and a path by its last part alone."""
    if is_remote(source):
        return str(source)
    name = Path(os.path.normpath(Path(source).absolute())).name
    return "".join(character if character.isprintable() else "?" for character in name)
