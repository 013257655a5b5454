"""Recompute studies from their data, and name each number that differs from the saved results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from truescore.core.errors import DownloadError
from truescore.core.results import Results
from truescore.kinds import kind_named
from truescore.publish.compute import DataAbsentError, compute, local_copy
from truescore.publish.saved_results import load_results
from truescore.publish.study import Study

# Another processor or BLAS changes the last digits. Tails under 1e-11 come from a Fourier
# transform's rounding floor, and the correction multiplies them.
_RELATIVE, _ABSOLUTE, _ABSOLUTE_FOR_P = 1e-6, 1e-12, 1e-9
# How the data arrived may differ; whether it is the same data is the digest's business.
_NOT_COMPARED = {"software": True, "provenance": {"files", "remote", "notes", "topics", "format"}}


@dataclass(frozen=True)
class Verification:
    passed: bool | None  # None if there was nothing to check
    lines: list[str]


def verify_study(study: Study, data: Path | None) -> Verification:
    if not study.outline.save_results or not study.saved.exists():
        return Verification(None, ["skipped: it has no saved results to check."])
    saved = load_results(study.saved)
    try:
        fresh = compute(study, local_copy(study, data))
    except (DownloadError, DataAbsentError) as error:
        return Verification(False, [f"not verified. {error}"])
    found = list(differences(saved, fresh))
    if found:
        return Verification(False, [f"differs in {len(found):,} of its values:", *found])
    return Verification(True, ["verified: the saved results recompute from the data."])


def differences(saved: Results, fresh: Results) -> Iterator[str]:
    before, after = (r.model_dump(mode="json", exclude=_NOT_COMPARED) for r in (saved, fresh))  # type: ignore[arg-type]
    for path, old, new in _walk((), before, after):
        yield f"  {_name(path, saved)}: saved {_brief(old)}, recomputed {_brief(new)}"


def _walk(path: tuple[Any, ...], old: Any, new: Any) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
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


def _name(path: tuple[Any, ...], saved: Results) -> str:
    """The value's place in results.json, and whom it is about."""
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)[1:]
    subject = kind_named(saved.kind).subject(saved, path)
    return f"{place} ({subject})" if subject else place


def _brief(value: Any) -> str:
    if isinstance(value, list | dict):
        return f"{len(value):,} entries"
    return f"{value:.10g}" if isinstance(value, float) else repr(value)
