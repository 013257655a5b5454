"""Errors that a user can mend, and helpers for wording them."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the mend."""


class DownloadError(InputError):
    """Remote data could not be fetched."""


class TooLargeError(InputError):
    """The data would fill memory, so nothing may try to read it another way."""


class OtherKindError(InputError):
    """The data is sound, but makes another kind of article than the one asked for."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote a few names for a message."""
    quoted = [repr(str(name)[:80]) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def nearest(name: str, known: Iterable[str], likeness: float = 0.0) -> str:
    """A sentence that names the known name closest to a wrong one, if any is so much like it."""
    by_lower = {candidate.lower(): candidate for candidate in sorted(known)}
    match = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=likeness)
    return f"The nearest is {by_lower[match[0]]!r}." if match else ""
