"""Where a study's data is, and how its results name it."""

import re
from collections.abc import Sequence
from pathlib import Path

from truescore.core.errors import InputError
from truescore.inputs.fetch.addresses import is_remote, source_name
from truescore.publish.study import Study

_REVISION = re.compile(r"@(refs/(pr|convert)/)?[^/]+")


class DataAbsentError(InputError):
    """A study's local data is not on this machine."""


def sources_of(study: Study, downloaded: Sequence[str] = ()) -> list[str | Path]:
    """What to read. An address keeps to the commit at which it was `downloaded` before."""
    sources = [
        pinned(s, downloaded) if is_remote(s) else study.folder / Path(s).expanduser()
        for s in study.outline.source
    ]
    for source in sources:
        if isinstance(source, Path) and not source.exists():
            raise DataAbsentError(
                f"{study.folder / 'study.toml'}: the source {source_name(source)!r} is not at "
                f"{source}. Correct the path, which is relative to the study's folder."
            )
    return sources


def local_copy(study: Study, data: Path | None) -> list[Path] | None:
    """The study's data under --data, if all of it is there."""
    if data is None or not study.outline.local:
        return None
    paths = [data / part for part in study.outline.local]
    whole = all(path.exists() for path in paths) and study.kind.is_whole_copy(paths, study.options)
    return paths if whole else None


def source_names(study: Study) -> list[str]:
    if study.kind.source_names:
        return study.kind.source_names(study.outline.source)
    return sorted({source_name(source) for source in study.outline.source})


def pinned(address: str, downloaded: Sequence[str]) -> str:
    """The address that was downloaded in its name, where only one was."""
    matching = [
        each
        for each in downloaded
        if _REVISION.sub("", each) == _REVISION.sub("", address).rstrip("/")
    ]
    return matching[0] if len(matching) == 1 else address
