"""What every page says of where its data came from, and of its settings."""

from dataclasses import dataclass

from truescore.core.notices import Topic
from truescore.core.options import declarations
from truescore.core.results import Results, ResultsOfData

_MOST_SOURCES = 8
_MOST_NOTES = 12


@dataclass(frozen=True)
class DataOrigin:
    sources: list[str]
    more_sources: int
    from_local_copy: bool  # of data that the study names by an address
    warnings: list[str]
    reading_notes: list[str]
    scope_notes: list[str]
    limit_notes: list[str]
    more_limit_notes: bool
    short_digest: str


def describe_origin(results: Results | None) -> DataOrigin | None:
    if not isinstance(results, ResultsOfData) or not results.provenance.digest:  # nothing was read
        return None
    read = results.provenance
    limits = read.notes_on(Topic.LIMIT)
    return DataOrigin(
        sources=read.source[:_MOST_SOURCES],
        more_sources=len(read.source[_MOST_SOURCES:]),
        from_local_copy=not read.remote and any("://" in source for source in read.source),
        warnings=read.notes_on(Topic.GUESS, Topic.WARNING),
        reading_notes=read.notes_on(Topic.UNITS, Topic.READING),
        scope_notes=read.notes_on(Topic.SCOPE),
        limit_notes=limits[:_MOST_NOTES],
        more_limit_notes=len(limits) > _MOST_NOTES,
        short_digest=read.digest[:12],
    )


def settings_of(results: Results | None) -> list[str]:
    """Every option that has a value, as the flag that sets it."""
    return [
        flag
        for group in (results.options if results else ())
        for declared in declarations(type(group))
        if results and results.uses(declared.key)
        if (value := getattr(group, declared.key)) is not False and value not in (None, ())
        for flag in declared.flags_for(value)
    ]
