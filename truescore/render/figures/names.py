"""Fit names into the room that a figure has for them."""

import re
from unicodedata import east_asian_width

FONT_SIZE = 12
_MOST_LINES = 3  # of a name


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """Of its longest line. The reader's font is unknown, so this allows for a broad one."""
    return size * max(sum(map(_breadth, line)) for line in text.split("\n"))


def _breadth(letter: str) -> float:
    if east_asian_width(letter) in ("W", "F"):
        return 1
    return 0.64 if letter.isdigit() or letter.isupper() else 0.57


def shortened(name: str, most: int) -> str:
    """An organisation's prefix goes first. Names often differ at their ends, so then the middle.

    Whole words go, unless the first and the last are too long even alone.
    """
    if len(name := _without_prefix(name, most)) <= most:
        return name
    words = _words(name)
    while len(words) > 2:
        del words[middle := len(words) // 2]
        short = "".join([*words[:middle], "…", *words[middle:]])
        if len(short) <= most:
            return short
    return f"{name[: most // 2 - 1]}…{name[-(most - most // 2) :]}"


def wrapped(name: str, most: int) -> list[str]:
    """The name on lines of `most` characters, broken between its words."""
    lines = [""]
    for word in _words(shortened(_without_prefix(name, most), _MOST_LINES * most)):
        for start in range(0, len(word), most):
            if len(lines[-1] + (piece := word[start : start + most])) > most:
                lines.append("")
            lines[-1] += piece
    return lines


def _without_prefix(name: str, most: int) -> str:
    return (
        name if len(name) <= most else re.sub(r"^((?:\d+ over )?\d+\. )?[^/]+/(?=.)", r"\1", name)
    )


def _words(name: str) -> list[str]:
    """Each keeps the separator that follows it."""
    return re.split(r"(?<=[-_/: ])(?=[^-_/: ])", name)
