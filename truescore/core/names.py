"""Find a judge by the name that a person would type."""

from collections.abc import Iterable


def matching(wanted: str, judges: Iterable[str]) -> list[str]:
    """By the whole name, or else by whole last parts: `m` is `org/m`, and never `m_ref_free`."""
    found = [judge for judge in judges if f"/{judge}".endswith(f"/{wanted}")]
    return [wanted] if wanted in found else found
