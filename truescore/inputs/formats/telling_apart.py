"""For tools whose files give no dependable name to a system, an example or a grader."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.inputs.formats.runs import Clusters, Run, fingerprint
from truescore.inputs.formats.runs.publishable import public_name
from truescore.inputs.sources import judge_names

_NAMED_BY_FILES = Notice(
    "Runs of one name on the same examples were read as separate systems, named by their files.",
    Topic.GUESS,
)


def kept_apart(runs: Iterable[Run]) -> list[Run]:
    """Runs that share a name, settings and examples are named by their files, and all kept.

    These tools do not record what changed between two runs, so neither can stand for the other.
    Runs with no example in common are shards, and keep their one name, as copies of a run do.
    """
    rivals = defaultdict(list)
    for run in runs:
        rivals[run.system, run.task, fingerprint(dict(run.system_options))].append(run)
    named = []
    for group in rivals.values():
        seen = Counter(example for run in group for example in run.examples)
        if max(seen.values(), default=1) == 1 or _are_copies(group):
            named += group
            continue
        for run, path in zip(group, judge_names([r.path for r in group]).values(), strict=True):
            name = path if run.system in path else f"{run.system} ({path})"
            notes = [*run.notes, _NAMED_BY_FILES]
            named.append(replace(run, system=name, system_from="a file", notes=notes))
    return named


def _are_copies(runs: list[Run]) -> bool:
    return len({fingerprint(run.metrics) for run in runs}) == 1


def numbered(questions: Sequence[str]) -> tuple[list[str], Clusters | None]:
    """An id for each row. A question that comes again is another example in the same cluster."""
    seen: Counter[str] = Counter()
    ids = []
    for question in questions:
        seen[question] += 1
        ids.append(question if seen[question] == 1 else f"{question}-{seen[question]}")
    repeated = len(seen) < len(ids)
    return ids, Clusters("question", dict(zip(ids, questions, strict=True))) if repeated else None


def one_grader(
    graded: Mapping[str, Collection[str]], wanted: str | None, path: Path, what: str
) -> tuple[str, list[Notice]]:
    """The grader to read, given each one's systems. Grades by two graders are not on one scale."""
    names = sorted(graded, key=lambda name: (-len(graded[name]), name))
    matches = [name for name in names if wanted in (None, name, name.split(",")[0])]
    if len(matches) != 1:
        problem = f"the grades come from several {what}" if matches else f"{wanted!r} gave no grade"
        raise InputError(
            f"{path}: {problem}. There are {listing(names, 30)}. Choose one, as in "
            f"--score {shlex.quote((matches or names)[0])}"
        )
    (chosen,) = matches
    if len(names) == 1:
        return chosen, []
    others = [public_name(name) for name in names if name != chosen]
    text = f"Only the grades of {public_name(chosen)} were read, not those of {listing(others)}."
    if lost := {system for systems in graded.values() for system in systems} - {*graded[chosen]}:
        text += f" That leaves out {listing(sorted(map(public_name, lost)))}."
    return chosen, [Notice(text)]
