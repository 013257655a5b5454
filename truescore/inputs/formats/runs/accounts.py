"""Say how each system's scores came about, so that a gate can tell a run that crashed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from truescore.inputs.formats.runs import Run


@dataclass(frozen=True)
class UsedRun:
    """How one system's scores on one task came about."""

    system: str
    task: str
    metric: str | None  # None if it gave no scores
    complete: bool  # its newest log finished, and holds every sample that it declares
    path: Path
    contents: Mapping[str, str]  # these three are for `check_pairable`
    answers: Mapping[str, str]
    details: Mapping[str, Mapping[str, str]]


def account_for(
    used: Sequence[tuple[Run, str]], scored: Sequence[Run], unscored: Sequence[Run]
) -> tuple[UsedRun, ...]:
    """An older log may stand in for one that crashed, but then the run is not complete."""
    rivals = defaultdict(list)
    for run in scored:
        rivals[run.system, run.task].append(run)
    accounts = []
    for run, metric in used:
        stands_in = any(
            other.started > run.started and other.examples & run.examples
            for other in rivals[run.system, run.task]
        )
        complete = run.is_complete and not stands_in
        asked = run.contents, run.answers, run.details
        accounts.append(UsedRun(run.system, run.task, metric, complete, run.path, *asked))

    for run in unscored:
        # It was never named by its settings, so it counts against every variant of its model.
        same_task = [other for other, _ in used if _is_variant(other.task, run.task)]
        later = [
            o for o in same_task if _is_variant(o.system, run.system) and o.started > run.started
        ]
        task_not_chosen = run.is_complete and not same_task
        if not later and not task_not_chosen:
            names = {other.system for other, _ in used if _is_variant(other.system, run.system)}
            for system in sorted(names or {run.system}):
                accounts.append(UsedRun(system, run.task, None, False, run.path, {}, {}, {}))
    return tuple(accounts)


def _is_variant(name: str, plain: str) -> bool:
    return name == plain or name.startswith(f"{plain} (")
